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
import { activityOf, fileOf, idsIn, latestActivityOf, parseRecord, partsFolderOf, readRecord } from './layout.js';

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
  return stepsOf(new SessionFiles(source, options.isTailing === true), options);
}

class SessionFiles implements StoredSession<StoredMessage> {
  readonly header: string;
  readonly started: number;
  readonly generation = 0;
  readonly #folder: string;
  readonly #messages: StoredMessage[] = [];

  constructor({ path: folder, sessionId: id, sessionFile, origin }: SessionSource, isTailing: boolean) {
    this.#folder = folder;
    let cwd: unknown;
    for (const messageId of idsIn(folder)) {
      const { role, time, path } = parseRecord<Info>(readRecord(fileOf(folder, messageId))) ?? {};
      cwd ??= path?.cwd;
      // A file is empty for a moment while it is written again, which makes it open. One that stays so is damaged.
      const isReply = role === 'assistant' || (role === undefined && isTailing);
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

    const json = sessionFile === undefined ? undefined : readRecord(sessionFile);
    const session = parseRecord<Info>(json);
    // The oldest layout names the folder only in its replies.
    const { time, parentID, directory = cwd, title, version } = session ?? {};
    this.started = Number(time?.created) || (this.#messages[0]?.key[0] ?? 0);
    const header = headerOf({ id, time: { created: this.started }, parentID, directory, title, version }, origin);
    const damage = json === undefined || session ? '' : '{"opencode":"session","info":}\n';
    this.header = header + damage;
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
      const json = readRecord(fileOf(folder, id));
      return json === undefined ? '' : `${start}${json}}\n`;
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
