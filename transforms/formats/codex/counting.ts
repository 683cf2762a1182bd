// Which lines are model calls. Running totals are never summed or subtracted: forks inherit them, and they leave out
// the compactions that a server did.
import type { Usage } from '../../events.js';
import { asCount } from '../stored-usage.js';
import type { Payload, Tokens } from './fields.js';
import type { CountingState } from './state.js';

/** Codex counts the cache's reads and writes inside the input. Undefined where there are no tokens. */
export function readTokens(stored: Tokens | undefined): Usage | undefined {
  if (!stored) return undefined;
  const cacheRead = asCount(stored.cached_input_tokens) ?? 0;
  const cacheWrite = asCount(stored.cache_write_input_tokens) ?? 0;
  const input = asCount((stored.input_tokens ?? 0) - cacheRead - cacheWrite) ?? 0;
  const output = asCount(stored.output_tokens) ?? 0;
  const totalTokens = input + output + cacheRead + cacheWrite;
  return totalTokens > 0 ? { input, output, cacheRead, cacheWrite, totalTokens } : undefined;
}

/** The call that a `token_count` tells of, unless a record or an earlier count already has. */
export function countedCall(state: CountingState, { info }: Payload): Usage | undefined {
  if (!info) return undefined;
  const { total: before, hasRecord, mayRepeatBase } = state;
  const sum = info.total_token_usage;
  state.total = sum && JSON.stringify([sum.input_tokens, sum.cached_input_tokens, sum.output_tokens, sum.total_tokens]);
  state.hasRecord = state.mayRepeatBase = false;
  const isRepeat = hasRecord || mayRepeatBase || (before !== undefined && before === state.total);
  return isRepeat ? undefined : readTokens(info.last_token_usage);
}
