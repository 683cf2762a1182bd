// A session's JSON files.
import type { SourceOptions, SourceStep } from '../../../index.js';
import type { SessionSource } from '../readers.js';
import {
  byKey,
  endOf,
  headerOf,
  MESSAGE_START,
  PART_START,
  stepsOf,
  type Cursor,
  type Key,
  type StoredMessage,
  type StoredSession,
} from '../steps.js';
import { activityOf, fileOf, idsIn, latestActivityOf, partsFolderOf, readRecord } from './layout.js';

interface Info {
  role: unknown;
  time: { created?: unknown; completed?: unknown };
  path: { cwd?: unknown };
  parentID: unknown;
  directory: unknown;
  title: unknown;
  version: unknown;
}

/** With its parts. */
const MESSAGE_BYTES = 16 * 1024;

export function readFiles(source: SessionSource, options: SourceOptions<Cursor>): Iterable<SourceStep<Cursor>> {
  return stepsOf(new SessionFiles(source), options);
}

class SessionFiles implements StoredSession<StoredMessage> {
  readonly header: string;
  readonly started: number;
  readonly generation = 0;
  readonly #folder: string;
  readonly #messages: StoredMessage[] = [];

  constructor({ path: folder, sessionId: id, sessionFile, origin }: SessionSource) {
    this.#folder = folder;
    let cwd: unknown;
    for (const messageId of idsIn(folder)) {
      const { role, time, path } = readRecord<Info>(fileOf(folder, messageId))?.fields ?? {};
      cwd ??= path?.cwd;
      const isReply = role === 'assistant';
      const created = Number(time?.created) || (this.#messages.at(-1)?.key[0] ?? 0);
      const markOf = (): string => this.markOf(messageId);
      this.#messages.push({
        key: [created, messageId],
        size: MESSAGE_BYTES,
        isReply,
        isOpen: isReply && time?.completed === undefined,
        // Few are asked for, and each costs a look at every part.
        get mark() {
          return markOf();
        },
      });
    }
    this.#messages.sort((a, b) => byKey(a.key, b.key));

    const session = sessionFile === undefined ? undefined : readRecord<Info>(sessionFile);
    // The oldest layout names the folder only in its replies.
    const { time, parentID, directory = cwd, title, version } = session?.fields ?? {};
    this.started = Number(time?.created) || (this.#messages[0]?.key[0] ?? 0);
    const header = headerOf({ id, time: { created: this.started }, parentID, directory, title, version }, origin);
    // A line that is not valid has the damage named, as that of any other record is.
    this.header = session && !session.fields ? `${header}{"opencode":"session","info":}\n` : header;
  }

  messagesAfter(after: Key | undefined): StoredMessage[] {
    return after ? this.#messages.slice(this.countUpTo(after)) : this.#messages;
  }

  countUpTo(last: Key): number {
    return this.#messages.findLastIndex(({ key }) => byKey(key, last) <= 0) + 1;
  }

  markOf(id: string): string {
    return activityOf(this.#folder, [id]).mark;
  }

  linesOf(messages: StoredMessage[], late: string[]): string {
    const lineOf = (start: string, folder: string, id: string): string => {
      const record = readRecord(fileOf(folder, id));
      // JSON has line breaks only between its values.
      return record ? `${start}${record.text.replaceAll(/[\r\n]+ */g, '')}}\n` : '';
    };
    const lines = messages.flatMap((message) => {
      const parts = partsFolderOf(this.#folder, message.key[1]);
      const own = lineOf(MESSAGE_START, this.#folder, message.key[1]);
      return [
        own,
        ...idsIn(parts).map((id) => lineOf(PART_START, parts, id)),
        endOf(message.key, { isLate: late.includes(message.key[1]) }),
      ];
    });
    return lines.join('');
  }

  idleMs(): number {
    return Date.now() - latestActivityOf(this.#folder).lastWrite;
  }
}
