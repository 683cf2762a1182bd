// What OpenCode's records mean, in each of its layouts.
import fs from 'node:fs';
import path from 'node:path';
import { Readable } from 'node:stream';
import { describe, expect, test, vi, onTestFinished } from 'vitest';
import { OpenCodeSession, runSql, tokens, writeDatabase, writeFiles } from '../../bench/opencode-store.js';
import { activityReport, listSessions, listTurns, readEvents, toolReport, usageReport } from '../../src/index.js';
import { clawparse } from '../support/cli.js';
import { tempFolder } from '../support/files.js';
import { drain } from '../support/live.js';

const LAYOUTS = {
  database: (dir, changes) => writeDatabase(path.join(dir, 'opencode.db'), changes),
  'first database': (dir, changes) => writeDatabase(path.join(dir, 'opencode.db'), changes, 'first'),
  files: (dir, changes) => writeFiles(dir, changes),
  'files by project': (dir, changes) => writeFiles(dir, changes, 'project'),
};

function storeOf(sessions, write = LAYOUTS.database) {
  const dir = tempFolder();
  write(
    dir,
    [sessions].flat().flatMap(({ changes }) => changes),
  );
  return { dirs: [dir], cacheDir: false };
}

const databaseOf = ({ dirs }) => path.join(dirs[0], 'opencode.db');
const totalsOf = async (store) => (await usageReport(store)).totals;
const byId = async (store) => Object.fromEntries((await listSessions(store)).sessions.map((one) => [one.id, one]));
const eventsOf = async (store, id = 'ses_a') => drain(readEvents((await byId(store))[id].source));
const ofType = (events, wanted) => events.filter(({ type }) => type === wanted);

const watering = (id = 'ses_a', options = {}) =>
  new OpenCodeSession(id, options)
    .prompt('Water the beans')
    .start()
    .say('The hose first', 'reasoning')
    .call('bash', { command: 'open tap' })
    .wait(2)
    .result({ output: 'No water', metadata: { exit: 2 } })
    .call('edit', { filePath: 'log.md' })
    .result({ output: 'Edited', metadata: { diff: '-dry\n+wet' } })
    .finish(tokens(10, 20, 300, 40, 5), 0.25)
    .answer('The tap is dry', tokens(1, 2));

describe.each(Object.entries(LAYOUTS))('%s', (_name, write) => {
  test('a session has its calls, cost, tools, title and folder', async () => {
    const store = storeOf(watering(), write);
    const usage = { calls: 2, input: 11, output: 27, cacheRead: 300, cacheWrite: 40, cost: 0.25, unpricedCalls: 1 };
    expect(await byId(store)).toMatchObject({
      ses_a: { app: 'opencode', kind: 'chat', title: 'Water the beans', cwd: '/home/gardener/plot', usage },
    });
    const events = await eventsOf(store);
    expect(ofType(events, 'message')[1].blocks.map(({ type }) => type)).toEqual(['thinking', 'tool_use', 'tool_use']);
    expect(ofType(events, 'tool_result')).toMatchObject([
      { toolName: 'bash', isError: true, details: { exitCode: 2 }, durationMs: 2010 },
      { toolName: 'edit', isError: false, details: { diff: '-dry\n+wet' } },
    ]);
    expect(JSON.stringify(await activityReport({ ...store, since: new Date(1) }))).toMatch(/open tap.*log\.md/);
  });

  test('a sub-agent is a session of its own, and a name is a title', async () => {
    const parent = watering().update({ title: 'Dry beans', time: { archived: 5 } });
    const child = new OpenCodeSession('ses_b', { parentID: 'ses_a', time: parent.time })
      .prompt('Look')
      .answer('Dry', tokens(7, 1));
    expect(await byId(storeOf([parent, child], write))).toMatchObject({
      ses_a: { title: 'Dry beans', archived: true, usage: { calls: 2 } },
      ses_b: { kind: 'subagent', parentId: 'ses_a', usage: { calls: 1, input: 7 } },
    });
  });

  test("a fork's copies count for its origin, and for the fork once that is deleted", async () => {
    const origin = watering();
    const fork = origin.fork('ses_b').prompt('And the peas').answer('Dry too', tokens(100, 1));
    const both = storeOf([origin, fork], write);
    expect(await byId(both)).toMatchObject({ ses_a: { usage: { calls: 2 } }, ses_b: { usage: { calls: 1 } } });
    expect((await toolReport(both)).totals).toMatchObject({ calls: 2, failed: 1 });
    expect(await totalsOf(storeOf(fork, write))).toMatchObject({ calls: 3, input: 111 });
  });

  test("a fork's copy of a failed turn is not the fork's", async () => {
    const origin = watering()
      .prompt('Again')
      .reply()
      .complete({ error: { name: 'APIError' } });
    const fork = origin.fork('ses_b').prompt('And the peas').answer('Dry too', tokens(100, 1));
    const store = storeOf([origin, fork], write);
    expect((await byId(store)).ses_b.parentId).toBe('ses_a');
    expect((await listTurns(store)).turns).toHaveLength(3);
  });
});

