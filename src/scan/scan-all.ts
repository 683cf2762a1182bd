import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { addedFormats } from '../../transforms/formats/registry.js';
import { messageOf } from '../../transforms/json-fields.js';
import { MIB } from '../../transforms/limits.js';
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
  // A worker does not have the formats that were registered on this thread.
  const file = threads > 1 && addedFormats().length === 0 ? findWorker() : undefined;
  const workers = file ? Array.from({ length: threads - 1 }, () => startWorker(file, queue, collect)) : [];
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

/** Beside this file, in the build and in the CLI's bundle. A user's bundle has none, and scans on one thread. */
function findWorker(): string | undefined {
  const folder = import.meta.dirname as string | undefined;
  return folder && ['js', 'cjs'].map((ending) => join(folder, `clawparse-scan-worker.${ending}`)).find(existsSync);
}

/** Resolves when the worker has ended, however it did. This thread takes over from one that fails. */
function startWorker(file: string, queue: JobQueue, onBatch: (batch: Batch) => void): Promise<unknown> {
  const warn = (error: unknown): void => process.emitWarning(`A clawparse worker failed: ${messageOf(error)}`);
  return new Promise((resolve) => {
    new Worker(file, { workerData: queue, execArgv: [] }).on('message', onBatch).on('error', warn).on('exit', resolve);
  }).catch(warn);
}
