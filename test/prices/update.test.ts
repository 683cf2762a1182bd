import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { priceReport, updatePrices } from '../../src/index.js';
import { createEstimator } from '../../src/prices/estimator.js';
import { clawparse } from '../support/cli.js';
import { header, reply } from '../support/entries.js';
import { ROOT, tempFolder } from '../support/files.js';

const entry = (provider, dollars, more = {}) => ({
  litellm_provider: provider,
  input_cost_per_token: dollars / 1e6,
  output_cost_per_token: dollars / 1e6,
  ...more,
});
const LIST = JSON.stringify({ sample_spec: entry('any', 0), 'acme/large': entry('acme', 2) });
const usage = (input, more = {}) => ({ input, output: 0, cacheRead: 0, cacheWrite: 0, totalTokens: input, ...more });
const rateOf = (provider, model, more = {}, time = Date.now()) => {
  const dollars = createEstimator()(usage(1000, more), { provider, model }, time);
  return dollars && Number((dollars * 1000).toFixed(6));
};
const store = (list) =>
  updatePrices({ from: path.join(tempFolder({ 'list.json': `\uFEFF${JSON.stringify(list)}` }), 'list.json') });
const sessionOf = (model) =>
  tempFolder({ 's.jsonl': [header(), reply(1, 'x', { provider: 'acme', model, usage: usage(1e5) })] });

let file;
let env;

beforeEach(() => {
  env = { CLAWPARSE_DATA_DIR: tempFolder() };
  file = path.join(env.CLAWPARSE_DATA_DIR, 'prices.json');
  vi.stubEnv('CLAWPARSE_DATA_DIR', env.CLAWPARSE_DATA_DIR);
  // A stored list that is older than the bundled table gives way to it.
  vi.useFakeTimers({ toFake: ['Date'], now: Date.UTC(2100, 0) });
});
afterEach(() => void vi.unstubAllEnvs().useRealTimers());

