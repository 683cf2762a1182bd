import { parentPort, workerData } from 'node:worker_threads';
import { work, type JobQueue } from './jobs.js';

async function main(): Promise<void> {
  for await (const batch of work(workerData as JobQueue)) parentPort?.postMessage(batch);
}

// A failure ends the worker, and the main thread takes over its jobs.
void main();
