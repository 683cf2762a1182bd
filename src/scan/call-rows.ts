// The model calls of a transcript as rows of numbers, which are cheap to keep, store and send between threads. A row
// is: time, input, output, cacheRead, cacheWrite, cost, tag, pricedCalls, callTime. assembly/calls.ts reads them too.
import type { Usage } from '../../transforms/events.js';

export const CALL_WIDTH = 9;
export const COST_COLUMN = 5;

/** In place of a cost or of `pricedCalls`. A call with no time has 0. */
export const UNSET = -1;

export function tagOf(model: number, isHeartbeat: boolean): number {
  return model * 2 + Number(isHeartbeat);
}

/** One row, unpacked. A single object is reused from row to row. */
export class Call implements Usage {
  /** Of its entry, which is the clock that every filter and view goes by. */
  time: number | undefined = undefined;
  /** The message's own time, which its copies keep. */
  callTime: number | undefined = undefined;
  input = 0;
  output = 0;
  cacheRead = 0;
  cacheWrite = 0;
  totalTokens = 0;
  cost: number | undefined = undefined;
  /** An index into the digest's models. */
  model = 0;
  isHeartbeat = false;
  /** Set on spend that is no call itself: how many earlier calls it prices. */
  pricedCalls: number | undefined = undefined;

  read(rows: Float64Array, index: number): this {
    const at = index * CALL_WIDTH;
    this.time = rows[at] || undefined;
    this.input = rows[at + 1]!;
    this.output = rows[at + 2]!;
    this.cacheRead = rows[at + 3]!;
    this.cacheWrite = rows[at + 4]!;
    this.totalTokens = this.input + this.output + this.cacheRead + this.cacheWrite;
    this.cost = rows[at + 5] === UNSET ? undefined : rows[at + 5];
    this.model = rows[at + 6]! >> 1;
    this.isHeartbeat = (rows[at + 6]! & 1) === 1;
    this.pricedCalls = rows[at + 7] === UNSET ? undefined : rows[at + 7];
    this.callTime = rows[at + 8] || undefined;
    return this;
  }
}

/** Room that a finished digest left, since allocating it anew for every file shows in a profile. */
let spare: Float64Array | undefined;

export class CallRows {
  count = 0;
  #rows: Float64Array = spare ?? new Float64Array(1024 * CALL_WIDTH);

  constructor(earlier?: Float64Array) {
    spare = undefined;
    if (!earlier) return;
    this.reserve(earlier.length / CALL_WIDTH).set(earlier);
    this.count = earlier.length / CALL_WIDTH;
  }

  /** The rows, with room for so many more after `count`. */
  reserve(more: number): Float64Array {
    if ((this.count + more) * CALL_WIDTH > this.#rows.length) {
      const full = this.#rows;
      this.#rows = new Float64Array((this.count + more) * CALL_WIDTH * 2);
      this.#rows.set(full);
    }
    return this.#rows;
  }

  add(times: Pick<Call, 'time' | 'callTime'>, usage: Usage, tag: number, pricedCalls = UNSET): void {
    const { input, output, cacheRead, cacheWrite, cost = UNSET } = usage;
    const row = [times.time ?? 0, input, output, cacheRead, cacheWrite, cost, tag, pricedCalls, times.callTime ?? 0];
    this.reserve(1).set(row, this.count++ * CALL_WIDTH);
  }

  /** No row can be added afterwards. */
  finish(): Float64Array {
    spare = this.#rows;
    return this.#rows.slice(0, this.count * CALL_WIDTH);
  }
}
