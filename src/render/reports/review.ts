// A review in words, for every format: the money and its change, then why, then what to do.
import { DAY_MS } from '../../../transforms/rules/time.js';
import type { Change, Changes } from '../../reports/review/changes.js';
import type { Review } from '../../reports/review/review.js';
import type { Savings, Waste } from '../../reports/review/waste.js';
import { unknownCalls, type UsageFigures } from '../../reports/usage/usage.js';
import { formatCount, formatDollars, formatDuration, formatGrowth, formatShare, plural } from '../figures.js';
import type { Sheet } from '../sheet.js';
import type { ShortId } from '../../store/sessions/short-id.js';
import { describeCalls, describeSplit, formatSpend } from '../spend.js';
import { minuteOf, type Screen, type Style } from '../text/screen.js';

const SET_NAMES: Record<keyof Changes, string> = {
  models: 'model',
  jobs: 'job',
  projects: 'project',
  sessions: 'session',
};

export const SETS = Object.keys(SET_NAMES) as (keyof Changes)[];

export interface ChangeRow extends Change {
  set: keyof Changes;
}

type Compared = Pick<Change, 'current' | 'previous' | 'change'>;

/** Such as `$48.20`, `in 7 days` and `up $17.10 (55%) from $31.10`. */
export function headlineOf(review: Review): [spend: string, span: string, trend: string] {
  return [formatSpend(review.current), `in ${spanOf(review)}`, trendOf(review)];
}

function spanOf({ since, until }: Review): string {
  const length = Date.parse(until) - Date.parse(since);
  // A change of the clocks makes a day an hour longer or shorter.
  const days = Math.round(length / DAY_MS);
  if (days >= 2 || (days === 1 && Math.abs(length - DAY_MS) < 60_000)) return plural(days, 'day');
  return length < 3_600_000 ? formatDuration(length) : plural(Math.round(length / 3_600_000), 'hour');
}

function trendOf(review: Review): string {
  const { previous, change } = review;
  if (!hasPrevious(review)) return 'with no calls in the period before';
  if (!isComparable(review)) return `against ${formatSpend(previous)} in the period before`;
  if (change === 0) return 'the same as in the period before';
  const ratio = Math.abs(change) / previous.totalCost;
  const share = previous.totalCost === 0 ? '' : ` (${formatGrowth(ratio)})`;
  return `${change > 0 ? 'up' : 'down'} ${sizeOf(review)}${share} from ${formatSpend(previous)}`;
}

export function hasPrevious({ previous }: Review): boolean {
  return previous.calls + previous.unmeteredCalls + previous.totalCost > 0;
}

function isUnknown(figures: UsageFigures): boolean {
  return figures.totalCost === 0 && unknownCalls(figures) + figures.unmeteredCalls > 0;
}

function isComparable({ current, previous }: Compared): boolean {
  return !isUnknown(current) && !isUnknown(previous);
}

function sizeOf({ current, previous, change }: Compared): string {
  return (current.estimatedCalls || previous.estimatedCalls ? '~' : '') + formatDollars(Math.abs(change));
}

export function formatChange(row: Compared): string {
  return isComparable(row) ? `${row.change < 0 ? '-' : '+'}${sizeOf(row)}` : '?';
}

export function trendStyle(row: Compared): Style | undefined {
  return !isComparable(row) || row.change === 0 ? undefined : row.change > 0 ? 'red' : 'green';
}

export function periodLine(screen: Screen, { since, until, current }: Review): string {
  return `${minuteOf(screen, since)} to ${minuteOf(screen, until)} · ${describeCalls(current)}`;
}

export function changesTitle(review: Review): string {
  return hasPrevious(review) ? 'What changed' : 'Where it went';
}

/** The largest of a set. The calls that belong to no job or project explain nothing. */
export function changesIn({ changes }: Review, set: keyof Changes, limit: number): ChangeRow[] {
  return changes[set]
    .filter((row) => row.name !== null && (row.change !== 0 || !isComparable(row)))
    .slice(0, limit)
    .map((row) => ({ ...row, set }));
}

