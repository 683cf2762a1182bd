// What counts as a model call, and how calls add up.
import type { ModelTotals, Usage, UsageTotals } from '../events.js';
import type { LazyMessage, LazyUsage } from '../lazy-events.js';

export function asAmount(value: unknown): number | undefined {
  // Adding zero turns -0 into 0.
  return typeof value === 'number' && value >= 0 && value <= Number.MAX_SAFE_INTEGER ? value + 0 : undefined;
}

/** Whether an assistant message with this usage is a model call. */
export function isCall(usage: Usage | undefined): usage is Usage {
  return usage !== undefined && usage.totalTokens > 0;
}

/**
 * Whether a reply that is no call should have been one: a real model gave it, and it did not fail. So should a
 * request that is known only to have been made.
 */
export function isUnmetered(event: LazyMessage | LazyUsage): boolean {
  if (event.type === 'usage')
    return event.call === true && event.usage.totalTokens === 0 && event.usage.cost === undefined;
  const { synthetic, stopReason, usage, continues, copiedFrom } = event;
  if (continues || copiedFrom !== undefined) return false;
  return !isCall(usage) && !synthetic && stopReason !== 'error' && stopReason !== 'aborted';
}

/** Whether the event accounts for its whole turn, so that the turn's replies need no tokens of their own. */
export function coversTurn(event: LazyMessage | LazyUsage): boolean {
  return event.type === 'usage' ? event.kind === undefined : event.usage?.promptTokens !== undefined;
}

/** The `kind` of what a tool spent. That may be the sum of a sub-agent which has a transcript of its own. */
export const TOOL_SPEND = 'tool';

/** Those that are billed otherwise than the standard one. */
export const SERVICE_TIERS: readonly string[] = ['fast', 'priority', 'flex', 'batch'];

export function asServiceTier(name: string | undefined): string | undefined {
  return name !== undefined && SERVICE_TIERS.includes(name) ? name : undefined;
}

/** What each kind of token costs on Claude, against input. */
export const CLAUDE_RATIOS = { input: 1, output: 5, cacheRead: 0.1, cacheWrite: 1.25 } as const;

/** How many of Claude's input tokens would cost the same. */
export function weighTokens({ input, output, cacheRead, cacheWrite }: Usage): number {
  const ratios = CLAUDE_RATIOS;
  return input + ratios.output * output + ratios.cacheRead * cacheRead + ratios.cacheWrite * cacheWrite;
}

export const NO_TOKENS: Usage = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0, totalTokens: 0 };

/** Totals have it once they are added up. No running total or stored state keeps it. */
interface TotalCost {
  totalCost: number;
}

export function emptyTotals(): UsageTotals {
  return {
    calls: 0,
    input: 0,
    output: 0,
    cacheRead: 0,
    cacheWrite: 0,
    totalTokens: 0,
    cost: 0,
    unpricedCalls: 0,
    unmeteredCalls: 0,
  };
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

/** The one rule for a `usage` event: its cost prices up to `pricedCalls` of its model's latest unpriced calls. */
export function callsPricedBy(pricedCalls: number, unpricedCalls: number): number {
  return Math.min(pricedCalls, unpricedCalls);
}

export function addTotals(totals: UsageTotals, part: UsageTotals): void {
  addSpend(totals, part);
  totals.calls += part.calls;
  totals.unpricedCalls += part.unpricedCalls;
  totals.unmeteredCalls += part.unmeteredCalls;
}

export function hasFigures({ totalTokens, cost, calls, unmeteredCalls }: UsageTotals): boolean {
  return totalTokens + cost + calls + unmeteredCalls > 0;
}

export function sumTotals(parts: Iterable<UsageTotals>): UsageTotals & TotalCost {
  const sum = emptyTotals();
  for (const part of parts) addTotals(sum, part);
  sum.cost = roundDollars(sum.cost);
  return Object.assign(sum, { totalCost: sum.cost });
}

/** A copy as it is given out. It has no estimate, so its `totalCost` is its `cost`. */
export function roundCost<Totals extends UsageTotals>(totals: Totals): Totals & TotalCost {
  const cost = roundDollars(totals.cost);
  return { ...totals, cost, totalCost: cost };
}

/** Drops the noise that adding binary fractions leaves in the last digits. */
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
