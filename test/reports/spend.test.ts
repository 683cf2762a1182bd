// Spend in every place where it is stored. The pipe, the scanner and the index must agree on each.
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { createPipeline, listSessions, toolReport, usageReport } from '../../src/index.js';
import { at, call, entry, header, jsonl, message, reply, result, START, USAGE, user } from '../support/entries.js';
import { tempFolder } from '../support/files.js';
import { stateFolder } from '../support/store.js';
import { ofType, parse, summaryOf, through } from '../support/streams.js';

const spent = (input, total = 0, more = {}) => ({ usage: { input, output: 0, cost: { total }, ...more } });
const NOTHING = spent(0);
const CODEX = { __openclaw: { mirrorOrigin: 'codex-app-server' } };

const report = (files, options = {}) => usageReport({ dirs: [stateFolder(files)], cacheDir: false, ...options });

async function totalsOf(entries) {
  const query = { dirs: [stateFolder({ 's1.jsonl': [header(), ...entries] })], cacheDir: tempFolder() };
  const { usage, messages } = await summaryOf([header(), ...entries]);
  await setTimeout(25);
  for (const _ of ['scanned', 'from the index']) {
    expect((await usageReport(query)).totals).toEqual(usage);
    expect((await listSessions(query)).sessions[0].messages).toBe(messages);
  }
  return { ...usage, messages };
}

test.each([
  ['a compaction', entry(2, 'compaction', spent(900, 3))],
  ['a branch summary', entry(2, 'branch_summary', spent(900, 3))],
  ['a usage entry', entry(2, 'usage', { kind: 'cache_warm', model: 'm', ...spent(900, 3) })],
  ['a tool result', result(2, 'c', 'done', spent(900, 3))],
  ['a user message', user(2, 'Hi', spent(900, 3))],
])('%s can spend, and counts once when it is stored again or forked', async (_, spender) => {
  const entries = [reply(1, 'x', spent(1, 1)), spender];
  expect(await totalsOf([...entries, { ...spender, id: 'again' }])).toMatchObject({ calls: 2, input: 901, cost: 4 });
  const forked = await report({
    'a.jsonl': [header('a'), ...entries],
    'b.jsonl': [header('b', { timestamp: at(9) }), ...entries],
  });
  expect(forked.totals).toMatchObject({ calls: 2, cost: 4 });
});

test("a summary is the session's model's, and unpriced if it has no cost", async () => {
  const { rows } = await report(
    { 's.jsonl': [header(), reply(1, 'x'), entry(2, 'compaction', spent(900))] },
    { by: ['model'] },
  );
  expect(rows).toMatchObject([{ model: 'acme-large', calls: 2, unpricedCalls: 1 }]);
});

test.each([
  ['the same counts', [[600, 3]], {}, 601],
  [
    'two children that it names',
    [
      [200, 1],
      [400, 2],
    ],
    { parentSession: 'parent.jsonl' },
    601,
  ],
  ['a child that holds only part', [[200, 1]], { parentSession: 'parent.jsonl' }, 601],
  ['a session that is no child', [[200, 1]], {}, 801],
])("a tool's spend counts once beside %s", async (_, children, fields, input) => {
  const files = {
    'parent.jsonl': [header('parent'), reply(1, [call('c')], spent(1)), result(9, 'c', 'ok', spent(600, 3))],
  };
  for (const [n, [tokens, cost]] of children.entries()) {
    files[`child${n}.jsonl`] = [
      header(`child${n}`, { timestamp: at(2), ...fields }),
      reply(3 + n, 'x', spent(tokens, cost)),
    ];
  }
  expect((await report(files)).totals).toMatchObject({ input, cost: input === 601 ? 3 : 4 });
});

