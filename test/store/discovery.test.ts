import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { listSessions, usageReport } from '../../src/index.js';
import { clawparse } from '../support/cli.js';
import { TestDatabase } from '../support/database.js';
import { conversation, reply } from '../support/entries.js';
import { tempFolder, writeFile } from '../support/files.js';
import { adapterOf, callsById, DELETED, stateFolder } from '../support/store.js';

const stateFiles = (...folders) =>
  Object.fromEntries(folders.map((folder) => [`${folder}/agents/main/sessions/s.jsonl`, conversation(folder)]));
const idsOf = async (...dirs) => Object.keys(await callsById(adapterOf(...dirs))).sort();

test.each([
  [{}, [], '.openclaw'],
  [{ OPENCLAW_STATE_DIR: ' ~/custom ' }, [], 'custom'],
  [{ CLAWDBOT_STATE_DIR: '~/custom' }, [], 'custom'],
  [{ OPENCLAW_HOME: '~/legacy' }, [], 'legacy/.clawdbot'],
  [{ OPENCLAW_PROFILE: 'work' }, [], '.openclaw-work'],
  [{}, ['--profile', 'work'], '.openclaw-work'],
])('with %j and %j the state folder is %s', (env, args, expected) => {
  const HOME = tempFolder(
    stateFiles('.openclaw', '.clawdbot', '.openclaw-work', 'custom', 'legacy/.clawdbot', 'legacy/.moltbot'),
  );
  const { sessions } = clawparse(['sessions', '--json', ...args], { env: { HOME, ...env } }).json();
  expect(sessions.map(({ id }) => id)).toEqual([expected]);
});

test('finding nothing says where it looked', () => {
  const HOME = tempFolder();
  const run = clawparse(['usage', '--json'], { env: { HOME } });
  expect([run.status, run.stdout]).toEqual([2, '']);
  for (const name of ['.openclaw', '.clawdbot']) expect(run.stderr).toContain(path.join(HOME, name));
});

test('a state folder gives all agents, the oldest layout and a moved store, but not its workspace', async () => {
  const state = tempFolder({
    'agents/main/sessions/a.jsonl': conversation('a'),
    'sessions/old.jsonl': conversation('old'),
    'moved/helper/b.jsonl': conversation('moved'),
    'workspace/notes.jsonl': conversation('workspace'),
    'openclaw.json': "{ session: { store: 'moved/{agentId}/sessions.json' }, // JSON5\n}",
  });
  new TestDatabase(state, { agent: 'helper' }).add('rows', conversation('rows'));
  expect(await idsOf(state)).toEqual(['a', 'moved', 'old', 'rows']);
  expect(await idsOf(path.join(state, 'agents/helper'))).toEqual(['rows']);
  writeFile(path.join(state, 'agents/helper/sessions/c.jsonl'), conversation('beside', 9));
  expect(await idsOf(path.join(state, 'agents/helper/sessions'))).toEqual(['beside', 'rows']);
  expect(await adapterOf(path.join(state, 'agents/main/sessions')).sessions()).toMatchObject([
    { id: 'a', agent: 'main' },
  ]);
});

test("any folder is searched in depth, as Pi's is, and overlapping roots or links add nothing", async () => {
  const root = tempFolder({
    '--p--/2026-03-01T00-00-00-000Z_a.jsonl': conversation('a'),
    '--q--/b.jsonl': conversation('b', 9),
  });
  fs.symlinkSync(root, path.join(root, '--p--/loop'), 'junction');
  expect(await callsById(adapterOf(root, path.join(root, '--q--'), root))).toEqual({ a: 2, b: 2 });
  expect(await idsOf(path.join(root, '--q--/b.jsonl'))).toEqual(['b']);
});

const sessionsIn = async (dir) => (await listSessions({ dirs: [dir], cacheDir: false })).sessions;
const usageOf = (dir, options = {}) => usageReport({ dirs: [dir], cacheDir: false, ...options });

test.each([
  's.jsonl.bak-412-1772323200000',
  's.jsonl.pre-doctor-branch-repair-2026-03-02T00-00-00-000Z.bak',
  's.jsonl.migrated.2',
  's.jsonl.deleted.1772323200000',
  's.jsonl~',
  's.bak.jsonl',
  's.corrupt-2026-03-02.jsonl',
  's.checkpoint.3f9a1c52-7b1e-4c0a-9d55-0e6f1a2b3c4d.jsonl',
  '../session-sqlite-import-archive/agent_main_whatsapp_group_1_g.us.s.jsonl.imported-1772323200000',
])('%s adds the call that only it holds, and is a session only when alone', async (name) => {
  const copy = [...conversation('s'), reply(5, 'Lost')];
  const state = stateFolder({ [name]: copy, 's.jsonl': conversation('s').slice(1) });
  const live = path.join(state, 'agents/main/sessions/s.jsonl');
  expect(await sessionsIn(state)).toMatchObject([
    { id: 's', archived: false, source: { path: live }, usage: { calls: 3 } },
  ]);
  fs.rmSync(live);
  expect(await sessionsIn(state)).toMatchObject([{ id: 's', agent: 'main', archived: true, usage: { calls: 3 } }]);
});