test('the origin of a fork is the session whose turns it copied last', async () => {
  const root = watering();
  const first = root.fork('ses_b').prompt('One').answer('1', tokens(3, 1));
  const second = first.fork('ses_c');
  const sibling = root.wait(900).prompt('Two').answer('2', tokens(4, 1)).fork('ses_d');
  expect(await byId(storeOf([root, first, second, sibling]))).toMatchObject({
    ses_b: { parentId: 'ses_a' },
    ses_c: { parentId: 'ses_b' },
    ses_d: { parentId: 'ses_a' },
  });
});

test('files that linger beside the databases add only what those lack', async () => {
  const session = watering().prompt('Undone later').answer('Paid for', tokens(1000, 1));
  const store = storeOf([session, watering('ses_old', { time: 1.7e12 })], LAYOUTS.files);
  LAYOUTS['files by project'](store.dirs[0], session.changes);
  writeDatabase(path.join(store.dirs[0], 'opencode-dev.db'), session.changes, 'first');
  session.undo().prompt('Instead').answer('Newer', tokens(50, 1));
  LAYOUTS['first database'](store.dirs[0], session.changes);
  const sessions = await byId(store);
  expect(Object.keys(sessions)).toEqual(['ses_a', 'ses_old']);
  expect(sessions.ses_a).toMatchObject({ source: { path: databaseOf(store) }, usage: { calls: 4, input: 1061 } });
});

test('an undone turn counts from the log of events, off the active branch', async () => {
  const session = watering().undo().prompt('Water the peas').answer('Done', tokens(100, 1));
  const store = storeOf(session);
  expect(await totalsOf(store)).toMatchObject({ calls: 3, input: 111, cost: 0.25 });
  expect((await toolReport(store)).totals).toMatchObject({ calls: 2, failed: 1 });
  const sides = ofType(await eventsOf(store), 'message').map(({ side = false }) => side);
  expect(sides).toEqual([true, true, true, false, false]);
});

test.each([
  ['a total that has the reasoning apart', '1.2.27', 'openai', { total: 1180 }, [1000, 130]],
  ['a total that has it in the output', '1.19.5', 'openai', { total: 1150 }, [1000, 100]],
  ['no total, in a later release', '1.4.0', 'openai', {}, [1000, 130]],
  ['no total, in an earlier one', '1.1.53', 'openai', {}, [1000, 100]],
  ['no total, from Google', '1.1.53', 'google', {}, [1000, 130]],
  ['more reasoning than output', '1.1.53', 'openrouter', { reasoning: 200 }, [1000, 300]],
  ['input with the cache in it', '0.5.29', 'openai', {}, [950, 100]],
  ['the same from Anthropic, which keeps it apart', '0.5.29', 'anthropic', {}, [1000, 100]],
])(
  'counts with %s, also once a later release has copied them',
  async (_name, version, providerID, own, [input, output]) => {
    const counts = { ...tokens(1000, 100, 50, 0, 30), total: undefined, ...own };
    const time = version === '0.5.29' ? Date.UTC(2025, 8, 1) : Date.UTC(2026, 1, 1);
    const session = new OpenCodeSession('ses_a', { version, providerID, time });
    session.prompt('Think').answer('Thought', counts);
    const forks = version === '1.4.0' ? [] : [session.fork('ses_b', { version: '1.19.5' })];
    expect(await totalsOf(storeOf([session, ...forks]))).toMatchObject({ calls: 1, input, output });
  },
);

