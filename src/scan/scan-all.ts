import { setImmediate } from 'node:timers/promises';
import { SourceTables, unpackTables } from './tables/source-tables.js';
import type { Batch, Failure, JobQueue } from './jobs.js';
import { pluginModules } from './plugins.js';
import type { ScanJob } from './scan-source.js';
import { startWorkers } from './workers.js';

type Outcome = SourceTables | Failure;
export type OnProgress = (done: number, total: number) => void;

/** The outcome of each job, in order. This thread works too, and lets other callbacks run between batches. */
export async function scanAll(jobs: ScanJob[], onProgress?: OnProgress): Promise<Outcome[]> {
  // Largest first, so that the threads end together.
  const order = jobs.map((_, index) => index).sort((a, b) => jobs[b]!.size - jobs[a]!.size);
  const queue = queueOf(order.map((index) => jobs[index]!));
  const total = jobs.reduce((sum, job) => sum + job.size, 0);
  const outcomes: (Outcome | undefined)[] = Array.from({ length: jobs.length });
  const { memoryLimit } = SourceTables;
  let [doneJobs, doneBytes] = [0, 0];
  let onAllDone: (() => void) | undefined;

  function collect(batch: Batch, places = order): void {
    for (const [taken, outcome] of batch) {
      outcomes[places[taken]!] = 'failure' in outcome ? outcome : (memoryLimit?.keep(outcome) ?? unpackTables(outcome));
      doneBytes += jobs[places[taken]!]!.size;
    }
    doneJobs += batch.length;
    onProgress?.(doneBytes, total);
    if (doneJobs === jobs.length) onAllDone?.();
  }

  onProgress?.(0, total);
  const plugins = pluginModules();
  // Each thread has a heap of its own.
  const started =
    plugins && !memoryLimit
      ? startWorkers(import.meta.dirname, 'scan', { bytes: total, jobs: jobs.length, data: { ...queue, plugins } })
      : [];
  const workers = started.map(
    (worker) => new Promise((ended) => worker.on('message', (batch: Batch) => collect(batch)).on('exit', ended)),
  );
  // The workers load the decoder while this thread does.
  const { work } = await import('./jobs.js');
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
