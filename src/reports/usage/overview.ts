// The data of the usage page: spend over time, the largest groups, and a breakdown of each.
import { groupBy as groupByKey } from '../../../transforms/group-by.js';
import { DAY_MS, dayName } from '../../../transforms/rules/time.js';
import { sumFigures } from './call-figures.js';
import { DIMENSIONS, PERIODS, withImplied, type Dimension } from './dimensions.js';
import type { GroupUsage, UsageFigures, UsageReport, UsageRow } from './usage.js';

const RANKED = ['project', 'app', 'model', 'kind', 'session', 'cron'] as const;
const RANKING_ROWS = 8;
const DETAIL_ROWS = 5;
/** Of each source of details, so that they do not grow with the store. The largest rows get them. */
const MAX_DETAILS = 100;
const MAX_COLUMNS = 120;
/** A few days would be a few very fat columns. */
const MIN_DAYS = 7;
const TREND_DAYS = 7;

/** `detail` is a place in `Overview#details`. */
export type LinkedRow = UsageRow & { detail?: number | undefined };

export interface Ranking {
  dimension: Dimension;
  rows: LinkedRow[];
  /** How many smaller rows are left out. */
  more: number;
}

export interface Detail {
  by: Dimension[];
  row: UsageRow;
  rankings: Ranking[];
}

export interface Days {
  first: string;
  last: string;
  figures: UsageFigures;
}

export interface Overview {
  totals: UsageFigures;
  /** The first and the last day with calls, or the one. */
  span: string[];
  /** The last days with calls, and as many before them. */
  trend: { length: number; current: Days; previous: Days } | undefined;
  period: keyof typeof PERIODS;
  /** Every period of the chart. A quiet one has no row. */
  columns: { name: string; row: LinkedRow | undefined }[];
  rankings: Ranking[];
  details: Detail[];
  /** The detail of each of the report's rows that has one, by the row's place. */
  rowDetails: [row: number, detail: number][];
}

export interface OverviewOptions {
  /** What the rows are ranked by. */
  amountOf: (figures: UsageFigures) => number;
  /** The first day that the report has whole, if it begins at a time. */
  firstDay: number | undefined;
}

export function overviewOf(
  report: UsageReport,
  groupBy: GroupUsage,
  { amountOf, firstDay }: OverviewOptions,
): Overview {
  const days = groupBy(['day']).rows.filter(({ day }) => day);
  const numbers = days.map(dayOf);
  const [first = 0, last = 0] = [numbers[0], numbers.at(-1)];
  const length = Math.max(MIN_DAYS, last - first + 1);
  const period = length <= MAX_COLUMNS ? 'day' : length <= MAX_COLUMNS * 7 ? 'week' : 'month';
  const periods: LinkedRow[] = groupBy([period]).rows.filter((row) => row[period]);
  const byName = new Map(periods.map((row) => [row[period]!, row]));
  // One wrong clock can put a call decades away, and then the gaps are not worth drawing.
  const names =
    days.length === 0 || length > MAX_COLUMNS * 31
      ? byName.keys()
      : new Set(Array.from({ length }, (_, at) => PERIODS[period](last - length + 1 + at)));

  const details = new Details(groupBy, amountOf);
  const rankings = RANKED.map((dimension) =>
    details.rank(dimension, groupBy(withFacts([dimension])).rows, RANKING_ROWS),
  );
  for (const { dimension, rows } of rankings)
    for (const [row, detail] of details.add([dimension], rows)) row.detail = detail;
  for (const [row, detail] of details.add([period], periods)) row.detail = detail;
  const ofTable = details.add(withImplied(report.by), report.rows);
  details.addSessions();
  return {
    totals: report.totals,
    span: days.length === 0 ? [] : [...new Set([first, last])].map(dayName),
    trend: trendOf(days, Math.min(TREND_DAYS, Math.floor((last - (firstDay ?? first) + 1) / 2))),
    period,
    columns: [...names].map((name) => ({ name, row: byName.get(name) })),
    rankings,
    details: details.all,
    rowDetails: [...ofTable].map(([row, detail]) => [report.rows.indexOf(row), detail]),
  };
}

