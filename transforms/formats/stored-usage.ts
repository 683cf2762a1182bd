// Token counts and costs, in every spelling that Pi and the providers' APIs store them in.
import type { Usage } from '../events.js';
import { project } from '../fields/project.js';
import { shown, type LazyFields } from '../fields/shape.js';
import { isJsonObject, valueOf } from '../fields/span.js';
import { asNumber } from '../json-fields.js';
import { asAmount, asServiceTier } from '../rules/usage.js';

const INPUT_DETAILS = {
  cached_tokens: 'number',
  cache_write_tokens: 'number',
  cache_creation_input_tokens: 'number',
} as const;

const COST = {
  self: 'self',
  total: 'number',
  totalOrigin: 'word',
  totalFromProvider: 'flag',
  ...shown({ input: 'number', output: 'number', cacheRead: 'number', cacheWrite: 'number' }),
} as const;

/** The spellings of Anthropic's Messages API. A format that has no others scans faster with these alone. */
// oxfmt-ignore
export const MESSAGES_USAGE = {
  input_tokens: 'number', output_tokens: 'number', cache_read_input_tokens: 'number',
  cache_creation_input_tokens: 'number', cache_creation: { ephemeral_1h_input_tokens: 'number' },
  service_tier: 'word', speed: 'word', inference_geo: 'word', server_tool_use: { web_search_requests: 'number' },
} as const;

// oxfmt-ignore
export const USAGE = {
  ...MESSAGES_USAGE,
  input: 'number', inputTokens: 'number', promptTokens: 'number', prompt_tokens: 'number', prompt_n: 'number',
  output: 'number', outputTokens: 'number', completionTokens: 'number', completion_tokens: 'number',
  predicted_n: 'number',
  cacheRead: 'number', cache_read: 'number', cacheWrite: 'number', cache_write: 'number', cacheWrite1h: 'number',
  // OpenAI's spellings count these inside the input figure as well.
  cached_tokens: 'number', cached: 'number', cached_input_tokens: 'number', cache_write_input_tokens: 'number',
  prompt_tokens_details: INPUT_DETAILS, input_tokens_details: INPUT_DETAILS,
  timings: { prompt_n: 'number', predicted_n: 'number' },
  cost: COST, serviceTier: 'word', inferenceGeo: 'word', webSearches: 'number',
} as const;

type StoredUsage = Partial<LazyFields<typeof USAGE>>;

/** Undefined for a value that is no object. */
export function readUsage(stored: unknown): Usage | undefined {
  return isJsonObject(stored) ? usageOf(project(USAGE, stored)) : undefined;
}

export function usageOf(stored: StoredUsage | undefined): Usage | undefined {
  if (!stored) return undefined;
  const plainInput = asCount(stored.input);
  let input =
    plainInput ??
    asCount(stored.inputTokens) ??
    asCount(stored.input_tokens) ??
    firstCount(stored.promptTokens, stored.prompt_tokens, stored.prompt_n, stored.timings?.prompt_n) ??
    0;

  let cacheRead = asCount(stored.cacheRead) ?? asCount(stored.cache_read) ?? asCount(stored.cache_read_input_tokens);
  if (cacheRead === undefined) {
    const { prompt_tokens_details: prompt, input_tokens_details: details } = stored;
    const listed = firstCount(stored.cached_tokens, prompt?.cached_tokens, details?.cached_tokens);
    cacheRead = listed ?? firstCount(stored.cached, stored.cached_input_tokens) ?? 0;
    // Beside a field named `input`, the other two spellings have been taken off it already.
    if (listed !== undefined || plainInput === undefined) input = Math.max(0, input - cacheRead);
  }
  let cacheWrite =
    asCount(stored.cacheWrite) ?? asCount(stored.cache_write) ?? asCount(stored.cache_creation_input_tokens);
  if (cacheWrite === undefined) {
    const inDetails = [stored.prompt_tokens_details, stored.input_tokens_details].flatMap((details) => [
      details?.cache_write_tokens,
      details?.cache_creation_input_tokens,
    ]);
    cacheWrite = firstCount(stored.cache_write_input_tokens, ...inDetails) ?? 0;
    input = Math.max(0, input - cacheWrite);
  }
  const output =
    asCount(stored.output) ??
    asCount(stored.outputTokens) ??
    asCount(stored.output_tokens) ??
    firstCount(stored.completionTokens, stored.completion_tokens, stored.predicted_n, stored.timings?.predicted_n) ??
    0;

  const usage: Usage = { input, output, cacheRead, cacheWrite, totalTokens: input + output + cacheRead + cacheWrite };
  if (stored.cost) addCost(usage, stored.cost);
  const forAnHour = asCount(stored.cacheWrite1h) ?? asCount(stored.cache_creation?.ephemeral_1h_input_tokens);
  if (forAnHour && cacheWrite) usage.cacheWrite1h = Math.min(forAnHour, cacheWrite);
  addBilling(usage, stored);
  return usage;
}

/** What bears on the price, and not on the tokens. Claude gives fast mode as a speed, beside a standard tier. */
function addBilling(usage: Usage, stored: StoredUsage): void {
  const tier = stored.speed === 'fast' ? 'fast' : asServiceTier(stored.serviceTier ?? stored.service_tier);
  if (tier) usage.serviceTier = tier;
  if ((stored.inferenceGeo ?? stored.inference_geo) === 'us') usage.inferenceGeo = 'us';
  const searches = asCount(stored.webSearches ?? stored.server_tool_use?.web_search_requests);
  if (searches) usage.webSearches = searches;
}

/** A model with no configured price records zero, so zero is a price only when the provider said so. */
function addCost(usage: Usage, stored: LazyFields<typeof COST>): void {
  const total = asAmount(stored.total ?? asNumber(valueOf(stored.self)));
  const isBilled = stored.totalOrigin === 'provider-billed' || stored.totalFromProvider === true;
  if (total === undefined || (total === 0 && !isBilled)) return;
  usage.cost = total;
  if ((stored.input ?? stored.output ?? stored.cacheRead ?? stored.cacheWrite) === undefined) return;
  const input = asAmount(stored.input) ?? 0;
  const output = asAmount(stored.output) ?? 0;
  const cacheRead = asAmount(stored.cacheRead) ?? 0;
  const cacheWrite = asAmount(stored.cacheWrite) ?? 0;
  if (input + output + cacheRead + cacheWrite > 0) usage.costs = { input, output, cacheRead, cacheWrite };
}

function firstCount(...counts: (number | undefined)[]): number | undefined {
  return counts.map(asCount).find((count) => count !== undefined);
}

/** Whole and within 32 bits, as every real count is, so that sums are exact in any order. */
export function asCount(count: number | undefined): number | undefined {
  return count !== undefined && count >= 0 && count < 2 ** 32 ? count >>> 0 : undefined;
}
