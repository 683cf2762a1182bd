// A session's calls, added up ahead of time: one sum for each run of neighbours that share a tag. Most reports need
// nothing finer, and then never load the calls themselves.
import type { UsageTotals } from '../../transforms/events.js';
import { callMath, type RowRange } from './call-math.js';
import { CALL_WIDTH, COLUMNS } from './call-rows.js';

export interface CallSum {
  from: number;
  end: number;
  tag: number;
  /** The earliest and latest time of its calls; 0 for one with none. */
  first: number;
  last: number;
  totals: UsageTotals;
}

/** A `CallSum` as the index stores it. */
// oxfmt-ignore
export type PackedSum = [
  from: number, end: number, tag: number, first: number, last: number, calls: number, input: number, output: number,
  cacheRead: number, cacheWrite: number, cost: number, unpricedCalls: number, unmeteredCalls: number,
];

export const ALL_TIME = { start: 0, end: Infinity };

export function sumCalls(range: RowRange): PackedSum[] {
  const sums: PackedSum[] = [];
  const { rows } = range;
  callMath().sumRuns(
    range,
    () => ALL_TIME,
    (from, end, totals) => {
      let [first, last] = [Infinity, 0];
      for (let at = from * CALL_WIDTH + COLUMNS.time; at < end * CALL_WIDTH; at += CALL_WIDTH) {
        if (rows[at]! < first) first = rows[at]!;
        if (rows[at]! > last) last = rows[at]!;
      }
      const tag = rows[from * CALL_WIDTH + COLUMNS.tag]!;
      const { calls, input, output, cacheRead, cacheWrite, cost, unpricedCalls, unmeteredCalls } = totals;
      sums.push([
        from,
        end,
        tag,
        first,
        last,
        calls,
        input,
        output,
        cacheRead,
        cacheWrite,
        cost,
        unpricedCalls,
        unmeteredCalls,
      ]);
    },
  );
  return sums;
}

/** By index, since destructuring an array is slow in code that runs too briefly to be optimised. */
export function unpackSum(sum: PackedSum): CallSum {
  const totals = {
    calls: sum[5],
    input: sum[6],
    output: sum[7],
    cacheRead: sum[8],
    cacheWrite: sum[9],
    totalTokens: sum[6] + sum[7] + sum[8] + sum[9],
    cost: sum[10],
    unpricedCalls: sum[11],
    unmeteredCalls: sum[12],
  };
  return { from: sum[0], end: sum[1], tag: sum[2], first: sum[3], last: sum[4], totals };
}
