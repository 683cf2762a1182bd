import { workerData } from 'node:worker_threads';
// For the readers of the built-in apps' sources.
import '../apps/registry.js';
import { DatabasePool } from '../sources/sqlite/database-pool.js';
import { VERDICTS, type LookAheadData } from './look-ahead.js';
import { Prefilter } from './prefilter.js';

async function main({ literals, ignoresCase, sources, shared }: LookAheadData): Promise<void> {
  const [prefilter, pool] = [Prefilter.of(literals, ignoresCase)!, new DatabasePool()];
  for (;;) {
    const at = sources.length - 1 - Atomics.add(shared, sources.length, 1);
    if (at < 0) break;
    if (Atomics.load(shared, at) !== VERDICTS.unknown) continue;
    const { source, size } = sources[at]!;
    try {
      Atomics.store(
        shared,
        at,
        (await prefilter.passesSource(source, size, pool)) ? VERDICTS.passes : VERDICTS.stopped,
      );
    } catch {
      // The search reads it too, and names what is wrong.
    }
  }
  pool.close();
}

void main(workerData as LookAheadData);