test.each([
  ['finished replies', [reply(1, 'a', NOTHING), reply(2, 'b', { usage: undefined })], { unmeteredCalls: 2, calls: 0 }],
  [
    'a cost with no split',
    [reply(1, 'a', { usage: { totalTokens: 50, cost: 0.5 } })],
    { unmeteredCalls: 1, cost: 0.5 },
  ],
  [
    'failed replies',
    ['error', 'aborted'].map((stopReason, n) => reply(n + 1, '', { ...NOTHING, stopReason })),
    { unmeteredCalls: 0 },
  ],
  [
    'what no model said',
    [reply(1, 'a', { ...NOTHING, provider: 'openclaw' }), reply(2, 'b', { ...NOTHING, model: 'native-history' })],
    { unmeteredCalls: 0 },
  ],
  [
    "replies under a turn's sum, but not those of the turn before",
    [
      reply(1, 'a', NOTHING),
      user(2, 'Go'),
      reply(3, [call('c')], NOTHING),
      reply(4, 'b', CODEX),
      reply(5, 'c', NOTHING),
    ],
    { unmeteredCalls: 1, calls: 1 },
  ],
])('unmetered: %s', async (_, entries, expected) => {
  expect(await totalsOf(entries)).toMatchObject(expected);
});

test('unmetered replies are a gap, in the reports that cover them', async () => {
  const files = { 's.jsonl': [header('s'), reply(1, 'a', NOTHING), reply(90_000, 'b')] };
  expect(await report(files)).toMatchObject({ complete: true, gaps: [{ code: 'unmetered', sessionId: 's' }] });
  expect((await report(files, { since: new Date(at(80_000)) })).gaps).toEqual([]);
});

test.each([
  [['a', 'b'], 2],
  [['a', 'a'], 1],
  [['a', undefined], 1],
  [[undefined, 'a', 'b', 'a'], 2],
])('calls alike but for the response ids %j are %i', async (ids, calls) => {
  const replies = ids.map((responseId) => reply(1, 'x', { responseId }));
  expect(await totalsOf(replies)).toMatchObject({ calls });
  const apart = Object.fromEntries(replies.map((one, n) => [`s${n}.jsonl`, [header(`s${n}`), one]]));
  expect((await report(apart)).totals.calls).toBe(calls);
});

test('a call in a checkpoint of format 1, which has no response ids, still matches', async () => {
  const first = createPipeline({ suspend: true });
  await through([Buffer.from(jsonl([header(), reply(1, 'x')]))], first);
  const { framing, session } = first.checkpoint().state;
  const usage = { ...session.usage, others: undefined, responses: undefined };
  const state = { framing, records: { isInTrajectory: false }, ...session, usage };
  const events = await parse([reply(1, 'x', { responseId: 'r' })], {
    checkpoint: { version: 1, stage: 'createPipeline', state },
  });
  expect(events[0].duplicate).toBe(true);
});

test.each([
  [
    { input_tokens: 100, input_tokens_details: { cached_tokens: 10, cache_write_tokens: 30 } },
    { input: 60, cacheRead: 10, cacheWrite: 30 },
  ],
  [
    { prompt_tokens: 100, prompt_tokens_details: { cache_creation_input_tokens: 30 } },
    { input: 70, cacheWrite: 30 },
  ],
  [{ input_tokens: 100, cached_input_tokens: 10, cache_write_input_tokens: 30 }, { input: 60 }],
  [
    { input: 100, cached: 40 },
    { input: 100, cacheRead: 40 },
  ],
  [
    { prompt_n: 70, predicted_n: 7 },
    { input: 70, output: 7 },
  ],
  [{ timings: { prompt_n: 70, predicted_n: 7 } }, { input: 70, output: 7 }],
  [
    { input: 1, cost: { total: 0, totalFromProvider: true } },
    { calls: 1, unpricedCalls: 0 },
  ],
])('the spelling %j', async (usage, expected) => {
  expect(await totalsOf([user(1, 'Hi'), reply(2, 'x', { usage })])).toMatchObject(expected);
});

