import fs from 'node:fs';
import path from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { listSessions } from '../../src/index.js';
import { clawparse } from '../support/cli.js';
import { TestDatabase } from '../support/database.js';
import { conversation } from '../support/entries.js';
import { tempFolder, writeFile } from '../support/files.js';

afterEach(() => vi.unstubAllEnvs());

const storeAt = (store) => JSON.stringify({ session: { store } });
let databases = 0;

/** A home with these files, whose state folder knows the agents `main` and `work`. */
function homeWith(files, env = {}) {
  const home = tempFolder(files);
  for (const agent of ['main', 'work']) fs.mkdirSync(path.join(home, '.openclaw/agents', agent), { recursive: true });
  const unset = ['OPENCLAW_HOME', 'OPENCLAW_STATE_DIR', 'OPENCLAW_PROFILE', 'OPENCLAW_CONFIG_PATH', 'DATA'];
  for (const [name, value] of Object.entries({
    ...Object.fromEntries(unset.map((one) => [one, ''])),
    HOME: home,
    ...env,
  })) {
    vi.stubEnv(name, value);
  }
  return home;
}

/** A database with one session for each of these agents, whose id is the agent's. */
function writeDatabase(file, ...agents) {
  const database = new TestDatabase(tempFolder());
  for (const agent of agents)
    database.add(agent, conversation(agent, (databases += 9)), { key: `agent:${agent}:main` });
  database.close();
  writeFile(file, fs.readFileSync(database.path));
}

async function found(options = {}) {
  const { sessions, problems, complete } = await listSessions({ cacheDir: false, ...options });
  return { sessions: sessions.map(({ agent, id }) => `${agent} ${id}`).sort(), problems, complete };
}

test.each([
  ['~/d/agents/{agentId}/sessions/sessions.json', 'd/agents/#/agent/openclaw-agent.sqlite'],
  ['~/d/{agentId}/sessions.json', 'd/#/openclaw-agent.sqlite'],
  ['~/d/of-{agentId}/chats.json', 'd/of-#/chats.sqlite'],
  ['~/d/chats-{agentId}.json', 'd/chats-#.sqlite'],
  ['~/d/{agentId}.sqlite', 'd/#.sqlite'],
  ['~/d/sessions.json', 'd/openclaw-agent.#.sqlite'],
  ['~/d/chats (1).db', 'd/chats (1).#.2.sqlite'],
  ['d/sessions.json', 'd/openclaw-agent.#.sqlite'],
])('the store %s gives every agent, also one that was removed', async (store, file) => {
  const home = homeWith({ '.openclaw/openclaw.json': storeAt(store) });
  for (const agent of ['main', 'work', 'gone']) writeDatabase(path.join(home, file.replace('#', agent)), agent);
  expect(await found()).toEqual({ sessions: ['gone gone', 'main main', 'work work'], problems: [], complete: true });
});

test.each(['all.sqlite', '.openclaw/agents/main/agent/openclaw-agent.sqlite'])(
  'in the shared database %s, keys tell the agents apart',
  async (file) => {
    const home = homeWith({ '.openclaw/openclaw.json': storeAt(`~/${file}`) });
    writeDatabase(path.join(home, file), 'main', 'work');
    expect((await found()).sessions).toEqual(['main main', 'work work']);
  },
);

test('files in a shared folder take their agent from the index, or from the database that imported them', async () => {
  const home = homeWith({
    '.openclaw/openclaw.json': storeAt('~/d/s/chats.json'),
    'd/s/chats.json': JSON.stringify({ 'agent:main:main': { sessionId: 'a' } }),
    'd/s/a.jsonl': conversation('a'),
    'd/session-sqlite-import-archive/agent_work_main.work.jsonl.imported-1': conversation('work', databases + 9),
  });
  writeDatabase(path.join(home, 'd/s/chats.work.sqlite'), 'work');
  expect((await found()).sessions).toEqual(['main a', 'work work']);
});

test('a template does not make an agent of every folder that it matches', async () => {
  homeWith({
    '.openclaw/openclaw.json': storeAt('~/{agentId}/sessions.json'),
    'work/a.jsonl': conversation('a'),
    'Downloads/b.jsonl': conversation('b', 9),
  });
  expect((await found()).sessions).toEqual(['work a']);
});

const STORE = '~/d/sessions.json';
const VARIABLE = '${DATA}/sessions.json';

