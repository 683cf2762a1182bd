// `export otlp`, with its exit codes, its state file and `--follow`.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { startClawparse } from '../support/cli.js';
import { startCollector } from '../support/collector.js';
import { call, conversation, jsonl, reply, result, START, user } from '../support/entries.js';
import { ROOT, tempFolder, writeFile } from '../support/files.js';
import { eventually } from '../support/live.js';

async function setUp(entries = conversation()) {
  const [dir, state] = [tempFolder({ 's1.jsonl': entries }), path.join(tempFolder(), 'otlp.json')];
  const collector = await startCollector();
  const env = { OTEL_EXPORTER_OTLP_PROTOCOL: 'http/json' };
  const start = (...args) =>
    startClawparse(['export', 'otlp', '--dir', dir, '--endpoint', collector.endpoint, '--state', state, ...args], {
      env,
    });
  async function run(...args) {
    const running = start(...args);
    return { status: await running.exited, stdout: running.stdout, stderr: running.stderr };
  }
  const append = (more) => fs.appendFileSync(path.join(dir, 's1.jsonl'), jsonl(more));
  return { collector, state, start, run, append };
}

test('it exits with 1 and a count until all is accepted, and then sends nothing twice', async () => {
  const { collector, state, run } = await setUp();
  collector.answer = (number) => (number === 1 ? { status: 400, body: 'No\u001b[2J thanks' } : undefined);
  const refused = await run();
  expect(refused.status).toBe(1);
  expect(refused.stderr).toMatch(/answered 400: No \[2J thanks\n.*4 spans refused/);
  expect(await run()).toEqual({ status: 0, stdout: 'Sent 1 trace, 4 spans.\n', stderr: '' });
  expect(JSON.parse((await run('--json')).stdout)).toEqual({ traces: 0, spans: 0, refused: 0, undelivered: 0 });
  expect(fs.statSync(state).mode & 0o777).toBe(process.platform === 'win32' ? 0o666 : 0o600);
});

test('a released state file still opens', async () => {
  const { state, run, append } = await setUp();
  fs.copyFileSync(path.join(ROOT, 'fixtures/formats/otlp-state-2.json'), state);
  append([user(5, 'More'), reply(6, 'Done.')]);
  expect((await run()).stdout).toBe('Sent 1 trace, 2 spans.\n');
});

test.each([
  ['tail-state-2.json', (text) => text, 'state file of another command (tail)'],
  ['otlp-state-2.json', (text) => text.replace('"version":2', '"version":3'), 'format version 3'],
  ['otlp-state-2.json', (text) => text.replace('"count":4', '"count":5'), 'checksum is wrong'],
])('a state file that cannot be used is left as it is: %s, %#', async (name, change, message) => {
  const { collector, state, run } = await setUp();
  const text = change(fs.readFileSync(path.join(ROOT, 'fixtures/formats', name), 'utf8'));
  writeFile(state, text);
  expect(await run()).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
  expect([fs.readFileSync(state, 'utf8'), collector.requests]).toEqual([text, []]);
});

test('--follow sends a turn when it ends, outlasts an outage, and loses nothing to kill -9', async () => {
  const now = Math.floor((Date.now() - START) / 1000);
  const { collector, state, start, append } = await setUp([
    ...conversation(),
    user(now, 'More'),
    reply(now + 1, [call('c2')]),
  ]);
  const first = start('--follow');
  await eventually(() => fs.existsSync(state));
  expect(collector.spans).toHaveLength(4);

  collector.answer = (number) => (number === 2 ? { status: 503, headers: { 'retry-after': '11' } } : undefined);
  append([result(now + 2, 'c2'), reply(now + 3, 'Done.')]);
  await eventually(() => collector.spans.length === 8);
  expect(first.stderr).toContain('still busy');

  collector.answer = () => new Promise(() => {});
  append([user(now + 4, 'Last'), reply(now + 5, 'Done.')]);
  await eventually(() => collector.requests.length === 4);
  first.child.kill('SIGKILL');
  await first.exited;

  collector.answer = () => undefined;
  const second = start('--follow');
  await eventually(() => collector.spans.length >= 10);
  second.child.kill('SIGTERM');
  expect([await second.exited, second.stdout]).toEqual([0, 'Sent 1 trace, 2 spans.\n']);
  expect(new Set(collector.spans.map(({ spanId }) => spanId)).size).toBe(10);
});

test('--follow does not retry what was refused, and ends where all would be', async () => {
  const { collector, state, start, append } = await setUp();
  collector.answer = (number) => ({ status: number === 1 ? 400 : 403 });
  const running = start('--follow');
  await eventually(() => collector.requests.length === 1);
  append([user(5, 'More'), reply(6, 'Done.')]);
  expect(await running.exited).toBe(1);
  expect(collector.requests.map(({ spans }) => spans.length)).toEqual([4, 2]);
  expect(running.stderr).toContain('6 spans refused');
  expect(fs.existsSync(state)).toBe(false);
});
