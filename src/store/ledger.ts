// Credits each model call to one session, so that the sessions add up to the total.
import type { ModelTotals, UsageTotals } from '../../transforms/events.js';
import { CallSet, modelKey } from '../../transforms/rules/call-set.js';
import type { ModelName } from '../../transforms/rules/entry.js';
import { addCall, addSpend, emptyTotals } from '../../transforms/rules/usage.js';
import { defined } from '../../transforms/values.js';
import { Call } from '../scan/calls.js';
import type { Copies, Part } from './copies.js';

// What became of a row.
const COUNTED = 1;
/** Counted, and later spend covers its cost. */
const PRICED_LATER = 2;

/** The calls credited to one session. */
export interface Account {
  models: ModelTotals[];
  /** The `call` is reused, so copy what must be kept. A call that later spend prices has a cost of 0. */
  forEachCall(visit: (call: Call, model: ModelName) => void): void;
}

export function addToTotals(totals: UsageTotals, call: Call): void {
  if (call.pricedCalls === undefined) addCall(totals, call);
  else addSpend(totals, call);
}

export class Ledger {
  readonly #seen: CallSet;
  readonly #call = new Call();
  readonly #keys = new Map<string | undefined, Map<string | undefined, number>>();

  constructor(expectedCalls: number) {
    this.#seen = new CallSet(expectedCalls);
  }

  /** Credits a session with those of its calls that no session before it had. */
  credit(copies: Copies): Account {
    const models = new Map<number, ModelTotals>();
    const fates = copies.map((part) => this.#creditPart(part, models));
    return {
      models: [...models.values()],
      forEachCall: (visit) => copies.forEach((part, index) => visitCalls(part, fates[index]!, this.#call, visit)),
    };
  }

  #creditPart({ digest, session: { firstCall }, endCall }: Part, models: Map<number, ModelTotals>): Uint8Array {
    const fates = new Uint8Array(endCall - firstCall);
    const call = this.#call;
    let [model, key] = [-1, 0];
    let totals: ModelTotals | undefined;
    /** Rows by model, for spend to price. */
    const unpriced: number[][] = [];
    for (let row = firstCall; row < endCall; row++) {
      call.read(digest.calls, row);
      if (call.model !== model) {
        model = call.model;
        key = this.#keyOf(digest.models[model]!);
        totals = models.get(key);
      }
      const { time, pricedCalls } = call;
      if (!(pricedCalls === undefined ? this.#seen.addCall(time, key, call) : this.#seen.addSpend(time, key, call)))
        continue;
      if (!totals) models.set(key, (totals = defined({ ...digest.models[model], ...emptyTotals() })));
      addToTotals(totals, call);
      fates[row - firstCall] = COUNTED;
      if (pricedCalls === undefined) {
        if (call.cost === undefined) (unpriced[model] ??= []).push(row - firstCall);
      } else if (pricedCalls > 0) {
        const priced = unpriced[model]?.splice(-pricedCalls) ?? [];
        for (const earlier of priced) fates[earlier] = PRICED_LATER;
        totals.unpricedCalls -= priced.length;
      }
    }
    return fates;
  }

  #keyOf({ provider, model }: ModelName): number {
    let byModel = this.#keys.get(provider);
    if (!byModel) this.#keys.set(provider, (byModel = new Map()));
    if (!byModel.has(model)) byModel.set(model, modelKey(provider, model));
    return byModel.get(model)!;
  }
}

function visitCalls(
  { digest, session }: Part,
  fates: Uint8Array,
  call: Call,
  visit: (call: Call, model: ModelName) => void,
): void {
  for (let at = 0; at < fates.length; at++) {
    if (fates[at] === 0) continue;
    call.read(digest.calls, session.firstCall + at);
    if (fates[at] === PRICED_LATER) call.cost = 0;
    visit(call, digest.models[call.model]!);
  }
}
