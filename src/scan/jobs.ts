import { causeOf, isGone } from '../disk/errors.js';
import { DatabasePool } from '../sources/sqlite/database-pool.js';
import type { PackedTables } from './tables/source-tables.js';
import { scanSource, type ScanJob } from './scan-source.js';

export interface Failure {
  failure: string;
  isGone: boolean;
}

/** Jobs that several threads take from. */
export interface JobQueue {
  jobs: ScanJob[];
  /** One counter in shared memory: the next job to take. */
  next: Int32Array;
}

/** Outcomes by job number. */
export type Batch = [number, PackedTables | Failure][];

const BATCH_MS = 40;

/** Takes jobs until none is left, and yields their outcomes every few dozen milliseconds. */
export async function* work({ jobs, next }: JobQueue): AsyncGenerator<Batch> {
  const databases = new DatabasePool();
  const batch: Batch = [];
  let due = Date.now() + BATCH_MS;
  try {
    for (let index = Atomics.add(next, 0, 1); index < jobs.length; index = Atomics.add(next, 0, 1)) {
      try {
        batch.push([index, await scanSource(jobs[index]!, databases)]);
      } catch (error) {
        batch.push([index, { failure: causeOf(error), isGone: isGone(error) }]);
      }
      if (Date.now() < due) continue;
      yield batch.splice(0);
      due = Date.now() + BATCH_MS;
    }
    yield batch;
  } finally {
    databases.close();
  }
}
