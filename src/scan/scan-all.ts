import { availableParallelism } from 'node:os';
import { setImmediate } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { MIB } from '../../transforms/limits.js';
import { packageFile } from '../disk/package.js';
import { work, type Batch, type JobQueue, type Outcome } from './jobs.js';
import type { ScanJob } from './scan-source.js';

/** A worker takes about as long to start as this takes to scan. */
const BYTES_PER_THREAD = 48 * MIB;
/** Each thread has its own heap, and more stop paying once the disk is the limit. */
const MAX_THREADS = 6;

export type OnProgress = (done: number, total: number) => void;

/** The outcome of each job, in order. This thread works too, and lets other callbacks run between batches. */
export async function scanAll(jobs: ScanJob[], onProgress?: OnProgress): Promise<Outcome[]> {
  // Largest first, so that the threads end together.
  const order = jobs.map((_, index) => index).sort((a, b) => jobs[b]!.size - jobs[a]!.size);
  const queue = queueOf(order.map((index) => jobs[index]!));
  const total = jobs.reduce((sum, job) => sum + job.size, 0);
  const outcomes: (Outcome | undefined)[] = Array.from({ length: jobs.length });
  let [doneJobs, doneBytes] = [0, 0];
  let onAllDone: (() => void) | undefined;

  function collect(batch: Batch, places = order): void {
    for (const [taken, outcome] of batch) {
      outcomes[places[taken]!] = outcome;
      doneBytes += jobs[places[taken]!]!.size;
    }
    doneJobs += batch.length;
    onProgress?.(doneBytes, total);
    if (doneJobs === jobs.length) onAllDone?.();
  }

  onProgress?.(0, total);
  const threads = Math.min(Math.ceil(total / BYTES_PER_THREAD), jobs.length, availableParallelism(), MAX_THREADS);
  const workers = Array.from({ length: Math.max(0, threads - 1) }, () => startWorker(queue, collect));
  for await (const batch of work(queue)) {
    collect(batch);
    if (doneJobs < jobs.length) await setImmediate();
  }
  if (doneJobs < jobs.length)
    await Promise.race([Promise.all(workers), new Promise<void>((done) => (onAllDone = done))]);

  // Whatever a worker took and died with.
  const left = order.filter((index) => outcomes[index] === undefined);
  for await (const batch of work(queueOf(left.map((index) => jobs[index]!)))) collect(batch, left);
  return outcomes as Outcome[];
}

function queueOf(jobs: ScanJob[]): JobQueue {
  return { jobs, next: new Int32Array(new SharedArrayBuffer(4)) };
}

/** Resolves when the worker has ended, however it did. */
function startWorker(queue: JobQueue, onBatch: (batch: Batch) => void): Promise<unknown> {
  return new Promise((resolve) => {
    new Worker(packageFile('dist/bin/worker.cjs'), { workerData: queue, execArgv: [] })
      .on('message', onBatch)
      .on('error', () => {})
      .on('exit', resolve);
  }).catch(() => {});
}