test('what is kept about a transcript is no copy of it', async () => {
  const names = ['s.jsonl.lock', 's.jsonl.repair-1-2.tmp', 's.jsonl.codex-app-server.json', 's.jsonl.trajectory.jsonl'];
  const archived = '../session-sqlite-import-archive/key.s.trajectory.jsonl.imported-1';
  const files = Object.fromEntries([...names, archived].map((name) => [name, conversation('side', 9)]));
  expect(await idsOf(stateFolder({ ...files, 's.jsonl': conversation('s') }))).toEqual(['s']);
});

test('a session with spawnedBy is a sub-agent whatever its key, unless it is a cron run', async () => {
  const spawnedBy = 'agent:main:main';
  const state = stateFolder({
    'file.jsonl': conversation('file', 9),
    'sessions.json': JSON.stringify({ 'agent:main:dashboard:1': { sessionId: 'file', spawnedBy } }),
  });
  new TestDatabase(state)
    .add('main', conversation('main'))
    .add('row', conversation('row', 19), { key: 'agent:main:dashboard:2', spawnedBy })
    .add('fork', conversation('fork', 29), { key: 'agent:main:dashboard:3', parentSessionKey: spawnedBy })
    .add('job', conversation('job', 39), { key: 'agent:main:cron:1', spawnedBy });
  const kinds = Object.fromEntries((await sessionsIn(state)).map(({ id, kind }) => [id, kind]));
  expect(kinds).toEqual({ main: 'chat', file: 'subagent', row: 'subagent', fork: 'chat', job: 'cron' });
  expect((await usageOf(state, { by: ['session'], rollup: true })).rows[0]).toMatchObject({
    session: 'main',
    calls: 6,
  });
});

test("Pi's sub-agents lie in their parent's folder, and their debug copies are not read", async () => {
  const root = tempFolder({
    'p/first.jsonl': conversation('parent'),
    'p/first/run/0/session.jsonl': conversation('child', 9),
    'p/first/run/0/session/a.jsonl': conversation('grandchild', 19),
    'p/first/subagent-artifacts/run_0_transcript.jsonl': conversation('debug', 29),
    'p/2026-03-01T00-00-00-000Z_gone/a.jsonl': conversation('orphan', 39),
    'p/older/a.jsonl': conversation('other', 49),
  });
  expect((await sessionsIn(root)).map(({ id, kind, parentId }) => [id, kind, parentId]).reverse()).toEqual([
    ['parent', 'chat', undefined],
    ['child', 'subagent', 'parent'],
    ['grandchild', 'subagent', 'child'],
    ['orphan', 'subagent', 'gone'],
    ['other', 'chat', undefined],
  ]);
});

test('a session for which the index shows tokens, and which nothing holds, is a gap', async () => {
  const used = (sessionId, fields = {}) => ({ sessionId, inputTokens: 10, ...fields });
  const state = stateFolder({
    'file.jsonl': conversation('file'),
    [`deleted.jsonl${DELETED}`]: conversation('deleted', 9),
    'sessions.json': JSON.stringify({
      'agent:main:a': used('renamed', { sessionFile: '/old/home/file.jsonl' }),
      'agent:main:b': used('deleted'),
      'agent:main:c': used('imported'),
      'agent:main:new': { sessionId: 'new', inputTokens: 0 },
      'agent:main:cron:j': used('run'),
      'agent:main:cron:j:run:run': used('run'),
    }),
  });
  writeFile(
    path.join(state, 'agents/empty/sessions/sessions.json'),
    JSON.stringify({ 'agent:empty:main': used('last') }),
  );
  new TestDatabase(state)
    .add('imported', conversation('imported', 19), { totalTokens: 10 })
    .add('pruned', [], { totalTokens: 10 })
    .add('unused', []);
  const { gaps, complete } = await usageOf(state);
  expect(gaps.map(({ code, sessionId }) => `${code} ${sessionId}`).sort()).toEqual(
    ['last', 'pruned', 'run'].map((id) => `missing-transcript ${id}`),
  );
  expect(complete).toBe(true);
});
