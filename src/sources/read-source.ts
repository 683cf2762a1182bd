import { setImmediate } from 'node:timers/promises';
import type { Damage } from '../../transforms/input/to-utf8.js';
import { readFile } from './file/file-source.js';
import type { Source, SourceOptions, Step } from './source.js';
import { DatabasePool } from './sqlite/database-pool.js';

const STEPS_BETWEEN_PAUSES = 8;
let stepsTaken = 0;

/** Await it after each step. Files and rows are read without waiting, which would hold up keys, signals and timers. */
export function pauseNowAndThen(): Promise<void> | undefined {
  return ++stepsTaken % STEPS_BETWEEN_PAUSES === 0 ? setImmediate() : undefined;
}

/** What the source holds past the cursor, or all of it. One that is no longer there throws what `isGone` knows. */
export function readSource(source: Source, options: SourceOptions): AsyncGenerator<Step> {
  return source.kind === 'file' ? readFile(source, options) : readStored(source, options);
}

/** The whole transcript, as UTF-8. Pass a pool to read many sources of one database, and a buffer to reuse. */
export async function* readWhole(
  source: Source,
  pool?: DatabasePool,
  buffer?: Buffer,
): AsyncGenerator<Buffer | Damage> {
  const databases = pool ?? new DatabasePool();
  let hasBegun = false;
  try {
    for await (const { input, isFromStart } of readSource(source, { databases, mayWait: true, buffer })) {
      if (isFromStart && hasBegun) throw new Error('the session was rewritten while it was being read. Try again');
      yield input;
      hasBegun = true;
      await pauseNowAndThen();
    }
  } finally {
    if (!pool) databases.close();
  }
}

async function* readStored(source: Exclude<Source, { kind: 'file' }>, options: SourceOptions): AsyncGenerator<Step> {
  // It brings the zstd decoder, which a read of plain files does not need.
  yield* (await import('./sqlite/stored-session.js')).readStoredSession(source, options);
}
