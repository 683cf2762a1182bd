import { shellCommand } from '../../../transforms/rules/show-command.js';
import { listOf } from '../../apps/roots.js';
import type { Filters } from '../../store/filters.js';
import type { Snapshot } from '../../store/store.js';
import { Calendar } from '../calendar.js';
import { locationFlags, type CommandLocation } from '../commands.js';
import { reportUsage, unknownCalls, type UsageOptions } from '../usage/usage.js';
import type { Alert } from './alerts.js';

/** So many US dollars for each calendar day, week from Monday, or month. */
export interface Budget {
  dollars: number;
  per: 'day' | 'week' | 'month';
}

const BUDGET = /^\$?(\d+(?:\.\d+)?|\.\d+)\s*\/\s*(day|week|month)$/;

/** One call just after midnight says little, so a projection takes at least this share of the period as gone. */
const MIN_ELAPSED = 0.1;

export function parseBudget(text: string): Budget {
  const [, dollars, per] = BUDGET.exec(text.trim()) ?? [];
  if (!per)
    throw new RangeError(`"${text}" is not a budget. Give dollars and a period: 50/month, 12/week or 2.50/day.`);
  return { dollars: Number(dollars), per: per as Budget['per'] };
}

/** For the period that holds `until`, or the present. `since` plays no part. */
export async function budgetAlert(
  snapshot: Snapshot,
  { dollars, per }: Budget,
  options: UsageOptions & CommandLocation,
): Promise<Alert | undefined> {
  const now = Math.min(Date.now(), (options.until?.getTime() ?? Infinity) - 1);
  const calendar = new Calendar(options.timezone);
  const { start, end } = calendar.periodAround(now, per);
  const { totals } = await reportUsage(snapshot, { ...options, since: new Date(start), by: [per] });
  const spent = totals.totalCost;
  const projected = spent / Math.max(MIN_ELAPSED, (now - start) / (end - start));
  if (projected <= dollars) return undefined;

  const isPassed = spent > dollars;
  const estimate = totals.estimatedCost ? `, of which ~${money(totals.estimatedCost)} is estimated` : '';
  const unknown = unknownCalls(totals) > 0 ? ` Calls with no price are left out: ${unknownCalls(totals)}.` : '';
  const verdict = isPassed ? 'is passed' : `is on course to be passed, at ~${money(projected)}`;
  const firstDay = calendar.format(start).slice(0, 10);
  const usage = ['usage', '--since', firstDay, '--by', 'session', ...scopeFlags(options), ...locationFlags(options)];
  return {
    code: 'budget',
    timestamp: new Date(now).toISOString(),
    message: `The budget of ${money(dollars)} a ${per} ${verdict}: ${totals.estimatedCalls ? '~' : ''}${money(spent)} is spent${estimate}.${unknown}`,
    usage: totals,
    budget: { dollars, per, spent, projected, isPassed },
    command: shellCommand(['clawparse', ...usage]),
    causes: [`budget:${dollars}/${per}:${firstDay}:${isPassed ? 'passed' : 'projected'}`],
  };
}

function scopeFlags({ agent, kind, channel, session, project, timezone }: Filters & UsageOptions): string[] {
  return Object.entries({ agent, kind, channel, session, project, timezone }).flatMap(([flag, values]) =>
    listOf<string>(values).flatMap((value) => [`--${flag}`, value]),
  );
}

function money(dollars: number): string {
  return `$${dollars.toFixed(dollars < 0.1 ? 4 : 2)}`;
}
