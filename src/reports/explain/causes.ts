// Two causes of cost that no transcript records, and so are inferred: outputs that stay in the context, and cache misses.
import { defined } from '../../../transforms/json-fields.js';
import { isoTime } from '../../../transforms/rules/time.js';
import { roundDollars } from '../../../transforms/rules/usage.js';
import { USUAL_RATES, type Split } from './cost-split.js';
import type { TracedCall } from './trace.js';

/** The shortest time for which providers keep a prompt. */
const CACHE_LIFE_MS = 5 * 60_000;

export type CostedCall = TracedCall & { dollars: Split };

/** The outputs of one same call, which may have been made several times. */
export interface CostlyOutput {
  tool: string;
  input: string;
  /** The first that made the call. */
  turn: number;
  times: number;
  tokens: number;
  /** How many model calls were given the first of them. */
  calls: number;
  /** Each one's tokens, times the calls that were given it. */
  carriedTokens: number;
  cost: number;
}

export interface CacheMiss {
  timestamp?: string | undefined;
  turn: number;
  /** Those that the cache should have held. */
  tokens: number;
  /** What they cost, and how much of that a hit would have saved. */
  cost: number;
  extraCost: number;
  cause: 'compaction' | 'model' | 'pause' | 'thinking' | 'unknown';
  /** Since the call before. */
  pauseMs?: number | undefined;
}

/** Most expensive first. An output is paid for once as new, and then by each call up to a compaction or reset. */
export function costlyOutputs(calls: CostedCall[]): CostlyOutput[] {
  const byCall = new Map<string, CostlyOutput>();
  // Of the calls after this one in its context: how many, and what one old token cost in all of them.
  let later = { calls: 0, rate: 0 };
  for (const call of calls.toReversed()) {
    for (const { tool, input, turn, tokens } of call.outputs) {
      const key = JSON.stringify([tool, input]);
      const sum = byCall.get(key) ?? { tool, input, turn, times: 0, tokens: 0, calls: 0, carriedTokens: 0, cost: 0 };
      byCall.set(key, sum);
      sum.turn = turn;
      sum.times++;
      sum.tokens += Math.round(tokens);
      sum.calls = Math.max(sum.calls, later.calls + 1);
      sum.carriedTokens += Math.round(tokens) * (later.calls + 1);
      sum.cost = roundDollars(sum.cost + tokens * (freshRate(call) + later.rate));
    }
    const startsContext = call.after === 'reset' || call.after === 'compaction';
    later = startsContext ? { calls: 0, rate: 0 } : { calls: later.calls + 1, rate: later.rate + oldRate(call) };
  }
  return [...byCall.values()].sort((a, b) => b.cost - a.cost || b.carriedTokens - a.carriedTokens);
}

/** In order. */
export function cacheMisses(calls: CostedCall[]): CacheMiss[] {
  const readRates = new Map<string | undefined, number>();
  for (const call of calls) if (call.usage.cacheRead > 0) readRates.set(call.model, readRate(call));
  return calls.flatMap((call, at) => {
    const { time, turn, missedTokens: tokens, model } = call;
    if (tokens === 0) return [];
    const last = calls[at - 1];
    const pauseMs = time !== undefined && last?.time !== undefined ? time - last.time : undefined;
    const hitRate = readRates.get(model) ?? freshRate(call) * USUAL_RATES.cacheRead;
    const cost = roundDollars(tokens * freshRate(call));
    const extraCost = roundDollars(Math.max(0, cost - tokens * hitRate));
    const cause = causeOf(call, last, pauseMs);
    return defined({ timestamp: isoTime(time), turn, tokens, cost, extraCost, cause, pauseMs });
  });
}

function causeOf({ after, model }: TracedCall, last: TracedCall | undefined, pauseMs = 0): CacheMiss['cause'] {
  if (after === 'compaction') return 'compaction';
  if (last && last.model !== model) return 'model';
  if (pauseMs >= CACHE_LIFE_MS) return 'pause';
  return after === 'thinking' ? 'thinking' : 'unknown';
}

/** Dollars for a token that was not read from the cache. */
function freshRate({ usage, dollars }: CostedCall): number {
  return (dollars.input + dollars.cacheWrite) / (usage.input + usage.cacheWrite || 1);
}

function readRate({ usage, dollars }: CostedCall): number {
  return dollars.cacheRead / (usage.cacheRead || 1);
}

/** Dollars for a token that the call before was given too. */
export function oldRate(call: CostedCall): number {
  return call.missedTokens > 0 || call.usage.cacheRead === 0 ? freshRate(call) : readRate(call);
}
