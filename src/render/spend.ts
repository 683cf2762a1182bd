// What something cost, where recorded and estimated dollars share one cell. They are never added up.
import type { UsageTotals } from '../../transforms/events.js';
import type { Gap } from '../sources/problems.js';
import { formatCost, formatDollars, plural } from './figures.js';
import type { Estimate } from './view.js';

const GAP_WORDING: Record<Gap['code'], (sessions: string) => string> = {
  unmetered: (sessions) => `replies with no tokens in ${sessions}`,
  'partial-usage': (sessions) => `calls with only some of their tokens in ${sessions}`,
  unitemized: (sessions) => `more in the program's own total for ${sessions}`,
  'missing-transcript': (sessions) => `no transcript for ${sessions}`,
  'kept-elsewhere': (sessions) => `another program's log not found for ${sessions}`,
  'lost-parent': (sessions) => `calls copied from a log that is gone in ${sessions}`,
  'unknown-records': (sessions) => `records with token counts not understood in ${sessions} (see clawparse check)`,
};

/** Such as `$1.20`, `~$0.40` or `$1.20 + ~$0.40`. A last `+` marks calls that have no price at all. */
export function formatSpend(figures: UsageTotals & Estimate): string {
  const { cost, calls, unpricedCalls, unmeteredCalls, estimatedCost = 0, estimatedCalls = 0 } = figures;
  if (calls === 0 && cost === 0 && unmeteredCalls > 0) return 'unmetered';
  if (estimatedCalls === 0) return formatCost(figures);
  const estimate = `~${formatDollars(estimatedCost)}${unpricedCalls > estimatedCalls ? '+' : ''}`;
  return cost > 0 ? `${formatDollars(cost)} + ${estimate}` : estimate;
}

/** Such as `12 calls` or `12 calls, 3 unmetered`. */
export function describeCalls({ calls, unmeteredCalls }: UsageTotals): string {
  return plural(calls, 'call') + (unmeteredCalls > 0 ? `, ${unmeteredCalls} unmetered` : '');
}

/** One short line, or none. JSON has each gap in full. */
export function describeGaps(gaps: Gap[]): string[] {
  const parts = Object.entries(GAP_WORDING).flatMap(([code, wording]) => {
    const sessions = new Set(gaps.filter((gap) => gap.code === code).map((gap) => gap.sessionId ?? gap.message));
    return sessions.size > 0 ? wording(plural(sessions.size, 'session')) : [];
  });
  return parts.length > 0 ? [`Some spend is missing: ${parts.join('; ')}.`] : [];
}
