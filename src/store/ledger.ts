// Credits each model call to one session, so that the sessions add up to the total.
import { CallSet, modelKey } from '../../transforms/rules/call-set.js';
import type { ModelName } from '../../transforms/rules/entry.js';
import { Call, CALL_WIDTH } from '../scan/calls.js';
import type { Digest } from '../scan/digest.js';
import { Account, type Page } from './account.js';
import { ContestedTimes } from './contested-times.js';
import type { Copies, Part } from './copies.js';

export class Ledger {
  readonly #contested: ContestedTimes;
  readonly #seen = new CallSet();
  readonly #call = new Call();
  readonly #keys = new Map<ModelName, number>();

  /** Of every session that will be credited. */
  constructor(digests: Digest[]) {
    this.#contested = new ContestedTimes(digests.map(({ calls }) => calls));
  }

  /** Credits a session with those of its calls that no session before it had. */
  credit(copies: Copies): Account {
    return new Account(copies.map((part) => this.#creditPart(part)));
  }

  /** The digest's own rows, unless some are repeats or spend: then a copy without the repeats, and with prices. */
  #creditPart({ digest: { calls, models }, session: { firstCall }, endCall }: Part): Page {
    const repeats = new Set<number>();
    let hasSpend = false;
    for (let row = firstCall; (row = this.#contested.next(calls, row, endCall)) < endCall; row++) {
      const call = this.#call.read(calls, row);
      const key = this.#keyOf(models[call.model]!);
      const isSpend = call.pricedCalls !== undefined;
      if (!(isSpend ? this.#seen.addSpend(call.time, key, call) : this.#seen.addCall(call.time, key, call)))
        repeats.add(row);
      hasSpend ||= isSpend;
    }
    if (repeats.size === 0 && !hasSpend) return { rows: calls, from: firstCall, end: endCall, models };

    const rows = new Float64Array((endCall - firstCall - repeats.size) * CALL_WIDTH);
    let end = 0;
    for (let row = firstCall; row < endCall; row++) {
      if (!repeats.has(row)) rows.set(calls.subarray(row * CALL_WIDTH, (row + 1) * CALL_WIDTH), end++ * CALL_WIDTH);
    }
    if (hasSpend) this.#applySpend(rows, end);
    return { rows, from: 0, end, models };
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

  #keyOf(name: ModelName): number {
    let key = this.#keys.get(name);
    if (key === undefined) this.#keys.set(name, (key = modelKey(name.provider, name.model)));
    return key;
  }
}
