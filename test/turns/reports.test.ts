import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { sumTotals } from '../../transforms/rules/usage.js';
import {
  activityReport,
  alertReport,
  explain,
  groupTurns,
  listSessions,
  listTurns,
  toolReport,
  usageReport,
} from '../../src/index.js';
import { Calendar } from '../../src/reports/calendar.js';
import { at, header, jsonl } from '../support/entries.js';
import { adapterOf, RESET, stateFolder, TRIM } from '../support/store.js';
import { parse } from '../support/streams.js';
import { ask, fail, failEarly, other, reset, run, say, session, times, usage, use } from './script.js';

const queryOf = (files, more = {}) => ({
  dirs: [stateFolder(files)],
  cacheDir: false,
  since: new Date(at(0)),
  ...more,
});
const ON_TELEGRAM = JSON.stringify({ 'agent:main:main': { sessionId: 'chat', lastChannel: 'telegram' } });
const HEARTBEAT = ask('[OpenClaw heartbeat poll]');

afterEach(() => void vi.useRealTimers());

test('turns and conversations add up to their session, with forks, copies and clocks that stand still', async () => {
  const tokens = fc.integer({ min: 1, max: 9999 });
  const step = fc.oneof(
    fc.constantFrom([ask('a')], [HEARTBEAT], [reset], [fail('x')], [say('free', { usage: undefined })]),
    tokens.map((count) => [say('b', { usage: usage(count, 1) })]),
    tokens.map((input) => run('ls', 'ok', { usage: { input } })),
    tokens.map((count) => [other('compaction', { summary: 's', usage: usage(0, count) })]),
  );
  const steps = fc.array(step, { maxLength: 14 });
  const property = fc.asyncProperty(steps, steps, fc.nat(20), fc.boolean(), async (own, more, cut, isStill) => {
    const parent = session('parent', own).map((entry) => (isStill ? { ...entry, timestamp: at(0) } : entry));
    const [forkHeader, ...added] = session('fork', more, 100, { parentSession: 'parent.jsonl' });
    const query = queryOf({
      'parent.jsonl': [parent[0], ...parent.slice(1 + cut)],
      [`parent.jsonl${TRIM}`]: parent,
      'fork.jsonl': [forkHeader, ...parent.slice(1, cut), ...added],
    });
    const { turns } = await listTurns(query);
    const conversations = (await listSessions({ ...query, conversations: true })).sessions;
    const { rows } = await usageReport({ ...query, by: ['conversation'] });
    for (const { id, usage: whole } of (await listSessions(query)).sessions) {
      expect(sumTotals(turns.filter(({ sessionId }) => sessionId === id).map((turn) => turn.usage))).toEqual(whole);
      expect(sumTotals(conversations.filter((row) => row.id.startsWith(id)).map((row) => row.usage))).toEqual(whole);
      expect(sumTotals(rows.filter((row) => row.conversation.startsWith(id)))).toEqual(whole);
    }

    const events = await parse(jsonl(parent), { stages: [groupTurns] });
    const staged = events.filter(({ type }) => type === 'turn');
    expect(sumTotals(staged.map((turn) => turn.usage))).toEqual(events.at(-1).usage);
    const alone = await listTurns(queryOf({ 'parent.jsonl': parent }));
    expect(alone.turns.toSorted((a, b) => a.number - b.number).map((turn) => turn.usage)).toEqual(
      staged.map((turn) => turn.usage),
    );
  });
  await fc.assert(property, { seed: 14, numRuns: 40 });
});

test('what a fork copied is not its turn, its activity or its loop, even where the parent is filtered out', async () => {
  const parent = session('parent', [ask('a'), times(5, () => run('rm x')), ask('b'), failEarly('x')]);
  const [start, ...own] = session('fork', [ask('mine'), run('pwd')], 50, { parentSession: 'parent.jsonl' });
  const query = queryOf(
    { 'parent.jsonl': parent, 'fork.jsonl': [start, ...parent.slice(1), ...own] },
    { session: 'fork' },
  );
  expect((await listTurns(query)).turns).toMatchObject([{ prompt: 'mine', number: 3 }]);
  expect((await activityReport(query)).sessions).toMatchObject([{ actions: [{ text: 'pwd' }] }]);
  expect((await alertReport(query)).alerts).toEqual([]);
  expect((await alertReport({ ...query, session: undefined })).alerts).toMatchObject([{ sessionId: 'parent' }]);
});

const CHAT = session('chat', [
  ask('Private'),
  say('a'),
  HEARTBEAT,
  say('ok'),
  reset,
  ask('Beans'),
  run('sow'),
  say('b'),
]);
const STORE = {
  'chat.jsonl': CHAT,
  'job.jsonl': session('job', [ask('[cron:1 Job] Go'), say('c')], 4000),
  'sessions.json': ON_TELEGRAM,
};

