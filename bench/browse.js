// npm run bench:browse -- [--dir STATE] [--entries N] [--idle SECONDS]
// `clawparse browse` in tmux, on Linux. Times include asking tmux for its screen, which takes a few milliseconds.
import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { quote, Tmux } from '../test/support/tmux.js';
import { generateStore, RARE_WORD, SessionWriter } from './generate.js';
import { CLI, printMachine, printTable, quantile, scratchFolder, sessionsIn } from './support.js';

const { values } = parseArgs({
  options: {
    dir: { type: 'string' },
    entries: { type: 'string', default: '200000' },
    idle: { type: 'string', default: '60' },
  },
});
const STARTS = 5;
const LISTED = /Sessions +[1-9]/;
/** Of the times in /proc. */
const TICKS_A_SECOND = 100;

const scratch = scratchFolder();
const env = { PATH: process.env.PATH, HOME: scratch, CLAWPARSE_CACHE_DIR: path.join(scratch, 'cache') };
/** In a folder of its own, so that a store given with --dir is only read. */
const BUSY = path.join(scratch, 'busy', 'busy.jsonl');
const rows = [];

async function timed(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

function report(name, times) {
  const spread = times.length > 1 ? `, ${quantile(times, 0.95).toFixed(0)} ms at the 95th percentile` : '';
  rows.push([name, `${quantile(times, 0.5).toFixed(0)} ms${spread}`]);
}

/** Runs `work` once the sessions are listed, and resolves to how long that took. */
async function browsing(dirs, work) {
  const terminal = new Tmux({ columns: 160, rows: 50, cwd: scratch, env });
  try {
    await terminal.first('$');
    const took = await timed(() => {
      terminal.enter(
        `exec ${[process.execPath, CLI, 'browse', ...dirs.flatMap((dir) => ['--dir', dir])].map(quote).join(' ')}`,
      );
      return terminal.first(LISTED);
    });
    await work?.(terminal, `/proc/${terminal.ask('#{pane_pid}')}`);
    return took;
  } finally {
    terminal.close();
  }
}

/** From each press until the part of the screen that it moves has changed. */
async function timeKey(terminal, key, count, partOf = (screen) => screen) {
  const times = [];
  while (times.length < count) {
    await setTimeout(100);
    const before = partOf(terminal.screen());
    times.push(await timed(() => terminal.press(key).then(() => terminal.first((now) => partOf(now) !== before))));
  }
  return times;
}

/** Without the heading, which counts what has been read. */
const firstMessages = (screen) => screen.slice(screen.indexOf('\n'));

function cpuSeconds(proc) {
  const [user, system] = fs.readFileSync(`${proc}/stat`, 'utf8').split(') ')[1].split(' ').slice(11, 13);
  return (Number(user) + Number(system)) / TICKS_A_SECOND;
}

async function cpuShare(proc, eachSecond) {
  const before = cpuSeconds(proc);
  for (let second = 0; second < values.idle; second++) {
    eachSecond?.();
    await setTimeout(1000);
  }
  return `${(((cpuSeconds(proc) - before) / values.idle) * 100).toFixed(2)}%`;
}

function appendReply() {
  const usage = { input: 10, output: 5, cost: { total: 0.01 } };
  const message = { role: 'assistant', content: [{ type: 'text', text: 'Noted.' }], usage, timestamp: Date.now() };
  fs.appendFileSync(BUSY, `${JSON.stringify({ type: 'message', id: randomUUID(), timestamp: new Date(), message })}\n`);
}

function peakMemory(proc) {
  return `${Math.round((/VmHWM:\s*(\d+)/.exec(fs.readFileSync(`${proc}/status`, 'utf8'))[1] * 1024) / 1e6)} MB`;
}

async function measureStore(state) {
  const dirs = [state, path.dirname(BUSY)];
  writeLongSession(BUSY, 100);
  execFileSync(process.execPath, [CLI, 'sessions', '--dir', state, '--limit', '1'], { env });
  const starts = [];
  while (starts.length < STARTS) starts.push(await browsing(dirs));
  report('First screen', starts);
  await browsing(dirs, async (terminal, proc) => {
    await setTimeout(5000);
    rows.push(['CPU when idle', await cpuShare(proc)]);
    rows.push(['CPU with a line appended each second', await cpuShare(proc, appendReply)]);
    report('A key in the list', await timeKey(terminal, 'j', 40, (screen) => screen.split('▌')[0].split('\n').length));
    terminal.type(`/${RARE_WORD}`);
    report('A search of all content', [await timed(() => terminal.first(/\d hits?/))]);
  });
}

/** Generated sessions, joined into one: an entry that names no parent follows the one before it. */
function writeLongSession(file, entries) {
  const writer = new SessionWriter(1);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  for (let written = 0; written < entries;) {
    const [header, ...lines] = writer.next(2e6).text.replace('"parentId":null,', '').trimEnd().split('\n');
    const taken = lines.slice(0, entries - written);
    fs.appendFileSync(file, `${[...(written === 0 ? [header] : []), ...taken].join('\n')}\n`);
    written += taken.length;
  }
}

async function measureLongSession() {
  const state = path.join(scratch, 'long');
  const file = path.join(sessionsIn(state), 'long.jsonl');
  writeLongSession(file, Number(values.entries));
  await browsing([state], async (terminal, proc) => {
    await terminal.press('Enter');
    const size = `${values.entries} entries, ${Math.round(fs.statSync(file).size / 1e6)} MB`;
    report(`The end of a session of ${size}`, [await timed(() => terminal.first('● assistant'))]);
    report('A page while the rest is read', await timeKey(terminal, 'PageUp', 10, firstMessages));
    await terminal.press('G');
    report('The rest of it', [await timed(() => terminal.first('following', 300_000))]);
    const message = { role: 'user', content: 'One more thing' };
    fs.appendFileSync(file, `${JSON.stringify({ type: 'message', id: 'appended', message })}\n`);
    report('Showing a message appended to it', [await timed(() => terminal.first(message.content))]);
    const back = await timeKey(terminal, 'PageUp', 40);
    report('A page in it', [
      ...back,
      ...(await timeKey(terminal, 'g', 1)),
      ...(await timeKey(terminal, 'PageDown', 40)),
    ]);
    rows.push(['Peak memory with it', peakMemory(proc)]);
    await terminal.press('t');
    await terminal.first('Working it out');
    report('A key while its turns are worked out', await timeKey(terminal, '?', 10));
    await terminal.first('PROMPT', 300_000);
    report('A key among its turns', await timeKey(terminal, 'k', 20));
    rows.push(['Peak memory with its turns', peakMemory(proc)]);
  });
}

const state = values.dir ?? path.join(scratch, 'store');
if (!values.dir) generateStore(state, 500e6);
await measureStore(path.resolve(state));
await measureLongSession();
printMachine();
printTable(['Work', 'Takes'], rows);
