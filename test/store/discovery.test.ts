import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { clawparse } from '../support/cli.js';
import { TestDatabase } from '../support/database.js';
import { conversation } from '../support/entries.js';
import { tempFolder, writeFile } from '../support/files.js';
import { adapterOf, callsById } from '../support/store.js';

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
