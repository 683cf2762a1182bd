// Token counts and costs, in every spelling that Pi and the providers' APIs store them in.
import type { Usage } from '../events.js';
import { asNumber, asObject, isObject, type JsonObject } from '../json-fields.js';
import { asAmount } from '../rules/usage.js';

const INPUT = ['inputTokens', 'input_tokens', 'promptTokens', 'prompt_tokens', 'prompt_n'];
const OUTPUT = ['outputTokens', 'output_tokens', 'completionTokens', 'completion_tokens', 'predicted_n'];
const CACHE_READ = ['cache_read', 'cache_read_input_tokens'];
const CACHE_WRITE = ['cache_write', 'cache_creation_input_tokens'];
// OpenAI's spellings count cached tokens inside the input figure as well.
const READ_IN_INPUT = ['cached_tokens', 'cached', 'cached_input_tokens'];
const INPUT_DETAILS = ['prompt_tokens_details', 'input_tokens_details'];
const WRITTEN_IN_DETAILS = ['cache_write_tokens', 'cache_creation_input_tokens'];

/** Every key that `readUsage` reads besides `input`, `output`, `cacheRead`, `cacheWrite`, `cacheWrite1h` and `cost`. */
export const OTHER_SPELLINGS = [
  ...[INPUT, OUTPUT, CACHE_READ, CACHE_WRITE, READ_IN_INPUT, INPUT_DETAILS].flat(),
  'cache_write_input_tokens',
  'cache_creation',
  'timings',
];

export function readUsage(stored: unknown): Usage | undefined {
  if (!isObject(stored)) return undefined;
  const timings = asObject(stored.timings);
  const plainInput = asCount(stored.input);
  let input = plainInput ?? firstCount(stored, INPUT) ?? asCount(timings?.prompt_n) ?? 0;
  let cacheRead = asCount(stored.cacheRead) ?? firstCount(stored, CACHE_READ);
  if (cacheRead === undefined) {
    const listed = asCount(stored.cached_tokens) ?? inDetails(stored, ['cached_tokens']);
    cacheRead = listed ?? firstCount(stored, READ_IN_INPUT) ?? 0;
    // Beside a field named `input`, the other two spellings have been taken off it already.
    if (listed !== undefined || plainInput === undefined) input = Math.max(0, input - cacheRead);
  }
  let cacheWrite = asCount(stored.cacheWrite) ?? firstCount(stored, CACHE_WRITE);
  if (cacheWrite === undefined) {
    cacheWrite = asCount(stored.cache_write_input_tokens) ?? inDetails(stored, WRITTEN_IN_DETAILS) ?? 0;
    input = Math.max(0, input - cacheWrite);
  }
  const output = asCount(stored.output) ?? firstCount(stored, OUTPUT) ?? asCount(timings?.predicted_n) ?? 0;
  const usage: Usage = { input, output, cacheRead, cacheWrite, totalTokens: input + output + cacheRead + cacheWrite };
  addCost(usage, stored.cost);
  const forAnHour = asCount(stored.cacheWrite1h) ?? asCount(asObject(stored.cache_creation)?.ephemeral_1h_input_tokens);
  if (forAnHour && cacheWrite) usage.cacheWrite1h = Math.min(forAnHour, cacheWrite);
  return usage;
}

/** A model with no configured price records zero, so zero is a price only when the provider said so. */
function addCost(usage: Usage, stored: unknown): void {
  const parts = asObject(stored);
  const total = asAmount(asNumber(parts ? parts.total : stored));
  const isBilled = parts?.totalOrigin === 'provider-billed' || parts?.totalFromProvider === true;
  if (total === undefined || (total === 0 && !isBilled)) return;
  usage.cost = total;
  if (!parts) return;
  const [input, output] = [asAmount(parts.input) ?? 0, asAmount(parts.output) ?? 0];
  const [cacheRead, cacheWrite] = [asAmount(parts.cacheRead) ?? 0, asAmount(parts.cacheWrite) ?? 0];
  if (input + output + cacheRead + cacheWrite > 0) usage.costs = { input, output, cacheRead, cacheWrite };
}

function inDetails(stored: JsonObject, keys: string[]): number | undefined {
  let count: number | undefined;
  for (const details of INPUT_DETAILS) count ??= firstCount(asObject(stored[details]) ?? {}, keys);
  return count;
}

function firstCount(stored: JsonObject, keys: string[]): number | undefined {
  for (const key of keys) {
    const count = asCount(stored[key]);
    if (count !== undefined) return count;
  }
  return undefined;
}

/** Whole and within 32 bits, as every real count is, so that sums are exact in any order. */
export function asCount(value: unknown): number | undefined {
  const count = asNumber(value);
  return count !== undefined && count >= 0 && count < 2 ** 32 ? count >>> 0 : undefined;
}
