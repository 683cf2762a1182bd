// npm run bench:compare -- [--dir STATE] [--small STATE] [--large STATE] [--rounds N] [ROW...]
// Whole processes beside their peers, on Linux x64, with jq, ripgrep and GNU time on the PATH.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { TestDatabase } from '../test/support/database.js';
import { generateStore, RARE_WORD, SessionWriter } from './generate.js';
import { installPeers } from './peers.js';
import { freshHome, LIMIT_SECONDS, race, runOnce } from './race.js';
import { CLI, inputOf, printMachine, printTable, scratchFolder, sessionsIn, transcriptsIn } from './support.js';

const text = { type: 'string' };
const { values, positionals } = parseArgs({
  options: { dir: text, small: text, large: text, rounds: { ...text, default: '9' } },
  allowPositionals: true,
});
const scratch = scratchFolder();
const peers = installPeers();

const linesOf = (file) => fs.readFileSync(file, 'utf8').trimEnd().split('\n');
const trueInput = (files) =>
  files.reduce((sum, file) => linesOf(file).reduce((more, line) => more + inputOf(line), sum), 0);
const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;
const clawparse = (...args) => [process.execPath, CLI, ...args];
const shell = (script) => [
  'bash',
  '-o',
  'pipefail',
  '-c',
  script.replaceAll('CLAWPARSE', clawparse().map(quoted).join(' ')),
];

const usage = { command: clawparse('usage', '--json'), answer: (out) => JSON.parse(out).totals.input };
const sessions = {
  command: clawparse('sessions', '--json'),
  answer: (out) => JSON.parse(out).sessions.reduce((sum, session) => sum + session.usage.input, 0),
};

/** A copy of the given folder, since rows append to it; else a generated one. */
function stateFolder(name, given, generate) {
  const state = path.join(scratch, name);
  fs.mkdirSync(sessionsIn(state), { recursive: true });
  if (given) fs.cpSync(given, state, { recursive: true });
  else generate(state);
  return state;
}

const state = stateFolder('main', values.dir, (folder) => generateStore(folder, 500e6));
let input = trueInput(transcriptsIn(state));
let appended = 0;

function appendReply(words = 'One more') {
  const timestamp = Date.UTC(2030, 0) + ++appended * 1000;
  const counts = { input: 1, output: 1, cacheRead: 0, cacheWrite: 0, cost: { total: 0.01 } };
  const message = {
    role: 'assistant',
    content: [{ type: 'text', text: words }],
    provider: 'acme',
    model: 'm',
    usage: counts,
    timestamp,
  };
  const entry = { type: 'message', id: `more${appended}`, timestamp: new Date(timestamp).toISOString(), message };
  fs.appendFileSync(
    transcriptsIn(state).find((file) => file.endsWith('.jsonl')),
    `${JSON.stringify(entry)}\n`,
  );
  input++;
}

const compete = (runners, options) =>
  race(runners, { state, scratch, rounds: Number(values.rounds), expected: () => input, ...options });
const shown = ({ name, seconds, isRight }) =>
  seconds === Infinity
    ? `${name} over ${LIMIT_SECONDS} s`
    : `${name} ${seconds.toFixed(3)} s${isRight ? '' : ' (wrong answer)'}`;

/** `times` is how many times as fast as the fastest rival clawparse must be. */
function row(work, ours, rivals, times) {
  assert.ok(ours.isRight, `${work}: clawparse gave a wrong answer`);
  const ratio = Math.min(...rivals.map(({ seconds }) => seconds)) / ours.seconds;
  const [result, goal] =
    times >= 1
      ? [`${ratio.toFixed(2)}× as fast`, `${times}×`]
      : [`${(1 / ratio).toFixed(2)}× its time`, `within ${1 / times}×`];
  return [
    work,
    `${ours.seconds.toFixed(3)} s`,
    rivals.map(shown).join(', '),
    result,
    `${goal}: ${ratio >= times ? 'met' : 'missed'}`,
  ];
}

/** Runs a script in which `TIME` stands before the process to be measured. */
function peak(script, folder) {
  freshHome(path.join(scratch, 'home'), folder);
  const { stdout, stderr, seconds } = runOnce(
    shell(script.replace('TIME', 'env time -f %M')),
    path.join(scratch, 'home'),
  );
  return { megabytes: Math.round((Number(stderr.trim().split('\n').at(-1)) * 1024) / 1e6), stdout, seconds };
}

const memoryRow = (work, { megabytes }, beside = '') => [
  work,
  `${megabytes} MB`,
  beside,
  '',
  `under 200 MB: ${megabytes < 200 ? 'met' : 'missed'}`,
];

