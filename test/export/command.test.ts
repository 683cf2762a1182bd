// The formats, and where the output goes.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { streamToFile } from '../../src/disk/stream-to-file.js';
import { exportTable } from '../../src/index.js';
import { clawparse, startClawparse } from '../support/cli.js';
import { conversation, header, jsonl, reply, user } from '../support/entries.js';
import { ROOT, tempFolder } from '../support/files.js';
import { stateFolder } from '../support/store.js';
import { commandLine, openTerminal } from '../support/terminal.js';
import { exported, rowsOf } from './support.js';

const HOME = path.join(ROOT, 'fixtures/home');
const isWindows = process.platform === 'win32';
const long = (id, calls, from = 2) => [
  header(id),
  user(1, 'Go'),
  ...Array.from({ length: calls }, (_, n) => reply(from + n, 'On')),
];

test.each(['calls', 'turns', 'tools', 'sessions'])('the columns of %s', async (table) => {
  const csv = await exported(table, { dirs: [HOME], format: 'csv', machine: 'shed' });
  await expect(csv).toMatchFileSnapshot(path.join(ROOT, `fixtures/outputs/export-${table}.txt`));
  const [names] = csv.split('\n');
  expect(Object.keys((await rowsOf(table, { dirs: [HOME] }))[0]).join()).toBe(names);
  expect(await exported(table, { dirs: [HOME], format: 'csv', agent: 'nobody' })).toBe(`${names}\n`);
});

test('totalCost is that of `usage` under the same flags, and a warning says what it leaves out', () => {
  for (const flags of [[], ['--estimate']]) {
    const { stderr, events } = clawparse(['export', 'calls', '--dir', HOME, ...flags]);
    const { totals } = clawparse(['usage', '--json', '--dir', HOME, ...flags]).json();
    expect(events().reduce((sum, row) => sum + row.totalCost, 0)).toBeCloseTo(totals.totalCost, 9);
    expect(stderr.includes('leaves out 3 unpriced calls. Add --estimate')).toBe(flags.length === 0);
  }
});

test("users' text stays text in a spreadsheet, and secrets are masked on request", async () => {
  const key = `gh${'p'}_${'Zq7x'.repeat(9)}`;
  const dirs = [
    stateFolder({ 's1.jsonl': [header('=s1'), user(1, `=cmd("x") ${key}`), reply(2, 'No', { model: '@m' })] }),
  ];
  const csv = await exported('sessions', { dirs, format: 'csv' });
  expect(csv).toContain(`,"'=cmd(""x"") ${key}",false,'@m,`);
  expect(csv).toContain("\n'=s1,");
  expect(await exported('sessions', { dirs, redact: true })).not.toContain('Zq7x');
  const { stdout, stderr } = clawparse(['export', 'sessions', '--redact', '--dir', ...dirs]);
  expect(stdout).toContain('REDACTED');
  expect(stderr).toContain('Masked 1 secret.');
});

test('--machine names the sessions that no archive does', () => {
  const [team, state] = [tempFolder(), stateFolder({ 's1.jsonl': conversation('s1') })];
  clawparse(['archive', '--dir', state, '--to', team, '--machine', 'laptop']);
  const own = stateFolder({ 's2.jsonl': conversation('s2', 10) });
  const rows = clawparse(['export', 'sessions', '--dir', team, '--dir', own, '--machine', 'shed']).events();
  expect(rows).toMatchObject([{ machine: 'laptop' }, { machine: 'shed' }]);
});

test('damage and gaps go to stderr', () => {
  const log = `${jsonl([...conversation(), reply(5, 'Free', { usage: undefined })])}{"cut\n${jsonl([user(6, 'Hi')])}`;
  const { status, stderr, events } = clawparse(['export', 'calls', '--dir', stateFolder({ 's1.jsonl': log })]);
  expect([status, events().length]).toEqual([0, 3]);
  expect(stderr).toMatch(/Line 7 is damaged[^]*may be incomplete[^]*no tokens/);
});

