import type { UsageTotals } from '../../../transforms/events.js';
import { emptyTotals, hasFigures } from '../../../transforms/rules/usage.js';
import type { PeriodOf } from '../../scan/call-math.js';
import { hasScope, partFilter, scopeFilter, storedFilter, timeFilter, type Filters } from '../../store/filters.js';
import { conversationAt } from '../../store/sessions/conversations.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';
import type { Snapshot } from '../../store/store.js';
import { callsOf, type Run as CallRun } from '../../store/ownership/session-usage.js';
import { Calendar } from '../calendar.js';
import { coverageOfSome, type Coverage } from '../query.js';
import { blockFinder, utcHourAround, type BlockOf } from './blocks.js';
import { addEstimate, addFigures, roundFigures } from './call-figures.js';
import {
  blockFields,
  DIMENSION_NAMES,
  DIMENSIONS,
  isTimeDimension,
  titleField,
  withImplied,
  type BlockFields,
  type CallFacts,
  type Dimension,
} from './dimensions.js';
import type { Estimator, Prices } from '../../prices/estimator.js';

export interface UsageOptions extends Filters {
  /** By default `['day']`. */
  by?: Dimension[] | undefined;
  /** An IANA name; by default, the machine's zone. */
  timezone?: string | undefined;
  /** Counts a sub-agent's calls as those of the session that spawned it. */
  rollup?: boolean | undefined;
  /** Estimates what the unpriced calls cost, from list prices. */
  estimate?: boolean | undefined;
  /** The user's own prices, which come before list prices. Giving them asks for an estimate. */
  prices?: Prices | undefined;
}

/** Figures that are still being added up. `roundFigures` completes them. */
export interface Tally extends UsageTotals {
  /** On request: US dollars for the unpriced calls whose model has a known price. Never part of `cost`. */
  estimatedCost?: number;
  /** How many of the `unpricedCalls` that covers. */
  estimatedCalls?: number;
}

export interface UsageFigures extends Tally {
  /** US dollars, recorded plus estimated. Without an estimate, it equals `cost`. */
  totalCost: number;
}

/**
 * Has a field for each dimension asked for: null where its calls have no such thing. A week is named by its Monday,
 * and a block by the time that it opened. A block's row has its `app` too.
 */
export type UsageRow = Partial<Record<Dimension, string | null>> & { title?: string | null } & BlockFields &
  UsageFigures;

export interface UnpricedModel {
  provider: string | null;
  model: string | null;
  calls: number;
}

export interface UsageReport extends Coverage {
  by: Dimension[];
  /** In order of time, then of cost. */
  rows: UsageRow[];
  totals: UsageFigures;
  /** The models with calls that have neither a cost nor an estimate, those with most first. */
  unpricedModels: UnpricedModel[];
}

/** With `keeps`, the rows are of those calls alone. */
export type GroupUsage = (by?: Dimension[], keeps?: (call: CallFacts) => boolean) => UsageReport;

/** A run of calls that no dimension tells apart. */
interface Run extends CallFacts {
  figures: Tally;
}

interface Counting {
  calendar: Calendar;
  isByHour: boolean;
  blockOf: BlockOf | undefined;
  periodOf: PeriodOf;
  isInTime: (time: number | undefined) => boolean;
  estimator: Estimator | undefined;
}

export async function reportUsage(snapshot: Snapshot, options: UsageOptions): Promise<UsageReport> {
  return (await tallyUsage(snapshot, options))(options.by);
}

