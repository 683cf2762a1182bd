// Where a transcript's bytes come from, and the one way to read them: whole, or on from a cursor.
import type { Damage } from '../../transforms/input/to-utf8.js';
import { DatabasePool } from './sqlite/database-pool.js';

/** Where one transcript is stored. `path` is a file, or the database that holds it. */
export type Source =
  | { kind: 'file'; path: string }
  | { kind: 'rows'; path: string; sessionId: string }
  | { kind: 'archive'; path: string; sessionId: string; name: string }
  | { kind: 'cold'; path: string; sessionId: string; name: string };

export type SourceOf<Kind extends Source['kind']> = Extract<Source, { kind: Kind }>;

/** How far a source was read, and enough of what was read to tell whether it still stands. Plain JSON. */
export interface Cursor {
  file?: FileCursor | undefined;
  rows?: RowCursor | undefined;
}

export interface FileCursor {
  inode: number;
  /** Just after a newline. */
  offset: number;
  /** CRC-32 of the first and of the last 4 KiB before the offset. */
  head: number;
  tail: number;
  /** Of every whole block of 4 KiB before the offset. */
  checksum?: number | undefined;
}

export interface RowCursor {
  /** OpenClaw changes this whenever it does anything but append. A restore from a backup does not. */
  generation?: string | undefined;
  seq: number;
  count: number;
  /** A fingerprint of the row at `seq`. */
  mark?: number | undefined;
}

export interface Step {
  /** UTF-8, to be taken before the next step. */
  input: Buffer | Damage;
  /** Just after the input. Absent where a read cannot carry on from there. */
  cursor?: Cursor | undefined;
  /** Where the input is in a plain file, if it begins a line. */
  offset?: number | undefined;
  /** The read begins here, at the source's start: for the first time, or because what was read no longer stands. */
  isFromStart: boolean;
}

export interface SourceOptions {
  databases: DatabasePool;
  from?: Cursor | undefined;
  /** The `offset` of an earlier step, to begin at with no check that the file is the same. */
  start?: number | undefined;
  /** Asks for cursors. Those of a file can check only the `ends` of what was read, or `all` of it. */
  cursors?: 'ends' | 'all' | undefined;
  /** Leaves a last line with no newline for later, since it may yet be finished. */
  holdsLastLine?: boolean | undefined;
  /** Bytes of a file past which nothing is read. */
  limit?: number | undefined;
  /** Allows a pipe or a device, which can keep the reader waiting. */
  mayWait?: boolean | undefined;
  /** Files and rows are read into this, step after step, in place of new memory. */
  buffer?: Buffer | undefined;
}

/** Which copy of a session is listed: OpenClaw itself prefers the database to a file. */
const PREFERENCE: Source['kind'][] = ['rows', 'cold', 'file', 'archive'];

export function preferenceOf({ kind }: Source): number {
  return PREFERENCE.indexOf(kind);
}

/** Names a source in messages, and keys it in caches. */
export function sourceName(source: Source): string {
  if (source.kind === 'file') return source.path;
  return `${source.path}#${source.kind === 'rows' ? source.sessionId : source.name}`;
}

/** The id under which a database holds the source. Undefined for a file, which is all one source. */
export function storedIdOf(source: Source): string | undefined {
  return source.kind === 'file' ? undefined : source.sessionId;
}

/** The steps of input that can only be read whole. */
export async function* wholeSteps(inputs: AsyncIterable<Buffer | Damage>, isFromStart = true): AsyncGenerator<Step> {
  for await (const input of inputs) {
    yield { input, isFromStart };
    isFromStart = false;
  }
}
