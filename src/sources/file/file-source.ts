// A file as a source. Plain UTF-8 is read in whole lines; from wherever it is anything else, it has no cursors.
import { createReadStream, statSync } from 'node:fs';
import { NEWLINE } from '../../../transforms/input/line-cutter.js';
import { encodingOf, findJoinedFile, SQLITE, toUtf8 } from '../../../transforms/input/to-utf8.js';
import { PIECE_BYTES } from '../../../transforms/limits.js';
import { wholeSteps, type Source, type SourceOptions, type SourceReader, type SourceStep } from '../source.js';
import { isDatabase, mayBeDatabase } from '../sqlite/database-file.js';
import { FileTracker, MARK_BYTES, type FileCursor } from './file-cursor.js';
import { OpenFile } from './open-file.js';

const NOTHING = Buffer.alloc(0);

type Step = SourceStep<{ file: FileCursor }>;
type Options = SourceOptions<{ file: FileCursor }>;

export const fileReader: SourceReader<{ file: FileCursor }> = { kind: 'file', read: readFile };

async function* readFile({ path }: Source, options: Options): AsyncGenerator<Step> {
  // A limit is the size that a listing found, which has looked at the file already.
  const stats = options.limit === undefined ? statSync(path) : undefined;
  const size = stats?.size ?? options.limit!;
  if (stats && !stats.isFile()) {
    if (!options.mayWait) throw new Error('it is not a regular file');
    return yield* wholeSteps(toUtf8(createReadStream(path, { highWaterMark: PIECE_BYTES })));
  }
  if (mayBeDatabase(path, size) && (await isDatabase(path))) return yield { input: SQLITE, isFromStart: true };

  const file = new OpenFile(path);
  try {
    const { cursors, from, limit, buffer } = options;
    // A file that has changed without growing was not appended to.
    const checksAll = cursors === 'all' || (from !== undefined && limit === from.file?.offset);
    const tracker = cursors && new FileTracker(file, from?.file, checksAll, buffer);
    const rest = yield* readLines(file, size, tracker, options);
    if (!rest) return;
    const { offset, end, isAtLineStart } = rest;
    yield* wholeSteps(toUtf8(file.pieces(offset, end), offset > 0 ? { isAtLineStart } : undefined), offset === 0);
  } finally {
    file.close();
  }
}

/** Returns the rest of the file, if that is not plain UTF-8. */
function* readLines(
  file: OpenFile,
  size: number,
  tracker: FileTracker | undefined,
  { from, start = 0, limit = Infinity, isTailing, buffer }: Options,
): Generator<Step, { offset: number; end: number; isAtLineStart: boolean } | undefined> {
  let end = Math.min(size, limit);
  let offset = tracker?.cursor?.offset ?? start;
  let isAtLineStart = true;
  let mustSayRewritten = from !== undefined;
  for (;;) {
    const mark = tracker ? Math.min(offset, MARK_BYTES) : 0;
    const bytes = file.read(offset - mark, Math.max(offset, Math.min(end, offset - mark + PIECE_BYTES)), buffer);
    if (tracker && !tracker.stands(bytes.subarray(0, mark))) {
      tracker.reset();
      [offset, end, isAtLineStart, mustSayRewritten] = [0, Math.min(file.stat().size, limit), true, true];
      continue;
    }

    const fresh = mark === 0 ? bytes : bytes.subarray(mark);
    if ((offset === 0 && encodingOf(fresh)) || findJoinedFile(fresh, isAtLineStart && offset > 0) >= 0) {
      return { offset, end, isAtLineStart };
    }
    const wholeLines = fresh.lastIndexOf(NEWLINE) + 1;
    const isPartOfLine: boolean = wholeLines === 0 && isAtLineStart;
    if (fresh.length === 0 || (isPartOfLine && isTailing && !hasNewline(file, offset, end))) {
      if (offset === 0 && mustSayRewritten) yield { input: NOTHING, isFromStart: true };
      return undefined;
    }

    // Reading an unfinished line again costs less than keeping it.
    const length = wholeLines || fresh.length;
    const cursor = tracker?.advance(bytes.subarray(0, mark + length), length);
    const lineStart = isAtLineStart ? offset : undefined;
    isAtLineStart = wholeLines > 0;
    const input = length === fresh.length ? fresh : fresh.subarray(0, length);
    yield {
      input,
      cursor: cursor && isAtLineStart ? { file: cursor } : undefined,
      offset: lineStart,
      isFromStart: offset === 0,
      isUnfinished: isPartOfLine && offset + length >= end,
    };
    offset += length;
    if (offset >= end) return undefined;
  }
}

function hasNewline(file: OpenFile, start: number, end: number): boolean {
  for (const piece of file.pieces(start, end)) if (piece.includes(NEWLINE)) return true;
  return false;
}
