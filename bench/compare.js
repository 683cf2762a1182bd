// npm run bench:compare -- [--dir STATE] [--database STATE] [--node FILE] [--release COMMIT] [--rounds N] [GROUP|APP...]
// Whole processes beside their peers and the last release, on Linux x64, with jq, ripgrep and GNU time on the PATH.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { parseArgs } from 'node:util';
import { TestDatabase } from '../test/support/database.js';
import { APPS } from './apps.js';
import { generateStore, RARE_WORD } from './generate.js';
import { ClaudeLog, text as textBlock } from './native-logs.js';
import { installPeers } from './peers.js';
import { LIMIT_SECONDS, race } from './race.js';
import { migrate } from './real-database.js';
import { installCommit, installPackage, printMachine, printTable, scratchFolder, transcriptsIn } from './support.js';

const LAST_RELEASE = '7585102';
const RELEASED_APPS = ['claude-code', 'codex'];

const text = { type: 'string' };
const { values, positionals } = parseArgs({
  options: {
    dir: text,
    database: text,
    node: { ...text, default: process.execPath },
    release: { ...text, default: LAST_RELEASE },
    rounds: { ...text, default: '5' },
  },
  allowPositionals: true,
});
const scratch = scratchFolder();
const CLI = installPackage(scratch);
const RELEASED_CLI = installCommit(values.release, path.join(scratch, 'release'));
const peersOf = installPeers();
const { ccusage, tokscale } = peersOf('openclaw');

const linesOf = (file) => fs.readFileSync(file, 'utf8').trimEnd().split('\n');
const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;
const shell = (script) => ['bash', '-c', script];
const once = (make, made) => () => (made ??= make());

/** GNU time adds the peak memory, in kB, to stderr. */
const clawparse = (...args) => ['time', '-f', '%M', values.node, CLI, ...args];
const CLAWPARSE = `env ${clawparse().map(quoted).join(' ')}`;
const report = (args, answer, expected) => ({
  command: clawparse(...args, '--json'),
  answer: (out) => answer(JSON.parse(out)),
  expected,
});

/** A copy of the given folder, since rows append to it; else a generated one. */
function stateFolder(name, given, generate) {
  const folder = path.join(scratch, name);
  if (given) fs.cpSync(given, folder, { recursive: true });
  else generate(folder);
  return folder;
}

const state = stateFolder('files', values.dir, (folder) => generateStore(folder, 500e6));
const files = transcriptsIn(state);

/** The answers, by the plainest means. */
const truth = { input: 0, toolCalls: 0, rareLines: 0 };
for (const line of files.flatMap(linesOf)) {
  const { message } = JSON.parse(line);
  if (line.includes(RARE_WORD)) truth.rareLines++;
  if (message?.role !== 'assistant') continue;
  truth.input += message.usage?.input ?? 0;
  truth.toolCalls += message.content.filter(({ type }) => type === 'toolCall').length;
}

let appended = 0;

function oneMoreReply(words = 'One more') {
  const timestamp = Date.UTC(2030, 0) + ++appended * 1000;
  const usage = { input: 1, output: 1, cacheRead: 0, cacheWrite: 0, cost: { total: 0.01 } };
  const message = {
    role: 'assistant',
    content: [{ type: 'text', text: words }],
    provider: 'acme',
    model: 'm',
    usage,
    timestamp,
  };
  return JSON.stringify({
    type: 'message',
    id: `more${appended}`,
    timestamp: new Date(timestamp).toISOString(),
    message,
  });
}

const liveFile = files.find((file) => file.endsWith('.jsonl'));

function storeOf(folder, write) {
  const store = { state: folder, added: 0, expected: () => truth.input + store.added };
  store.append = (words) => (write(oneMoreReply(words)), store.added++);
  return store;
}

// The database is made first, so that it holds none of what is appended to the files.
const wantsDatabase = positionals.length === 0 || positionals.includes('database');
const databaseFolder = wantsDatabase && stateFolder('database', values.database, (folder) => migrate(files, folder));
const inFiles = storeOf(state, (line) => fs.appendFileSync(liveFile, `${line}\n`));
const inRows = once(() =>
  storeOf(databaseFolder, (line) =>
    new TestDatabase(databaseFolder).append(path.basename(liveFile, '.jsonl'), [line]).close(),
  ),
);

function raceOnly(runners, store, options) {
  return race(runners, { scratch, rounds: Number(values.rounds), ...store, ...options });
}