async function serve(answer) {
  const server = http.createServer((_request, response) => answer(response)).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/list.json`;
}

test('a download is stored for its owner only, without the query of its URL, and is used from then on', async () => {
  const url = await serve((response) => response.end(LIST));
  expect(rateOf('acme', 'large')).toBeUndefined();
  expect(await updatePrices({ from: `${url}?token=hush` })).toMatchObject({ from: url, path: file, models: 1 });
  expect(fs.statSync(file).mode & 0o777).toBe(0o600);
  expect(fs.readFileSync(file, 'utf8')).not.toContain('hush');
  const report = await priceReport({ dirs: [sessionOf('large')], cacheDir: false });
  expect(report).toMatchObject({ models: [{ input: 2, source: url }], stored: { from: url, models: 1 } });
});

test.each([
  ['answered 404', (response) => response.writeHead(404).end(LIST)],
  ['is empty', (response) => response.end()],
  ['is not JSON', (response) => response.end('<html>Sign in</html>')],
  ['has no model', (response) => response.end('{"a": {"input_cost_per_token": -1, "output_cost_per_token": "1"}}')],
  ['cut short or damaged', (response) => response.end(LIST.slice(0, -9))],
  ['download was cut short', (response) => response.write('{"a"', () => response.destroy())],
  ['request failed', (response) => response.destroy()],
  ['larger than 16 MiB', (response) => response.end(LIST + ' '.repeat(2 ** 24))],
  ['took more than', (response) => response.write('{'), 200],
])('a download leaves the old list, and says: %s', async (cause, answer, timeoutMs = 30_000) => {
  await store({ 'acme/large': entry('acme', 7) });
  const before = fs.readFileSync(file, 'utf8');
  await expect(updatePrices({ from: await serve(answer), timeoutMs })).rejects.toThrow(cause);
  expect(fs.readFileSync(file, 'utf8')).toBe(before);
  expect(fs.readdirSync(path.dirname(file))).toEqual(['prices.json']);
});

test('a stored price has its tiers and fees, and belongs to its provider', async () => {
  await store({
    'claude-opus-4-8': entry('anthropic', 7, {
      input_cost_per_token_above_200k_tokens: 9e-6,
      provider_specific_entry: { fast: 3 },
      search_context_cost_per_query: { search_context_size_medium: 0.002 },
    }),
    'gpt-9': entry('openai', 1, { input_cost_per_token_priority: 4e-6 }),
    'azure/gpt-9': entry('azure', 1.5),
    'zai/glm-9': entry('zai', 3),
    'vertex_ai/gemini-9': entry('vertex_ai-language-models', 6),
    'dashscope/qwen9': {
      litellm_provider: 'dashscope',
      tiered_pricing: [entry('', 1, { range: [0, 32e3] }), entry('', 2, { range: [32e3, 1e6] })],
    },
    homebrew: entry('openai', 8),
    'claude-opus-5': entry('anthropic', 0),
  });
  const opus = (more) => rateOf('anthropic', 'claude-opus-4-8-20260528', more);
  expect([opus(), opus({ promptTokens: 3e5 }), opus({ serviceTier: 'fast' }), opus({ webSearches: 1 })]).toEqual([
    7, 9, 21, 9,
  ]);
  expect([rateOf('azure', 'gpt-9'), rateOf('gateway', 'gpt-9', { serviceTier: 'priority' })]).toEqual([1.5, 4]);
  expect([rateOf('zai', 'glm-9'), rateOf('zhipuai', 'glm-9')]).toEqual([3, undefined]);
  expect([rateOf('alibaba', 'qwen9'), rateOf('alibaba', 'qwen9', { promptTokens: 4e4 })]).toEqual([1, 2]);
  expect([rateOf('google', 'gemini-9'), rateOf('attic', 'homebrew')]).toEqual([6, 8]);
  expect(rateOf('anthropic', 'claude-opus-5')).toBe(5);
});

test("a stored price leaves the table's earlier rates, and an older list leaves them all", async () => {
  const list = { 'gpt-5.6-sol': entry('openai', 1) };
  await store(list);
  expect([rateOf('openai', 'gpt-5.6-sol', {}, Date.UTC(2026, 7)), rateOf('openai', 'gpt-5.6-sol')]).toEqual([5, 1]);
  vi.setSystemTime(Date.UTC(2026, 9));
  await store(list);
  expect(rateOf('openai', 'gpt-5.6-sol')).toBe(4);
});

test('a list of format 1 opens', () => {
  fs.copyFileSync(path.join(ROOT, 'fixtures/formats/prices-1.json'), file);
  expect([rateOf('acme', 'large'), rateOf('acme', 'large', { promptTokens: 2e5 })]).toEqual([2, 4]);
});

test.each([
  ['{"version":1,"from', 'the file is damaged'],
  ['{"version":2}', 'a later release'],
])('the stored list %s is said once, and passed over', (stored, cause) => {
  fs.writeFileSync(file, stored);
  const run = clawparse(['usage', '--json', '--estimate', '--dir', sessionOf('claude-opus-5')], { env });
  expect(run.json().totals.estimatedCost).toBe(0.5);
  expect(run.stderr.trim().split('\n')).toEqual([expect.stringContaining(cause)]);
});

test('the command stores a file, shows the rates, and fails on a missing file', () => {
  const from = path.join(tempFolder({ 'list.json': LIST }), 'list.json');
  const show = (...flags) => clawparse(['prices', '--dir', sessionOf('large'), ...flags], { env }).stdout;
  expect(show()).toContain('No price for 1 call.');
  expect(clawparse(['prices', 'update', '--from', from], { env }).stdout).toContain('1 model');
  expect(clawparse(['prices', 'update', '--from', `${from}x`], { env })).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no such file'),
  });
  expect(show()).toMatch(/large +1 +\$2\.00 .* stored list/);
  expect(show('--format', 'csv')).toContain('acme,large,,,,1,1,2,2,2,2,4,0,0,false,');
});
