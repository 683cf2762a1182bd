import { parentPort, workerData } from 'node:worker_threads';
import { registerApp } from '../apps/registry.js';
import { loadPlugin } from './plugins.js';
import { work, type JobQueue } from './jobs.js';

async function main({ plugins, ...queue }: JobQueue & { plugins: string[] }): Promise<void> {
  for (const file of plugins) await loadPlugin(file, { registerApp, registerAdapter() {} });
  for await (const batch of work(queue)) {
    const bodies = batch.flatMap(([, result]) => ('body' in result ? [result.body.buffer as ArrayBuffer] : []));
    parentPort?.postMessage(batch, bodies);
  }
}

// A failure ends the worker, and the main thread takes over its jobs.
void main(workerData as Parameters<typeof main>[0]);
