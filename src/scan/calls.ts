// The model calls of a transcript as rows of numbers, which are cheap to keep, store and send between threads.
import type { Usage } from '../../transforms/events.js';

export const CALL_WIDTH = 8;

/** One row, unpacked. A single object is reused from row to row. */
export class Call implements Usage {
  time: number | undefined = undefined;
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
    this.cost = rows[at + 5]! < 0 ? undefined : rows[at + 5];
    this.model = rows[at + 6]! >> 1;
    this.isHeartbeat = (rows[at + 6]! & 1) === 1;
    this.pricedCalls = rows[at + 7]! < 0 ? undefined : rows[at + 7];
    return this;
  }
}

export class CallRows {
  #rows: Float64Array;
  #length: number;

  constructor(earlier: Float64Array = new Float64Array()) {
    this.#rows = new Float64Array(earlier.length + 128 * CALL_WIDTH);
    this.#rows.set(earlier);
    this.#length = earlier.length;
  }

  get count(): number {
    return this.#length / CALL_WIDTH;
  }

  add(time: number | undefined, usage: Usage, model: number, isHeartbeat: boolean, pricedCalls = -1): void {
    if (this.#length === this.#rows.length) {
      const full = this.#rows;
      this.#rows = new Float64Array(full.length * 2);
      this.#rows.set(full);
    }
    const rows = this.#rows;
    const at = this.#length;
    rows[at] = time ?? 0;
    rows[at + 1] = usage.input;
    rows[at + 2] = usage.output;
    rows[at + 3] = usage.cacheRead;
    rows[at + 4] = usage.cacheWrite;
    rows[at + 5] = usage.cost ?? -1;
    rows[at + 6] = model * 2 + Number(isHeartbeat);
    rows[at + 7] = pricedCalls;
    this.#length += CALL_WIDTH;
  }

  toArray(): Float64Array {
    return this.#rows.slice(0, this.#length);
  }
}
