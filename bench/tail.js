// npm run bench:tail. A running `tail --state`: what one appended line costs, and what waiting costs. Linux only.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { TestDatabase } from '../test/support/database.js';
import { SessionWriter } from './generate.js';
import { CLI, printMachine, printTable, quantile, scratchFolder, sessionsIn } from './support.js';

const APPENDS = 200;
const GAP_MS = 50;
const IDLE_MS = 10_000;

const scratch = scratchFolder();

/** Of all its threads. */
function cpuMs(pid) {
  const threads = fs.readdirSync(`/proc/${pid}/task`);
  return threads.reduce(
    (sum, thread) => sum + parseInt(fs.readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8')) / 1e6,
    0,
  );
}

function inFiles(state, count, bytes) {
  const writer = new SessionWriter(5);
  fs.mkdirSync(sessionsIn(state), { recursive: true });
  for (let n = 0; n < count; n++) {
    const file = path.join(sessionsIn(state), `${n}.jsonl`);
    fs.writeFileSync(file, writer.next(Math.min(bytes, 1e6)).text);
    // Later pieces go without their headers, to make one long session.
    while (fs.statSync(file).size < bytes) fs.appendFileSync(file, writer.next(1e6).text.replace(/.*\n/, ''));
  }
  return (line) => fs.appendFileSync(path.join(sessionsIn(state), `${count - 1}.jsonl`), `${line}\n`);
}

function inDatabase(state, count, bytes) {
  const [writer, database] = [new SessionWriter(5), new TestDatabase(state, { compressFrom: 1024 })];
  for (let n = 0; n < count; n++) database.add(`${n}`, writer.next(bytes).text.trimEnd().split('\n'));
  return (line) => database.append(`${count - 1}`, [line]);
}

async function measure(name, create, count, bytes) {
  const state = path.join(scratch, name);
  const append = create(state, count, bytes);
  const stateFile = path.join(state, 'tail.json');
  const began = performance.now();
  const tail = spawn(process.execPath, [CLI, 'tail', '--dir', state, '--state', stateFile], {
    env: { HOME: state },
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const events = createInterface({ input: tail.stdout })[Symbol.asyncIterator]();
  while (!fs.existsSync(stateFile)) await setTimeout(10);
  const startup = (performance.now() - began) / 1000;

  await setTimeout(3000);
  const beforeIdle = cpuMs(tail.pid);
  await setTimeout(IDLE_MS);
  const beforeAppends = cpuMs(tail.pid);
  const handles = fs.readdirSync(`/proc/${tail.pid}/fd`).length;

  const delays = [];
  for (let n = 0; n < APPENDS; n++) {
    const message = { role: 'assistant', content: 'More', model: 'm', usage: { input: 1 }, timestamp: Date.now() };
    const sent = performance.now();
    append(JSON.stringify({ type: 'message', id: `more${n}`, message }));
    const { value } = await events.next();
    delays.push(performance.now() - sent);
    assert.equal(JSON.parse(value).id, `more${n}`);
    await setTimeout(GAP_MS);
  }
  const perLine = (cpuMs(tail.pid) - beforeAppends) / APPENDS;
  tail.kill();
  await once(tail, 'close');
  const stored = fs.statSync(stateFile).size;
  fs.rmSync(state, { recursive: true });
  const times = [perLine, quantile(delays, 0.5), quantile(delays, 0.99)].map((ms) => `${ms.toFixed(2)} ms`);
  return [
    name,
    ...times,
    `${(((beforeAppends - beforeIdle) / IDLE_MS) * 100).toFixed(2)}%`,
    handles,
    `${startup.toFixed(1)} s`,
    `${Math.round(stored / 1000)} kB`,
  ];
}

const rows = [];
for (const store of [
  ['One transcript of 100 MB', inFiles, 1, 100e6],
  ['10,000 transcripts', inFiles, 10_000, 15_000],
  ['1,000 sessions in SQLite', inDatabase, 1000, 15_000],
  ['10,000 sessions in SQLite', inDatabase, 10_000, 15_000],
]) {
  rows.push(await measure(...store));
}
printMachine();
printTable(['Store', 'CPU a line', 'Delay p50', 'Delay p99', 'Idle CPU', 'Open handles', 'Start', 'State file'], rows);