test("--out takes its format from its name, and is its owner's alone", () => {
  const cwd = tempFolder({ 'calls.csv': 'old' });
  expect(clawparse(['export', 'calls', '--dir', HOME, '--out', 'calls.csv'], { cwd })).toMatchObject({
    status: 0,
    stdout: '',
  });
  expect(fs.readFileSync(path.join(cwd, 'calls.csv'), 'utf8')).toMatch(/^callId,/);
  expect(fs.readdirSync(cwd)).toEqual(['calls.csv']);
  expect(fs.statSync(path.join(cwd, 'calls.csv')).mode & 0o777).toBe(isWindows ? 0o666 : 0o600);
});

test('a file stays as it was if its export fails, or is stopped', async () => {
  const folder = tempFolder({ 'calls.csv': 'old' });
  const stop = new AbortController();
  function* chunks(interrupt) {
    yield 'new'.repeat(100_000);
    interrupt();
    yield 'more';
  }
  const out = path.join(folder, 'calls.csv');
  await expect(
    streamToFile(
      out,
      chunks(() => JSON.parse('')),
    ),
  ).rejects.toThrow(SyntaxError);
  await expect(
    streamToFile(
      out,
      chunks(() => stop.abort()),
      stop.signal,
    ),
  ).rejects.toThrow(/abort/);
  expect(fs.readdirSync(folder)).toEqual(['calls.csv']);
  expect(fs.readFileSync(out, 'utf8')).toBe('old');
});

test.skipIf(isWindows)('a link and a named pipe are written through, not replaced', async () => {
  const folder = tempFolder({ 'real.csv': 'old' });
  const [link, pipe] = [path.join(folder, 'link.csv'), path.join(folder, 'pipe.csv')];
  fs.symlinkSync('real.csv', link);
  spawnSync('mkfifo', [pipe]);
  const piped = fs.promises.readFile(pipe, 'utf8');
  for (const out of [link, pipe]) await exportTable('calls', { dirs: [HOME], cacheDir: false, out });
  expect(await piped).toBe(fs.readFileSync(path.join(folder, 'real.csv'), 'utf8'));
});

test('a reader that closes the pipe is a quiet success', async () => {
  const run = startClawparse(['export', 'calls', '--dir', stateFolder({ 's1.jsonl': long('s1', 3000) })]);
  run.child.stdout.once('data', () => run.child.stdout.destroy());
  expect([await run.exited, run.stderr]).toEqual([0, '']);
});

test('the command, which reads its tables from the index a few at a time, gives what the library does', async () => {
  const logs = Array.from({ length: 30 }, (_, n) => [`s${n}.jsonl`, long(`s${n}`, 20, 2 + n * 7)]);
  const [state, env] = [stateFolder(Object.fromEntries(logs)), { CLAWPARSE_CACHE_DIR: tempFolder() }];
  const expected = await exported('calls', { dirs: [state], machine: 'shed' });
  for (let run = 0; run < 2; run++)
    expect(clawparse(['export', 'calls', '--dir', state, '--machine', 'shed'], { env }).stdout).toBe(expected);
});

test('Parquet is not written to a terminal', async (context) => {
  const terminal = openTerminal(context);
  terminal.enter(`${commandLine('export', 'calls', '--format', 'parquet', '--dir', HOME)}; echo "status $?"`);
  expect(await terminal.shows('status 2')).toContain('Give --out calls.parquet');
});

test.each([
  [[], 'Which table? Use: calls, turns, tools, sessions'],
  [['call'], 'There is no table "call"'],
  [['calls', '--format', 'xml'], 'Use: json, csv, parquet'],
  [['calls', '--out', 'calls.csv.gz'], 'calls.csv.gz tells no format'],
  [['calls', '--out', '.'], 'Cannot write .: it is a folder'],
])('export %j is refused', (args, message) => {
  const run = clawparse(['export', ...args, '--dir', HOME], { cwd: tempFolder() });
  expect(run).toMatchObject({ status: 2, stdout: '', stderr: expect.stringContaining(message) });
});
