// What all commands must agree on: which session an entry is in, when it happened, and what a filter means.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { clawparse } from '../support/cli.js';
import { at, call, conversation, header, jsonl, reply, result, START, user } from '../support/entries.js';
import { ROOT, tempFolder } from '../support/files.js';
import { namesOf } from '../support/live.js';

const on =
  (folder) =>
  (...args) =>
    clawparse([...args, '--dir', folder]);
const talk = (id, word, from, cwd = `/${word}`) => [
  header(id, { cwd, timestamp: at(from - 1) }),
  user(from, `Ask ${word}`),
  reply(from + 1, `Answer ${word}`),
];

test('a session after an SDK run in the same file is shown and searched as itself', () => {
  const sdkRun = fs.readFileSync(path.join(ROOT, 'fixtures/sdk/tools.ndjson'), 'utf8');
  const run = on(tempFolder({ 'joined.jsonl': jsonl(talk('a', 'alpha', 1)) + sdkRun + jsonl(talk('b', 'beta', 11)) }));
  expect(run('sessions', '--json').json().sessions).toHaveLength(3);
  expect(run('show', 'b', '--json').events()).toMatchObject([
    { id: 'b' },
    { id: 'e11' },
    { id: 'e12' },
    { type: 'summary' },
  ]);
  expect(run('search', 'Answer beta', '--json').json().hits).toMatchObject([{ sessionId: 'b' }]);
});

test('two sessions with one id stay two in a tail', () => {
  const later = talk('twin', 'beta', 1).with(0, header('twin', { cwd: '/beta', timestamp: at(0.5) }));
  const run = on(tempFolder({ 'a/twin.jsonl': talk('twin', 'alpha', 1), 'b/twin.jsonl': later }));
  const cwdsOf = (...args) =>
    run('tail', '--once', '--from-start', ...args)
      .events()
      .map(({ cwd }) => cwd)
      .sort();
  expect(cwdsOf()).toEqual([...Array(3).fill('/alpha'), ...Array(3).fill('/beta')]);
  const { id } = run('sessions', '--json', '--project', '/beta').json().sessions[0];
  expect(cwdsOf(id)).toEqual(Array(3).fill('/beta'));
});

test('every filter repeats and takes a list', () => {
  const files = ['a', 'b', 'c'].map((agent, n) => [
    `agents/${agent}/sessions/${agent}.jsonl`,
    [header(agent, { cwd: `/p/${agent}` }), reply(n + 1, [call('c', `tool_${agent}`, { text: 'beans' })])],
  ]);
  const run = on(tempFolder(Object.fromEntries(files)));
  for (const [flag, one, two] of [
    ['--agent', 'a', 'b'],
    ['--project', '/p/a', '/p/b'],
    ['--tool', 'tool_a', 'TOOL_B'],
  ]) {
    for (const flags of [
      [flag, one, flag, two],
      [flag, `${one},${two}`],
    ]) {
      expect(run('tools', '--json', ...flags).json().totals.calls).toBe(2);
      expect(run('search', 'beans', '--json', ...flags).json().hits).toHaveLength(2);
    }
  }
  expect(run('sessions', '--json', '--kind', 'chat', '--kind', 'cron').json().matched).toBe(3);
});

test("every command goes by an entry's time, which is the one that views show", () => {
  // The reply began before midnight, and was stored after it.
  const run = on(
    tempFolder({
      's.jsonl': [
        header('s', { timestamp: at(-90) }),
        reply(5, [call('c', 'exec', { command: 'beans' })], { timestamp: START - 60_000 }),
      ],
    }),
  );
  const counts = (...flags) => [
    run('usage', '--json', ...flags).json().totals.calls,
    run('tools', '--json', ...flags).json().totals.calls,
    run('search', 'beans', '--json', ...flags).json().hits.length,
    namesOf(run('tail', '--once', '--from-start', ...flags).events()).filter((id) => id === 'e5').length,
  ];
  expect(counts('--since', '2026-03-01')).toEqual([1, 1, 1, 1]);
  expect(counts('--until', '2026-02-28')).toEqual([0, 0, 0, 0]);
  expect(run('usage', '--json').json().rows).toMatchObject([{ day: '2026-03-01' }]);
});

test('a result is shown under its call when a prompt came between them', () => {
  const input = jsonl([header(), reply(1, [call('c')]), user(2, 'Hurry'), result(3, 'c', 'three files')]);
  const { stdout } = clawparse(['--format', 'text'], { input });
  expect(stdout).toMatch(/Hurry\n {2}▸ exec ls\n.*ok.*\n.*three files/);
  expect(stdout).not.toContain('no result');
});

test.runIf(process.platform !== 'win32')(
  'a short last write fails the command, and a tail does not pass over it',
  () => {
    const folder = tempFolder({ 's.jsonl': [...conversation(), user(5, 'x'.repeat(20_000))] });
    const [state, output] = ['state.json', 'output'].map((name) => path.join(tempFolder(), name));
    // The limit cuts a write short, as a full disk does.
    const through = ['sh', '-c', `trap '' XFSZ; ulimit -f 16; exec "$@" > ${output}`, 'sh'];
    const tail = ['tail', '--once', '--from-start', '--state', state, '--dir', folder];
    for (const args of [['show', 's1', '--json', '--dir', folder], tail]) {
      expect(clawparse(args, { through })).toMatchObject({ status: 2, stderr: expect.stringContaining('too large') });
    }
    expect(namesOf(clawparse(tail).events())).toContain('e5');
  },
);
