// Credits each model call to one session, so that the sessions add up to the total.
import { CallSet, modelKey } from '../../../transforms/rules/call-set.js';
import type { ModelName, ServedBy } from '../../../transforms/rules/session-facts.js';
import { callsPricedBy } from '../../../transforms/rules/usage.js';
import { callMath } from '../../scan/call-math.js';
import { Call, CALL_WIDTH, COLUMNS, KINDS } from '../../scan/tables/call-rows.js';
import type { PackedSums } from '../../scan/tables/call-sums.js';
import type { SourceTables, SessionHead } from '../../scan/tables/source-tables.js';
import type { Copies, Part } from '../../parts/copies.js';
import { dropChildSpend } from './child-spend.js';
import { SessionUsage, type CallRange } from './session-usage.js';

/** The usage of each session: those of its calls that no session before it had. */
export function creditCalls(oldestFirst: Copies[]): SessionUsage[] {
  const ranges = oldestFirst.flatMap((copies) => copies.map((part) => new PartRange(part, copies[0])));
  const suspects = callMath().findSuspects(ranges, ({ hashes }) => hashes);
  const crediting = new Crediting();
  const credited = ranges.map((range, at) => crediting.credit(range, suspects[at]!));
  let next = 0;
  const bySession = oldestFirst.map(({ length }) => credited.slice(next, (next += length)));
  if (crediting.hasToolSpend) dropChildSpend(oldestFirst, bySession);
  return bySession.map((own) => new SessionUsage(own));
}

/** A part's calls as they were scanned. They are loaded only if their sums will not do. */
class PartRange implements CallRange {
  readonly from: number;
  readonly end: number;
  readonly models: ServedBy[];
  readonly sums: PackedSums;
  readonly conversations: number[] | undefined;
  readonly #tables: SourceTables;

  constructor(part: Part, listed: Part) {
    this.#tables = part.tables;
    this.from = part.session.firstCall;
    this.end = part.endCall;
    this.models = part.models ?? part.tables.models;
    this.sums = part.session.sums;
    this.conversations = part === listed ? undefined : matchConversations(part.session, listed.session);
  }

  get rows(): Float64Array {
    return this.#tables.calls;
  }

  get hashes(): Uint32Array {
    const { hashes } = this.#tables;
    return this.end - this.from === hashes.length ? hashes : hashes.subarray(this.from, this.end);
  }
}

/** A copy may lack resets, or have more, so its conversations are placed by when they ended. */
function matchConversations(copy: SessionHead, listed: SessionHead): number[] {
  return (copy.conversations ?? [copy]).map(({ last = 0 }) =>
    Math.max(0, listed.conversations?.findLastIndex(({ first = Infinity }) => first < last) ?? 0),
  );
}

class Crediting {
  hasToolSpend = false;
  readonly #seen = new CallSet();
  readonly #call = new Call();

  /** The range itself, unless some of its rows are repeats or spend: then a copy without the repeats, and with prices. */
  credit(range: CallRange, suspects: number[]): CallRange {
    if (suspects.length === 0) return range;
    const repeats = new Set<number>();
    let hasSpend = false;
    for (const place of suspects) {
      const row = range.from + place;
      const call = this.#call.read(range.rows, row);
      const { provider, model } = range.models[call.model]!;
      const key = modelKey(provider, model);
      const isNew = this.#seen[call.isCall ? 'addCall' : 'addSpend'](call.callTime, key, call, call.response);
      if (!isNew) repeats.add(row);
      hasSpend ||= call.kind > 0 || call.kind === KINDS.toolCall;
      this.hasToolSpend ||= call.kind === KINDS.toolCall;
    }
    if (repeats.size === 0 && !hasSpend) return range;

    const rows = new Float64Array((range.end - range.from - repeats.size) * CALL_WIDTH);
    let end = 0;
    for (let row = range.from; row < range.end; row++) {
      if (!repeats.has(row))
        rows.set(range.rows.subarray(row * CALL_WIDTH, (row + 1) * CALL_WIDTH), end++ * CALL_WIDTH);
    }
    if (hasSpend) this.#applySpend(rows, end, range.models);
    return { rows, from: 0, end, models: range.models, conversations: range.conversations };
  }

  /** Sets cost 0 on the calls that a later `usage` event covers. */
  #applySpend(rows: Float64Array, end: number, models: ModelName[]): void {
    const unpricedByModel = new Map<number, number[]>();
    for (let row = 0; row < end; row++) {
      const { model, cost, kind, isCall } = this.#call.read(rows, row);
      const key = modelKey(models[model]!.provider, models[model]!.model);
      const unpriced = unpricedByModel.get(key) ?? unpricedByModel.set(key, []).get(key)!;
      if (isCall && cost === undefined) unpriced.push(row);
      const priced = unpriced.splice(unpriced.length - callsPricedBy(Math.max(0, kind), unpriced.length));
      for (const call of priced) rows[call * CALL_WIDTH + COLUMNS.cost] = 0;
    }
  }
}
