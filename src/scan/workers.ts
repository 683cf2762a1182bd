// Starts the worker threads that help with a scan or a search.
import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { messageOf } from '../../transforms/json-fields.js';
import { MIB } from '../../transforms/limits.js';

/** A worker takes about as long to start as this takes to scan. */
const BYTES_PER_THREAD = 48 * MIB;
/** Each thread has its own heap, and more stop paying once the disk is the limit. */
const MAX_THREADS = 6;
/** Little that a worker makes outlives its line, so a quarter of the usual young generation is as fast. */
const resourceLimits = { maxYoungGenerationSizeMb: 12 };

/**
 * As many as are worth it beside this thread, each running `clawparse-NAME-worker` in that folder. That file is there
 * in the build and in the CLI's bundle; a user's bundle has none, and works on one thread. This thread takes over from
 * a worker that fails.
 */
export function startWorkers(
  folder: string | undefined,
  name: string,
  work: { bytes: number; jobs: number; data: unknown },
): Worker[] {
  const threads = Math.min(Math.ceil(work.bytes / BYTES_PER_THREAD), work.jobs, availableParallelism(), MAX_THREADS);
  if (threads < 2 || folder === undefined) return [];
  const file = ['js', 'cjs'].map((ending) => join(folder, `clawparse-${name}-worker.${ending}`)).find(existsSync);
  const warn = (error: unknown): void => process.emitWarning(`A clawparse worker failed: ${messageOf(error)}`);
  const workers: Worker[] = [];
  try {
    while (file && workers.length < threads - 1) {
      workers.push(new Worker(file, { workerData: work.data, execArgv: [], resourceLimits }).on('error', warn));
    }
  } catch (error) {
    warn(error);
  }
  return workers;
}