const ROWS = {
  first() {
    const times = compete({ usage, sessions, ...peers }, { isFirstRun: true });
    return [
      row('First `usage`', times.usage, [times.ccusage, times.tokscale], 4),
      row('First `sessions`', times.sessions, [times.usage], 0.8),
    ];
  },

  again() {
    const same = compete({ usage, sessions, tokscale: peers.tokscale });
    const grown = compete({ usage, tokscale: peers.tokscale }, { beforeRound: appendReply });
    return [
      row('`usage` again', same.usage, [same.tokscale], 5),
      row('`usage` after one append', grown.usage, [grown.tokscale], 5),
      row('`sessions` again', same.sessions, [same.usage], 0.8),
    ];
  },

  small() {
    const small = stateFolder('small', values.small, (folder) => {
      const writer = new SessionWriter(2);
      for (const { name, text: lines } of Array.from({ length: 200 }, () => writer.next(58_000)))
        fs.writeFileSync(path.join(sessionsIn(folder), name), lines);
    });
    const total = trueInput(transcriptsIn(small));
    const times = compete(
      { usage, sessions, ccusage: peers.ccusage },
      { state: small, expected: () => total, isFirstRun: true },
    );
    return ['usage', 'sessions'].map((name) =>
      row(`First \`${name}\`, 200 sessions`, times[name], [times.ccusage], 0.8),
    );
  },

  pipe() {
    const files = transcriptsIn(state, 100e6);
    const cat = `cat ${files.map(quoted).join(' ')}`;
    const lines = files.reduce((sum, file) => sum + linesOf(file).length, 0);
    const counted = (filter, extra) => ({
      command: shell(`${cat} | ${filter} | wc -l`),
      answer: (out) => Number(out) - extra,
    });
    // One event a line, and a summary for each file.
    const times = compete(
      { pipe: counted('CLAWPARSE', files.length), jq: counted('jq -c .', 0) },
      { expected: () => lines },
    );
    return [row('`cat \\| clawparse`, 100 MB', times.pipe, [times.jq], 2.5)];
  },

  search() {
    appendReply(`All about ${RARE_WORD}`);
    const matching = transcriptsIn(state).flatMap((file) =>
      linesOf(file).filter((line) => line.includes(RARE_WORD)),
    ).length;
    const search = { command: clawparse('search', RARE_WORD, '--json'), answer: (out) => JSON.parse(out).hits.length };
    const ripgrep = {
      command: ['rg', '--smart-case', RARE_WORD, state],
      answer: (out) => out.trimEnd().split('\n').length,
    };
    const times = compete({ search, ripgrep }, { expected: () => matching });
    return [row('`search` for a rare word', times.search, [times.ripgrep], 0.25)];
  },

  sqlite() {
    const inRows = path.join(scratch, 'sqlite');
    const database = new TestDatabase(inRows, { compressFrom: 1024 });
    for (const file of transcriptsIn(state)) database.add(path.basename(file).split('.')[0], linesOf(file));
    database.close();
    const [first, again] = [true, false].map((isFirstRun) =>
      compete({ usage, ...peers }, { state: inRows, isFirstRun }),
    );
    return [
      row('First `usage`, SQLite', first.usage, [first.ccusage, first.tokscale], 1),
      row('`usage` again, SQLite', again.usage, [again.ccusage, again.tokscale], 5),
    ];
  },

  memory() {
    const ours = peak('TIME CLAWPARSE usage --json', state);
    assert.equal(usage.answer(ours.stdout), input);
    const ccusage = peak(`TIME ${peers.ccusage.command.map(quoted).join(' ')}`, state);
    const piped = peak(
      `for n in $(seq 10); do cat ${quoted(sessionsIn(state))}/*; done | TIME CLAWPARSE | grep -c '^{"type":"summary"'`,
      state,
    );
    assert.equal(Number(piped.stdout), transcriptsIn(state).length * 10);
    return [
      memoryRow('Peak memory of `usage`', ours, `ccusage ${ccusage.megabytes} MB`),
      memoryRow('Peak memory of the pipe, 5 GB', piped),
    ];
  },

  scale() {
    const large = values.large ?? path.join(scratch, 'large');
    const total = values.large ? trueInput(transcriptsIn(large)) : generateStore(large, 5e9, 3).input;
    const memory = `${peak('TIME CLAWPARSE usage --json', large).megabytes} MB at its peak`;
    return [true, false].map((isFirstRun) => {
      const big = compete({ usage }, { state: large, expected: () => total, isFirstRun }).usage;
      const work = isFirstRun ? `First \`usage\`, 5 GB (${memory})` : '`usage` again, 5 GB';
      return row(work, big, [{ ...compete({ usage }, { isFirstRun }).usage, name: '500 MB' }], 0.1);
    });
  },
};

printMachine();
const rows = (positionals.length > 0 ? positionals : Object.keys(ROWS)).flatMap((name) => ROWS[name]());
printTable(['Work', 'clawparse', 'Beside it', 'Result', 'Goal'], rows);