/** Goes through the calls once, and gives a function that groups them in any way. */
export async function tallyUsage(snapshot: Snapshot, options: UsageOptions): Promise<GroupUsage> {
  const { estimate, prices, rollup } = options;
  const estimator =
    estimate || prices ? (await import('../../prices/estimator.js')).createEstimator(prices) : undefined;
  const calendar = new Calendar(options.timezone);
  const isByHour = options.by?.includes('hour') === true;
  const blockOf = options.by?.includes('block') ? blockFinder(snapshot.sessions) : undefined;
  const periodOf = periodFinder(calendar, options);
  const counting = { calendar, isByHour, blockOf, isInTime: timeFilter(options), periodOf, estimator };
  const [isInScope, isPartInScope] = [scopeFilter(options), partFilter(options)];
  const ownerOf = rollup ? ownerFinder(snapshot.sessions) : (stored: StoredSession) => stored;
  const [isScoped, overlaps] = [hasScope(options), storedFilter({ since: options.since, until: options.until })];
  const runs: Run[] = [];
  const unmetered = new Map<StoredSession, number>();
  for (const stored of snapshot.sessions) {
    const owner = ownerOf(stored);
    if (isScoped && !isInScope(owner.label)) continue;
    let replies = 0;
    for (const run of runsOf(stored, owner, counting)) {
      if (isScoped && !isPartInScope(owner.label, run)) continue;
      runs.push(run);
      replies += run.figures.unmeteredCalls;
    }
    if (replies > 0 || (snapshot.gaps.length > 0 && overlaps(stored))) unmetered.set(stored, replies);
  }
  const totals = noFigures(estimator);
  for (const { figures } of runs) addFigures(totals, figures);
  const whole = {
    totals: roundFigures(totals),
    unpricedModels: unpricedModelsOf(runs),
    ...coverageOfSome(snapshot, unmetered, options, estimator),
  };
  return (by = ['day'], keeps) => ({ by, rows: group(keeps ? runs.filter(keeps) : runs, withImplied(by)), ...whole });
}

/** The `totalCost` of a tally. */
export function spendOf({ cost, estimatedCost = 0 }: Tally): number {
  return cost + estimatedCost;
}

/** The calls that have neither a cost nor an estimate. */
export function unknownCalls({ unpricedCalls, estimatedCalls = 0 }: Tally): number {
  return unpricedCalls - estimatedCalls;
}

/** A sub-agent belongs to its nearest ancestor that is not one, or else to the last that is still stored. */
function ownerFinder(sessions: StoredSession[]): (stored: StoredSession) => StoredSession {
  const byId = new Map<string | undefined, StoredSession>(sessions.map((stored) => [stored.label.id, stored]));
  const owners = new Map<StoredSession, StoredSession>();
  return (stored) => {
    const visited = new Set<StoredSession>();
    let owner = stored;
    while (!owners.has(owner) && owner.label.kind === 'subagent' && !visited.has(owner)) {
      visited.add(owner);
      owner = byId.get(owner.label.parentId) ?? owner;
    }
    owner = owners.get(owner) ?? owner;
    for (const descendant of visited) owners.set(descendant, owner);
    return owner;
  };
}

/** Most calls of a session share a row, so a row is looked up once for each run of them. */
function runsOf(stored: StoredSession, owner: StoredSession, counting: Counting): Run[] {
  const runs: Run[] = [];
  for (const run of stored.usage.runs(counting.periodOf)) {
    const { time, isHeartbeat, totals } = run;
    if (!counting.isInTime(time) || !hasFigures(totals)) continue;
    const day = time === undefined ? undefined : counting.calendar.dayNumber(time);
    const figures = counting.estimator ? estimated(run, counting.estimator) : totals;
    const hour = time !== undefined && counting.isByHour ? counting.calendar.hourNumber(time) : undefined;
    const conversation = owner === stored ? run.conversation + 1 : conversationAt(owner, stored.created);
    const block = time === undefined ? undefined : counting.blockOf?.(stored, time);
    const { provider, model, gitBranch } = run.model;
    runs.push({ day, hour, block, provider, model, gitBranch, owner, isHeartbeat, conversation, figures });
  }
  return runs;
}

