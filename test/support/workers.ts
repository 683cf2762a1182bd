import path from 'node:path';
import { tempFolder, writeFile } from './files.js';

/**
 * Node's arguments under which the CLI ends by writing `shared` or `alone` to stderr. Its main thread is held until a
 * worker has begun, so that it cannot take every job.
 */
export function spyOnWorkers() {
  const spy = writeFile(
    path.join(tempFolder(), 'spy.cjs'),
    `const threads = require('node:worker_threads');
    let scanned = 0;
    threads.Worker = class extends threads.Worker {
      constructor(file, options) {
        super(file, options);
        this.on('message', (batch) => (scanned += batch.filter(([, outcome]) => outcome.body).length));
        for (const began = Date.now(); Atomics.load(options.workerData.next, 0) === 0 && Date.now() < began + 20_000; );
      }
    };
    process.on('exit', () => console.error(scanned > 0 ? 'shared' : 'alone'));`,
  );
  return ['--require', spy];
}
