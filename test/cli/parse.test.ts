import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { clawparse, startClawparse } from '../support/cli.js';
import { conversation, jsonl, reply, user } from '../support/entries.js';
import { ROOT, tempFolder } from '../support/files.js';
import { parse } from '../support/streams.js';

const input = jsonl(conversation());
const types = (run) => run.events().map(({ type }) => type);

test('piped, it writes the events of the pipeline and nothing else', async () => {
  const run = clawparse([], { input });
  expect(run.events()).toStrictEqual(await parse(input));
  expect([run.status, run.stderr]).toEqual([0, '']);
});

test.each([
  ['many texts', 3000, 2000],
  ['texts of megabytes', 4, 1_500_000],
])('%s come out whole, beside a prompt of megabytes', async (_, count, length) => {
  const replies = Array.from({ length: count }, (__, n) => reply(n + 2, `${n} "é\n`.padEnd(length, 'x')));
  const large = jsonl([...conversation(), user(1, 'y'.repeat(1_000_000)), ...replies]);
  const expected = jsonl(await parse(large));
  expect(clawparse([], { input: large }).stdout === expected).toBe(true);
});

test('--summary and --only pick types of event', () => {
  expect(types(clawparse(['--summary'], { input }))).toEqual(['summary']);
  expect(types(clawparse(['--only', 'session,tool_result'], { input }))).toEqual(['session', 'tool_result']);
});

test('each file is a session of its own, and one with no header is named after its file', () => {
  const cwd = tempFolder({
    'a.jsonl': conversation('a'),
    'b-topic-7.jsonl': [reply(1, 'x')],
    'a.trajectory.jsonl': [{ traceSchema: 'x' }],
  });
  const run = clawparse(['--summary', 'a.jsonl', 'a.trajectory.jsonl', 'b-topic-7.jsonl'], { cwd });
  expect(run.events().map(({ sessionId }) => sessionId)).toEqual(['a', 'b']);
  expect(run.status).toBe(0);
});

test('damage is counted in one line on stderr, and fails only --strict', () => {
  const damaged = `${input}bad\nworse\n`;
  const run = clawparse([], { input: damaged });
  expect(run.stderr).toMatch(/^clawparse: 2 damaged lines, the first at line 6: .*\n$/);
  expect([
    run.status,
    clawparse(['--strict'], { input: damaged }).status,
    clawparse(['--strict'], { input }).status,
  ]).toEqual([0, 1, 0]);
});

test.each([
  ['name,cost\nann,3\n', 'CSV'],
  ['', 'empty'],
  [jsonl([{ type: 'queue-operation', operation: 'dequeue', sessionId: 'x' }]), 'Claude Code log'],
  [jsonl([{ type: 'session_meta', payload: {} }]), 'Codex log'],
  [jsonl([{ traceSchema: 'openclaw-trajectory', type: 'session.started' }]), 'trajectory'],
  [`SQLite format 3\0\n${input}`, 'SQLite database'],
  ['{\n  "agent:main:main": {}\n}\n', 'session index'],
])('%j holds no transcript', (foreign, name) => {
  expect(clawparse([], { input: foreign })).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(name),
  });
});

test('a file that cannot be read does not stop the others', () => {
  const run = clawparse(['--summary', 'missing.jsonl', '.', 'a.jsonl'], { cwd: tempFolder({ 'a.jsonl': input }) });
  expect([run.status, types(run)]).toEqual([2, ['summary']]);
  expect(run.stderr).toMatch(/missing.jsonl: no such file[^]*clawparse sessions --dir \./);
});

test.each([
  [['--nope'], 'Unknown flag --nope. Use: --summary'],
  [['--only'], '--only needs a value'],
  [['--only', 'tools'], 'Use: session, message'],
  [['sesions'], 'The commands are: browse, sessions'],
  [['sessions', 'extra'], 'Unexpected "extra"'],
  [['--timezone', 'Mars'], 'Unknown time zone'],
])('the wrong call %j says what to type', (args, advice) => {
  expect(clawparse(args, { input })).toMatchObject({ status: 2, stderr: expect.stringContaining(advice) });
});

test('--help has examples, and --version is the package’s', () => {
  expect(clawparse(['--help']).stdout).toContain('Examples:\n  cat session.jsonl | clawparse');
  expect(clawparse(['help', 'tail']).stdout).toContain('--from-start');
  const { version } = JSON.parse(fs.readFileSync(path.join(ROOT, 'package.json'), 'utf8'));
  expect(clawparse(['--version']).stdout).toBe(`${version}\n`);
});

test('events come while the input is still open', async () => {
  const run = startClawparse([]);
  run.child.stdin.write(jsonl([user(1, 'Live')]));
  await vi.waitUntil(() => run.events().length === 1, 20_000);
  run.child.stdin.end();
  expect([await run.exited, types(run)]).toEqual([0, ['message', 'summary']]);
});

test('a closed pipe is a quiet success', async () => {
  const run = startClawparse([]);
  run.child.stdout.destroy();
  run.child.stdin.on('error', () => {}).write(input.repeat(100));
  expect([await run.exited, run.stderr]).toEqual([0, '']);
});
