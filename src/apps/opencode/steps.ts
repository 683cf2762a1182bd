// Turns a stored session into batches of lines: each message with its parts, once the message is final.
import type { SourceOptions, SourceStep } from '../../index.js';
import { ABANDONED_MS, PARTS_MS } from './waiting.js';

/** Ids hold a clock that wraps, so messages are ordered by time first. */
export type Key = [created: number, id: string];

export interface StoredMessage {
  key: Key;
  /** Bytes, or a guess at them. */
  size: number;
  isReply: boolean;
  /** It is a reply that has not ended, or whose tool still runs. */
  isOpen: boolean;
  /** Differs whenever it or its parts do. */
  mark: string;
  /** It is known only from a log of events. */
  isUndone?: boolean;
}

export interface StoredSession<Message extends StoredMessage> {
  /** Its first line. */
  header: string;
  started: number;
  /** Differs whenever messages may have been undone. */
  generation: number;
  /** In order. */
  messagesAfter(key: Key | undefined): Message[];
  countUpTo(key: Key): number;
  markOf(id: string): string | undefined;
  /** Those of each message, its parts and its end, which says whether its id is among the `late`. */
  linesOf(messages: Message[], late: string[]): Buffer | string;
  idleMs(): number;
}

type Mark = [id: string, mark: string];

export interface Cursor {
  header: string;
  generation: number;
  /** Of the last message that was read, and how many there are up to it. */
  last?: Key | undefined;
  count: number;
  /** Of those that may yet change: the last, and the open ones before it. */
  marks: Mark[];
  /** The replies that a tail was given while they were open. */
  early: string[];
}

const STEP_BYTES = 256 * 1024;

export const MESSAGE_START = '{"opencode":"message","info":';
export const PART_START = '{"opencode":"part","part":';
export const END_START = '{"opencode":"end","id":';

export function endOf([created, id]: Key, flags: { isUndone?: boolean; isLate?: boolean }): string {
  return `${JSON.stringify({ opencode: 'end', id, created, ...flags })}\n`;
}

export function headerOf(info: unknown, origin?: string): string {
  return `${JSON.stringify({ opencode: 'session', info, origin })}\n`;
}

export function byKey([aTime, aId]: Key, [bTime, bId]: Key): number {
  return aTime - bTime || Number(aId > bId) - Number(aId < bId);
}

export function* stepsOf<Message extends StoredMessage>(
  session: StoredSession<Message>,
  { from, isTailing }: SourceOptions<Cursor>,
): Generator<SourceStep<Cursor>> {
  const { header, generation } = session;
  const idleMs = isTailing ? session.idleMs() : 0;
  let cursor = from && stands(session, from) ? from : undefined;
  const messages = session.messagesAfter(cursor?.last);
  if (!cursor) {
    cursor = { header, generation, count: 0, marks: [], early: from?.early ?? [] };
    yield { input: header, cursor, isFromStart: true };
  }

  // A tail drops a reply that it has given, so the tokens that came since need an event of their own.
  const late = isTailing ? cursor.early : [];
  const settled = countSettled(messages, session.started, idleMs);
  for (let start = 0, end = 0; start < messages.length; start = end) {
    const limit = start < settled ? settled : messages.length;
    for (let size = 0; end < limit && size < STEP_BYTES; end++) size += messages[end]!.size;
    const page = messages.slice(start, end);
    const input = session.linesOf(page, late);
    if (start >= settled) {
      yield { input, isUnfinished: true };
      continue;
    }
    cursor = advance(cursor, page);
    yield { input, cursor };
  }
}

function advance({ header, generation, count, marks, early }: Cursor, page: StoredMessage[]): Cursor {
  const stored = page.filter(({ isUndone }) => !isUndone);
  const opened = stored.filter(({ key, isOpen }) => isOpen && !early.includes(key[1])).map(({ key }) => key[1]);
  const watched = stored.filter(({ isOpen }, at) => isOpen || at === stored.length - 1);
  return {
    header,
    generation,
    last: page.at(-1)!.key,
    count: count + stored.length,
    marks: [...marks.filter(([id]) => early.includes(id)), ...watched.map(({ key, mark }): Mark => [key[1], mark])],
    early: [...early, ...opened],
  };
}

function stands(session: StoredSession<StoredMessage>, { header, generation, last, count, marks }: Cursor): boolean {
  return (
    header === session.header &&
    generation === session.generation &&
    (last === undefined || session.countUpTo(last) === count) &&
    marks.every(([id, mark]) => session.markOf(id) === mark)
  );
}

/** How many will change no more. An open reply that another has followed was left by a writer that died. */
function countSettled(messages: StoredMessage[], started: number, idleMs: number): number {
  const lastReply = messages.findLastIndex(({ isReply }) => isReply);
  if (messages[lastReply]?.isOpen && idleMs < ABANDONED_MS) return lastReply;
  const last = messages.at(-1);
  const awaitsParts = last !== undefined && (!last.isReply || last.key[0] < started) && idleMs < PARTS_MS;
  return messages.length - Number(awaitsParts);
}
