// Credits each model call to one session, so that the sessions add up to the total.
import { CallSet, modelKey } from '../../../transforms/rules/call-set.js';
import { callMath } from '../../scan/call-math.js';
import { Call, CALL_WIDTH } from '../../scan/call-rows.js';
import type { Copies, Part } from '../sessions/copies.js';
import { SessionUsage, type Page } from './session-usage.js';

/** An account for each session, with those of its calls that no session before it had. */
export function creditCalls(oldestFirst: Copies[]): SessionUsage[] {
  const pages = oldestFirst.flat().map(pageOf);
  const suspects = callMath().findSuspects(pages);
  const ledger = new Ledger();
  const credited = pages.map((page, at) => ledger.credit(page, suspects[at]!));
  let next = 0;
  return oldestFirst.map(({ length }) => new SessionUsage(credited.slice(next, (next += length))));
}

function pageOf({ digest, session, endCall }: Part): Page {
  return { rows: digest.calls, from: session.firstCall, end: endCall, models: digest.models };
}

class Ledger {
  readonly #seen = new CallSet();
  readonly #call = new Call();

  /** The page itself, unless some of its rows are repeats or spend: then a copy without the repeats, and with prices. */
  credit(page: Page, suspects: number[]): Page {
    const repeats = new Set<number>();
    let hasSpend = false;
    for (const row of suspects) {
      const call = this.#call.read(page.rows, row);
      const { provider, model } = page.models[call.model]!;
      const key = modelKey(provider, model);
      const isSpend = call.pricedCalls !== undefined;
      const isNew = isSpend ? this.#seen.addSpend(call.time, key, call) : this.#seen.addCall(call.time, key, call);
      if (!isNew) repeats.add(row);
      hasSpend ||= isSpend;
    }
    if (repeats.size === 0 && !hasSpend) return page;

    const rows = new Float64Array((page.end - page.from - repeats.size) * CALL_WIDTH);
    let end = 0;
    for (let row = page.from; row < page.end; row++) {
      if (!repeats.has(row)) rows.set(page.rows.subarray(row * CALL_WIDTH, (row + 1) * CALL_WIDTH), end++ * CALL_WIDTH);
    }
    if (hasSpend) this.#applySpend(rows, end);
    return { rows, from: 0, end, models: page.models };
  }

  /** A call whose cost is in later spend is priced, at nothing more. */
  #applySpend(rows: Float64Array, end: number): void {
    const unpricedByModel: number[][] = [];
    for (let row = 0; row < end; row++) {
      const { model, cost, pricedCalls } = this.#call.read(rows, row);
      const unpriced = (unpricedByModel[model] ??= []);
      if (pricedCalls === undefined && cost === undefined) unpriced.push(row);
      if (pricedCalls) for (const priced of unpriced.splice(-pricedCalls)) rows[priced * CALL_WIDTH + 5] = 0;
    }
  }
}
