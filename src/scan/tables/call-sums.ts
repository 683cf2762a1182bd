// A session's calls, added up ahead of time: one sum for each tag. Most reports need nothing finer, and then never load
// the calls themselves.
import type { UsageTotals } from '../../../transforms/events.js';

export interface CallSum {
  /** Its rows are those with its tag, from this one up to but without `end`. */
  from: number;
  end: number;
  tag: number;
  /** The earliest and latest time of its calls; 0 for one with none. */
  first: number;
  last: number;
  totals: UsageTotals;
}

/** Sums as the index stores them: the numbers of each, in the order that `unpackSums` reads. */
export type PackedSums = number[];

export const SUM_WIDTH = 13;

export function unpackSums(packed: PackedSums): CallSum[] {
  const sums: CallSum[] = [];
  for (let at = 0; at < packed.length; at += SUM_WIDTH) {
    const input = packed[at + 6]!;
    const output = packed[at + 7]!;
    const cacheRead = packed[at + 8]!;
    const cacheWrite = packed[at + 9]!;
    const totals = {
      calls: packed[at + 5]!,
      input,
      output,
      cacheRead,
      cacheWrite,
      totalTokens: input + output + cacheRead + cacheWrite,
      cost: packed[at + 10]!,
      unpricedCalls: packed[at + 11]!,
      unmeteredCalls: packed[at + 12]!,
    };
    const tag = packed[at + 2]!;
    sums.push({ from: packed[at]!, end: packed[at + 1]!, tag, first: packed[at + 3]!, last: packed[at + 4]!, totals });
  }
  return sums;
}
