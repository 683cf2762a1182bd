import { expect, test } from 'vitest';
import { usageReport } from '../../src/index.js';
import { header, reply } from '../support/entries.js';
import { tempFolder } from '../support/files.js';

const SONNET = { provider: 'anthropic', model: 'claude-sonnet-4-5' };
const ROUTER = { provider: 'openrouter', model: 'openrouter/auto' };
const tokens = (counts) => ({ usage: { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, ...counts } });

/** Dollars for one unpriced call, by default of 100,000 input tokens; undefined if it gets no estimate. */
async function estimateOf(fields, prices = {}) {
  const dir = tempFolder({ 's.jsonl': [header(), reply(1, 'x', { ...tokens({ input: 1e5 }), ...fields })] });
  const { totals } = await usageReport({ dirs: [dir], cacheDir: false, prices });
  return totals.estimatedCalls === 1 ? totals.estimatedCost : undefined;
}

test.each([
  ['writes kept for an hour', { ...SONNET, ...tokens({ cacheWrite: 1e5, cacheWrite1h: 4e4 }) }, 0.225 + 0.24],
  [
    'the same where no rate is listed for them',
    { ...ROUTER, model: 'anthropic/claude-sonnet-4.5', ...tokens({ cacheWrite: 1e5, cacheWrite1h: 1e5 }) },
    0.6,
  ],
  ['the model behind a router', { ...ROUTER, responseModel: 'anthropic/claude-sonnet-4.5' }, 0.3],
  ['a router that names no model', ROUTER, undefined],
  ['a model that answers under an unknown name', { ...SONNET, responseModel: 'deployment-7' }, 0.3],
  ['a routing suffix', { ...ROUTER, model: 'anthropic/claude-sonnet-4.5:nitro' }, 0.3],
  ['a free model that is not listed', { ...ROUTER, model: 'acme/large:free' }, 0],
  ['a free model that answers as the paid one', { ...ROUTER, model: 'openai/gpt-4o:free', responseModel: 'gpt-4o' }, 0],
  ['a fee for each request', { provider: 'perplexity', model: 'sonar' }, 0.1 + 0.012],
  ['a proxy on this machine', { ...SONNET, provider: 'local-proxy' }, 0.3],
])('estimates %s', async (_name, fields, dollars) => {
  expect((await estimateOf(fields))?.toFixed(6)).toBe(dollars?.toFixed(6));
});

test('the sum of a turn is in the tier of its last call', async () => {
  const sum = (promptTokens) => ({
    ...SONNET,
    ...tokens({ input: 1e6, contextUsage: { state: 'available', promptTokens } }),
    __openclaw: { mirrorOrigin: 'codex-app-server' },
  });
  expect([await estimateOf(sum(1e5)), await estimateOf(sum(3e5)), await estimateOf(sum(undefined))]).toEqual([3, 6, 3]);
});

test.each([
  { provider: 'ollama-gpu' },
  { provider: 'my_lmstudio' },
  { provider: 'local-box' },
  { provider: 'attic', api: 'ollama' },
  { provider: 'attic', model: 'deepseek-r1:14b' },
])('%j is local, and has no list price', async (fields) => {
  expect(await estimateOf({ provider: 'attic', model: 'deepseek-r1' })).toBeGreaterThan(0);
  expect(await estimateOf({ model: 'deepseek-r1', ...fields })).toBeUndefined();
});

test("the user's prices go by the model that answered, and can have a fee and an hourly rate", async () => {
  const call = { ...ROUTER, responseModel: 'large', ...tokens({ cacheWrite: 1e6, cacheWrite1h: 1e6 }) };
  const router = { 'openrouter/auto': { input: 1, output: 1 } };
  expect(await estimateOf(call, router)).toBe(2);
  expect(await estimateOf(call, { ...router, large: { input: 1, output: 1, cacheWrite1h: 5, request: 0.5 } })).toBe(
    5.5,
  );
});
