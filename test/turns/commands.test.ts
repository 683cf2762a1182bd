import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { CLI, clawparse, cleanEnv, startClawparse } from '../support/cli.js';
import { jsonl, START } from '../support/entries.js';
import { tempFolder } from '../support/files.js';
import { stateFolder } from '../support/store.js';
import { ask, fail, reset, run, say, session, times, use } from './script.js';

const SINCE = ['--since', '2026-03-01'];
const SLOWLY = { timeout: 30_000 };
const LOOP = [ask('Wait'), times(5, () => run('cat lock'))];

const CHAT = session('chat', [
  ask('Private matter'),
  say('Secret answer'),
  reset,
  ask('Plan the beans'),
  run('sow', `${'row\n'.repeat(50)}needle`),
  ask('And the peas'),
  say('Later', { model: 'gpt-4o', provider: 'openai', usage: { input: 1e6 } }),
]);

test('a part of a session is exported with nothing of the rest, and a whole one says what it spans', () => {
  const dir = ['--dir', stateFolder({ 'chat.jsonl': CHAT })];
  for (const args of [
    ['chat@last', '--format', 'html'],
    ['chat', '--since', '2026-03-01T00:00:03', '--json'],
  ]) {
    const { stdout, stderr } = clawparse(['show', ...args, ...dir]);
    expect(stdout).toMatch(
      /<title>Plan the beans[^]*id="turn-2"|"type":"summary".*"title":"Plan the beans".*"messages":4/,
    );
    expect(stdout + stderr).not.toMatch(/Private|Secret|spans/);
  }
  expect(clawparse(['show', 'chat', '--format', 'markdown', ...dir]).stderr).toContain('spans 2 conversations');
  const last = clawparse(['show', 'chat', '--last', '1', ...dir]).stdout;
  expect(last).toMatch(/turn 3[^]*And the peas[^]*~\$2\.50/);
  expect(last).not.toContain('beans');
  expect(clawparse(['show', 'chat', '--turn', '9', ...dir])).toMatchObject({ status: 1, stdout: '' });
});

test.skipIf(process.platform === 'win32')('a printed command opens at its place, whatever the id holds', () => {
  const id = "-a'$(touch x)";
  const cwd = tempFolder({
    'my logs/s.jsonl': [
      ...session(id, LOOP),
      ...CHAT.slice(1).map((one) => ({
        ...one,
        id: `x${one.id}`,
        parentId: undefined,
        timestamp: '2026-03-02T00:00:00Z',
        message: one.message && { ...one.message, timestamp: one.message.timestamp + 1e6 },
      })),
    ],
  });
  const follow = (...args) => {
    const [command] = /clawparse show .*/.exec(clawparse([...args, '--dir', 'my logs'], { cwd }).stdout);
    const script = `clawparse() { "${process.execPath}" "${CLI}" "$@"; }; ${command}`;
    return spawnSync('sh', ['-c', script], { cwd, env: cleanEnv(), encoding: 'utf8' }).stdout;
  };
  const [hit, turn, alert] = [
    follow('search', 'needle'),
    follow('turns', '--sort', 'cost'),
    follow('alerts', ...SINCE),
  ];
  expect([hit, turn, alert].map((text) => text.match(/needle|Later|cat lock/)[0])).toEqual([
    'needle',
    'Later',
    'cat lock',
  ]);
  expect(hit + turn + alert).not.toContain('Private');
  expect(fs.readdirSync(cwd)).toEqual(['my logs']);
});

test('people get the marked estimate and the gaps unasked, and JSON stays as it is', () => {
  const dir = [
    '--dir',
    stateFolder({ 'chat.jsonl': CHAT, 'mute.jsonl': session('mute', [ask('a'), say('b', { usage: undefined })], 50) }),
  ];
  for (const command of ['usage', 'sessions']) {
    expect(clawparse([command, ...dir]).stdout).toMatch(
      /~\$3\.00[^]*Incomplete: The app logged no tokens for some replies in 1 session/,
    );
    expect(clawparse([command, '--json', ...dir]).stdout).not.toContain('estimated');
  }
  expect(clawparse(['turns', '--format', 'markdown', ...dir]).stdout).toMatch(
    /unmetered[^]*Incomplete: The app logged no tokens/,
  );
  expect(clawparse(['usage', '--format', 'csv', ...dir]).stderr).toContain('Incomplete: The app logged no tokens');
  expect(clawparse(['sessions', '--kind', 'telegarm', ...dir])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('heartbeat'),
  });
});