export function nameOf({ set, name, title }: ChangeRow, shortId: ShortId): string {
  return set === 'sessions' ? `${shortId(name!)} ${title ?? ''}`.trimEnd() : name!;
}

export function changesSheet(review: Review, rows: ChangeRow[], shortId: ShortId): Sheet<ChangeRow> {
  const now = { title: 'NOW', cell: ({ current }: ChangeRow) => formatSpend(current), align: 'right' } as const;
  return {
    title: changesTitle(review),
    columns: [
      { title: 'BY', cell: ({ set }) => SET_NAMES[set], style: 'dim' },
      { title: 'NAME', cell: (row) => nameOf(row, shortId), shrinksTo: 16, isPath: ({ set }) => set === 'projects' },
      ...(hasPrevious(review)
        ? ([
            {
              title: 'BEFORE',
              cell: ({ previous }) => formatSpend(previous),
              align: 'right',
              style: 'dim',
              optional: 2,
            },
            { ...now, optional: 1 },
            { title: 'CHANGE', cell: formatChange, align: 'right', style: trendStyle },
          ] satisfies Sheet<ChangeRow>['columns'])
        : [{ ...now, title: 'COST' }]),
    ],
    rows,
    notes: [],
    fields: [],
  };
}

/** Savings are always inferred. */
export function formatSavings({ cost, callsWithoutPrice }: Savings): string {
  return cost === null ? 'unpriced' : `~${formatDollars(cost)}${callsWithoutPrice > 0 ? '+' : ''}`;
}

export function wasteTitle({ wasteTotals, current }: Review): string {
  const { items, cost, calls } = wasteTotals;
  if (items === 0) return 'No waste found';
  if (!cost) return `Waste in ${plural(calls, 'call')} with no price`;
  return `${formatSavings(wasteTotals)} (${formatShare(cost / current.totalCost)}) could have been saved`;
}

export const NO_WASTE = 'Looked for loops, repeated failures, idle runs, cache misses and huge contexts.';

/** Whose it is: a job's name, a conversation's title, or an agent. */
export function ownerOf({ title, agent }: Waste): string | undefined {
  return title ?? (agent && `agent ${agent}`);
}

export function describeRest({ waste, wasteTotals }: Review): string[] {
  const items = wasteTotals.items - waste.length;
  if (items === 0) return [];
  const cost = waste.reduce((left, item) => left - (item.cost ?? 0), wasteTotals.cost ?? 0);
  const worth = cost > 1e-9 ? `, for ~${formatDollars(cost)}` : '';
  return [`${formatCount(items)} more${worth}: --limit ${wasteTotals.items} lists all.`];
}

/** What the figures are made of, and what they leave out. */
export function priceNotes({ current, previous }: Review): string[] {
  const before = unknownCalls(previous);
  const parts = [...describeSplit(current), ...(before > 0 ? [`Before, ${plural(before, 'call')} had no price.`] : [])];
  return parts.length > 0 ? [parts.join(' ')] : [];
}

/** For CSV: the total, each change and each item of waste, told apart by `section`. */
export function reviewRecords(review: Review): Sheet<object> {
  const dollars = (figures: UsageFigures): number | undefined => (isUnknown(figures) ? undefined : figures.totalCost);
  const compared = (row: Compared) => ({
    current: dollars(row.current),
    previous: dollars(row.previous),
    change: isComparable(row) ? row.change : undefined,
    calls: row.current.calls,
    callsWithoutPrice: unknownCalls(row.current),
  });
  return {
    title: 'Review',
    columns: [],
    rows: [
      { section: 'total', ...compared(review) },
      ...SETS.flatMap((set) =>
        review.changes[set].map((row) => ({ section: SET_NAMES[set], ...row, ...compared(row) })),
      ),
      ...review.waste.map((item) => ({ section: 'waste', name: item.kind, ...item })),
    ],
    notes: [],
    // oxfmt-ignore
    fields: [
      'section', 'name', 'title', 'current', 'previous', 'change', 'calls', 'callsWithoutPrice', 'cost', 'sessionId',
      'message', 'remedy', 'command',
    ],
  };
}
