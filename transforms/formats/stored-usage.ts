// Token counts and costs, in every spelling that Pi and the providers' APIs store them in.
import type { Usage } from '../events.js';
import { asNumber, asObject, isObject, type JsonObject } from '../json-fields.js';
import { asAmount } from '../rules/usage.js';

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
