// What something cost, in words: one figure, what it is made of, and what it leaves out.
import type { UsageTotals } from '../../transforms/events.js';
import { addTo } from '../../transforms/group-by.js';
import { emptyTotals, roundDollars } from '../../transforms/rules/usage.js';
import { GAP_KINDS } from '../reports/gaps.js';
import type { Gap } from '../sources/problems.js';
import { formatDollars, plural } from './figures.js';
import type { Estimate } from './view.js';

type Spend = UsageTotals & Estimate;

/**
 * The one figure, recorded plus estimated: `$1.20`, or `~$1.60` where part is estimated. A last `+` marks calls that
 * have no price, and where no call has one it is `unpriced`, never `$0.00`.
 */
export function formatSpend(figures: Spend): string {
  const { cost, calls, unpricedCalls, estimatedCost = 0, estimatedCalls = 0 } = figures;
  if (!hasPrice(figures)) return calls === 0 ? 'unmetered' : 'unpriced';
  const dollars = formatDollars(roundDollars(cost + estimatedCost));
  return `${estimatedCalls > 0 ? '~' : ''}${dollars}${unpricedCalls > estimatedCalls ? '+' : ''}`;
}

/** False where the figure is unknown, as opposed to zero. */
function hasPrice(figures: Spend): boolean {
  return hasRecordedCost(figures) || Boolean(figures.estimatedCalls);
}

function hasRecordedCost({ cost, calls, unpricedCalls, unmeteredCalls }: Spend): boolean {
  return cost > 0 || calls > unpricedCalls || calls + unmeteredCalls === 0;
}

/** For CSV, without the dollars that are unknown: a spreadsheet would take their 0 for free. */
export function knownFigures(figures: Spend): Record<string, unknown> {
  return {
    ...figures,
    ...(!hasRecordedCost(figures) && { cost: undefined }),
    ...(!figures.estimatedCalls && figures.unpricedCalls > 0 && { estimatedCost: undefined }),
    ...(!hasPrice(figures) && { totalCost: undefined, estimatedCost: undefined }),
  };
}

/**
 * The line below the figure, such as `$1.20 recorded + ~$0.40 estimated for 3 calls; 2 calls have no price (+).`
 * None where every call has a recorded cost.
 */
export function describeSplit(figures: Spend): string[] {
  const { cost, unpricedCalls, estimatedCost = 0, estimatedCalls = 0 } = figures;
  if (unpricedCalls === 0) return [];
  const unknown = unpricedCalls - estimatedCalls;
  const known = [
    hasRecordedCost(figures) && `${formatDollars(cost)} recorded`,
    estimatedCalls > 0 && `~${formatDollars(estimatedCost)} estimated for ${plural(estimatedCalls, 'call')}`,
  ].filter(Boolean);
  const rest = `${plural(unknown, 'call')} ${unknown === 1 ? 'has' : 'have'} no price${known.length > 0 ? ' (+)' : ''}`;
  return [`${[known.join(' + '), unknown > 0 && rest].filter(Boolean).join('; ')}.`];
}

/** Such as `12 calls` or `12 calls, 3 unmetered`. */
export function describeCalls({ calls, unmeteredCalls }: UsageTotals): string {
  return plural(calls, 'call') + (unmeteredCalls > 0 ? `, ${unmeteredCalls} unmetered` : '');
}

/** What is missing and what to do, in a line for each piece of advice however many gaps there are. JSON has each. */
export function describeGaps(gaps: Gap[]): string[] {
  const byAdvice = new Map<string, string[]>();
  for (const [code, { what, advice }] of Object.entries(GAP_KINDS)) {
    const own = gaps.filter((gap) => gap.code === code);
    if (own.length === 0) continue;
    const sessions = plural(new Set(own.map((gap) => gap.sessionId ?? gap.message)).size, 'session');
    const lost = lossOf(own);
    addTo(byAdvice, advice, `${what(sessions, plural(lost.totalTokens, 'token'))}${describeLoss(lost)}.`);
  }
  return [...byAdvice].map(([advice, missing]) => `Incomplete: ${missing.join(' ')} ${advice}`);
}

function lossOf(gaps: Gap[]): Spend {
  const lost = { ...emptyTotals(), estimatedCost: 0, estimatedCalls: 0 };
  for (const field of ['calls', 'totalTokens', 'cost', 'unpricedCalls', 'estimatedCost', 'estimatedCalls'] as const)
    for (const gap of gaps) lost[field] += gap[field] ?? 0;
  return lost;
}

/** Such as `, so 12 calls ($1.20) are left out`, for gaps that have figures. */
function describeLoss(lost: Spend): string {
  if (lost.calls === 0) return '';
  const dollars = hasPrice(lost) ? ` (${formatSpend(lost)})` : '';
  return `, so ${plural(lost.calls, 'call')}${dollars} ${lost.calls === 1 ? 'is' : 'are'} left out`;
}
