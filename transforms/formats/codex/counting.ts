// Which lines are model calls. Running totals are never summed or subtracted: forks inherit them, and they leave out
// the compactions that a server did.
import type { Usage } from '../../events.js';
import { asObject, isObject, type JsonObject } from '../../json-fields.js';
import { readUsage } from '../stored-usage.js';
import { tokenUsage } from './schemas.js';
import type { CountingState } from './state.js';

/** Codex counts the cache's reads and writes inside the input. Undefined where there are no tokens. */
export function readTokens(stored: unknown): Usage | undefined {
  if (!isObject(stored)) return undefined;
  const counts = tokenUsage.parse(stored);
  const { input_tokens: prompt = 0, output_tokens: output } = counts;
  const { cached_input_tokens: cacheRead = 0, cache_write_input_tokens: cacheWrite = 0 } = counts;
  const usage = readUsage({ input: Math.max(0, prompt - cacheRead - cacheWrite), output, cacheRead, cacheWrite });
  return usage?.totalTokens ? usage : undefined;
}

/** The call that a `token_count` tells of, unless a record or an earlier count already has. */
export function countedCall(state: CountingState, event: JsonObject): Usage | undefined {
  const info = asObject(event.info);
  if (!info) return undefined;
  const { total: before, hasRecord, mayRepeatBase } = state;
  const sum = asObject(info.total_token_usage);
  state.total = sum && JSON.stringify([sum.input_tokens, sum.cached_input_tokens, sum.output_tokens, sum.total_tokens]);
  state.hasRecord = state.mayRepeatBase = false;
  const isRepeat = hasRecord || mayRepeatBase || (before !== undefined && before === state.total);
  return isRepeat ? undefined : readTokens(info.last_token_usage);
}