test('each step of a message is a call, and a message with no step has its own counts', async () => {
  const session = new OpenCodeSession('ses_a').prompt('Go').start();
  session.call('read', {}).result({ output: 'Read' }).step(tokens(1, 1)).say('Done').finish(tokens(1, 1));
  session
    .reply()
    .say('Imported')
    .complete({ tokens: tokens(30, 1), cost: 2 });
  expect(await totalsOf(storeOf(session))).toMatchObject({ calls: 3, input: 32, cost: 2, unmeteredCalls: 0 });
});

test('what OpenCode writes as the user is no prompt', async () => {
  const added = (text) => ({ type: 'text', synthetic: true, text });
  const picture = { type: 'file', mime: 'image/png', url: 'data:image/png;base64,AAAAAA==' };
  const session = new OpenCodeSession('ses_a')
    .prompt(added('Called the Read tool'), '<editor_context>bed.ts</editor_context>\nWhat is this?', picture)
    .answer('A bean', tokens(1, 1))
    .prompt(added('The following tool was executed by the user'))
    .reply()
    .call('bash', { command: 'ls' })
    .result({ output: 'beans' })
    .complete()
    .prompt({ type: 'compaction', auto: true })
    .start({ summary: true })
    .say('Beans so far')
    .finish(tokens(20, 1))
    .prompt(added('Continue if you have next steps'));
  const store = storeOf(session);
  expect((await eventsOf(store)).slice(1, -1)).toMatchObject([
    { role: 'user', blocks: [{ text: 'What is this?' }, { type: 'image', size: 4 }] },
    { type: 'custom_message', display: false },
    { role: 'assistant' },
    { role: 'bashExecution', command: 'ls', blocks: [{ text: 'beans' }] },
    { type: 'compaction', summary: 'Beans so far' },
    { type: 'usage', kind: 'compaction', usage: { input: 20 } },
    { type: 'custom_message' },
  ]);
  expect((await listTurns(store)).turns).toMatchObject([{ compactions: 1, usage: { calls: 2, unmeteredCalls: 0 } }]);
});

test('turns that fail or are stopped, and the tokens that a stop loses', async () => {
  const aborted = { error: { name: 'MessageAbortedError', data: { message: 'Aborted' } } };
  const session = new OpenCodeSession('ses_a');
  session
    .prompt('One')
    .reply()
    .complete({ error: { name: 'APIError', data: { message: 'No credit' } } });
  session.prompt('Two').start().say('Half a').complete(aborted);
  session
    .prompt('Three')
    .start()
    .call('bash', {})
    .result({ output: '', metadata: { exit: null } })
    .complete(aborted);
  session.prompt({ type: 'subtask', prompt: 'Four' }).reply().call('task', {}).result({ error: 'Gone' }).complete();
  session.start().call('invalid', { tool: 'dig' }).result({ output: 'No such tool' }).finish(tokens(1, 1));
  const store = storeOf(session);
  expect((await listTurns(store)).turns.toReversed()).toMatchObject([
    { outcome: 'error', error: 'No credit' },
    { outcome: 'aborted', usage: { unmeteredCalls: 0 } },
    { outcome: 'aborted', toolErrors: 1, usage: { unmeteredCalls: 1 } },
    { prompt: 'Four', origin: 'command', toolErrors: 2, usage: { unmeteredCalls: 0 } },
  ]);
});

test('the output of `opencode export` reads as the session does', async () => {
  const { info, messages } = watering();
  const events = await drain(readEvents(Readable.from([JSON.stringify({ info, messages }, null, 2)])));
  expect(events).toEqual(await eventsOf(storeOf(watering())));
});

