// Credits each model call to one session, so that the sessions add up to the total.
import { CallSet, modelKey } from '../../../transforms/rules/call-set.js';
import { callsPricedBy } from '../../../transforms/rules/usage.js';
import { callMath } from '../../scan/call-math.js';
import { Call, CALL_WIDTH, COST_COLUMN } from '../../scan/call-rows.js';
import type { Copies, Part } from '../sessions/copies.js';
import { SessionUsage, type CallRange } from './session-usage.js';

/** The usage of each session: those of its calls that no session before it had. */
export function creditCalls(oldestFirst: Copies[]): SessionUsage[] {
  const ranges = oldestFirst.flat().map(rangeOf);
  const suspects = callMath().findSuspects(ranges);
  const crediting = new Crediting();
  const credited = ranges.map((range, at) => crediting.credit(range, suspects[at]!));
  let next = 0;
  return oldestFirst.map(({ length }) => new SessionUsage(credited.slice(next, (next += length))));
}

function rangeOf({ digest, session, endCall }: Part): CallRange {
  return { rows: digest.calls, from: session.firstCall, end: endCall, models: digest.models };
}

class Crediting {
  readonly #seen = new CallSet();
  readonly #call = new Call();

  /** The range itself, unless some of its rows are repeats or spend: then a copy without the repeats, and with prices. */
  credit(range: CallRange, suspects: number[]): CallRange {
    const repeats = new Set<number>();
    let hasSpend = false;
    for (const row of suspects) {
      const call = this.#call.read(range.rows, row);
      const { provider, model } = range.models[call.model]!;
      const key = modelKey(provider, model);
      const isSpend = call.pricedCalls !== undefined;
      const isNew = isSpend
        ? this.#seen.addSpend(call.callTime, key, call)
        : this.#seen.addCall(call.callTime, key, call);
      if (!isNew) repeats.add(row);
      hasSpend ||= isSpend;
    }
    if (repeats.size === 0 && !hasSpend) return range;

    const rows = new Float64Array((range.end - range.from - repeats.size) * CALL_WIDTH);
    let end = 0;
    for (let row = range.from; row < range.end; row++) {
      if (!repeats.has(row))
        rows.set(range.rows.subarray(row * CALL_WIDTH, (row + 1) * CALL_WIDTH), end++ * CALL_WIDTH);
    }
    if (hasSpend) this.#applySpend(rows, end);
    return { rows, from: 0, end, models: range.models };
  }

  /** Sets cost 0 on the calls that a later `usage` event covers. */
  #applySpend(rows: Float64Array, end: number): void {
    const unpricedByModel: number[][] = [];
    for (let row = 0; row < end; row++) {
      const { model, cost, pricedCalls } = this.#call.read(rows, row);
      const unpriced = (unpricedByModel[model] ??= []);
      if (pricedCalls === undefined && cost === undefined) unpriced.push(row);
      const priced = unpriced.splice(unpriced.length - callsPricedBy(pricedCalls ?? 0, unpriced.length));
      for (const call of priced) rows[call * CALL_WIDTH + COST_COLUMN] = 0;
    }
  }
}