test.each([
  [{ channel: 'telegram' }, 4],
  [{ kind: 'telegram' }, 4],
  [{ kind: 'heartbeat' }, 1],
  [{ kind: ['heartbeat', 'cron'] }, 2],
  [{ session: 'ch' }, 4],
  [{ session: 'agent:main:main' }, 4],
  [{ session: ['chat@last', 'latest'] }, 3],
  [{ session: 'chat@1', kind: 'heartbeat' }, 1],
])('usage and turns agree on the filter %j', async (filter, calls) => {
  const query = queryOf(STORE, filter);
  expect([(await usageReport(query)).totals.calls, (await listTurns(query)).totals.calls]).toEqual([calls, calls]);
});

test('reports of whole sessions take conversations and heartbeats too', async () => {
  const query = queryOf(STORE);
  const ids = async (filter) => (await listSessions({ ...query, ...filter })).sessions.map(({ id }) => id);
  expect([await ids({ kind: 'heartbeat' }), await ids({ session: 'chat@2' })]).toEqual([['chat'], ['chat@2']]);
  expect((await toolReport({ ...query, session: 'chat@1' })).totals.calls).toBe(0);
  expect((await toolReport({ ...query, session: 'chat@2' })).totals.calls).toBe(1);
  await expect(ids({ session: 'chat@3' })).rejects.toThrow('has @1 to @2');
  await expect(ids({ session: 'nope' })).rejects.toThrow('No session matches');
});

test('usage by conversation, app and hour, in a zone that is off the hour', async () => {
  const query = queryOf(
    { ...STORE, 'late.jsonl': session('late', [say('x'), say('y')], 1799) },
    { timezone: 'Asia/Kolkata' },
  );
  const rows = async (by) =>
    (await usageReport({ ...query, by: [by] })).rows.map((row) => [row[by], row.title, row.calls]);
  expect(await rows('conversation')).toContainEqual(['chat@2', 'Beans', 2]);
  expect(await rows('app')).toEqual([['openclaw', undefined, 7]]);
  expect(await rows('hour')).toEqual([
    ['2026-03-01 05:00', undefined, 5],
    ['2026-03-01 06:00', undefined, 2],
  ]);
});

test("the adapter's title is that of the messages which it gives", async () => {
  const adapter = adapterOf(stateFolder({ 'chat.jsonl': CHAT }));
  const opening = async (id) => [(await adapter.session(id)).title, (await adapter.messages(id))[0].blocks[0].text];
  expect(await adapter.sessions()).toMatchObject([{ id: 'chat', title: 'Beans' }]);
  expect([await opening('chat'), await opening('chat@1')]).toEqual([
    ['Beans', 'Beans'],
    ['Private', 'Private'],
  ]);
  expect(await adapter.usage('chat@last')).toMatchObject({ calls: 2 });
  expect(await adapter.session('chat@3')).toBeUndefined();
});

test.each([
  ['22:00', '2026-03-28T21:00:00.000Z'],
  ['7:30', '2026-03-29T05:30:00.000Z'],
  ['yesterday 07:30', '2026-03-28T06:30:00.000Z'],
  ['today 22:00', '2026-03-29T20:00:00.000Z'],
])('%s, at 08:00 on the day that the clocks change', (text, time) => {
  expect(new Calendar('Europe/Berlin').parse(text, Date.parse('2026-03-29T06:00Z')).start).toBe(Date.parse(time));
});

test("activity knows each program's tools, marks failures and covers the last day", async () => {
  const patch = '*** Begin Patch\n*** Update File: a.js\n+x\n*** Add File: b.js\n*** End Patch';
  const steps = [
    ask('Go'),
    use('read', { path: 'seen.md' }),
    use('Edit', { file_path: 'c.js' }),
    use('apply_patch', { input: patch }),
    use('shell', { command: ['cat', 'x'] }, 'No such file', { isError: true }),
    use('message', { action: 'react', emoji: '👍' }),
    use('mcp__openclaw__message', { action: 'send', channel: 'telegram', target: 42, message: 'Hi' }),
    use('exec_command', { cmd: 'sleep 9' })[0],
  ];
  const query = queryOf({ 's.jsonl': session('s', steps) });
  expect((await activityReport(query)).sessions[0].actions).toMatchObject([
    { kind: 'file', text: 'c.js', outcome: 'ok' },
    { kind: 'file', text: 'a.js' },
    { kind: 'file', text: 'b.js' },
    { kind: 'command', text: 'cat x', outcome: 'failed', error: 'No such file' },
    { kind: 'message', channel: 'telegram', to: '42', text: 'Hi' },
    { kind: 'command', text: 'sleep 9', outcome: 'unanswered' },
  ]);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.parse(at(86_400 + 13)) });
  expect((await activityReport({ ...query, since: undefined })).sessions[0].actions).toHaveLength(1);
});

