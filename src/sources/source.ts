// Where a transcript's bytes come from, and the one way to read them: whole, or on from a cursor.
import type { Damage } from '../../transforms/input/to-utf8.js';
import type { Databases } from './sqlite/database.js';

/** Where one transcript is stored. Plain JSON, so that a worker or a later run can read it too. */
export interface Source {
  /** Names its `SourceReader`. A plain file's is `file`. */
  kind: string;
  /** A file, or the database that holds it. */
  path: string;
  /** Which session it is, where the path holds several. */
  sessionId?: string | undefined;
  /** Tells it from other sources at the path that have the same `sessionId`. */
  name?: string | undefined;
}

/** Reads the sources of one kind as JSON lines, which a format then decodes. */
export interface SourceReader<Cursor extends object = object> {
  kind: string;
  /** What the source holds past `from`; or all of it, if there is no `from` or what was read is no longer valid. */
  read(
    source: Source,
    options: SourceOptions<Cursor>,
    readFile: ReadFile,
  ): AsyncIterable<SourceStep<Cursor>> | Iterable<SourceStep<Cursor>>;
  /**
   * The sessions at a path that have changed since it gave `mark`, for a reader that can tell without a listing. No
   * `sessionIds` where it cannot this time, as on the first.
   */
  changesSince?(
    path: string,
    mark: string | undefined,
    databases: Databases,
  ): Promise<{ mark: string; sessionIds: string[] | undefined }>;
  /** Among a session's copies, the one whose reader has the highest preference is listed. By default 0, as a file's is. */
  preference?: number | undefined;
}

/** Reads a file as `addFile` has it read, for a reader that adds to a file's lines. Nest its cursors in your own. */
export type ReadFile = (path: string, options: SourceOptions) => AsyncIterable<SourceStep>;

export interface SourceStep<Cursor extends object = object> {
  /** Lines, each ending in a newline; or why some could not be read. Bytes are UTF-8, and last until the next step. */
  input: string | Buffer | Damage;
  /** Just after the input, with enough of what was read to tell whether it is still valid. Plain JSON. */
  cursor?: Cursor | undefined;
  /** The read begins again here, at the source's start, because what was read is no longer valid. */
  isFromStart?: boolean | undefined;
  /** Its writer may yet change it, so a later read begins before it and a tail waits for it. Only last steps can be. */
  isUnfinished?: boolean | undefined;
  /** @internal Where the input is in a plain file, if it begins a line. */
  offset?: number | undefined;
}

/** A step as `readSource` gives it. `isFromStart` is also set on the first step of a read with no cursor. */
export interface Step extends SourceStep {
  input: Buffer | Damage;
}

/** A file's cursor can check only the `ends` of what was read, or `all` of it. */
export type CursorCheck = 'ends' | 'all';

export interface SourceOptions<Cursor extends object = object> {
  databases: Databases;
  from?: Cursor | undefined;
  /** It is read by a tail, which is not given unfinished steps. */
  isTailing?: boolean | undefined;
  /** @internal The `offset` of an earlier step, to begin at with no check that the file is the same. */
  start?: number | undefined;
  /** @internal Asks for cursors. */
  cursors?: CursorCheck | undefined;
  /** @internal Bytes of a file past which nothing is read. */
  limit?: number | undefined;
  /** @internal Allows a pipe or a device, which can keep the reader waiting. */
  mayWait?: boolean | undefined;
  /** @internal Files and rows are read into this, step after step, in place of new memory. */
  buffer?: Buffer | undefined;
}

const FILE = 'file';
export const DOCUMENT = 'document';

export function fileSource(path: string): Source {
  return { kind: FILE, path };
}

export function documentSource(path: string): Source {
  return { kind: DOCUMENT, path };
}

/** The file that has the source's lines as they are, for a look at a part of them. */
export function plainFileOf({ kind, path }: Source): string | undefined {
  return kind === FILE ? path : undefined;
}

/** Names a source in messages, and keys it in caches. */
export function sourceName({ path, sessionId, name = sessionId }: Source): string {
  return name === undefined ? path : `${path}#${name}`;
}

/** The steps of input that can only be read whole. */
export async function* wholeSteps(
  inputs: AsyncIterable<Buffer | Damage>,
  isFromStart = true,
): AsyncGenerator<SourceStep<never>> {
  for await (const input of inputs) {
    yield { input, isFromStart };
    isFromStart = false;
  }
}
