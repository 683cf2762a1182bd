import { expect, test } from 'vitest';
import { at, conversation, entry, reply, USAGE } from '../support/entries.js';
import { ofType, parse, summaryOf } from '../support/streams.js';

const unpriced = { ...USAGE, cost: { total: 0 } };

test('the summary closes its session', async () => {
  const usage = {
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
  };
  expect((await parse(conversation())).at(-1)).toStrictEqual({
    type: 'summary',
    sessionId: 's1',
    cwd: '/home/ada/garden',
    version: 3,
    title: 'Water the 🌱 beans, señor',
    firstTimestamp: at(0),
    lastTimestamp: at(4),
    primaryModel: 'acme-large',
    messages: 3,
    toolCalls: 1,
    toolResults: 1,
    toolErrors: 0,
    unansweredCalls: 0,
    orphanResults: 0,
    diagnostics: 0,
    usage,
    models: [{ provider: 'acme', model: 'acme-large', ...usage }],
  });
});

test('a call stored again under a new id and entry time counts once', async () => {
  const events = await parse([reply(1, 'x'), { ...reply(1, 'x'), id: 'copy', timestamp: at(50) }]);
  expect(ofType(events, 'message').map(({ duplicate }) => duplicate)).toEqual([undefined, true]);
  expect(events.at(-1).usage.calls).toBe(1);
});

test('calls differ by time, provider, model or any count, and merge only if they have a time', async () => {
  const counts = ['input', 'output', 'cacheRead', 'cacheWrite'].map((key) =>
    reply(1, 'x', { usage: { ...USAGE, [key]: 1 } }),
  );
  const timeless = { ...reply(1, 'x', { timestamp: undefined }), timestamp: undefined };
  const others = [reply(2, 'x'), reply(1, 'x', { provider: 'b' }), reply(1, 'x', { model: 'b' }), timeless, timeless];
  expect((await summaryOf([reply(1, 'x'), ...counts, ...others])).usage.calls).toBe(10);
});

test('thousands of calls, each stored twice, count once each', async () => {
  const calls = Array.from({ length: 3000 }, (_, n) => reply(1 + (n % 50), 'x', { usage: { input: 1 + n } }));
  expect((await summaryOf([...calls, ...calls])).usage.calls).toBe(3000);
});

test('a reply without tokens is no call, and the primary model is the one that answered most', async () => {
  const small = (n) => reply(n, 'x', { model: 'small', usage: unpriced });
  const summary = await summaryOf([reply(1, 'x'), small(2), small(3), reply(4, 'x', { usage: { input: 0 } })]);
  expect(summary).toMatchObject({
    messages: 4,
    primaryModel: 'small',
    usage: { calls: 3, cost: 0.25, unpricedCalls: 2 },
  });
  expect(summary.models.map(({ model, calls }) => [model, calls])).toEqual([
    ['acme-large', 1],
    ['small', 2],
  ]);
});

test('stored spend adds tokens and cost but no call, and prices the calls that it covers', async () => {
  const data = { provider: 'acme', model: 'acme-large', usage: { output: 40, cost: 2 }, pricedCalls: 1 };
  const spend = entry(3, 'custom', { customType: 'clawparse.usage', data });
  const summary = await summaryOf([
    reply(1, 'x', { usage: unpriced }),
    reply(2, 'x', { usage: unpriced }),
    spend,
    spend,
  ]);
  expect(summary.usage).toMatchObject({ calls: 2, output: 50, cost: 2, unpricedCalls: 1 });
});

test('input with no entry has no summary', async () => {
  expect((await parse('{"type":"other"}\nnonsense\n')).map(({ type }) => type)).toEqual(['unknown', 'diagnostic']);
});
