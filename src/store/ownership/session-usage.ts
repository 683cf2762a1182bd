import type { ModelTotals, UsageTotals } from '../../../transforms/events.js';
import { defined } from '../../../transforms/json-fields.js';
import type { ModelName, ServedBy } from '../../../transforms/rules/session-facts.js';
import { addTotals, hasFigures, roundCost } from '../../../transforms/rules/usage.js';
import { callMath, type PeriodOf, type RowRange } from '../../scan/call-math.js';
import { Call, CALL_WIDTH, COLUMNS, readTag } from '../../scan/call-rows.js';
import { ALL_TIME, unpackSum, type PackedSum } from '../../scan/call-sums.js';

export interface CallRange extends RowRange {
  models: ServedBy[];
  /** Of exactly these rows, where they are known. */
  sums?: PackedSum[] | undefined;
  /** The session's conversation for each of this copy's, where those can differ. */
  conversations?: number[] | undefined;
}

/** Neighbouring calls of one model, conversation and period, either all in heartbeats or none. */
export interface Run {
  model: ServedBy;
  isHeartbeat: boolean;
  /** An index into the session's conversations. */
  conversation: number;
  /** Of one of its calls. */
  time: number | undefined;
  totals: UsageTotals;
  range: CallRange;
  from: number;
  end: number;
}

/** The calls credited to one session. */
export class SessionUsage {
  /** One for each of its copies. */
  readonly ranges: CallRange[];

  constructor(ranges: CallRange[]) {
    this.ranges = ranges;
  }

  runs(periodOf: PeriodOf = () => ALL_TIME): Run[] {
    const runs: Run[] = [];
    for (const range of this.ranges) {
      if (!range.sums) addRuns(runs, range, range.from, range.end, periodOf);
      for (const packed of range.sums ?? []) {
        const { from, end, tag, first, last, totals } = unpackSum(packed);
        if (last < periodOf(first).end) runs.push(runOf(range, from, end, tag, first, totals));
        else addRuns(runs, range, from, end, periodOf);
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
      else models.push({ name: { provider: name.provider, model: name.model }, totals });
    }
    return models.filter(({ totals }) => hasFigures(totals));
  }

  /** The same, as a summary has it. */
  models(): ModelTotals[] {
    return this.byModel().map(({ name, totals }) => roundCost({ ...defined(name), ...totals }));
  }
}

function addRuns(runs: Run[], range: CallRange, first: number, stop: number, periodOf: PeriodOf): void {
  const { rows } = range;
  callMath().sumRuns({ rows, from: first, end: stop }, periodOf, (from, end, totals) => {
    const at = from * CALL_WIDTH;
    runs.push(runOf(range, from, end, rows[at + COLUMNS.tag]!, rows[at + COLUMNS.time]!, totals));
  });
}

function runOf(range: CallRange, from: number, end: number, tag: number, time: number, totals: UsageTotals): Run {
  const { model, isHeartbeat, conversation: own } = readTag(tag);
  const conversation = range.conversations?.[own] ?? own;
  return { model: range.models[model]!, isHeartbeat, conversation, time: time || undefined, totals, range, from, end };
}

/** The run's calls one by one, in a single object that is reused. */
export function* callsOf({ range, from, end }: Run): Generator<Call> {
  const call = new Call();
  for (let row = from; row < end; row++) yield call.read(range.rows, row);
}
