import type { UsageTotals } from '../../transforms/events.js';
import type { ModelName } from '../../transforms/rules/entry.js';
import { addTotals, emptyTotals, roundCost, sumTotals } from '../../transforms/rules/usage.js';
import type { Session } from '../store/describe.js';
import { scopeFilter, timeFilter, type Filters } from '../store/filters.js';
import { addToTotals } from '../store/ledger.js';
import type { StoredSession } from '../store/sessions.js';
import type { Snapshot } from '../store/store.js';
import { Calendar } from './calendar.js';
import { coverageOf, type Coverage } from './query.js';
import { DIMENSION_NAMES, DIMENSIONS, isTimeDimension, type CallFacts, type Dimension } from './usage-dimensions.js';

export interface UsageOptions extends Filters {
  /** By default `['day']`. */
  by?: Dimension[] | undefined;
  /** An IANA name; by default, the machine's zone. */
  timezone?: string | undefined;
}

/** Has a field for each dimension asked for: null where its calls have no such thing. A week is named by its Monday. */
export type UsageRow = Partial<Record<Dimension, string | null>> & { title?: string | null } & UsageTotals;

export interface UsageReport extends Coverage {
  by: Dimension[];
  /** In order of time, then of cost. */
  rows: UsageRow[];
  totals: UsageTotals;
}

/** A run of calls that no dimension tells apart. */
interface Run extends CallFacts {
  totals: UsageTotals;
}

export function reportUsage(snapshot: Snapshot, options: UsageOptions): UsageReport {
  const { by = ['day'] } = options;
  const unknown = by.find((dimension) => !DIMENSION_NAMES.includes(dimension));
  if (unknown) throw new RangeError(`Cannot group by "${String(unknown)}". Use: ${DIMENSION_NAMES.join(', ')}.`);
  const calendar = new Calendar(options.timezone);
  const isInScope = scopeFilter(options);
  const isInTime = timeFilter(options);
  const rows = new Map<string, UsageRow>();
  for (const stored of snapshot.sessions) {
    if (!isInScope(stored.session)) continue;
    for (const run of runsOf(stored, stored.session, calendar, isInTime)) addTotals(rowOf(run, by, rows), run.totals);
  }
  const sorted = [...rows.values()].map(roundCost).sort(rowOrder(by));
  return { by, rows: sorted, totals: sumTotals(rows.values()), ...coverageOf(snapshot) };
}

/** Neighbouring calls nearly always share a row, so a row is looked up once for each run of them. */
function runsOf(
  { account }: StoredSession,
  session: Session,
  calendar: Calendar,
  isInTime: (time: number | undefined) => boolean,
): Run[] {
  const runs: Run[] = [];
  let run: Run | undefined;
  let runModel: ModelName | undefined;
  account.forEachCall((call, model) => {
    const { time, isHeartbeat } = call;
    if (!isInTime(time)) return;
    const day = time === undefined ? undefined : calendar.dayNumber(time);
    if (!run || run.day !== day || runModel !== model || run.isHeartbeat !== isHeartbeat) {
      runModel = model;
      runs.push(
        (run = { day, provider: model.provider, model: model.model, session, isHeartbeat, totals: emptyTotals() }),
      );
    }
    addToTotals(run.totals, call);
  });
  return runs;
}

function rowOf(facts: CallFacts, by: Dimension[], rows: Map<string, UsageRow>): UsageRow {
  const values = by.map((dimension) => DIMENSIONS[dimension](facts) ?? null);
  const key = JSON.stringify(values);
  let row = rows.get(key);
  if (!row) {
    const names = Object.fromEntries(by.map((dimension, at) => [dimension, values[at]]));
    const title = by.includes('session') ? { title: facts.session.title ?? null } : {};
    rows.set(key, (row = { ...names, ...title, ...emptyTotals() }));
  }
  return row;
}

function rowOrder(by: Dimension[]): (a: UsageRow, b: UsageRow) => number {
  const times = by.filter(isTimeDimension);
  const compare = (dimensions: Dimension[], a: UsageRow, b: UsageRow): number => {
    const differing = dimensions.find((dimension) => a[dimension] !== b[dimension]);
    return differing === undefined ? 0 : (a[differing] ?? '') < (b[differing] ?? '') ? -1 : 1;
  };
  return (a, b) => compare(times, a, b) || b.cost - a.cost || b.totalTokens - a.totalTokens || compare(by, a, b);
}
