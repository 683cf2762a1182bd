import { CALL_WIDTH } from '../scan/calls.js';

/** Bits for each call, so that about one call in this many is contested by chance. */
const BITS_PER_CALL = 64;
const MAX_BITS_LOG = 30;

/**
 * Calls can be the same only if their times are. This finds the few times that more than one call may have, so that
 * the rest need not have their identity worked out.
 */
export class ContestedTimes {
  readonly #shift: number;
  readonly #contested: Int32Array;

  constructor(tables: Float64Array[]) {
    const calls = tables.reduce((sum, rows) => sum + rows.length / CALL_WIDTH, 1);
    const bitsLog = Math.min(MAX_BITS_LOG, Math.ceil(Math.log2(calls * BITS_PER_CALL)));
    this.#shift = 32 - bitsLog;
    this.#contested = new Int32Array(2 ** (bitsLog - 5));
    const seen = new Int32Array(this.#contested.length);
    for (const rows of tables) mark(rows, seen, this.#contested, this.#shift);
  }

  /** The first row in the range whose time is contested, or that is spend; `end` if there is none. */
  next(rows: Float64Array, from: number, end: number): number {
    const contested = this.#contested;
    const shift = this.#shift;
    for (let row = from; row < end; row++) {
      const bit = Math.imul(rows[row * CALL_WIDTH]!, 0x9e3779b1) >>> shift;
      if (contested[bit >> 5]! & (1 << bit) || rows[row * CALL_WIDTH + 7]! >= 0) return row;
    }
    return end;
  }
}

function mark(rows: Float64Array, seen: Int32Array, contested: Int32Array, shift: number): void {
  for (let at = 0; at < rows.length; at += CALL_WIDTH) {
    const bit = Math.imul(rows[at]!, 0x9e3779b1) >>> shift;
    if (seen[bit >> 5]! & (1 << bit)) contested[bit >> 5]! |= 1 << bit;
    seen[bit >> 5]! |= 1 << bit;
  }
}
