import type { ModelTotals, UsageTotals } from '../../../transforms/events.js';
import { defined } from '../../../transforms/json-fields.js';
import type { ModelName, ServedBy } from '../../../transforms/rules/session-facts.js';
import { addTotals, hasFigures, roundCost } from '../../../transforms/rules/usage.js';
import { callMath, type PeriodOf, type RowRange } from '../../scan/call-math.js';
import { Call } from '../../scan/call-rows.js';

export interface CallRange extends RowRange {
  models: ServedBy[];
  /** The session's conversation for each of this copy's, where those can differ. */
  conversations?: number[] | undefined;
}

/** Neighbouring calls of one model, conversation and period, either all in heartbeats or none. */
export interface Run {
  model: ServedBy;
  isHeartbeat: boolean;
  /** An index into the session's conversations. */
  conversation: number;
  /** Of its first call. */
  time: number | undefined;
  totals: UsageTotals;
  range: CallRange;
  from: number;
  end: number;
}

const ALL_TIME = { start: 0, end: Infinity };

const first = new Call();

/** The calls credited to one session. */
export class SessionUsage {
  readonly #ranges: CallRange[];

  constructor(ranges: CallRange[]) {
    this.#ranges = ranges;
  }

  runs(periodOf: PeriodOf = () => ALL_TIME): Run[] {
    const runs: Run[] = [];
    for (const range of this.#ranges) {
      callMath().sumRuns(range, periodOf, (from, end, totals) => {
        const { model, isHeartbeat, time, conversation: own } = first.read(range.rows, from);
        const conversation = range.conversations?.[own] ?? own;
        runs.push({ model: range.models[model]!, isHeartbeat, conversation, time, totals, range, from, end });
      });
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

/** The run's calls one by one, in a single object that is reused. */
export function* callsOf({ range, from, end }: Run): Generator<Call> {
  const call = new Call();
  for (let row = from; row < end; row++) yield call.read(range.rows, row);
}
