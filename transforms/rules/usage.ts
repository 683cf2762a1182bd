// What stored token counts and costs mean, and how they add up.
import type { ModelTotals, Usage, UsageTotals } from '../events.js';
import { asNumber, asObject, isObject, type JsonObject } from '../json-fields.js';

const INPUT = ['inputTokens', 'input_tokens', 'promptTokens', 'prompt_tokens'];
const OUTPUT = ['outputTokens', 'output_tokens', 'completionTokens', 'completion_tokens'];
const CACHE_READ = ['cache_read', 'cache_read_input_tokens'];
const CACHE_WRITE = ['cache_write', 'cache_creation_input_tokens'];
// OpenAI's spellings count cached tokens inside the input figure as well.
const CACHED_IN_INPUT = ['cached', 'cached_tokens', 'cached_input_tokens'];
const INPUT_DETAILS = ['prompt_tokens_details', 'input_tokens_details'];

/** Every key that `readUsage` reads besides `input`, `output`, `cacheRead`, `cacheWrite` and `cost`. */
export const OTHER_SPELLINGS = [INPUT, OUTPUT, CACHE_READ, CACHE_WRITE, CACHED_IN_INPUT, INPUT_DETAILS].flat();

export function readUsage(stored: unknown): Usage | undefined {
  if (!isObject(stored)) return undefined;
  let input = asCount(stored.input) ?? firstCount(stored, INPUT) ?? 0;
  let cacheRead = asCount(stored.cacheRead) ?? firstCount(stored, CACHE_READ);
  if (cacheRead === undefined) {
    cacheRead = cachedInInput(stored) ?? 0;
    input = Math.max(0, input - cacheRead);
  }
  const output = asCount(stored.output) ?? firstCount(stored, OUTPUT) ?? 0;
  const cacheWrite = asCount(stored.cacheWrite) ?? firstCount(stored, CACHE_WRITE) ?? 0;
  const totalTokens = input + output + cacheRead + cacheWrite;
  const cost = readCost(stored.cost);
  return cost === undefined
    ? { input, output, cacheRead, cacheWrite, totalTokens }
    : { input, output, cacheRead, cacheWrite, totalTokens, cost };
}

/** A model with no configured price records zero, so zero is a price only when the provider said so. */
function readCost(stored: unknown): number | undefined {
  const parts = asObject(stored);
  const total = asAmount(asNumber(parts ? parts.total : stored));
  return total === 0 && parts?.totalOrigin !== 'provider-billed' ? undefined : total;
}

function cachedInInput(stored: JsonObject): number | undefined {
  let cached = firstCount(stored, CACHED_IN_INPUT);
  for (const key of INPUT_DETAILS) cached ??= asCount(asObject(stored[key])?.cached_tokens);
  return cached;
}

function firstCount(stored: JsonObject, keys: string[]): number | undefined {
  for (const key of keys) {
    const count = asCount(stored[key]);
    if (count !== undefined) return count;
  }
  return undefined;
}

/** Whole and within 32 bits, as every real count is, so that sums are exact in any order. */
function asCount(value: unknown): number | undefined {
  const count = asNumber(value);
  return count !== undefined && count >= 0 && count < 2 ** 32 ? count >>> 0 : undefined;
}

/** Whether `readUsage` gives this count as it is. */
export function isPlainCount(count: number): boolean {
  return count >>> 0 === count;
}

export function asAmount(value: unknown): number | undefined {
  // Adding zero turns -0 into 0.
  return typeof value === 'number' && value >= 0 && value <= Number.MAX_SAFE_INTEGER ? value + 0 : undefined;
}

/** Whether an assistant message with this usage is a model call. */
export function isCall(usage: Usage | undefined): usage is Usage {
  return usage !== undefined && usage.totalTokens > 0;
}

export function emptyTotals(): UsageTotals {
  return { calls: 0, input: 0, output: 0, cacheRead: 0, cacheWrite: 0, totalTokens: 0, cost: 0, unpricedCalls: 0 };
}

// V8 lays these fields out as small integers until one outgrows that, and then converts every object already made,
// one by one. Showing it fractions first settles the layout while there are none.
Object.assign(emptyTotals(), Object.fromEntries(Object.keys(emptyTotals()).map((key) => [key, 0.5])));

export function addCall(totals: UsageTotals, usage: Usage): void {
  addSpend(totals, usage);
  totals.calls++;
  if (usage.cost === undefined) totals.unpricedCalls++;
}

/** Adds tokens and cost, but no call. */
export function addSpend(totals: UsageTotals, usage: Usage): void {
  totals.input += usage.input;
  totals.output += usage.output;
  totals.cacheRead += usage.cacheRead;
  totals.cacheWrite += usage.cacheWrite;
  totals.totalTokens += usage.totalTokens;
  totals.cost += usage.cost ?? 0;
}

export function addTotals(totals: UsageTotals, part: UsageTotals): void {
  addSpend(totals, part);
  totals.calls += part.calls;
  totals.unpricedCalls += part.unpricedCalls;
}

export function sumTotals(parts: Iterable<UsageTotals>): UsageTotals {
  const sum = emptyTotals();
  for (const part of parts) addTotals(sum, part);
  sum.cost = roundDollars(sum.cost);
  return sum;
}

/** Drops the noise that adding binary fractions leaves in the last digits. */
export function roundCost<Totals extends UsageTotals>(totals: Totals): Totals {
  return { ...totals, cost: roundDollars(totals.cost) };
}

export function roundDollars(dollars: number): number {
  return Math.round(dollars * 1e10) / 1e10;
}

/** The model that answered most calls; the first to answer, in a tie. */
export function primaryModel(models: Pick<ModelTotals, 'model' | 'calls'>[]): string | undefined {
  let primary: (typeof models)[number] | undefined;
  for (const candidate of models) {
    if (candidate.model !== undefined && candidate.calls > (primary?.calls ?? 0)) primary = candidate;
  }
  return primary?.model;
}
