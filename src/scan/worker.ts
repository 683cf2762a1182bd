import { parentPort, workerData } from 'node:worker_threads';
import { work, type JobQueue } from './jobs.js';

for await (const batch of work(workerData as JobQueue)) parentPort?.postMessage(batch);