/** A run must lie within one day, hour or block, and on one side of each time filter. */
function periodFinder(calendar: Calendar, { since, until, by = [] }: UsageOptions): PeriodOf {
  const [isByHour, isByBlock] = [by.includes('hour'), by.includes('block')];
  const cuts = [since, until].flatMap((date) => date?.getTime() ?? []);
  return (time) => {
    if (time === 0) return { start: 0, end: 1 };
    const period = isByHour ? calendar.sameHourAround(time) : calendar.sameDayAround(time);
    for (const cut of isByBlock ? [...cuts, ...Object.values(utcHourAround(time))] : cuts) {
      if (cut <= time) period.start = Math.max(period.start, cut);
      else period.end = Math.min(period.end, cut);
    }
    return period;
  };
}

function estimated(run: CallRun, estimator: Estimator): Tally {
  // Not a spread with more fields, which V8 makes a dictionary of five times the size.
  const figures = Object.assign(run.totals, { estimatedCost: 0, estimatedCalls: 0 });
  for (const call of run.totals.unpricedCalls > 0 ? callsOf(run) : []) {
    const isUnpriced = call.cost === undefined && call.isCall;
    const estimate = isUnpriced ? estimator(call, run.model, call.callTime) : undefined;
    if (estimate !== undefined) addEstimate(figures, { estimatedCost: estimate, estimatedCalls: 1 });
  }
  return figures;
}

function group(runs: Run[], by: Dimension[]): UsageRow[] {
  const unknown = by.find((dimension) => !DIMENSION_NAMES.includes(dimension));
  if (unknown) throw new RangeError(`Cannot group by "${String(unknown)}". Use: ${DIMENSION_NAMES.join(', ')}.`);
  const root: Group = { inner: new Map() };
  const rows: UsageRow[] = [];
  for (const run of runs) {
    const own = groupOf(run, by, root);
    if (!own.row) rows.push((own.row = emptyRow(run, by)));
    addFigures(own.row, run.figures);
  }
  return rows.map(roundFigures).sort(rowOrder(by));
}

function unpricedModelsOf(runs: Run[]): UnpricedModel[] {
  const unpriced = runs.filter(({ figures }) => unknownCalls(figures) > 0);
  return group(unpriced, ['provider', 'model'])
    .map((row) => ({ provider: row.provider ?? null, model: row.model ?? null, calls: unknownCalls(row) }))
    .sort((a, b) => b.calls - a.calls);
}

function noFigures(estimator: Estimator | undefined): Tally {
  return estimator ? { ...emptyTotals(), estimatedCost: 0, estimatedCalls: 0 } : emptyTotals();
}

/** The calls that agree in the first few dimensions, by their value of the next. */
interface Group {
  inner: Map<string | undefined, Group>;
  row?: UsageRow;
}

function groupOf(facts: CallFacts, by: Dimension[], within: Group): Group {
  for (let at = 0; at < by.length; at++) {
    const value = DIMENSIONS[by[at]!](facts);
    const { inner } = within;
    within = inner.get(value) ?? inner.set(value, { inner: new Map() }).get(value)!;
  }
  return within;
}

function emptyRow(facts: CallFacts, by: Dimension[]): UsageRow {
  const names = Object.fromEntries(by.map((dimension) => [dimension, DIMENSIONS[dimension](facts) ?? null]));
  return Object.assign(names, titleField(by, facts), blockFields(by, facts), emptyTotals(), { totalCost: 0 });
}

function rowOrder(by: Dimension[]): (a: UsageRow, b: UsageRow) => number {
  const times = by.filter(isTimeDimension);
  const compare = (dimensions: Dimension[], a: UsageRow, b: UsageRow): number => {
    const differing = dimensions.find((dimension) => a[dimension] !== b[dimension]);
    return differing === undefined ? 0 : (a[differing] ?? '') < (b[differing] ?? '') ? -1 : 1;
  };
  return (a, b) =>
    compare(times, a, b) || b.totalCost - a.totalCost || b.totalTokens - a.totalTokens || compare(by, a, b);
}
