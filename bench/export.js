// The peak memory and the time of `export calls`, on a made-up store of many small replies.
//
//   node bench/export.js [CALLS] [FOLDER]
//
// Ten million calls, the default, take 5 GB of disk. A folder that is given is kept, and used again.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { CLI, printMachine, printTable, scratchFolder, sessionsIn } from './support.js';

const CALLS_A_SESSION = 1000;
const CALLS_A_TURN = 10;
const START = Date.UTC(2026, 0, 1);
const SAY_PEAK = 'data:text/javascript,process.on("exit",()=>console.error("peak",process.resourceUsage().maxRSS))';

const calls = Number(process.argv[2] ?? 10_000_000);
const folder = path.resolve(process.argv[3] ?? scratchFolder());
const state = path.join(folder, 'state');

function sessionOf(number) {
  const first = number * CALLS_A_SESSION;
  const timeOf = (call) => new Date(START + call * 2000).toISOString();
  const lines = [
    { type: 'session', version: 3, id: `s${number}`, timestamp: timeOf(first), cwd: `/srv/p${number % 20}` },
  ];
  for (let call = first; call < Math.min(calls, first + CALLS_A_SESSION); call++) {
    const add = (message) => lines.push({ type: 'message', id: `e${lines.length}`, timestamp: timeOf(call), message });
    if (call % CALLS_A_TURN === 0) add({ role: 'user', content: 'Go on' });
    const [input, output] = [1 + (call % 997), 1 + (call % 613)];
    const usage = { input, output, cacheRead: call % 90_001, cost: { total: (input + 5 * output) / 1e6 } };
    add({ role: 'assistant', content: [], provider: 'acme', model: `m${number % 3}`, usage });
  }
  return lines.map((line) => `${JSON.stringify(line)}\n`).join('');
}

function measure(name, ...args) {
  const env = { HOME: folder, CLAWPARSE_CACHE_DIR: path.join(folder, 'cache') };
  const began = performance.now();
  const { status, stderr } = spawnSync(process.execPath, ['--import', SAY_PEAK, CLI, ...args, '--dir', state], {
    env,
    encoding: 'utf8',
  });
  const rows = /Wrote ([\d,]+) rows/.exec(stderr)?.[1].replaceAll(',', '');
  if (status !== 0 || Number(rows) !== calls) throw new Error(`${name} did not give every call: ${stderr}`);
  const peak = Number([...stderr.matchAll(/peak (\d+)/g)].at(-1)[1]);
  return [name, Math.round((peak * 1024) / 1e6), Math.round((performance.now() - began) / 1000)];
}

if (!fs.existsSync(state)) {
  fs.mkdirSync(sessionsIn(state), { recursive: true });
  for (let number = 0; number * CALLS_A_SESSION < calls; number++)
    fs.writeFileSync(path.join(sessionsIn(state), `s${number}.jsonl`), sessionOf(number));
}
fs.rmSync(path.join(folder, 'cache'), { recursive: true, force: true });

const exported = (format) => ['export', 'calls', '--format', format, '--out', '/dev/null'];
printMachine();
printTable(
  [`${calls} calls`, 'Peak RSS, MB', 'Seconds'],
  [
    measure('Parquet, with no index yet', ...exported('parquet')),
    measure('Parquet', ...exported('parquet')),
    measure('CSV', ...exported('csv')),
  ],
);
