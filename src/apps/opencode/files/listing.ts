// The sessions that are kept as JSON files.
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Listing } from '../../../index.js';
import { namesIn } from '../disk.js';
import { originsOf, type Beginning } from '../forks.js';
import type { Found } from '../readers.js';
import { phaseOf } from '../waiting.js';
import { fileOf, idsIn, latestActivityOf, readRecord } from './layout.js';

/** What a session's own file says, which OpenCode writes again with every prompt. */
interface Summary extends Omit<Beginning, 'id'> {
  updated: number;
  isArchived: boolean;
  mark: string;
}

type Listed = Beginning & Partial<Summary> & { path: string; sessionFile: string | undefined };

const INSIDE_STORAGE = /^(.*[\\/]storage)[\\/](?:session|message|part)(?:[\\/]|$)/;
const SESSION = /^(ses_[^.]+)(?:\.json)?$/;
/** With its parts, and for the cost of opening them. */
const MESSAGE_BYTES = 32 * 1024;
/** A session that has had no new message for so long is not being written, so its files need not be looked at. */
const DORMANT_MS = 86_400_000;

/** The folders named `storage` that a path is, holds or lies in. */
export function storagesOf(root: string): string[] {
  const around = INSIDE_STORAGE.exec(root)?.[1] ?? root;
  const projects = namesIn(join(root, 'project')).map((name) => join(root, 'project', name, 'storage'));
  return [around, join(root, 'storage'), ...projects].filter(
    (folder) => basename(folder) === 'storage' && namesIn(messagesIn(folder)).some((name) => SESSION.test(name)),
  );
}

function messagesIn(storage: string): string {
  const older = join(storage, 'session', 'message');
  return existsSync(older) ? older : join(storage, 'message');
}

/** Only one session, where the root is its file or its folder of messages, or lies in that. */
export async function listFiles(storage: string, root: string, listing: Listing): Promise<Found[]> {
  const messages = messagesIn(storage);
  const sessions = join(storage, 'session');
  const sessionFiles = new Map<string, string>();
  const folders = dirname(messages) === sessions ? ['info'] : listing.readFolder(sessions).map(({ name }) => name);
  for (const folder of folders) {
    for (const { name } of listing.readFolder(join(sessions, folder)))
      sessionFiles.set(SESSION.exec(name)?.[1] ?? '', join(sessions, folder, name));
  }

  const only = /ses_[^\\/.]+/.exec(root.slice(storage.length))?.[0];
  const listed: Listed[] = [];
  for (const { name: id } of listing.readFolder(messages).filter(({ name }) => SESSION.test(name))) {
    if (only !== undefined && id !== only) continue;
    const [path, sessionFile] = [join(messages, id), sessionFiles.get(id)];
    const read = (file: string, size: number): Summary => summaryOf(file, size, path);
    const summary = sessionFile === undefined ? undefined : await listing.readIndex(sessionFile, read);
    listed.push({ id, path, sessionFile, created: 0, firstMessage: undefined, ...summary });
  }
  const origins = originsOf(listed);
  return listed.map(({ id, path, sessionFile, updated = 0, isArchived, mark }) => {
    const origin = origins.get(id);
    const { stamp, size } = stateOf(path);
    const info = { parentId: origin, isArchived };
    return {
      source: { kind: 'opencode-files', path, sessionId: id, sessionFile, origin },
      facts: { id, time: updated, size, stamp: stamp && `${mark} ${origin} ${stamp}`, info },
    };
  });
}

function summaryOf(file: string, size: number, messages: string): Summary {
  const timesIn = (record: string) => readRecord<{ time: Record<string, unknown> }>(record)?.fields?.time ?? {};
  const { created, updated, archived } = timesIn(file);
  const [first] = idsIn(messages);
  return {
    created: Number(created) || 0,
    updated: Number(updated) || 0,
    firstMessage: (first && Number(timesIn(fileOf(messages, first)).created)) || undefined,
    isArchived: Boolean(archived),
    mark: `${size} ${statSync(file).mtimeMs}`,
  };
}

function stateOf(messages: string): { stamp: string | undefined; size: number } {
  try {
    const { mtimeMs } = statSync(messages);
    const ids = idsIn(messages);
    const latest = Date.now() - mtimeMs > DORMANT_MS ? undefined : latestActivityOf(messages, ids);
    const stamp = [mtimeMs, ids.length, latest?.mark, latest && phaseOf(Date.now() - latest.lastWrite)].join();
    return { stamp, size: ids.length * MESSAGE_BYTES };
  } catch {
    // Reading it names what is wrong.
    return { stamp: undefined, size: 0 };
  }
}