describe('faults', () => {
  test.each([
    ['part', `data LIKE '%No water%'`, 1],
    ['part', `data LIKE '%step-finish%0.25%'`, 2],
    ['message', `data LIKE '%0.25%'`, 2],
  ])('a damaged row of %s where %s costs only itself', async (table, where, toolCalls) => {
    const store = storeOf(watering());
    runSql(databaseOf(store), `UPDATE ${table} SET data = substr(data, 1, 40) WHERE ${where}`);
    expect(await usageReport(store)).toMatchObject({
      totals: { calls: 2, input: 11 },
      problems: [{ code: 'damaged' }],
    });
    expect((await toolReport(store)).totals.calls).toBe(toolCalls);
  });

  test.each(['session/global/ses_a.json', 'message/ses_a'])('so does an empty file in %s', async (name) => {
    const store = storeOf(watering(), LAYOUTS.files);
    const place = path.join(store.dirs[0], 'storage', name);
    fs.writeFileSync(name.endsWith('.json') ? place : path.join(place, fs.readdirSync(place)[1]), '');
    expect(await usageReport(store)).toMatchObject({
      totals: { calls: 2, input: 11 },
      problems: [{ code: 'damaged' }],
    });
  });

  test('a part of an unknown type that has tokens is a gap', async () => {
    const store = storeOf(watering().part({ type: 'advice', usage: { input_tokens: 9 } }));
    expect(await usageReport(store)).toMatchObject({ totals: { calls: 2 }, gaps: [{ code: 'unknown-records' }] });
  });

  const moved = (time) => `INSERT INTO session_message VALUES ('m', 'ses_a', 'assistant', 1, ${time}, ${time}, '{}')`;

  test.each([
    ['ALTER TABLE part RENAME TO piece', 2],
    [moved(2e12), 4],
    ['ALTER TABLE session ADD tokens_output DEFAULT 22; DELETE FROM message', 2],
  ])('after `%s` the layout is named as unknown, and the rest is read', async (sql, calls) => {
    const store = storeOf(watering());
    LAYOUTS.files(store.dirs[0], watering('ses_old', { time: 1.7e12 }).changes);
    runSql(databaseOf(store), sql);
    const problems = [{ source: databaseOf(store), message: expect.stringMatching(/layout.*Upgrade clawparse/) }];
    expect(await usageReport(store)).toMatchObject({ complete: false, totals: { calls }, problems });
  });

  test('a reply that is in both tables is no problem', async () => {
    const session = watering();
    const store = storeOf(session);
    runSql(databaseOf(store), moved(session.messages.at(-1).info.time.created + 5));
    expect(await usageReport(store)).toMatchObject({ complete: true, totals: { calls: 2 } });
  });
});

test.each([
  ['.local/share/opencode/opencode.db', {}],
  ['.local/share/opencode/opencode-dev.db', {}],
  ['data/opencode/opencode.db', { XDG_DATA_HOME: '~/data' }],
  ['.local/share/opencode/work.sqlite', { OPENCODE_DB: 'work.sqlite' }],
  ['elsewhere/chats.db', { OPENCODE_DB: '~/elsewhere/chats.db' }],
])('%s is found with %o', async (name, variables) => {
  const home = tempFolder();
  writeDatabase(path.join(home, name), watering().changes);
  onTestFinished(() => vi.unstubAllEnvs());
  const env = { HOME: '~', USERPROFILE: '~', XDG_DATA_HOME: '', OPENCODE_DB: '', ...variables };
  for (const [key, value] of Object.entries(env)) vi.stubEnv(key, value.replace('~', home));
  for (const where of [{ app: 'opencode' }, { dirs: [path.join(home, name)] }])
    expect(await usageReport({ ...where, cacheDir: false })).toMatchObject({ totals: { calls: 2 }, problems: [] });
});

test("one of a session's JSON files stands for the session, and is no transcript on its own", async () => {
  const { dirs } = storeOf([watering(), watering('ses_b', { time: 1.7e12 })], LAYOUTS.files);
  const messages = path.join(dirs[0], 'storage/message/ses_a');
  const file = path.join(messages, fs.readdirSync(messages)[0]);
  for (const dir of [messages, file, path.join(dirs[0], 'storage/session/global/ses_a.json')])
    expect(await listSessions({ dirs: [dir], cacheDir: false })).toMatchObject({
      sessions: [{ id: 'ses_a' }],
      problems: [],
    });
  expect(await drain(readEvents(file))).toContainEqual(
    expect.objectContaining({ message: expect.stringMatching(/OpenCode.*--dir/) }),
  );
});

test('`check` does not take a database for a damaged transcript', () => {
  const stderr = expect.stringMatching(/is a database.*check --dir/);
  expect(clawparse(['check', databaseOf(storeOf(watering()))])).toMatchObject({ status: 2, stderr });
});