test("a reply keeps its cost's split, its router's choice and its hourly cache writes", async () => {
  const usage = { ...USAGE, cacheWrite1h: 2, cost: { input: 0.05, output: 0.2, total: 0.25 } };
  expect((await parse([reply(1, 'x', { usage, responseModel: 'real' })]))[0]).toMatchObject({
    responseModel: 'real',
    usage: { cacheWrite1h: 2, costs: { input: 0.05, output: 0.2, cacheRead: 0, cacheWrite: 0 } },
  });
});

test.each([
  ['with its own time', { timestamp: START + 2000 }, 2],
  ['with its key', { idempotencyKey: 'k' }, 2],
  ['with its identity as a mirror', { __openclaw: { mirrorIdentity: 't1:prompt' } }, 2],
  ['by someone else in the same second', { timestamp: START + 2000, __openclaw: { senderId: 'bo' } }, 3],
  ['later', {}, 3],
])('a prompt that is said again %s', async (_, fields, messages) => {
  const first = user(2, 'Yes', { ...(!fields.timestamp && fields), idempotencyKey: 'k' });
  expect(await totalsOf([user(1, 'Title'), first, user(3, 'Yes', fields)])).toMatchObject({ messages });
});

test('a turn that is stored again as a side branch counts once in messages and tool calls', async () => {
  const turn = [
    user(1, 'Go'),
    reply(2, [call('c')]),
    result(3, 'c', 'No', { isError: true }),
    reply(4, [call('d')], NOTHING),
  ];
  const entries = [...turn, ...turn.map((one) => ({ ...one, id: `${one.id}b`, timestamp: at(9) }))];
  expect(await totalsOf(entries)).toMatchObject({ messages: 3, calls: 1, unmeteredCalls: 1 });
  expect(await summaryOf(entries)).toMatchObject({ toolCalls: 2, toolResults: 1, toolErrors: 1, unansweredCalls: 1 });
  const { totals } = await toolReport({ dirs: [stateFolder({ 's.jsonl': entries })], cacheDir: false });
  expect(totals).toMatchObject({ calls: 2, failed: 1, unanswered: 1 });
});

test('a damaged backup adds its own calls, and nothing else', async () => {
  const live = [header('s'), user(1, 'Go'), reply(2, 'a')];
  const backup = `${jsonl([...live, user(3, 'More'), reply(4, [call('c')])])}{"cut\n`;
  const query = {
    dirs: [stateFolder({ 's.jsonl': live, 's.jsonl.bak-7-1772323200000': backup })],
    cacheDir: false as const,
  };
  expect(await listSessions(query)).toMatchObject({ complete: true, sessions: [{ messages: 2, usage: { calls: 2 } }] });
  expect((await toolReport(query)).totals.calls).toBe(0);
});

test.each([
  [{ ok: false }, true],
  [{ success: false }, true],
  [{ timedOut: true }, true],
  [{ error: 'no such chat' }, true],
  [{ status: 'Blocked' }, true],
  [{ status: 'approval-unavailable' }, true],
  [{ status: 'error', ok: true }, true],
  [{ status: 'completed', exitCode: 3 }, true],
  [{ status: 'cancelled', ok: true }, false],
  [{ status: 'running', error: '' }, false],
])('a result with the details %j has failed: %s', async (details, isError) => {
  expect((await parse([result(1, 'c', 'x', { details })]))[0].isError).toBe(isError);
});

test.each([{ text: 'rye' }, { content: 'rye' }, { content: [{ type: 'text', text: 'rye' }] }])(
  'output in a toolResult block is text: %j',
  async (fields) => {
    const [event] = await parse([message(1, 'toolResult', { content: [{ type: 'toolResult', ...fields }] })]);
    expect(event.blocks).toEqual([{ type: 'text', text: 'rye' }]);
  },
);

test('a title line names the session whose header follows it', async () => {
  const events = await parse([
    header('a'),
    user(1, 'First'),
    { type: 'title', v: 1, title: 'Menu' },
    header('b'),
    user(1, 'Hey'),
  ]);
  expect(ofType(events, 'summary').map(({ title }) => title)).toEqual(['First', 'Menu']);
});