test('tail names the agent and the title', () => {
  const { stdout } = clawparse([
    'tail',
    '--once',
    '--from-start',
    '--format',
    'text',
    '--dir',
    stateFolder({ 'chat.jsonl': CHAT }),
  ]);
  expect(stdout.match(/^● main: \w+/gm)).toEqual(['● main: Private', '● main: Plan']);
});

test('alerts exits with 1 for what is new, and gives each to the command on its stdin', () => {
  const text = '$(touch x); `touch x`';
  const cwd = tempFolder({
    'keep.cjs': "fs=require('fs');fs.appendFileSync('got',fs.readFileSync(0));process.exit(3)",
  });
  const dir = stateFolder({ 's.jsonl': session('s', [ask('a'), times(5, () => use('exec', { command: text }))]) });
  const args = ['alerts', ...SINCE, '--dir', dir, '--state', 'state.json', '--exec', 'node keep.cjs'];
  expect(clawparse(args, { cwd })).toMatchObject({ status: 1, stderr: expect.stringContaining('exited with 3') });
  expect(clawparse(args, { cwd })).toMatchObject({ stdout: expect.stringContaining('No new alerts') });
  expect(JSON.parse(fs.readFileSync(path.join(cwd, 'got'), 'utf8').split('\n')[0]).message).toContain(text);
  expect(fs.readdirSync(cwd)).not.toContain('x');
});

test.skipIf(process.platform === 'win32')(
  'a watch reports each alert once, through a restart and a command that hangs',
  async () => {
    const entries = session('s', [
      ...LOOP,
      run('cat lock'),
      ask('a'),
      fail('x'),
      ask('b'),
      fail('x'),
      ask('c'),
      fail('x'),
      ...LOOP,
    ]);
    const dir = stateFolder({ 's.jsonl': entries.slice(0, 12) });
    const append = (from, end) =>
      fs.appendFileSync(path.join(dir, 'agents/main/sessions/s.jsonl'), jsonl(entries.slice(from, end)));
    const args = ['alerts', '--follow', ...SINCE, '--dir', dir, '--state', path.join(tempFolder(), 'state.json')];
    const codes = (watch) => watch.events().map(({ code }) => code);

    const first = startClawparse([...args, '--exec', 'sleep 60', '--exec-timeout', '1']);
    await expect.poll(() => codes(first), SLOWLY).toEqual(['loop']);
    append(12, 18);
    await expect.poll(() => codes(first), SLOWLY).toEqual(['loop', 'failing']);
    await expect.poll(() => first.stderr, SLOWLY).toContain('stopped after 1 s');
    first.child.kill('SIGTERM');
    expect(await first.exited).toBe(0);

    append(18, 20);
    const second = startClawparse(args);
    append(20);
    await expect.poll(() => second.events(), SLOWLY).toMatchObject([{ code: 'loop', turn: 5 }]);
  },
);

test('only a turn that can still be running is called open', () => {
  const now = Math.round((Date.now() - START) / 1000) - 60;
  const unfinished = (words) => [ask(words), run('sleep 9')[0]];
  const dir = stateFolder({
    'dead.jsonl': session('dead', unfinished('Dead')),
    'live.jsonl': session('live', [unfinished('Passed'), unfinished('Running')], now),
    'reset.jsonl': session('reset', [unfinished('Reset'), reset], now + 10),
  });
  const ends = (...args) =>
    clawparse([...args, '--dir', dir])
      .stdout.match(/(?:Dead|Passed|Running|Reset) +(?:open|cut off)/g)
      .map((cells) => cells.replace(/ +/, ' '));
  expect(ends('turns')).toEqual(['Reset cut off', 'Running open', 'Passed cut off', 'Dead cut off']);
  expect(ends('explain', 'dead')).toEqual(['Dead cut off']);
});