/** Each of our own runners is also run from the last release, and its result has that one's as `released`. */
function compete(runners, store, options) {
  const all = { ...runners };
  for (const [name, runner] of Object.entries(runners)) {
    const command = runner.command.map((word) => word.replaceAll(CLI, RELEASED_CLI));
    if (command.join() !== runner.command.join()) all[`released ${name}`] = { ...runner, command };
  }
  const results = raceOnly(all, store, options);
  for (const name of Object.keys(runners)) results[name].released = results[`released ${name}`];
  return results;
}

const usage = report(['usage'], ({ totals }) => totals.input);

const shown = ({ name, seconds, isRight }) =>
  seconds === Infinity
    ? `${name} over ${LIMIT_SECONDS} s`
    : `${name} ${seconds.toFixed(2)} s${isRight ? '' : ' (wrong answer)'}`;

function row(work, ours, rivals) {
  assert.ok(ours.isRight, `${work}: clawparse gave a wrong answer`);
  assert.ok(ours.seconds < Infinity, `${work}: clawparse took over ${LIMIT_SECONDS} s`);
  const ratio = Math.min(...rivals.map(({ seconds }) => seconds)) / ours.seconds;
  const result = ratio >= 1 ? `${ratio.toFixed(1)}× as fast` : `${(1 / ratio).toFixed(1)}× its time`;
  const released = ours.released ? shown({ ...ours.released, name: '' }).trim() : '';
  return [work, `${ours.seconds.toFixed(2)} s`, `${ours.megabytes} MB`, released, rivals.map(shown).join(', '), result];
}

function usageRows(store, where) {
  const first = compete({ usage, ccusage, tokscale }, store, { isFirstRun: true });
  const again = compete({ usage, tokscale }, store);
  const grown = compete({ usage, tokscale }, store, { beforeRound: () => store.append() });
  return [
    row(`First \`usage\`, ${where}`, first.usage, [first.ccusage, first.tokscale]),
    row(`\`usage\` again, ${where}`, again.usage, [again.tokscale]),
    row(`\`usage\` after one append, ${where}`, grown.usage, [grown.tokscale]),
  ];
}

function appRows(app) {
  const { client, folderName, generate } = APPS[app];
  const folder = path.join(scratch, app);
  const { input } = generate(folder, 500e6);
  const runners = { usage: report(['usage', '--app', app], ({ totals }) => totals.input), ...peersOf(client) };
  const store = { state: folder, folderName, expected: () => input };
  const rows = [true, false].map((isFirstRun) => {
    const times = (RELEASED_APPS.includes(app) ? compete : raceOnly)(runners, store, { isFirstRun });
    const work = isFirstRun ? 'First `usage`' : '`usage` again';
    return row(`${work}, ${app} logs`, times.usage, [times.ccusage, times.tokscale]);
  });
  fs.rmSync(folder, { recursive: true });
  return rows;
}

/** With one more line that holds the rare word, so that a set which has none has a hit. */
function rareSearches(store) {
  store.append(`All about ${RARE_WORD}`);
  const expected = () => truth.rareLines + 1;
  return {
    search: report(['search', RARE_WORD], ({ hits }) => hits.length, expected),
    regex: report(['search', '--regex', String.raw`\b${RARE_WORD}\w*`], ({ hits }) => hits.length, expected),
    ripgrep: {
      command: ['rg', '--smart-case', RARE_WORD, state],
      answer: (out) => out.trimEnd().split('\n').length,
      expected,
    },
  };
}

const isTrue = () => true;

