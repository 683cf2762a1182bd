import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { explain, reviewReport, usageReport } from '../../src/index.js';
import { clawparse } from '../support/cli.js';
import { at, call, reply, result } from '../support/entries.js';
import { tempFolder } from '../support/files.js';
import { stateFolder } from '../support/store.js';
import { ask, other, reset, run, say, session, times, usage, use } from './script.js';

const DAY = 86_400;
const PERIOD = { since: new Date(at(0)), until: new Date(at(7 * DAY)) };
const FLAGS = ['--since', '2026-03-01', '--until', '2026-03-07'];
const HEARTBEAT = ask('[OpenClaw heartbeat poll]');
const CRON = ask('[cron:j1 Inbox] Look for mail');
const COMPACTION = other('compaction', { summary: 's' });

/** A dollar for a million tokens of input, by the usual ratios. Its output is free. */
const priced = (cacheRead, cacheWrite) => ({
  usage: { cacheRead, cacheWrite, cost: { total: (cacheRead * 0.1 + cacheWrite * 1.25) / 1e6 } },
});
const failed = say('', { stopReason: 'error', errorMessage: 'overloaded' });
const loop = (count = 5, fields = {}) => [ask('Wait'), times(count, () => run('cat lock', 'held', fields)), say('No')];
const chat = (count, fields) => times(count, () => [ask('Go on'), say('Yes', fields)]);
const runsOf = (count, steps) =>
  Object.fromEntries(times(count, (n) => [`r${n}.jsonl`, session(`r${n}`, [CRON, ...steps], 1 + n * 3600)]));
/** Each step ten minutes after the last. */
const slowly = (steps) => steps.flat(2).map((step) => (n) => step(n * 600));

const queryOf = (files, more) => ({ dirs: [stateFolder(files)], cacheDir: false, ...PERIOD, ...more });
const wasteIn = async (files, more) => (await reviewReport(queryOf(files, more))).waste;
const one = (steps, from) => ({ 's.jsonl': session('s', steps, from) });

test('the periods are those of usage, and each set of changes adds up to their difference', async () => {
  const query = queryOf({
    'a.jsonl': session('a', chat(3), -4),
    'b.jsonl': session('b', [chat(2, { model: 'acme-small' }), [HEARTBEAT, say('Rain')]], DAY, { cwd: '/shed' }),
    'older.jsonl': session('older', chat(1), -8 * DAY),
    'later.jsonl': session('later', chat(1), 8 * DAY),
    ...runsOf(4, [say('Mail')]),
  });
  const review = await reviewReport({ ...query, since: undefined });
  expect(review.current).toEqual((await usageReport(query)).totals);
  expect(review.previous).toEqual(
    (await usageReport({ ...query, since: new Date(at(-7 * DAY)), until: PERIOD.since })).totals,
  );
  expect([review.current.cost, review.previous.cost, review.change]).toEqual([2, 0.5, 1.5]);
  for (const rows of [...Object.values(review.changes), review.days])
    expect(rows.reduce((sum, { change }) => sum + change, 0)).toBe(1.5);
  expect(review.changes.jobs.map(({ name, change }) => [name, change])).toEqual([
    ['Inbox', 1],
    [null, 0.25],
    ['heartbeat', 0.25],
  ]);
  expect(await reviewReport({ ...query, kind: 'heartbeat' })).toMatchObject({
    current: { calls: 1 },
    previous: { calls: 0 },
  });
});

