import { setImmediate } from 'node:timers/promises';
import type { Damage } from '../../transforms/input/to-utf8.js';
import { readerOf } from './registry.js';
import { fileSource, type Source, type SourceOptions, type Step } from './source.js';
import { DatabasePool } from './sqlite/database-pool.js';

const STEPS_BETWEEN_PAUSES = 8;
let stepsTaken = 0;

/** Await it after each step; it yields every so many. Files and rows are read synchronously, which would hold up keys, signals and timers. */
export function yieldToEventLoop(): Promise<void> | undefined {
  return ++stepsTaken % STEPS_BETWEEN_PAUSES === 0 ? setImmediate() : undefined;
}

/** What the source holds past the cursor, or all of it. One that is no longer there throws what `isGone` knows. */
export async function* readSource(source: Source, options: SourceOptions): AsyncGenerator<Step> {
  let isFirst = options.from === undefined;
  for await (const step of readerOf(source).read(source, options, readFile)) {
    if (isFirst) step.isFromStart ??= true;
    isFirst = false;
    if (step.isUnfinished && options.isTailing) {
      if (step.isFromStart) yield { input: Buffer.alloc(0), isFromStart: true };
      return;
    }
    if (typeof step.input === 'string') step.input = Buffer.from(step.input);
    yield step as Step;
  }
}

function readFile(path: string, options: SourceOptions): AsyncGenerator<Step> {
  return readSource(fileSource(path), options);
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
      await yieldToEventLoop();
    }
  } finally {
    if (!pool) databases.close();
  }
}
