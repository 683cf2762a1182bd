// The two layouts of JSON files. Both have a folder of messages for each session, and one of parts for each message.
//
//   storage/session/PROJECT/SESSION.json   project/NAME/storage/session/info/SESSION.json
//   storage/message/SESSION/               project/NAME/storage/session/message/SESSION/
//   storage/part/MESSAGE/                  project/NAME/storage/session/part/SESSION/MESSAGE/
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { ifPresent } from '../disk.js';

/** Only the last messages change in place: a reply, and the prompts that are queued behind it. */
const LATEST_MESSAGES = 4;

const REREADS = 50;
const REREAD_MS = 10;

export interface StoredRecord<Fields> {
  text: string;
  /** Absent where it is damaged. */
  fields?: Partial<Fields> | undefined;
}

const utf8 = new TextDecoder();

export function partsFolderOf(messages: string, messageId: string): string {
  const base = dirname(dirname(messages));
  return join(base, 'part', basename(base) === 'session' ? basename(messages) : '', messageId);
}

/** The ids of a folder's records, in order. */
export function idsIn(folder: string): string[] {
  const names = ifPresent(() => readdirSync(folder)) ?? [];
  return names.flatMap((name) => /^([^.].*)\.json$/.exec(name)?.[1] ?? []).sort();
}

export function fileOf(folder: string, id: string): string {
  return `${folder}${sep}${id}.json`;
}

/**
 * Undefined for a file that is gone. OpenCode writes its files in place, so one that is not valid and has only just
 * been written is read again.
 */
export function readRecord<Fields = object>(file: string): StoredRecord<Fields> | undefined {
  return ifPresent(() => {
    for (let tries = 1; ; tries++) {
      const text = utf8.decode(readFileSync(file));
      try {
        return { text, fields: (JSON.parse(text) as Partial<Fields> | null) ?? undefined };
      } catch {
        if (tries === REREADS || Date.now() - statSync(file).mtimeMs > REREADS * REREAD_MS) return { text };
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, REREAD_MS);
      }
    }
  });
}

/** When the files of these messages and their parts were last written, and a mark that differs whenever they do. */
export function activityOf(messages: string, ids: string[]): { lastWrite: number; mark: string } {
  const files = ids.flatMap((id) => {
    const parts = partsFolderOf(messages, id);
    return [fileOf(messages, id), ...idsIn(parts).map((part) => fileOf(parts, part))];
  });
  const stats = files.flatMap((file) => statSync(file, { throwIfNoEntry: false }) ?? []);
  const lastWrite = stats.reduce((last, { mtimeMs }) => Math.max(last, mtimeMs), 0);
  return { lastWrite, mark: `${stats.length} ${stats.reduce((sum, { size }) => sum + size, 0)} ${lastWrite}` };
}

export function latestActivityOf(messages: string, ids = idsIn(messages)): ReturnType<typeof activityOf> {
  return activityOf(messages, ids.slice(-LATEST_MESSAGES));
}