describe('waste', () => {
  test('a loop costs the calls that only repeated themselves', async () => {
    const alsoWorks = [
      (n) => reply(n, [call('x', 'exec', { command: 'cat lock' }), call('y', 'read', { path: 'a' })]),
      (n) => result(n, 'x', 'held'),
      (n) => result(n, 'y', 'text'),
    ];
    expect(await wasteIn(one([...loop(6).slice(0, 2), alsoWorks, say('No')]))).toMatchObject([
      {
        kind: 'loop',
        sessionId: 's',
        cost: 1.25,
        calls: 5,
        message: expect.stringMatching(/7 times: exec cat lock/),
        remedy: expect.stringContaining('loopDetection'),
      },
    ]);
    const inTurn = times(10, (n) => run(n % 2 ? 'stop' : 'start'));
    expect(await wasteIn(one([ask('Go'), inTurn]))).toMatchObject([{ kind: 'loop', calls: 8 }]);
  });

  test('failures count from the second in a row, across the runs of a job and after it recovered', async () => {
    const recovered = { 'ok.jsonl': session('ok', [CRON, say('Mail')], DAY) };
    expect(await wasteIn({ ...runsOf(4, [failed]), ...recovered })).toMatchObject([
      { kind: 'failing', title: 'Inbox', cost: 0.75, turns: 3, message: expect.stringContaining('overloaded') },
    ]);
  });

  test.for(['HEARTBEAT_OK', '**HEARTBEAT_OK**', 'All quiet. HEARTBEAT_OK', '<final>NO_REPLY</final>', ''])(
    'heartbeats that answer "%s" are one item',
    async (answer) => {
      const beats = times(3, () => [HEARTBEAT, ...run('mail -H'), say(answer)]);
      expect(await wasteIn(one([...chat(1), ...beats, HEARTBEAT, say('It rains')]))).toMatchObject([
        { kind: 'heartbeat', cost: 1.5, turns: 3 },
      ]);
    },
  );

  test('the idle runs of a job are one item', async () => {
    expect(await wasteIn(runsOf(5, [use('web_fetch', { url: 'u' }), say('NO_REPLY')]))).toMatchObject([
      { kind: 'cron', title: 'Inbox', cost: 2.5, turns: 5, sessionId: 'r4' },
    ]);
  });

  test('misses of a warm cache cost what hits would have saved', async () => {
    const [item] = await wasteIn(one(chat(5, priced(0, 100_000))));
    expect(item).toMatchObject({ kind: 'cache', calls: 4, tokens: 400_000, spent: 0.5 });
    expect(item.cost).toBeCloseTo(0.45);
  });

  test('a huge output costs what later calls paid to carry it, up to a compaction', async () => {
    const big = [ask('Read'), run('cat log', 'x', priced(0, 10_000)), say('Long', priced(10_000, 150_000))];
    const after = [COMPACTION, ...chat(3, priced(100_000, 0))];
    const [item] = await wasteIn(one([...big, ...chat(4, priced(160_000, 0)), ...after]));
    expect(item).toMatchObject({ kind: 'context', calls: 4, tokens: 600_000, cost: 0.06 });
  });

  test('a context that crept past any usual window costs its excess', async () => {
    expect(await wasteIn(one(chat(3, priced(500_000, 0))))).toMatchObject([{ kind: 'context', cost: 0.06 }]);
  });

  test.for(
    Object.entries({
      'polling that makes progress': one([ask('Wait'), times(9, (n) => run('status', `${n}0%`)), say('Done')]),
      'four tries': one(loop(4)),
      'failures that are not in a row': one(times(3, () => [ask('A'), failed, ask('B'), say('Yes')])),
      'misses after pauses': one(slowly(chat(6, priced(0, 100_000)))),
      'misses after compactions': one(
        times(5, (n) => [ask('A'), COMPACTION, say('B', priced(0, 150_000 - n * 20_000))]),
      ),
      'first calls': one(times(5, () => [ask('A'), say('B', priced(0, 100_000)), reset])),
      'a turn that fills its context in small steps': one([
        ask('Build'),
        times(40, (n) => use('read', { path: `${n}` }, 'x', priced(10_000 + n * 4000, 4000))),
      ]),
      'a job that reports': runsOf(3, [say('Two letters')]),
      'a job that sends its own message': runsOf(3, [use('message', { message: 'Mail' }), say('NO_REPLY')]),
      'a job that works in silence': runsOf(3, [run('backup'), say('NO_REPLY')]),
      'a job with a tool that is not known': runsOf(3, [use('file_ticket', {}), say('NO_REPLY')]),
      'heartbeats that write': one(times(3, () => [HEARTBEAT, ...use('write', { path: 'a' }), say('HEARTBEAT_OK')])),
      'heartbeats with much to say': one(times(3, () => [HEARTBEAT, say(`${'Rain. '.repeat(60)}HEARTBEAT_OK`)])),
      'silence in a chat': one(times(3, () => [ask('Hi all'), say('NO_REPLY')])),
    }),
  )('there is none in %s', async ([, files]) => {
    const { waste, current } = await reviewReport(queryOf(files));
    expect(current.calls).toBeGreaterThan(2);
    expect(waste).toEqual([]);
  });

  test('only the calls within the period count, and a fork does not repeat them', async () => {
    const parent = session('s', loop(8), -8);
    const fork = [{ ...parent[0], id: 'f', timestamp: at(100), parentSession: 's' }, ...parent.slice(1)];
    expect(await wasteIn({ 's.jsonl': parent, 'f.jsonl': fork })).toMatchObject([
      { sessionId: 's', calls: 4, cost: 1 },
    ]);
  });

  test('calls with no price are said, and are estimated on request', async () => {
    const files = one(loop(5, { usage: { input: 1e5 } }));
    expect(await wasteIn(files)).toMatchObject([{ cost: null, callsWithoutPrice: 4 }]);
    const prices = { 'acme-large': { input: 20, output: 20 } };
    expect(await wasteIn(files, { prices })).toMatchObject([{ cost: 8, callsWithoutPrice: 0 }]);
    const dir = ['--dir', stateFolder(files)];
    expect(clawparse(['review', ...FLAGS, ...dir]).stdout).toMatch(/5 calls have no price[^]*unpriced +A loop/);
    expect(clawparse(['review', ...FLAGS, ...dir, '--format', 'csv']).stdout).toMatch(/^waste,loop,Wait,,,,4,4,,s,/m);
  });

  test('no call is in two items, and none saves more than it cost', async () => {
    const fields = fc.constantFrom(priced(0, 90_000), priced(400_000, 0), priced(0, 400_000), { usage: usage(9, 1) });
    const turn = fc.tuple(fc.constantFrom(HEARTBEAT, ask('A')), fc.nat(7), fields, fc.constantFrom('stop', 'error'));
    const property = fc.asyncProperty(fc.array(turn, { maxLength: 6 }), fc.nat(30), async (turns, early) => {
      const steps = turns.map(([prompt, count, own, stopReason]) => [
        prompt,
        ...times(count, () => run('ls', 'same', own)),
        say('NO_REPLY', { ...own, stopReason }),
      ]);
      const { waste, current } = await reviewReport(queryOf(one(steps, -early)));
      const sum = (field) => waste.reduce((all, item) => all + item[field], 0);
      expect(sum('calls')).toBeLessThanOrEqual(current.calls);
      expect(sum('spent')).toBeLessThanOrEqual(current.totalCost + 1e-9);
      for (const { cost, spent } of waste) expect(cost).toBeLessThanOrEqual(spent);
      expect(waste).toEqual(waste.toSorted((a, b) => b.cost - a.cost));
    });
    await fc.assert(property, { seed: 24, numRuns: 40 });
  });

  test("a loop is costed where a call's tokens are logged after its tool's output", async () => {
    let n = 0;
    const line = (type, payload) => ({ timestamp: at(++n), type, payload });
    const tokens = (calls) => ({ input_tokens: calls * 1000, output_tokens: calls, total_tokens: calls * 1001 });
    const log = [
      line('session_meta', { id: 'x', timestamp: at(0), cwd: '/shed' }),
      line('turn_context', { model: 'm' }),
      line('response_item', { type: 'message', role: 'user', content: [{ type: 'input_text', text: 'Wait' }] }),
      ...times(6, (k) => [
        line('response_item', { type: 'function_call', name: 'shell', arguments: '{"cmd":"ls"}', call_id: `c${k}` }),
        line('response_item', { type: 'function_call_output', call_id: `c${k}`, output: 'lock' }),
        line('event_msg', {
          type: 'token_count',
          info: { total_token_usage: tokens(k + 1), last_token_usage: tokens(1) },
        }),
      ]).flat(),
    ];
    const dirs = [tempFolder({ 'sessions/rollout-x.jsonl': log })];
    const prices = { m: { input: 1000, output: 0 } };
    const { waste } = await reviewReport({ ...PERIOD, app: 'codex', dirs, cacheDir: false, prices });
    expect(waste).toMatchObject([{ kind: 'loop', app: 'codex', calls: 5, cost: 5 }]);
  });

  test("the remedy is the app's own", async () => {
    const line = (n, type, message) => ({ type, uuid: `u${n}`, sessionId: 'c', timestamp: at(n), message });
    const tokens = { input_tokens: 1, cache_read_input_tokens: 500_000, output_tokens: 1 };
    const answer = (n) =>
      line(n, 'assistant', { id: `m${n}`, role: 'assistant', model: 'm', content: [], usage: tokens });
    const dir = tempFolder({
      'projects/p/c.jsonl': [line(1, 'user', { role: 'user', content: 'Hi' }), answer(2), answer(3)],
    });
    const { waste } = await reviewReport({ ...PERIOD, app: 'claude-code', dirs: [dir], cacheDir: false });
    expect(waste).toMatchObject([{ app: 'claude-code', remedy: expect.stringContaining('/clear') }]);
  });
});

