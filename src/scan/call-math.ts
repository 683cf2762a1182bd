// The loops that visit every call of a store. They are in WebAssembly, in assembly/calls.ts, because a command ends
// before JavaScript would have been optimised: a repeated `usage` takes a quarter less time than with them in
// JavaScript, and a first one a tenth less.
import base64 from '#generated/sums';
import { growTo, instantiate, nextPage, type Constants, type Instance } from '../../transforms/wasm.js';
import { CALL_WIDTH } from './tables/call-rows.js';
import { SUM_WIDTH, type PackedSums } from './tables/call-sums.js';

interface Exports extends Instance, Constants<'SUMS'> {
  sumByTag(start: number, end: number, number: number, startTime: number, endTime: number): number;
  sumCount(): number;
  hashCalls(start: number, end: number, hashes: number, responses: number): void;
  findRepeats(hashes: number, count: number, table: number, mask: number): number;
}

/** The rows from `from` up to but without `end`. */
export interface RowRange {
  rows: Float64Array;
  from: number;
  end: number;
}

/** The span of time, up to but without `end`, that a run beginning at this time must stay in. No time is 0. */
export type PeriodOf = (time: number) => { start: number; end: number };

export const allTime: PeriodOf = () => ({ start: 0, end: Infinity });

const ROW_BYTES = CALL_WIDTH * 8;
const WINDOW_ROWS = 4096;
/** A search takes up to 16 bytes for each hash. More than this many are searched in shares. */
const MAX_HASHES = 2 ** 21;
const SHARE_HASHES = 600_000;

class CallMath {
  readonly #wasm = instantiate<Exports>(base64);
  readonly #sums = this.#wasm.SUMS.value / 8;
  readonly #window = nextPage(this.#wasm.FREE_MEMORY.value);
  readonly #hashes = this.#window + WINDOW_ROWS * ROW_BYTES;
  #floats = this.#viewUpTo(this.#hashes + WINDOW_ROWS * 8);

  /** One sum for each tag, in each stretch of neighbouring calls that have one period. */
  sums(range: RowRange, periodOf = allTime): PackedSums {
    const sums: PackedSums = [];
    for (let first = range.from; first < range.end; first += WINDOW_ROWS) {
      const count = this.#load(range.rows, first, range.end);
      for (let row = 0; row < count;) {
        const { start, end } = periodOf(range.rows[(first + row) * CALL_WIDTH]!);
        row += this.#wasm.sumByTag(this.#placeOf(row), this.#placeOf(count), first + row, start, end);
        const stop = this.#sums + this.#wasm.sumCount() * SUM_WIDTH;
        for (let at = this.#sums; at < stop; at++) sums.push(this.#floats[at]!);
      }
    }
    return sums;
  }

  /** For each row, a hash of its time and counts, or 0 if it is no plain call. Then for each, one of its response's id. */
  hashRows(rows: Float64Array): Uint32Array {
    const calls = rows.length / CALL_WIDTH;
    const hashes = new Uint32Array(calls * 2);
    const responses = this.#hashes + WINDOW_ROWS * 4;
    for (let row = 0; row < calls; row += WINDOW_ROWS) {
      const count = this.#load(rows, row, calls);
      this.#wasm.hashCalls(this.#window, this.#placeOf(count), this.#hashes, responses);
      hashes.set(new Uint32Array(this.#floats.buffer, this.#hashes, count), row);
      hashes.set(new Uint32Array(this.#floats.buffer, responses, count), calls + row);
    }
    return hashes;
  }

  /**
   * For each item, the places of its hashes that are 0 or stand anywhere else too. The rest cannot be repeats. In a large
   * store the hashes are asked for again and again, so that they need not all be in memory.
   */
  findSuspects<Item>(items: Item[], hashesOf: (item: Item) => Uint32Array): number[][] {
    const lists: Uint32Array[] = [];
    let calls = 0;
    for (const item of items) {
      const hashes = hashesOf(item);
      if ((calls += hashes.length) <= MAX_HASHES) lists.push(hashes);
      else lists.length = 0;
    }
    if (calls <= MAX_HASHES) return this.#findAtOnce(lists);
    return this.#findInShares(items, hashesOf, Math.ceil(calls / SHARE_HASHES));
  }

  /**
   * WebAssembly never gives memory back. Equal hashes fall in the same share, so each can be searched by itself. The
   * high bits choose it, since the low ones choose the slot.
   */
  #findInShares<Item>(items: Item[], hashesOf: (item: Item) => Uint32Array, shares: number): number[][] {
    const shareOf = (hash: number): number => ((hash >>> 16) * shares) >>> 16;
    const sizes = new Uint32Array(shares);
    for (const item of items) for (const hash of hashesOf(item)) sizes[shareOf(hash)]!++;
    const column = (): Uint32Array => new Uint32Array(Math.max(...sizes));
    const [own, owners, places] = [column(), column(), column()];

    const suspects = items.map((): number[] => []);
    for (let share = 0; share < shares; share++) {
      let count = 0;
      for (const [owner, item] of items.entries()) {
        const hashes = hashesOf(item);
        for (let at = 0; at < hashes.length; at++) {
          if (shareOf(hashes[at]!) !== share) continue;
          own[count] = hashes[at]!;
          owners[count] = owner;
          places[count++] = at;
        }
      }
      for (const at of this.#findAtOnce([own.subarray(0, count)])[0]!) suspects[owners[at]!]!.push(places[at]!);
    }
    return suspects.map((some) => some.sort((a, b) => a - b));
  }

  #findAtOnce(lists: Uint32Array[]): number[][] {
    const calls = lists.reduce((sum, { length }) => sum + length, 0);
    const slots = 2 ** Math.ceil(Math.log2(calls * 1.5 + 2));
    const table = nextPage(this.#hashes + calls * 4);
    this.#floats = this.#viewUpTo(table + slots * 4).fill(0, table / 8, table / 8 + slots / 2);
    const places = new Uint32Array(this.#floats.buffer, this.#hashes, calls);
    lists.reduce((at, hashes) => (places.set(hashes, at), at + hashes.length), 0);

    const found = this.#wasm.findRepeats(this.#hashes, calls, table, slots - 1);
    let [next, before] = [0, 0];
    return lists.map(({ length }) => {
      const suspects: number[] = [];
      for (; next < found && places[next]! < before + length; next++) suspects.push(places[next]! - before);
      before += length;
      return suspects;
    });
  }

  /** Copies as many rows as fit into the window, and returns how many. */
  #load(rows: Float64Array, from: number, end: number): number {
    const count = Math.min(WINDOW_ROWS, end - from);
    const length = count * CALL_WIDTH;
    const part = length === rows.length ? rows : rows.subarray(from * CALL_WIDTH, from * CALL_WIDTH + length);
    this.#floats.set(part, this.#window / 8);
    return count;
  }

  #placeOf(row: number): number {
    return this.#window + row * ROW_BYTES;
  }

  #viewUpTo(bytes: number): Float64Array {
    growTo(this.#wasm, bytes);
    return new Float64Array(this.#wasm.memory.buffer);
  }
}

let shared: CallMath | undefined;

export function callMath(): CallMath {
  return (shared ??= new CallMath());
}