const GROUPS = {
  files: () => usageRows(inFiles, 'JSONL'),

  database() {
    const rows = usageRows(inRows(), 'database');
    const { search } = rareSearches(inRows());
    const uncached = { ...usage, command: [...usage.command, '--no-cache'] };
    const times = compete({ search, 'first usage': uncached }, inRows());
    return [...rows, row('`search` for a rare word, database', times.search, [times['first usage']])];
  },

  apps: () => Object.keys(APPS).flatMap(appRows),

  /** The longest session gains a reply of one dollar before each run. */
  statusline() {
    const { folderName, generate } = APPS['claude-code'];
    const folder = path.join(scratch, 'status');
    generate(folder, 500e6);
    const logs = fs.readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.jsonl'));
    const sizeOf = (name) => fs.statSync(path.join(folder, name)).size;
    const longest = logs.reduce((a, b) => (sizeOf(b) > sizeOf(a) ? b : a));
    const log = new ClaudeLog(path.basename(longest, '.jsonl'), { model: 'claude-haiku-4-5', time: Date.now() });
    const transcript = path.join(scratch, 'homes', 'statusline', folderName, longest);
    const limit = { used_percentage: 42, resets_at: Math.round(Date.now() / 1000) + 3600 };
    const statusline = {
      command: clawparse('statusline'),
      input: JSON.stringify({ session_id: log.id, transcript_path: transcript, rate_limits: { five_hour: limit } }),
      prepare: [values.node, CLI, 'statusline', '--recount', transcript],
      answer: (out) => Number(/today ~\$([\d.]+)/.exec(out)?.[1]),
      expected: () => log.lines.length,
    };
    const bare = { command: ['time', '-f', '%M', values.node, '-e', '0'], answer: isTrue, expected: isTrue };
    function beforeRound() {
      log.reply(`more${log.lines.length}`, [textBlock('One more')], [1e6, 0]);
      fs.appendFileSync(path.join(folder, longest), `${JSON.stringify(log.lines.at(-1))}\n`);
    }
    const times = raceOnly({ statusline, 'node -e 0': bare }, { state: folder, folderName }, { beforeRound });
    fs.rmSync(folder, { recursive: true });
    return [row('`statusline` after one reply', times.statusline, [times['node -e 0']])];
  },

  reports() {
    const whole = {
      tools: report(
        ['tools'],
        ({ totals }) => totals.calls,
        () => truth.toolCalls,
      ),
      turns: report(
        ['turns', '--sort', 'cost', '--limit', '20'],
        ({ turns }) => turns.length,
        () => 20,
      ),
      check: report(
        ['check'],
        ({ checked }) => checked,
        () => files.length,
      ),
    };
    const recent = {
      alerts: report(['alerts'], ({ alerts }) => Array.isArray(alerts), isTrue),
      activity: report(['activity'], ({ complete }) => complete, isTrue),
      explain: report(['explain', path.basename(liveFile, '.jsonl')], Boolean, isTrue),
      'search --limit 1': report(
        ['search', 'the', '--limit', '1'],
        ({ hits }) => hits.length,
        () => 1,
      ),
    };
    const first = compete({ usage, ...whole }, inFiles, { isFirstRun: true });
    const again = compete({ usage, ...whole, ...recent }, inFiles);
    return [
      ...Object.keys(whole).map((name) => row(`First \`${name}\``, first[name], [first.usage])),
      ...Object.keys({ ...whole, ...recent }).map((name) => row(`\`${name}\` again`, again[name], [again.usage])),
    ];
  },

  search() {
    const times = compete(rareSearches(inFiles), inFiles);
    return [
      row('`search` for a rare word, JSONL', times.search, [times.ripgrep]),
      row('`search --regex` that holds one', times.regex, [times.ripgrep]),
    ];
  },

  pipe() {
    const piped = (some, filter, expected) => ({
      command: shell(`cat ${some.map(quoted).join(' ')} | ${filter} | wc -l`),
      answer: Number,
      expected: () => expected,
    });
    const some = transcriptsIn(state, 100e6);
    const lines = some.reduce((sum, file) => sum + linesOf(file).length, 0);
    // One event a line, and a summary for each file.
    const events = compete(
      { pipe: piped(some, CLAWPARSE, lines + some.length), jq: piped(some, 'jq -c .', lines) },
      inFiles,
    );
    const all = {
      command: shell(`cat ${quoted(path.dirname(liveFile))}/* | ${CLAWPARSE} --summary | wc -l`),
      answer: Number,
      expected: () => files.length,
    };
    const summaries = compete({ pipe: all, usage }, inFiles, { isFirstRun: true });
    return [
      row('The pipe to events, 100 MB', events.pipe, [events.jq]),
      row('The pipe with `--summary`', summaries.pipe, [summaries.usage]),
    ];
  },

  scale() {
    const large = path.join(scratch, 'large');
    const { input } = generateStore(large, 5e9, 3);
    return [true, false].map((isFirstRun) => {
      const big = compete({ usage }, { state: large, expected: () => input }, { isFirstRun }).usage;
      const usual = { ...compete({ usage }, inFiles, { isFirstRun }).usage, name: '500 MB' };
      return row(isFirstRun ? 'First `usage`, 5 GB' : '`usage` again, 5 GB', big, [usual]);
    });
  },
};

printMachine(values.node);
const groups = positionals.length > 0 ? positionals : Object.keys(GROUPS);
printTable(
  ['Work', 'clawparse', 'Peak memory', 'Last release', 'Beside it', 'Result'],
  groups.flatMap((name) => (name in APPS ? appRows(name) : GROUPS[name]())),
);
