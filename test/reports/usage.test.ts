import { calcPrice } from '@pydantic/genai-prices';
import { expect, test } from 'vitest';
import { listSessions, usageReport } from '../../src/reports/index.js';
import { at, header, reply, USAGE, user } from '../support/entries.js';
import { tempFolder } from '../support/files.js';

const report = (files, options = {}) =>
  usageReport({ dirs: [tempFolder(files)], cacheDir: false, timezone: 'UTC', ...options });
const unpriced = (n, fields = {}) => reply(n, 'ok', { usage: { ...USAGE, cost: { total: 0 } }, ...fields });

test('days follow the zone across a clock change', async () => {
  const times = ['2026-03-08T04:59:00Z', '2026-03-08T05:00:00Z', '2026-03-09T03:59:00Z', '2026-03-09T04:00:00Z'];
  const files = {
    'a.jsonl': [header(), ...times.map((time, n) => ({ ...reply(n + 1, 'ok'), timestamp: time }))],
  };
  const { rows } = await report(files, { by: ['day', 'week'], timezone: 'America/New_York' });
  expect(rows.map(({ day, week, calls }) => [day, week, calls])).toEqual([
    ['2026-03-07', '2026-03-02', 1],
    ['2026-03-08', '2026-03-02', 2],
    ['2026-03-09', '2026-03-09', 1],
  ]);
});

test('tells heartbeats apart, and rolls sub-agents up through each other', async () => {
  const child = (id, parent, n) => [
    header(id, { timestamp: at(n), parentSession: `/s/${parent}.jsonl` }),
    user(n + 1, '[Subagent Context]\n[Subagent Task]: count'),
    reply(n + 2, 'ok'),
  ];
  const files = {
    'top.jsonl': [
      header('top'),
      user(1, '[OpenClaw heartbeat poll]'),
      reply(2, 'HEARTBEAT_OK'),
      user(3, 'hi'),
      reply(4, 'ok'),
    ],
    'mid.jsonl': child('mid', 'top', 10),
    'low.jsonl': child('low', 'mid', 20),
  };
  const kinds = (await report(files, { by: ['kind'] })).rows.map(({ kind, calls }) => `${kind} ${calls}`);
  expect(kinds).toEqual(['subagent 2', 'chat 1', 'heartbeat 1']);
  expect((await report(files, { by: ['session'], rollup: true })).rows).toMatchObject([
    { session: 'top', title: 'hi', calls: 4 },
  ]);
  expect((await listSessions({ dirs: [tempFolder(files)], cacheDir: false, kind: 'subagent' })).matched).toBe(2);
});

test('an estimate covers only unpriced calls, stays out of the cost, and names what is left', async () => {
  const files = { 'a.jsonl': [header(), reply(1, 'ok'), unpriced(2), unpriced(3, { model: 'homebrew' })] };
  const plain = await report(files);
  expect(plain.totals).not.toHaveProperty('estimatedCost');
  expect(plain.unpricedModels).toHaveLength(2);
  const { totals, unpricedModels } = await report(files, {
    prices: { 'acme/acme-large': { input: 2, output: 10, cacheRead: 1 } },
  });
  expect(totals).toMatchObject({ cost: 0.25, unpricedCalls: 2, estimatedCalls: 1, estimatedCost: 0.000174 });
  expect(unpricedModels).toEqual([{ provider: 'acme', model: 'homebrew', calls: 1 }]);
});

test.each([
  ['anthropic', 'claude-sonnet-4-5', 1000],
  ['anthropic', 'claude-sonnet-4-5', 300_000],
  ['google', 'gemini-2.5-pro', 300_000],
  ['openai', 'o3', 1000],
  ['deepseek', 'deepseek-chat', 1000],
])("list prices equal the library's own sums: %s %s, %i cached", async (provider, model, cacheRead) => {
  for (const timestamp of [Date.UTC(2025, 4, 1, 3), Date.UTC(2026, 2, 1, 20)]) {
    const usage = { input: 70, output: 30, cacheRead, cacheWrite: 500 };
    const { totals } = await report(
      { 'a.jsonl': [header(), reply(1, 'ok', { provider, model, usage, timestamp })] },
      { estimate: true },
    );
    const tokens = {
      input_tokens: 570 + cacheRead,
      output_tokens: 30,
      cache_read_tokens: cacheRead,
      cache_write_tokens: 500,
    };
    const listed = calcPrice(tokens, model, { providerId: provider, timestamp: new Date(timestamp) });
    expect(totals.estimatedCost).toBeCloseTo(listed.total_price, 9);
  }
});

test("a gateway's model has its maker's price, and a local one has none", async () => {
  const calls = ['my-gateway', 'ollama'].map((provider, n) =>
    unpriced(n + 1, { provider, model: 'claude-sonnet-4-5' }),
  );
  const { unpricedModels } = await report({ 'a.jsonl': [header(), ...calls] }, { estimate: true });
  expect(unpricedModels.map(({ provider }) => provider)).toEqual(['ollama']);
});