describe('the command', { timeout: 60_000 }, () => {
  const SECRET = `sk-ant-api03-${'aB3dE9fG7h'.repeat(5)}`;
  const WEEK = {
    'before.jsonl': session('before', chat(8), -DAY),
    'stuck.jsonl': session('stuck', [ask('Deploy'), times(20, () => run(`curl -u ${SECRET}`))], DAY, { cwd: '/shed' }),
    'cold.jsonl': session('cold', [...chat(1), reset, ...chat(5, priced(0, 100_000))], 2 * DAY),
    'main.jsonl': session(
      'main',
      times(3, () => [HEARTBEAT, say('HEARTBEAT_OK', { model: 'acme-small' })]),
      3 * DAY,
    ),
    ...runsOf(4, [say('NO_REPLY')]),
  };

  test('leads with the money, and fits one screen', () => {
    const env = { COLUMNS: '80', OPENCLAW_STATE_DIR: stateFolder(WEEK) };
    const lines = clawparse(['review', ...FLAGS], { env })
      .stdout.trimEnd()
      .split('\n');
    expect(lines[0]).toBe('$7.63 in 7 days, up $5.63 (281%) from $2.00');
    expect(lines.join('\n')).toMatch(
      /WHAT CHANGED[^]*job +Inbox[^]*~\$6\.95 \(91%\) could have been saved\n *~\$4\.75 +A loop[^]*1 more, for ~\$0\.45/,
    );
    expect(lines.length).toBeLessThan(24);
    expect(Math.max(...lines.map(({ length }) => length))).toBeLessThanOrEqual(80);
  });

  test("each item's command opens it", () => {
    const env = { OPENCLAW_STATE_DIR: stateFolder(WEEK) };
    const { waste } = clawparse(['review', ...FLAGS, '--json'], { env }).json();
    const shows = { loop: 'curl -u', cron: 'Look for mail', heartbeat: 'HEARTBEAT_OK', cache: '4 of 5 calls missed' };
    expect(waste.map(({ kind }) => kind)).toEqual(Object.keys(shows));
    for (const { kind, command } of waste)
      expect(clawparse(command.split(' ').slice(1), { env })).toMatchObject({
        status: 0,
        stdout: expect.stringContaining(shows[kind]),
      });
  });

  test.for(['html', 'markdown', 'csv'])('%s has the same figures, and takes --redact', (format) => {
    const { stdout } = clawparse(['review', ...FLAGS, '--dir', stateFolder(WEEK), '--format', format, '--redact']);
    expect(stdout).toMatch(/7\.6[23][^]*Inbox[^]*4\.75[^]*curl -u[^]*clawparse show stuck/);
    expect(stdout).not.toContain(SECRET);
  });
});

