import type { ModelTotals, UsageTotals } from '../../../transforms/events.js';
import { defined } from '../../../transforms/json-fields.js';
import type { ModelName } from '../../../transforms/rules/session-facts.js';
import { addTotals, hasFigures, roundCost } from '../../../transforms/rules/usage.js';
import { allTime, callMath, type RowRange } from '../../scan/call-math.js';
import { Call, CALL_WIDTH, COLUMNS, readTag, type CallModel } from '../../scan/tables/call-rows.js';
import { unpackSums, type CallSum, type PackedSums } from '../../scan/tables/call-sums.js';

export interface CallRange extends RowRange {
  models: CallModel[];
  /** Of exactly these rows, where they are known. */
  sums?: PackedSums | undefined;
  /** The session's conversation for each of this copy's, where those can differ. */
  conversations?: number[] | undefined;
}

/** Calls of one model, conversation and period, either all in heartbeats or none. */
export interface Run extends Pick<CallSum, 'from' | 'end' | 'tag' | 'totals'> {
  model: CallModel;
  isHeartbeat: boolean;
  /** An index into the session's conversations. */
  conversation: number;
  /** Of one of its calls. */
  time: number | undefined;
  range: CallRange;
}

/** The calls credited to one session. */
export class SessionUsage {
  /** One for each of its copies. */
  readonly ranges: CallRange[];

  constructor(ranges: CallRange[]) {
    this.ranges = ranges;
  }

  runs(periodOf = allTime): Run[] {
    const runs: Run[] = [];
    for (const range of this.ranges) {
      const whole = range.sums && unpackSums(range.sums);
      const sums = whole?.every(({ first, last }) => last < periodOf(first).end)
        ? whole
        : unpackSums(callMath().sums(range, periodOf));
      for (const sum of sums) runs.push(runOf(range, sum));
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

function runOf(range: CallRange, { from, end, tag, first, totals }: CallSum): Run {
  const { model, isHeartbeat, conversation: own } = readTag(tag);
  const conversation = range.conversations?.[own] ?? own;
  const time = first || undefined;
  return { model: range.models[model]!, isHeartbeat, conversation, time, totals, range, from, end, tag };
}

/** The run's calls one by one, in a single object that is reused. */
export function* callsOf({ range: { rows }, from, end, tag }: Run): Generator<Call> {
  const call = new Call();
  for (let row = from; row < end; row++) if (rows[row * CALL_WIDTH + COLUMNS.tag] === tag) yield call.read(rows, row);
}
