import type { ModelTotals, UsageTotals } from '../../transforms/events.js';
import type { ModelName } from '../../transforms/rules/entry.js';
import { addTotals, emptyTotals, roundCost } from '../../transforms/rules/usage.js';
import { defined } from '../../transforms/values.js';
import { Call, CALL_WIDTH, UNSET } from '../scan/calls.js';

/** A range of rows of calls. */
export interface Page {
  rows: Float64Array;
  from: number;
  end: number;
  models: ModelName[];
}

/** Neighbouring calls of one model and one period, either all in heartbeats or none. */
export interface Run {
  model: ModelName;
  isHeartbeat: boolean;
  /** Of its first call. */
  time: number | undefined;
  totals: UsageTotals;
  page: Page;
  from: number;
  end: number;
}

/** The span of time, up to but without `end`, that a run beginning at this time must stay in. No time is 0. */
export type PeriodOf = (time: number) => { start: number; end: number };

const ALL_TIME = { start: 0, end: Infinity };

/** The calls credited to one session. */
export class Account {
  readonly #pages: Page[];

  constructor(pages: Page[]) {
    this.#pages = pages;
  }

  runs(periodOf: PeriodOf = () => ALL_TIME): Run[] {
    const runs: Run[] = [];
    for (const page of this.#pages) {
      for (let from = page.from; from < page.end;) {
        const time = page.rows[from * CALL_WIDTH]!;
        const tag = page.rows[from * CALL_WIDTH + 6]!;
        const period = periodOf(time);
        const end = sumRun(page.rows, from, page.end, period.start, period.end);
        runs.push({
          model: page.models[tag >> 1]!,
          isHeartbeat: (tag & 1) === 1,
          time: time || undefined,
          totals: takeSums(),
          page,
          from,
          end,
        });
        from = end;
      }
    }
    return runs;
  }

  /** In the order in which they first answered. */
  byModel(): { name: ModelName; totals: UsageTotals }[] {
    const models: { name: ModelName; totals: UsageTotals }[] = [];
    for (const { model: name, totals } of this.runs()) {
      const known = models.find((other) => other.name.model === name.model && other.name.provider === name.provider);
      if (known) addTotals(known.totals, totals);
      else models.push({ name, totals });
    }
    return models;
  }

  /** The same, as a summary has it. */
  models(): ModelTotals[] {
    return this.byModel().map(({ name, totals }) => roundCost({ ...defined(name), ...totals }));
  }
}

/** The run's calls one by one, in a single object that is reused. */
export function* callsOf({ page, from, end }: Run): Generator<Call> {
  const call = new Call();
  for (let row = from; row < end; row++) yield call.read(page.rows, row);
}

/** Calls, the four counts, cost and unpriced calls. In a typed array, adding to them allocates nothing. */
const sums = new Float64Array(7);

/** Adds up rows from `from` on, for as long as they make one run. Returns the row after it. */
function sumRun(rows: Float64Array, from: number, end: number, startTime: number, endTime: number): number {
  const tag = rows[from * CALL_WIDTH + 6];
  let row = from;
  do {
    const at = row * CALL_WIDTH;
    const isCall = rows[at + 7] === UNSET;
    if (isCall) sums[0]!++;
    sums[1]! += rows[at + 1]!;
    sums[2]! += rows[at + 2]!;
    sums[3]! += rows[at + 3]!;
    sums[4]! += rows[at + 4]!;
    if (rows[at + 5] !== UNSET) sums[5]! += rows[at + 5]!;
    else if (isCall) sums[6]!++;
  } while (
    ++row < end &&
    rows[row * CALL_WIDTH + 6] === tag &&
    rows[row * CALL_WIDTH]! >= startTime &&
    rows[row * CALL_WIDTH]! < endTime
  );
  return row;
}

function takeSums(): UsageTotals {
  const totals = emptyTotals();
  totals.calls = sums[0]!;
  totals.input = sums[1]!;
  totals.output = sums[2]!;
  totals.cacheRead = sums[3]!;
  totals.cacheWrite = sums[4]!;
  totals.totalTokens = sums[1]! + sums[2]! + sums[3]! + sums[4]!;
  totals.cost = sums[5]!;
  totals.unpricedCalls = sums[6]!;
  sums.fill(0);
  return totals;
}
