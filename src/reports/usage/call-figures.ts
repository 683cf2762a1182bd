// Adds up calls one by one, for the reports whose rows are smaller than a run of calls.
import { addCall, addSpend, addTotals, emptyTotals, roundDollars } from '../../../transforms/rules/usage.js';
import { Call, KINDS } from '../../scan/tables/call-rows.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';
import { callsOf, type CallRange, type Run } from '../../store/ownership/session-usage.js';
import type { Snapshot } from '../../store/store.js';
import type { Estimator } from '../../prices/estimator.js';
import type { Tally, UsageFigures, UsageOptions } from './usage.js';

export type EstimateOptions = Pick<UsageOptions, 'estimate' | 'prices'>;

/** Undefined unless it is asked for and some call needs it, since the price list is slow to load. */
export async function estimatorFor(
  sessions: StoredSession[],
  { estimate, prices }: EstimateOptions,
  { deleted }: Pick<Snapshot, 'deleted'> = {},
): Promise<Estimator | undefined> {
  const isNeeded =
    (estimate || prices) && (deleted?.length || sessions.some(({ session }) => session.usage.unpricedCalls > 0));
  return isNeeded ? (await import('../../prices/estimator.js')).createEstimator(prices) : undefined;
}

/** For a session's events, which lack the rates that its app's own figure implies. The store's calls have those. */
export function withLoggedRates(estimator: Estimator, stored: StoredSession): Estimator {
  return (usage, name, time) => {
    const models = stored.usage.ranges.flatMap((range) => range.models);
    return estimator(
      usage,
      models.find(({ model, loggedRate }) => model === name.model && loggedRate !== undefined) ?? name,
      time,
    );
  };
}

const reused = new Call();

export function addRows(
  figures: Tally,
  range: CallRange,
  from: number,
  end: number,
  estimator: Estimator | undefined,
): void {
  const { rows } = range;
  for (let row = from; row < end; row++) addRow(figures, reused.read(rows, row), range, estimator);
}

export function addRow(figures: Tally, call: Call, { models }: CallRange, estimator: Estimator | undefined): void {
  if (call.isCall) addCall(figures, call);
  else addSpend(figures, call);
  if (call.kind === KINDS.unmetered) figures.unmeteredCalls++;
  const estimate =
    call.isCall && call.cost === undefined ? estimator?.(call, models[call.model]!, call.callTime) : undefined;
  if (estimate !== undefined) addEstimate(figures, { estimatedCost: estimate, estimatedCalls: 1 });
}

export function figuresOfRuns(runs: Run[], estimator: Estimator | undefined): UsageFigures {
  const figures: Tally = emptyTotals();
  for (const run of runs) {
    if (run.totals.unpricedCalls === 0) addTotals(figures, run.totals);
    else for (const call of callsOf(run)) addRow(figures, call, run.range, estimator);
  }
  return roundFigures(figures);
}

export function sumFigures(parts: Tally[]): UsageFigures {
  const sum: Tally = emptyTotals();
  for (const part of parts) addFigures(sum, part);
  return roundFigures(sum);
}

export function addFigures(sum: Tally, part: Tally): void {
  addTotals(sum, part);
  if (part.estimatedCost !== undefined) addEstimate(sum, part);
}

/** Rounds the dollars and sets `totalCost`. Mutates the tally. */
export function roundFigures<Figures extends Tally>(tally: Figures): Figures & UsageFigures {
  const figures = tally as Figures & UsageFigures;
  figures.cost = roundDollars(figures.cost);
  if (figures.estimatedCost !== undefined) figures.estimatedCost = roundDollars(figures.estimatedCost);
  figures.totalCost = roundDollars(figures.cost + (figures.estimatedCost ?? 0));
  return figures;
}

export function addEstimate(figures: Tally, { estimatedCost = 0, estimatedCalls = 0 }: Partial<Tally>): void {
  figures.estimatedCost = (figures.estimatedCost ?? 0) + estimatedCost;
  figures.estimatedCalls = (figures.estimatedCalls ?? 0) + estimatedCalls;
}
