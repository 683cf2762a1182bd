// npm run fuzz -- [--seconds N] [--seed N] [TARGET...]. A find names the seed that repeats it.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { Worker } from 'node:worker_threads';
import { createRandom } from '../../bench/random.js';
import { TARGETS } from './targets.js';

const SLOW_MS = 5000;

const { values, positionals } = parseArgs({
  options: { seconds: { type: 'string', default: '10' }, seed: { type: 'string', default: `${Date.now() % 1e9}` } },
  allowPositionals: true,
});

// A case that never returns cannot time itself, so a thread watches the seed.
const current = new Int32Array(new SharedArrayBuffer(4));
const watchdog = `const current = require('node:worker_threads').workerData;
  while (Atomics.wait(current, 0, current[0], ${6 * SLOW_MS}) !== 'timed-out');
  require('node:fs').writeSync(2, '--seed ' + current[0] + ' hangs\\n');
  process.kill(process.pid, 'SIGKILL');`;
new Worker(watchdog, { eval: true, workerData: current }).unref();

for (const name of positionals.length > 0 ? positionals : Object.keys(TARGETS)) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'clawparse-fuzz-'));
  const end = Date.now() + Number(values.seconds) * 1000;
  let [seed, finds] = [Number(values.seed), 0];
  do {
    const began = Date.now();
    Atomics.store(current, 0, seed);
    Atomics.notify(current, 0);
    try {
      // A fresh spread of seeds: neighbouring ones would share most of their sequence.
      await TARGETS[name](createRandom(Math.imul(seed, 0x2c1b3c6d)), folder);
      if (Date.now() - began > SLOW_MS) throw new Error(`took ${Date.now() - began} ms`);
    } catch (error) {
      if (finds++ < 2) console.error(`${name} --seed ${seed}: ${error.stack}`);
      process.exitCode = 1;
    }
    seed++;
  } while (Date.now() < end);
  fs.rmSync(folder, { recursive: true });
  console.log(
    `${name}: ${seed - Number(values.seed)} cases from seed ${values.seed} in ${values.seconds} s, ${finds} finds`,
  );
}
