import fs from 'node:fs';
import path from 'node:path';
import { calcPrice, waitForUpdate } from '@pydantic/genai-prices';
import { expect, test } from 'vitest';
import { createEstimator } from '../../src/prices/estimator.js';
import { clawparse } from '../support/cli.js';
import { header, reply } from '../support/entries.js';
import { ROOT, tempFolder } from '../support/files.js';

const usage = (input, more = {}) => ({ input, output: 0, cacheRead: 0, cacheWrite: 0, totalTokens: input, ...more });
const DECEMBER = Date.UTC(2026, 11, 1, 12);
const estimator = createEstimator();
/** Dollars for a million input tokens. */
const rateOf = (provider, model, more = {}) => {
  const dollars = estimator(usage(1000, more), { provider, model }, DECEMBER);
  return dollars && Number((dollars * 1000).toFixed(6));
};

test('a model whose rates vary, by date, hour or prompt, costs what genai-prices says', async () => {
  const times = [Date.UTC(2025, 4, 1, 3), Date.UTC(2026, 2, 1, 20), Date.UTC(2026, 11, 1, 7), DECEMBER];
  let compared = 0;
  for (const { id: provider, models } of (await waitForUpdate()) ?? []) {
    const varying = models.filter(({ prices }) => Array.isArray(prices) || typeof prices.input_mtok === 'object');
    for (const { id: model } of varying) {
      for (const [time, input] of times.flatMap((time) => [1e3, 6e5].map((input) => [time, input]))) {
        const tokens = { input_tokens: input + 50, output_tokens: 70, cache_read_tokens: 50 };
        const listed = calcPrice(tokens, model, { providerId: provider, timestamp: new Date(time) });
        if (!listed?.total_price) continue;
        const ours = estimator(usage(input, { output: 70, cacheRead: 50 }), { provider, model }, time);
        expect(ours, `${provider}/${model}`).toBeCloseTo(listed.total_price, 9);
        compared++;
      }
    }
  }
  expect(compared).toBeGreaterThan(400);
});

test.each([
  ['anthropic', 'claude-opus-5-6', 4],
  ['anthropic', 'claude-opus-5-6[1m]', 4],
  ['anthropic', 'claude-opus-5-6-20261120', 4],
  ['anthropic-vertex', 'claude-opus-5-6@default', 4],
  ['google-vertex', 'claude-sonnet-4-5@20250929', 3],
  ['amazon-bedrock', 'global.anthropic.claude-opus-5-5', 4],
  ['anthropic', 'us.anthropic.claude-opus-5-5', 4.4],
  ['anthropic', 'arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-opus-5-5', 4.4],
  [undefined, 'Claude-Opus-5.6', 4],
  ['openai-codex', 'gpt-6.3-astra', 8],
  ['my-gateway', 'openai/gpt-6.3-astra', 8],
  ['litellm', 'groq/openai/gpt-oss-120b', 0.15],
  ['google', 'gemini-2.5-pro', 1.25],
  ['anthropic', 'claude-opus-9-9', undefined],
  ['constructor', '__proto__', undefined],
  ['zai', 'glm-4.7', 0.6],
  ['zai-coding-plan', 'GLM-4.7', 0.6],
  ['anthropic', 'glm-4.7', 0.6],
  ['zai', 'glm-4-plus', undefined],
  ['zhipu', 'glm-4.7', 0.276],
  ['zai-coding-cn', 'glm-4.7', 0.276],
  ['moonshot', 'kimi-k2.6', 0.95],
  ['moonshot-cn', 'kimi-k2.6', 0.9711],
  ['moonshotai-cn', 'moonshot-v1-8k', undefined],
  ['minimax-portal', 'MiniMax-M2.7', 0.3],
  ['minimax-cn', 'MiniMax-M2.7', 0.3137],
  ['alibaba', 'qwen3.7-max', 2.5],
  ['alibaba-cn', 'qwen3.7-max', undefined],
])('%s %s has an input rate of %s', (provider, model, rate) => {
  expect(rateOf(provider, model)).toBe(rate);
});

test.each([
  ['claude-opus-4-6', { serviceTier: 'fast' }, 30],
  ['claude-opus-4-7', { serviceTier: 'fast' }, 30],
  ['claude-opus-4-8', { serviceTier: 'fast' }, 10],
  ['claude-opus-4.6-fast', {}, 30],
  ['claude-opus-4-8', { serviceTier: 'priority' }, 5],
  ['claude-opus-5-6', { serviceTier: 'batch' }, 2],
  ['claude-opus-4-8', { serviceTier: 'fast', inferenceGeo: 'us' }, 11],
  ['claude-opus-5-6', { serviceTier: 'fast', webSearches: 2 }, 8 + 20],
  ['gpt-5.4', { serviceTier: 'priority' }, 5],
  ['gpt-5.5', { serviceTier: 'priority' }, 12.5],
  ['gpt-5.5-fast', {}, 12.5],
  ['gpt-4.1', { serviceTier: 'priority' }, 3.5],
  ['gpt-6.3-astra', { serviceTier: 'priority' }, 16],
  ['gpt-6.3-astra', { serviceTier: 'flex' }, 4],
  ['gpt-6.3-astra', { promptTokens: 272_000 }, 8],
  ['gpt-6.3-astra', { promptTokens: 272_001, serviceTier: 'priority' }, 32],
])('%s with %j costs %d for a million', (model, billing, rate) => {
  expect(rateOf(undefined, model, billing)).toBe(rate);
});

test('a fast model that is listed as such is not doubled again', () => {
  expect(rateOf('vercel-ai-gateway', 'anthropic/claude-opus-5-fast')).toBe(10);
});

test('the package credits both sources', () => {
  for (const file of ['dist/generated/prices.js', 'dist/bin/LICENSES.txt'])
    expect(fs.readFileSync(path.join(ROOT, file), 'utf8')).toMatch(/genai-prices\n[^]*Pydantic[^]*pi-ai\n[^]*Zechner/);
});

test('the table is loaded only for an estimate', () => {
  const dir = tempFolder({
    's.jsonl': [header(), reply(1, 'x', { usage: usage(10) })],
    'spy.cjs': `process.on('exit', () => console.error(Object.keys(require.cache).some((file) =>
      file !== __filename && require('node:fs').readFileSync(file, 'utf8').includes('gpt-6.3-astra'))));`,
  });
  const nodeArgs = ['--require', path.join(dir, 'spy.cjs')];
  const isLoaded = (...flags) => clawparse(['usage', '--json', '--dir', dir, ...flags], { nodeArgs }).stderr.trim();
  expect([isLoaded(), isLoaded('--estimate')]).toEqual(['false', 'true']);
});
