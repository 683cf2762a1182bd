// Indexes one source. It resumes where an earlier scan stopped, if the bytes before that are unchanged.
import { setImmediate } from 'node:timers/promises';
import { scanner } from '../../transforms/fields/scanner.js';
import { describeForeign, FOREIGN_SAMPLE_BYTES } from '../../transforms/formats/foreign.js';

import { ARCHIVED } from '../sources/archived/layout.js';
import { readSource, readWhole } from '../sources/read-source.js';
import type { CursorCheck, Source } from '../sources/source.js';
import type { DatabasePool } from '../sources/sqlite/database-pool.js';
import { unpackTables, type PackedTables } from './tables/source-tables.js';
import { Indexer, type Resume } from './indexer.js';

export interface ScanJob {
  source: Source;
  /** Exact for a file, which is read no further; otherwise a guess at the work. */
  size: number;
  /** For a source that may be appended to: how much of what was read before is checked. */
  cursors?: CursorCheck | undefined;
  /** The tables of an earlier scan that can be resumed. */
  earlier?: PackedTables | undefined;
}

/** A long source must not keep keys, signals and timers waiting. */
const PAUSE_EVERY_MS = 15;

/** Shown only for a file of events in which the store finds no session. */
const NO_ENTRIES = "No transcript found: it seems to be clawparse's own output, with no message in it.";

/** Reading straight into the scanner's memory saves a copy, but only one scan at a time can. */
let isWindowLent = false;

export async function scanSource(job: ScanJob, databases: DatabasePool): Promise<PackedTables> {
  if (isWindowLent) return scan(job, databases, undefined);
  isWindowLent = true;
  try {
    return await scan(job, databases, scanner().window);
  } finally {
    isWindowLent = false;
  }
}

async function scan(job: ScanJob, databases: DatabasePool, buffer: Buffer | undefined): Promise<PackedTables> {
  const { source, size, cursors } = job;
  const earlier = cursors && job.earlier && unpackTables(job.earlier);
  const resume = earlier?.resume as Resume | undefined;
  let indexer: Indexer | undefined;
  let cursor = resume?.cursor;
  let paused = Date.now();

  for await (const step of readSource(source, { databases, from: cursor, cursors, limit: size, buffer })) {
    if (step.isFromStart) [indexer, cursor] = [new Indexer(), undefined];
    indexer ??= new Indexer(earlier, resume);
    if (cursors && cursor && step.isUnfinished) indexer.keepState(cursor);
    indexer.write(step.input, step.offset);
    if (holdsEvents(source, indexer)) return eventsMark();
    cursor = step.isUnfinished ? undefined : step.cursor;
    if (Date.now() - paused < PAUSE_EVERY_MS) continue;
    await setImmediate();
    paused = Date.now();
  }

  indexer ??= new Indexer(earlier, resume);
  if (cursors && cursor) indexer.keepState(cursor);
  indexer.end();
  if (holdsEvents(source, indexer)) return eventsMark();
  const { head } = indexer.reducer;
  if (head.sessions.length === 0 && !indexer.isBookkeeping) head.foreign = await describeSource(source, databases);
  return indexer.pack();
}

/** The reducer takes one session after another, so the store lists such a file as a source for each of its sessions. */
function holdsEvents(source: Source, indexer: Indexer): boolean {
  return indexer.beganInterleaved && source.sessionId === undefined && source.kind !== ARCHIVED;
}

function eventsMark(): PackedTables {
  const indexer = new Indexer();
  indexer.reducer.head.holdsEvents = true;
  indexer.reducer.head.foreign = NO_ENTRIES;
  return indexer.pack();
}

/** What a database holds as a session is never foreign, though it may be damaged. */
async function describeSource(source: Source, databases: DatabasePool): Promise<string | undefined> {
  if (source.sessionId !== undefined) return undefined;
  for await (const input of readWhole(source, databases)) {
    if (Buffer.isBuffer(input)) return describeForeign(input.subarray(0, FOREIGN_SAMPLE_BYTES));
  }
  return undefined;
}
