// When a model call missed the prompt cache. Providers do not say so: it is inferred from the call before.
import type { TurnEvent, Usage } from '../events.js';
import type { LazyEvent } from '../lazy-events.js';
import { isCall } from './usage.js';

/** Providers cache nothing shorter. */
const MIN_CACHED_TOKENS = 1024;

/** Whether it is a call on the session's own context, as a sub-agent's or a compaction's is not. */
export function isOnContext<Event extends LazyEvent>(
  event: Event,
): event is Event & { type: 'message' | 'usage'; usage: Usage } {
  if (event.parentToolUseId !== undefined) return false;
  if (event.type === 'usage') return event.call === true && event.kind === undefined;
  return event.type === 'message' && event.role === 'assistant' && isCall(event.usage);
}

/** The size of the context that the model was given. For the sum of a turn, it is its last call's, or 0. */
export function contextOf({ input, cacheRead, cacheWrite, promptTokens }: Usage): number {
  return promptTokens ?? input + cacheRead + cacheWrite;
}

/** Plain JSON. */
export interface CacheState {
  /** The last call's context, which the next should find in the cache. */
  context: number;
  /** A provider that has never reported a cached token may have no cache to miss. */
  hasCache: boolean;
}

/** Notes a call, and returns how many tokens it paid for again: 0 unless it missed. */
export function noteCacheUse(cache: CacheState, usage: Usage): number {
  const context = contextOf(usage);
  const expected = Math.min(cache.context, context);
  cache.context = context;
  cache.hasCache ||= usage.cacheRead + usage.cacheWrite > 0;
  // The sum of a turn does not show what any one call read.
  const isOneCall = context === usage.input + usage.cacheRead + usage.cacheWrite;
  const isMiss = isOneCall && cache.hasCache && expected >= MIN_CACHED_TOKENS && usage.cacheRead < expected / 2;
  return isMiss ? expected - usage.cacheRead : 0;
}

const LARGE_MISS_TOKENS = 20_000;

/**
 * The last ten calls as a text, newest last: `x` for a large miss. Real interactive work misses on the first call of
 * many turns, but was not seen to miss three times running, nor on five calls in ten.
 */
export function noteMiss(history: string, missedTokens: number): string {
  return history.slice(-9) + (missedTokens >= LARGE_MISS_TOKENS ? 'x' : '.');
}

export function keepsMissing(history: string): boolean {
  return history.endsWith('xxx') || (history.endsWith('x') && history.replaceAll('.', '').length >= 5);
}

/** What a session's calls so far leave for the next. Plain JSON. */
export interface ContextState {
  cache: CacheState;
  missHistory: string;
}

type TurnContext = Pick<
  TurnEvent,
  'contextStart' | 'contextEnd' | 'contextPeak' | 'cacheMisses' | 'missedTokens' | 'keepsMissing'
>;

/** For each call that `isOnContext`. */
export function noteContext(turn: TurnContext, state: ContextState, usage: Usage): void {
  const context = contextOf(usage);
  if (context === 0) return;
  turn.contextStart ??= context;
  turn.contextEnd = context;
  turn.contextPeak = Math.max(turn.contextPeak ?? 0, context);

  const missed = noteCacheUse(state.cache, usage);
  state.missHistory = noteMiss(state.missHistory, missed);
  if (missed === 0) return;
  turn.cacheMisses++;
  turn.missedTokens += missed;
  if (keepsMissing(state.missHistory)) turn.keepsMissing = true;
}

/** At a reset. */
export function forgetContext(state: ContextState): void {
  state.cache.context = 0;
  state.missHistory = '';
}
