import { describe, expect, test } from 'vitest';
import { ClaudeLog, CodexLog, text } from '../../bench/native-logs.js';
import { priceReport, usageReport } from '../../src/index.js';
import { tempFolder } from '../support/files.js';
import { ofType, parse } from '../support/streams.js';

const queryOf = (files) => ({ dirs: [tempFolder(files)], cacheDir: false, estimate: true });
const estimateOf = async (files) => (await usageReport(queryOf(files))).totals.estimatedCost;
const lastUsage = (log) => log.lines.at(-1).message.usage;

test("Claude Code's speed, region and searches are priced for each reply", async () => {
  const log = new ClaudeLog('s1', { model: 'claude-opus-4-8' }).prompt('Go');
  for (const [id, billing] of Object.entries({
    m1: { speed: 'fast', service_tier: 'standard' },
    m2: { speed: 'standard', server_tool_use: { web_search_requests: 3 } },
    m3: { inference_geo: 'us' },
  }))
    Object.assign(lastUsage(log.reply(id, [text('Done')], [1e5, 0])), billing);
  const files = { 's1.jsonl': String(log) };
  expect(await estimateOf(files)).toBe(1 + 0.53 + 0.55);
  const { models } = await priceReport(queryOf(files));
  expect(models.map(({ serviceTier, input }) => [serviceTier, input])).toEqual([
    ['fast', 10],
    [null, 5],
    [null, 5.5],
  ]);
});

test("the SDK's stream keeps them", async () => {
  const usage = { input_tokens: 9, output_tokens: 1, speed: 'fast', server_tool_use: { web_search_requests: 2 } };
  const message = { id: 'm1', role: 'assistant', model: 'claude-x', content: [text('Hi')], usage };
  const lines = [
    { type: 'system', subtype: 'init', session_id: 's1', model: 'claude-x', uuid: 'u0' },
    { type: 'assistant', session_id: 's1', uuid: 'u1', parent_tool_use_id: null, message },
  ];
  const [reply] = ofType(await parse(lines.map((line) => `${JSON.stringify(line)}\n`).join('')), 'message');
  expect(reply.usage).toMatchObject({ serviceTier: 'fast', webSearches: 2 });
});

test("Codex's tier holds until its settings change", async () => {
  const log = new CodexLog({ model: 'gpt-5.4' });
  for (const thread_settings of [{ service_tier: 'priority' }, undefined, {}, { service_tier: 'flex' }]) {
    if (thread_settings) log.event('thread_settings_applied', { thread_settings });
    log.prompt('Go').answer('Done').count([1e5, 0]);
  }
  expect(await estimateOf({ [log.path]: String(log) })).toBe(0.5 + 0.5 + 0.25 + 0.125);
});

test('Codex pays once for a search that is stored twice, and not for opening a page', async () => {
  const log = new CodexLog({ model: 'gpt-5.4' }).prompt('Go');
  log.event('web_search_end', { call_id: 'ws_1', query: 'rye', action: { type: 'search' } });
  for (const type of ['search', 'open_page']) log.item('web_search_call', { status: 'completed', action: { type } });
  log.answer('Done').count([1e5, 0]).prompt('More').answer('Done').count([1e5, 0]);
  expect(await estimateOf({ [log.path]: String(log) })).toBe(0.51);
});

describe("Claude Code's own figure", () => {
  function filesOf(model, { figures = {}, state = {} } = {}) {
    const log = new ClaudeLog('s1', { model }).prompt('Go').reply('m1', [text('A')], [5e4, 1e4]);
    const agent = new ClaudeLog('s1', { model, agentId: 'a1' }).wait(30).prompt('Do');
    agent.reply('m2', [text('B')], [5e4, 0]);
    const modelUsage = { [`${model}[1m]`]: { inputTokens: 1e5, outputTokens: 1e4, costUSD: 0.6, ...figures } };
    log.note('cost-state', { totalCostUSD: 0.6, modelUsage, ...state });
    return { 'projects/p/s1.jsonl': String(log), 'projects/p/s1/subagents/agent-a1.jsonl': String(agent) };
  }

  test('is shared out, to its sub-agents too, where no list has the model', async () => {
    const query = queryOf(filesOf('claude-opus-9-9'));
    const { rows, totals } = await usageReport({ ...query, by: ['session'] });
    expect(rows.map(({ estimatedCost }) => estimatedCost)).toEqual([0.4, 0.2]);
    expect(totals).toMatchObject({ cost: 0, estimatedCost: 0.6 });
    expect((await priceReport(query)).models).toMatchObject([{ input: 4, source: "the app's own figure" }]);
  });

  test('comes after a list', async () => {
    expect(await estimateOf(filesOf('claude-opus-4-8'))).toBe(0.75);
  });

  test.each([{ state: { hasUnknownModelCost: true } }, { figures: { costBasis: 'unknown' } }])(
    'is not taken where it is a guess: %j',
    async (guess) => {
      const { unpricedModels } = await usageReport(queryOf(filesOf('acme-large', guess)));
      expect(unpricedModels).toMatchObject([{ model: 'acme-large', calls: 2 }]);
    },
  );
});
