// Digests one source, from where an earlier scan stopped if that is still safe.
import { closeSync, readSync } from 'node:fs';
import { describeForeign, FOREIGN_SAMPLE_BYTES } from '../../transforms/formats/foreign.js';
import { NEWLINE } from '../../transforms/input/line-cutter.js';
import { encodingOf, isDatabase } from '../../transforms/input/to-utf8.js';
import { loadHasher, type Hasher } from '../disk/hasher.js';
import { openWithoutWaiting } from '../sources/file/file-source.js';
import { openSource } from '../sources/open.js';
import type { Source } from '../sources/source.js';
import type { DatabasePool } from '../sources/sqlite/database-pool.js';
import { readRows, RewrittenError, type RowCursor } from '../sources/sqlite/rows-source.js';
import type { Digest } from './digest.js';
import { outlineReader } from './outline.js';
import { Scanner } from './scanner.js';

export interface Scan {
  digest: Digest;
  /** What a source with no transcript seems to be. */
  foreign?: string | undefined;
  /** Where the scan of a file stopped, and a hash of everything before. */
  file?: { offset: number; lines: number; hash: string } | undefined;
  /** The same for a database's rows. */
  rows?: (RowCursor & { lines: number }) | undefined;
}

export interface ScanJob {
  source: Source;
  /** Exact for a file, which is read no further; otherwise a guess at the work. */
  size: number;
  /** Whether it may be appended to, which makes a hash worth its cost. */
  canGrow: boolean;
  earlier?: Scan | undefined;
}

const REWRITE_RETRIES = 3;

export async function scanSource(job: ScanJob, databases: DatabasePool): Promise<Scan> {
  const { source } = job;
  if (source.kind === 'rows') return scanRows(source, job.earlier, databases);
  const scan = source.kind === 'file' ? scanPlainFile(job, await loadHasher()) : undefined;
  return scan?.digest.sessions.length ? scan : scanStream(source, databases);
}

/** Undefined where the file is not plain UTF-8 throughout. */
function scanPlainFile({ source, size, canGrow, earlier }: ScanJob, hasher: Hasher): Scan | undefined {
  const descriptor = openWithoutWaiting(source.path);
  try {
    let hash = hasher.create();
    let stopped = earlier?.file && earlier.file.offset <= size ? earlier.file : undefined;
    if (stopped) {
      for (const bytes of readRange(descriptor, 0, stopped.offset)) hash.update(bytes);
      if (hash.digest() !== stopped.hash) [stopped, hash] = [undefined, hasher.create()];
    }

    const scanner = new Scanner(stopped && earlier?.digest, stopped?.lines);
    let offset = stopped?.offset ?? 0;
    for (const bytes of readRange(descriptor, offset, size)) {
      if (scanner.sawJoinedFile || (offset === 0 && (encodingOf(bytes) || isDatabase(bytes)))) return undefined;
      if (canGrow) hash.update(bytes);
      scanner.write(bytes);
      offset += bytes.length;
    }
    const lines = canGrow ? scanner.resumableLines : undefined;
    const digest = scanner.finish();
    if (scanner.sawJoinedFile) return undefined;
    return lines === undefined ? { digest } : { digest, file: { offset, lines, hash: hash.digest() } };
  } finally {
    closeSync(descriptor);
  }
}

/** Reads straight into the scanner's memory, so each piece lasts only until the next. */
function* readRange(descriptor: number, start: number, end: number): Generator<Buffer> {
  const { window } = outlineReader().engine;
  for (let at = start; at < end;) {
    const length = readSync(descriptor, window, 0, Math.min(window.length, end - at), at);
    if (length === 0) return;
    // Reading an unfinished line again costs less than keeping it.
    const whole = at + length < end ? window.lastIndexOf(NEWLINE, length - 1) + 1 || length : length;
    at += whole;
    yield window.subarray(0, whole);
  }
}

async function scanStream(source: Source, databases: DatabasePool): Promise<Scan> {
  const scanner = new Scanner();
  let sample: Buffer | undefined;
  for await (const chunk of openSource(source, databases)) {
    if (Buffer.isBuffer(chunk)) sample ??= chunk.subarray(0, FOREIGN_SAMPLE_BYTES);
    scanner.write(chunk);
  }
  const digest = scanner.finish();
  return digest.sessions.length > 0 || !sample ? { digest } : { digest, foreign: describeForeign(sample) };
}

async function scanRows(
  source: Source & { kind: 'rows' },
  earlier: Scan | undefined,
  databases: DatabasePool,
  retries = REWRITE_RETRIES,
): Promise<Scan> {
  const database = databases.open(source.path);
  const stopped = earlier?.rows && database.isUnchangedUpTo(source.sessionId, earlier.rows) ? earlier.rows : undefined;
  const scanner = new Scanner(stopped && earlier?.digest, stopped?.lines);
  let cursor: RowCursor | undefined = stopped;
  try {
    for await (const page of readRows(database, source.sessionId, cursor)) {
      for (const chunk of page.chunks) scanner.write(chunk);
      cursor = page.cursor;
    }
  } catch (error) {
    if (!(error instanceof RewrittenError) || retries === 0) throw error;
    return scanRows(source, undefined, databases, retries - 1);
  }
  const lines = scanner.resumableLines;
  return { digest: scanner.finish(), rows: cursor && lines !== undefined ? { ...cursor, lines } : undefined };
}