test('failing holds only while it lasts, and follows a key or a job from session to session', async () => {
  const job = (id, from) => session(id, [ask('[cron:1 Job] Go'), fail('No credit')], from);
  const query = queryOf({
    'healed.jsonl': session('healed', [ask('a'), fail('x'), ask('b'), fail('x'), ask('c'), say('ok')]),
    'waiting.jsonl': session('waiting', [ask('a'), fail('x'), ask('b'), failEarly('Disabled'), ask('Anyone?')], 200),
    [`run1.jsonl${RESET}`]: job('run1', 20),
    'run2.jsonl': job('run2', 300),
  });
  expect((await alertReport({ ...query, since: new Date(at(100)) })).alerts).toMatchObject([
    { sessionId: 'waiting', message: 'The last 2 turns ended in an error: Disabled' },
    { sessionId: 'run2', message: 'The last 2 turns ended in an error: No credit' },
  ]);
  expect((await alertReport(query)).alerts).toHaveLength(2);
});

test('a run of cache misses is one alert, with their sum', async () => {
  const query = queryOf({
    's.jsonl': session(
      's',
      times(7, () => [HEARTBEAT, say('ok', { usage: usage(0, 50_000) })]),
    ),
  });
  expect((await alertReport(query)).alerts).toMatchObject([
    { code: 'cache', message: expect.stringContaining('6 calls paid again for 300k'), usage: { cost: 1.5 } },
  ]);
});

test.each([
  [1, 'month', 'is passed: ~$3.00 is spent, of which ~$1.00 is estimated'],
  [5, 'month', 'on course to be passed, at ~$9.30'],
  [10, 'month', undefined],
  [0.01, 'week', undefined],
])('a budget of %d a %s, ten days into the month', async (dollars, per, words) => {
  vi.useFakeTimers({ toFake: ['Date'], now: Date.parse('2026-03-11T00:00Z') });
  const files = { 's.jsonl': session('s', [say('a', { usage: usage(1, 1, 2) }), say('b', { usage: { input: 1e6 } })]) };
  const options = { budgets: [{ dollars, per }], timezone: 'UTC', prices: { 'acme/*': { input: 1, output: 1 } } };
  const { alerts } = await alertReport(queryOf(files, { ...options, since: undefined }));
  expect(alerts.map(({ message }) => message).join()).toMatch(words ?? /^$/);
});

/** At $1 for a million tokens written to the cache, and $0.10 for those read. */
function priced(cacheRead, cacheWrite, fields = {}) {
  const cost = { input: 0, output: 0, cacheRead: cacheRead / 1e7, cacheWrite: cacheWrite / 1e6 };
  return {
    usage: { output: 0, cacheRead, cacheWrite, cost: { ...cost, total: cost.cacheRead + cost.cacheWrite } },
    ...fields,
  };
}

test('explain costs an output until it is compacted away, and gives each miss its cause', async () => {
  const entries = session('s', [
    ask('a'),
    run('cat big', 'x'.repeat(400_000), priced(0, 10_000)),
    say('b', priced(10_000, 100_000)),
    say('c', priced(110_000, 0)),
    say('d', priced(0, 110_000, { model: 'other' })),
    other('compaction', { summary: 's' }),
    say('e', priced(0, 20_000, { model: 'other' })),
    (n) => say('f', priced(0, 20_000, { model: 'other' }))(n + 600),
  ]);
  const report = await explain('s', queryOf({ 's.jsonl': entries }));
  expect(report.byKind.filter(({ cost }) => cost > 0)).toEqual([
    { kind: 'cacheWrite', tokens: 260_000, cost: 0.26, inferredCost: 0 },
    { kind: 'cacheRead', tokens: 120_000, cost: 0.012, inferredCost: 0 },
  ]);
  expect(report.outputs).toMatchObject([{ input: 'cat big', tokens: 100_000, calls: 3, cost: 0.21 }]);
  expect(report.context.map(({ after }) => after).indexOf('compaction')).toBe(4);
  expect(report.cacheMisses).toMatchObject([
    { cause: 'model', tokens: 110_000, cost: 0.11, extraCost: 0.099 },
    { cause: 'compaction' },
    { cause: 'pause', pauseMs: 601_000 },
  ]);
});

test('explain infers a split that was not stored, and it still adds up', async () => {
  const files = {
    's.jsonl': [
      header('s'),
      say('a', { usage: { input: 100, output: 20, cost: { total: 1 } } })(1),
      reset(2),
      say('b')(3),
    ],
  };
  const { byKind, usage: total } = await explain('s@1', queryOf(files));
  expect(total.cost).toBe(1);
  expect(byKind.filter(({ cost }) => cost > 0)).toMatchObject([
    { kind: 'input', cost: 0.5, inferredCost: 0.5 },
    { kind: 'output', cost: 0.5, inferredCost: 0.5 },
  ]);
});
