import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { createAdapters, detectAdapters, registerAdapter } from '../../src/index.js';
import { at, call, conversation, entry, header, reply, result, user } from '../support/entries.js';
import { tempFolder } from '../support/files.js';
import { adapterOf, stateFolder } from '../support/store.js';

const withCwd = (cwd) => adapterOf(stateFolder({ 's.jsonl': [header('s', { cwd }), user(1, 'Hi')] }));
const idsOf = async (entries, options = {}) =>
  (await adapterOf(stateFolder({ 's.jsonl': [header('s'), ...entries] })).messages('s', options)).map(({ id }) => id);

test('it describes itself and its sessions, newest first', async () => {
  const state = stateFolder({ 'abc.jsonl': conversation('abc'), 'abd.jsonl': conversation('abd', 10) });
  const adapter = adapterOf(state);
  expect(adapter).toMatchObject({ id: 'openclaw', name: 'OpenClaw', icon: '🐾', watchScope: 'global' });
  const sessions = await adapter.sessions();
  expect(sessions[1]).toStrictEqual({
    id: 'abc',
    app: 'openclaw',
    agent: 'main',
    title: 'Water the 🌱 beans, señor',
    kind: 'chat',
    cwd: '/home/ada/garden',
    createdAt: at(0),
    updatedAt: at(4),
    durationMs: 4000,
    archived: false,
    conversations: 1,
    messages: 3,
    usage: {
      calls: 2,
      input: 20,
      output: 10,
      cacheRead: 200,
      cacheWrite: 4,
      totalTokens: 234,
      cost: 0.5,
      unpricedCalls: 0,
      unmeteredCalls: 0,
      totalCost: 0.5,
    },
    primaryModel: 'acme-large',
    source: { kind: 'file', path: path.join(state, 'agents/main/sessions/abc.jsonl') },
  });
  expect(await adapter.session('latest')).toStrictEqual(sessions[0]);
  expect(await adapter.usage('abc')).toStrictEqual(sessions[1].usage);
  expect([await adapter.session('ab'), await adapter.usage('x'), await adapter.messages('x')]).toEqual([
    undefined,
    undefined,
    [],
  ]);
});

describe('projects', () => {
  test.each([
    ['C:\\Users\\Ada\\App\\src', 'c:/users/ada/app/', true],
    ['C:\\Users\\Ada\\App2', 'C:\\Users\\Ada\\App', false],
    ['\\\\?\\D:\\p', 'D:\\', true],
    [path.resolve('/p/app'), '/p/app/', true],
    [path.resolve('/p/app/sub'), '/p/other/../app', true],
    [path.resolve('/p/app2'), '/p/app', false],
    [path.resolve('/p'), '/p/app', false],
    [undefined, '/', false],
  ])('a cwd of %s is in %s: %s', async (cwd, project, isIn) => {
    expect([await withCwd(cwd).detect(project), (await withCwd(cwd).sessions(project)).length]).toEqual([
      isIn,
      Number(isIn),
    ]);
  });

  test('links are followed on either side, even to a folder that is gone', async () => {
    const root = tempFolder({ 'real/file': '' });
    const [real, link] = ['real', 'link'].map((name) => path.join(root, name));
    fs.symlinkSync(real, link, 'junction');
    expect([await withCwd(real).detect(link), await withCwd(path.join(link, 'gone')).detect(real)]).toEqual([
      true,
      true,
    ]);
  });
});

describe('messages', () => {
  const rewound = [user(1, 'a'), reply(2, 'b'), user(3, 'c'), entry(4, 'leaf', { targetId: 'e2' })];
  const withoutParent = (record) => ({ ...record, parentId: undefined });

  test.each([
    ['a sibling', [user(1, 'a'), reply(2, 'b'), { ...reply(3, 'c'), parentId: 'e1' }], ['e1', 'e3']],
    ['a leaf', rewound, ['e1', 'e2']],
    ['an entry after a leaf', [...rewound, withoutParent(user(5, 'd'))], ['e1', 'e2', 'e5']],
    [
      'a side entry',
      [user(1, 'a'), reply(2, 'b'), { ...reply(3, 'c'), parentId: 'e1', appendMode: 'side' }],
      ['e1', 'e2'],
    ],
    ['a new root', [user(1, 'a'), { ...user(2, 'b'), parentId: null }], ['e2']],
    ['a missing parent', [user(1, 'a'), reply(3, 'b')], ['e1', 'e3']],
    ['a cycle', [{ ...user(1, 'a'), parentId: 'e2' }, reply(2, 'b')], ['e1', 'e2']],
    ['a reset', [user(1, 'a'), entry(2, 'reset'), user(3, 'b')], ['e3']],
    [
      'a reset that keeps some',
      [user(1, 'a'), reply(2, 'b'), entry(3, 'reset', { firstKeptEntryId: 'e2' }), user(4, 'c')],
      ['e2', 'e4'],
    ],
    ['a compaction', [user(1, 'a'), entry(2, 'compaction'), user(3, 'b')], ['e1', 'e3']],
  ])('the active branch after %s', async (_, entries, expected) => {
    expect(await idsOf(entries)).toEqual(expected);
  });

  test('all of them on request', async () => {
    expect(await idsOf([...rewound, entry(5, 'reset')], { all: true })).toEqual(['e1', 'e2', 'e3']);
  });

  test('each call carries its own result', async () => {
    const entries = [
      reply(1, [call('a'), call('b')]),
      result(2, 'a', 'first'),
      reply(3, [call('a')]),
      result(4, 'a', 'second'),
    ];
    const messages = await adapterOf(stateFolder({ 's.jsonl': entries })).messages('s');
    expect(messages.flatMap(({ blocks }) => blocks.map((block) => block.result?.blocks[0].text))).toEqual([
      'first',
      undefined,
      'second',
    ]);
  });
});

test('the registry detects across adapters, and one that fails hides no other', async () => {
  const options = { dirs: [stateFolder({ 's.jsonl': [header('s', { cwd: path.resolve('/p') })] })], cacheDir: false };
  registerAdapter('broken', () => ({ id: 'broken', detect: () => Promise.reject(new Error('no')) }));
  expect(createAdapters(options).map(({ id }) => id)).toEqual([
    'openclaw',
    'claude-code',
    'codex',
    'pi',
    'opencode',
    'gemini',
    'copilot',
    'broken',
  ]);
  expect((await detectAdapters('/p', options)).map(({ id }) => id)).toEqual(['openclaw']);
  expect(await detectAdapters('/q', options)).toEqual([]);
});