test.each([
  ['an include', { 'openclaw.json': "{session: {$include: 's.json5'}}", 's.json5': `{store: '${STORE}'}` }],
  [
    'the last of nested includes, past a broken one elsewhere',
    {
      'openclaw.json': "{$include: ['a.json', 'sub/b.json'], channels: {$include: 'gone.json'}, session: {scope: 'x'}}",
      'a.json': storeAt('~/wrong/sessions.json'),
      'sub/b.json': "{session: {store: {$include: 'c.json'}}}",
      'sub/c.json': `'${STORE}'`,
    },
  ],
  ['a key beside an include', { 'openclaw.json': `{session: {$include: 's', store: '${STORE}'}}`, s: "{store: 'x'}" }],
  ['a variable', { 'openclaw.json': storeAt(VARIABLE), '.env': 'DATA=/wrong' }, { DATA: '~/d' }],
  [
    'a variable in the configuration',
    { 'openclaw.json': `{env: {vars: {DATA: '~/d'}}, session: {store: '${VARIABLE}'}}` },
  ],
  ['the state folder as a variable', { 'openclaw.json': storeAt('${OPENCLAW_STATE_DIR}/../d/sessions.json') }],
  [
    'a configuration elsewhere',
    { 'openclaw.json': '{}', '../c.json': storeAt(STORE) },
    { OPENCLAW_CONFIG_PATH: '~/c.json' },
  ],
])('the store is found through %s', async (_name, files, env = {}) => {
  const home = homeWith(
    Object.fromEntries(Object.entries(files).map(([name, text]) => [`.openclaw/${name}`, text])),
    env,
  );
  writeDatabase(path.join(home, 'd/openclaw-agent.sqlite'), 'main');
  expect(await found()).toEqual({ sessions: ['main main'], problems: [], complete: true });
});

test('OPENCLAW_CONFIG_PATH needs no state folder, and says nothing of another one', async () => {
  const files = {
    'etc/c.json': storeAt(STORE),
    'etc/other/b.jsonl': conversation('b'),
    'copy/agents/main/sessions/a.jsonl': conversation('a'),
  };
  const home = homeWith(files, { OPENCLAW_CONFIG_PATH: '~/etc/c.json' });
  fs.rmSync(path.join(home, '.openclaw'), { recursive: true });
  writeDatabase(path.join(home, 'd/openclaw-agent.sqlite'), 'main');
  expect((await found()).sessions).toEqual(['main main']);
  expect((await found({ dirs: [path.join(home, 'copy')] })).sessions).toEqual(['main a']);
});

test.each([
  [storeAt(VARIABLE), '${DATA}, which is not set'],
  [storeAt('~/$${DATA}/sessions.json'), `${path.sep}\${DATA}${path.sep}`],
  [storeAt('~/unmounted/{agentId}/sessions.json'), 'nothing is at'],
  [storeAt('~/all.sqlite'), 'nothing is at'],
  [storeAt(7), 'not a path'],
  ["{session: {$include: 'gone.json'}}", 'gone.json cannot be read'],
  ["{$include: 'openclaw.json'}", 'includes itself'],
  ['{session: {sto', 'invalid end of input'],
])('%s is a named problem, and the rest is still read', async (config, cause) => {
  const home = homeWith({
    '.openclaw/openclaw.json': config,
    '.openclaw/agents/main/sessions/a.jsonl': conversation('a'),
  });
  const source = path.join(home, '.openclaw/openclaw.json');
  const problems = [{ code: 'unreadable', source, message: expect.stringContaining(cause) }];
  expect(await found()).toEqual({ sessions: ['main a'], problems, complete: false });
});

test('the default store, as a container saw it, is no problem', async () => {
  homeWith({
    '.openclaw/openclaw.json': storeAt('/container/.openclaw/agents/{agentId}/sessions/sessions.json'),
    '.openclaw/agents/main/sessions/a.jsonl': conversation('a'),
  });
  expect(await found()).toEqual({ sessions: ['main a'], problems: [], complete: true });
});

test('where a broken configuration leaves no session, the command says why', () => {
  const HOME = tempFolder({ '.openclaw/openclaw.json': storeAt(VARIABLE) });
  const run = clawparse(['usage'], { env: { HOME } });
  expect([run.status, run.stderr]).toEqual([2, expect.stringContaining('${DATA}, which is not set')]);
});
