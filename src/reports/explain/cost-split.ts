// Splits the cost of calls by kind of token. A stored split is taken as it is; any other is inferred.
import type { Usage } from '../../../transforms/events.js';
import { contextOf } from '../../../transforms/rules/cache-misses.js';
import { NO_TOKENS } from '../../../transforms/rules/usage.js';
import type { Call } from '../../scan/tables/call-rows.js';
import { groupBy } from '../../../transforms/group-by.js';
import { callsOf, type Run } from '../../store/ownership/session-usage.js';
import type { Estimator } from '../../prices/estimator.js';
import type { TracedCall } from './trace.js';

export const TOKEN_KINDS = ['input', 'cacheWrite', 'cacheRead', 'output'] as const;

export type TokenKind = (typeof TOKEN_KINDS)[number];

export type Split = Record<TokenKind, number>;

/** For a model with no known price: how most providers price each kind, against input. */
export const USUAL_RATES: Split = { input: 1, cacheWrite: 1.25, cacheRead: 0.1, output: 5 };

export interface SplitCall {
  /** Absent for a call that only a copy or a sub-agent holds. */
  traced: TracedCall | undefined;
  dollars: Split;
  isInferred: boolean;
}

/** One for each call that is credited to the session. */
export function splitCosts(runs: Run[], traced: TracedCall[], estimator: Estimator | undefined): SplitCall[] {
  const take = callMatcher(traced);
  const calls: SplitCall[] = [];
  for (const run of runs) {
    // Calls whose cost a later sum holds have a cost of 0 themselves.
    let covered: SplitCall[] = [];
    for (const call of callsOf(run)) {
      const own = call.isCall ? take(call) : undefined;
      const stored = own?.usage.costs && sumOf(own.usage.costs) > 0 ? own.usage.costs : undefined;
      const split = { traced: own, dollars: { ...(stored ?? weightsOf(call, run, estimator)) }, isInferred: !stored };
      calls.push(split);
      if (call.isCall && call.cost === 0) {
        covered.push(split);
      } else if (call.isCall || !call.cost) {
        scaleTo(call.cost ?? (call.isCall ? estimator?.(call, run.model, call.callTime) : 0) ?? 0, [split]);
      } else {
        scaleTo(call.cost, [...covered, split]);
        covered = [];
      }
    }
    scaleTo(0, covered);
  }
  return calls;
}

/** By its counts, and then its time: a reply that another program wrote is stored a moment after its call. */
function callMatcher(traced: TracedCall[]): (call: Call) => TracedCall | undefined {
  const keyOf = (usage: Usage): string => TOKEN_KINDS.map((kind) => usage[kind]).join();
  const byCounts = groupBy(traced, ({ usage }) => [keyOf(usage)]);
  return (call) => {
    const candidates = byCounts.get(keyOf(call)) ?? [];
    const at = candidates.findIndex(({ time }) => time === call.time || (time ?? 0) > (call.time ?? Infinity));
    return at < 0 ? undefined : candidates.splice(at, 1)[0];
  };
}

export function sumOf(split: Split): number {
  return TOKEN_KINDS.reduce((sum, kind) => sum + split[kind], 0);
}

/** What each kind would cost alone, at the tier of the whole call. */
function weightsOf(call: Call, { model }: Run, estimator: Estimator | undefined): Split {
  const priceOf = (part: Partial<Usage>): number =>
    estimator?.({ ...NO_TOKENS, promptTokens: contextOf(call), ...part }, model, call.callTime) ?? 0;
  const fee = priceOf({});
  const listed = splitBy(
    (kind) => priceOf({ [kind]: call[kind], cacheWrite1h: kind === 'cacheWrite' ? call.cacheWrite1h : 0 }) - fee,
  );
  return sumOf(listed) > 0 ? listed : splitBy((kind) => call[kind] * USUAL_RATES[kind]);
}

function splitBy(amountOf: (kind: TokenKind) => number): Split {
  return Object.fromEntries(TOKEN_KINDS.map((kind) => [kind, amountOf(kind)])) as Split;
}

function scaleTo(dollars: number, calls: SplitCall[]): void {
  const sum = calls.reduce((all, call) => all + sumOf(call.dollars), 0);
  for (const call of calls) for (const kind of TOKEN_KINDS) call.dollars[kind] *= sum > 0 ? dollars / sum : 0;
}
