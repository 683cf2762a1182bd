import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ClaudeLog } from '../../bench/native-logs.js';
import { clawparse, startClawparse } from '../support/cli.js';
import { call, conversation, header, jsonl, reply, result, user } from '../support/entries.js';
import { tempFolder } from '../support/files.js';
import { eventually, namesOf } from '../support/live.js';
import { stateFolder } from '../support/store.js';

function setUp(entries = conversation()) {
  const folder = stateFolder({ 's1.jsonl': entries });
  const state = path.join(folder, 'tail.json');
  return {
    folder,
    state,
    args: ['tail', '--dir', folder, '--state', state],
    append: (...more) => fs.appendFileSync(path.join(folder, 'agents/main/sessions/s1.jsonl'), jsonl(more)),
  };
}

const once = (args, ...flags) => namesOf(clawparse([...args, '--once', ...flags]).events());
const backlog = Array.from({ length: 6000 }, (_, n) => user(n + 1, 'x'.repeat(500)));

test('--once with --state carries on where it stopped, whatever --from-start says', () => {
  const { args, state, append } = setUp();
  expect(once(args)).toEqual([]);
  append(user(5, 'New'));
  expect(once(args, '--from-start')).toEqual(['e5']);
  expect(once(args)).toEqual([]);
  expect(fs.readFileSync(state, 'utf8')).not.toContain('"e5"');
});

test('an id picks one session, and --from-start replays it', () => {
  const folder = stateFolder({ 'abc.jsonl': [header('abc')], 'xyz.jsonl': [header('xyz')] });
  expect(once(['tail', 'ab', '--dir', folder], '--from-start')).toEqual(['abc']);
  expect(clawparse(['tail', 'nope', '--dir', folder]).status).toBe(1);
});

test.skipIf(process.platform === 'win32').each(['SIGINT', 'SIGTERM'])(
  '%s in the middle of a backlog: each entry exactly once across the restart',
  async (signal) => {
    const { args, state } = setUp(backlog);
    const run = startClawparse([...args, '--from-start']);
    run.child.stdout.once('data', () => run.child.kill(signal));
    expect(await run.exited).toBe(0);
    expect(fs.existsSync(`${state}.lock`)).toBe(false);
    expect([...namesOf(run.events()), ...once(args)]).toEqual(namesOf(backlog));
  },
);

test('after kill -9 nothing is lost, and the lock does not outlive its holder', async () => {
  const { args, state, append } = setUp();
  const run = startClawparse(args);
  await eventually(() => fs.existsSync(state));
  append(user(5, 'Before'));
  await eventually(() => run.events().length === 1);
  run.child.kill('SIGKILL');
  await run.exited;
  append(user(6, 'After'));
  expect(new Set([...namesOf(run.events()), ...once(args)])).toEqual(new Set(['e5', 'e6']));
});

test('a running tail saves without being stopped, and a second one cannot share its file', async () => {
  const { args, state, append } = setUp();
  startClawparse(args);
  await eventually(() => fs.existsSync(state));
  const before = fs.readFileSync(state, 'utf8');
  append(user(5, 'New'));
  await eventually(() => fs.readFileSync(state, 'utf8') !== before);
  expect(clawparse([...args, '--once'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('in use by another'),
  });
});

test.each([
  [(text) => text.slice(0, 60), 'damaged'],
  [() => '', 'damaged'],
  [(text) => text.replace('"file":[', '"file":[1'), 'checksum'],
  [(text) => text.replace('"version":2', '"version":3'), 'format version 3'],
])('a damaged state file is an error, and is left as it is (%#)', (damage, cause) => {
  const { args, state } = setUp([header()].concat(user(1, 'x'.repeat(300))));
  once(args);
  const damaged = damage(fs.readFileSync(state, 'utf8'));
  fs.writeFileSync(state, damaged);
  expect(clawparse([...args, '--once', '--from-start'])).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringContaining(cause),
  });
  expect(fs.readFileSync(state, 'utf8')).toBe(damaged);
});

test('as text it shows the last few messages, then new ones with the running cost', async () => {
  const { folder, append } = setUp([header(), ...Array.from({ length: 9 }, (_, n) => reply(n + 1, `Reply ${n + 1}`))]);
  const run = startClawparse(['tail', '--dir', folder, '--format', 'text']);
  await eventually(() => run.stdout.includes('9 messages'));
  append(reply(10, 'Reply 10'));
  await eventually(() => run.stdout.includes('$2.50 · 10 calls'));
  expect(run.stdout.match(/(?<=Reply )\d+/g)).toEqual(['4', '5', '6', '7', '8', '9', '10']);
});

test('a session event says whose session it is', () => {
  const home = tempFolder({
    '.openclaw/agents/cook/sessions/s1.jsonl': [header()],
    '.claude/projects/-garden/c1.jsonl': new ClaudeLog('c1').prompt('Hello').lines,
  });
  const events = clawparse(['tail', '--once', '--from-start', '--app', 'all'], { env: { HOME: home } }).events();
  const owners = events.filter(({ type }) => type === 'session').map(({ id, app, agent }) => `${id} ${app} ${agent}`);
  expect(owners.sort()).toEqual(['c1 claude-code undefined', 's1 openclaw cook']);
});

test('as text, a call waits for its result while other sessions speak', async () => {
  const begun = (id, n) => [header(id), user(n, 'Go'), reply(n + 1, [call('c1', 'exec', { command: `job ${id}` })])];
  const folder = stateFolder({ 'a.jsonl': begun('a', 1), 'b.jsonl': begun('b', 11) });
  const append = (id, entry) =>
    fs.appendFileSync(path.join(folder, `agents/main/sessions/${id}.jsonl`), jsonl([entry]));
  const run = startClawparse(['tail', '--dir', folder, '--format', 'text']);
  await eventually(() => run.stdout.includes('job b'));
  for (const [id, entry, shown] of [
    ['a', reply(3, [call('c2', 'exec', { command: 'more a' })]), 'more a'],
    ['b', result(20, 'c1', 'b is done'), 'b is done'],
    ['a', result(21, 'c2', 'a is done'), 'a is done'],
    ['a', reply(22, [call('c3', 'exec', { command: 'last a' })]), 'last a'],
  ]) {
    append(id, entry);
    await eventually(() => run.stdout.includes(shown));
  }
  run.child.kill('SIGTERM');
  await run.exited;
  expect(run.stdout).not.toContain('no result');
  expect(run.stdout).toMatch(/job b\n.*✓.*\n.*b is done[^]*more a\n.*✓.*\n.*a is done/);
});