test('an explanation opens with its verdict', async () => {
  const verdictOf = async (steps) => (await explain('s', queryOf(one(steps), { since: undefined }))).verdict;
  const big = [
    ask('Read'),
    run('cat log', 'x'.repeat(600_000), priced(0, 10_000)),
    say('Long', priced(10_000, 150_000)),
  ];
  expect(await verdictOf(big)).toMatch(/^About 9\d% went on carrying the output of exec cat log/);
  expect(await verdictOf(chat(5, priced(0, 100_000)))).toBe('About 72% went on 4 cache misses.');
  expect(await verdictOf([...chat(4), ask('Think'), say('Hm', { usage: usage(100, 0, 3) })])).toBe(
    '75% went on turn 5 of 5: Think.',
  );
  expect(await verdictOf(chat(5, priced(50_000, 0)))).toMatch(/100% went on reading the context again/);
  expect(await verdictOf([ask('Hello')])).toBe('It made no model calls.');
  const { stdout } = clawparse(['explain', 's@2', '--dir', stateFolder(one([...loop(9), reset, ...loop(5)]))]);
  expect(stdout).toMatch(
    /^This cost \$1\.50\. [^]*could have been saved\n~\$1\.00 +A loop[^\n]*\n.*\n.*--turn 2.*\n\n/,
  );
});