function dayOf({ day }: UsageRow): number {
  return Date.parse(day!) / DAY_MS;
}

function trendOf(days: UsageRow[], length: number): Overview['trend'] {
  if (length < 1 || days.length === 0) return undefined;
  const endingOn = (last: number): Days => ({
    first: dayName(last - length + 1),
    last: dayName(last),
    figures: sumFigures(days.filter((row) => dayOf(row) > last - length && dayOf(row) <= last)),
  });
  const last = dayOf(days.at(-1)!);
  return { length, current: endingOn(last), previous: endingOn(last - length) };
}

/** A session has one app and one project, so grouping by them too adds no rows. */
function withFacts(by: Dimension[]): Dimension[] {
  return by.includes('session') ? [...new Set<Dimension>([...by, 'app', 'project'])] : by;
}

function keyOf(by: Dimension[], valueOf: (dimension: Dimension) => string | null | undefined): string {
  return JSON.stringify(by.map((dimension) => [dimension, valueOf(dimension) ?? null]));
}

class Details {
  readonly all: Detail[] = [];
  readonly #places = new Map<string, number>();
  readonly #groupBy: GroupUsage;
  readonly #largestFirst: (a: UsageRow, b: UsageRow) => number;

  constructor(groupBy: GroupUsage, amountOf: OverviewOptions['amountOf']) {
    this.#groupBy = groupBy;
    this.#largestFirst = (a, b) => amountOf(b) - amountOf(a);
  }

  rank(dimension: Dimension, rows: UsageRow[], limit: number): Ranking {
    const named = rows.filter((row) => row[dimension] !== null).sort(this.#largestFirst);
    return { dimension, rows: named.slice(0, limit), more: Math.max(0, named.length - limit) };
  }

  /** Gives the largest of the rows a detail, and returns where each is. */
  add<Row extends UsageRow>(by: Dimension[], rows: Row[]): Map<Row, number> {
    const key = (row: UsageRow): string => keyOf(by, (dimension) => row[dimension]);
    const largest = rows.toSorted(this.#largestFirst).slice(0, MAX_DETAILS);
    const wanted = new Set(largest.map(key).filter((one) => !this.#places.has(one)));
    const rowsBy = (more: Dimension[]): Map<string, UsageRow[]> => {
      const { rows: found } = this.#groupBy(withFacts([...by, ...more]), (call) =>
        wanted.has(keyOf(by, (dimension) => DIMENSIONS[dimension](call))),
      );
      return groupByKey(found, (row) => [key(row)]);
    };
    if (wanted.size > 0) {
      const parts = partsOf(by).map((dimension) => ({ dimension, found: rowsBy([dimension]) }));
      for (const [one, [row]] of rowsBy([])) {
        const rankings = parts.map(({ dimension, found }) => this.rank(dimension, found.get(one)!, DETAIL_ROWS));
        this.#places.set(one, this.all.push({ by, row: row!, rankings }) - 1);
      }
    }
    return new Map(largest.map((row) => [row, this.#places.get(key(row))!]));
  }

  /** For the sessions that the details list. */
  addSessions(): void {
    const rows = this.all.flatMap(
      ({ rankings }) => rankings.find(({ dimension }) => dimension === 'session')?.rows ?? [],
    );
    this.add(['session'], [...new Map(rows.map((row) => [row.session, row])).values()]);
    for (const row of rows) row.detail = this.#places.get(keyOf(['session'], () => row.session));
  }
}

function partsOf(by: Dimension[]): Dimension[] {
  const isOneSession = by.includes('session') || by.includes('conversation');
  const parts: Dimension[] = isOneSession ? ['model', 'day'] : ['session', by.includes('model') ? 'project' : 'model'];
  return parts.filter((dimension) => !by.includes(dimension));
}
