// npm run bench -- [--dir DIR] [--megabytes N]. Each stage, the fused pipeline and the scanner, on bytes in memory.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import { createInterface } from 'node:readline';
import { Readable, Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { parseArgs } from 'node:util';
import { Bench } from 'tinybench';
import { Call, CALL_WIDTH } from '../dist/src/scan/tables/call-rows.js';
import { unpackTables } from '../dist/src/scan/tables/source-tables.js';
import { Indexer } from '../dist/src/scan/indexer.js';
import * as transforms from '../dist/transforms/index.js';
import { SessionWriter } from './generate.js';
import { inputOf, printMachine, printTable, transcriptsIn } from './support.js';

const stages = { ...transforms };

const CHUNK_BYTES = 64 * 1024;

const { values } = parseArgs({ options: { dir: { type: 'string' }, megabytes: { type: 'string', default: '40' } } });
const bytes = Buffer.concat(load(Number(values.megabytes) * 1e6));
const chunks = Array.from({ length: Math.ceil(bytes.length / CHUNK_BYTES) }, (_, n) =>
  bytes.subarray(n * CHUNK_BYTES, (n + 1) * CHUNK_BYTES),
);

function load(size) {
  if (values.dir) return transcriptsIn(values.dir, size).map((file) => fs.readFileSync(file));
  const [writer, files] = [new SessionWriter(1), []];
  while (writer.totals.bytes < size) files.push(Buffer.from(writer.next().text));
  return files;
}

async function run(inputs, names, onOutput = () => {}) {
  const sink = new Writable({ objectMode: true, write: (output, _, done) => (onOutput(output), done()) });
  await pipeline([Readable.from(inputs), ...names.map((name) => stages[name]()), sink]);
}

/** Every copy of a call is added, as the baseline knows no better. */
async function inputThrough(names) {
  let input = 0;
  await run(chunks, names, (event) => (input += event.type === 'message' ? (event.usage?.input ?? 0) : 0));
  return input;
}

const STAGES = ['normalizeInput', 'splitLines', 'decodeLines', 'extractHeader', 'linkTools', 'accumulateUsage'];
const readers = {
  async 'readline + JSON.parse'() {
    let input = 0;
    for await (const line of createInterface({ input: Readable.from(chunks), crlfDelay: Infinity }))
      input += inputOf(line);
    return input;
  },
  'all six stages in a row': () => inputThrough(STAGES),
  createPipeline: () => inputThrough(['createPipeline']),
  scanner() {
    const indexer = new Indexer();
    for (const chunk of chunks) indexer.write(chunk);
    indexer.end();
    const [{ calls }, call] = [unpackTables(indexer.pack()), new Call()];
    let input = 0;
    for (let row = 0; row < calls.length / CALL_WIDTH; row++) input += call.read(calls, row).input;
    return input;
  },
};

const bench = new Bench({ iterations: 7, time: 0, warmupIterations: 1, warmupTime: 0, throws: true });
const expected = await readers['readline + JSON.parse']();
assert.ok(expected > 0, 'The input holds no calls.');
for (const [name, read] of Object.entries(readers)) {
  assert.equal(await read(), expected, `${name} gives another total`);
  bench.add(name, read);
}
let inputs = chunks;
for (const name of STAGES) {
  const [given, outputs] = [inputs, []];
  await run(given, [name], (output) => outputs.push(output));
  bench.add(`${name} alone`, () => run(given, [name]));
  inputs = outputs;
}
await bench.run();

printMachine();
console.log(
  `${(bytes.length / 1e6).toFixed(0)} MB of ${values.dir ?? 'generated sessions'}, ${expected} input tokens\n`,
);
printTable(
  ['Work', 'Median', 'MB/s'],
  bench.tasks.map(({ name, result: { latency } }) => [
    name,
    `${latency.p50.toFixed(0)} ms`,
    (bytes.length / 1e3 / latency.p50).toFixed(0),
  ]),
);
