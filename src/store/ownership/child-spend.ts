// Pi stores what a sub-agent spent on the result of the tool that ran it. Where the sub-agent has a transcript of its
// own, the same spend is there too, call by call, and only that is counted.
import type { Usage, UsageTotals } from '../../../transforms/events.js';
import { addSpend, emptyTotals, roundDollars } from '../../../transforms/rules/usage.js';
import { originOf } from '../../parts/session-ref.js';
import { Call, CALL_WIDTH, COLUMNS, KINDS } from '../../scan/tables/call-rows.js';
import { addTo } from '../../../transforms/group-by.js';
import { namedParentOf, sessionInfoOf, type Copies } from '../../parts/copies.js';
import type { CallRange } from './session-usage.js';

const COUNTS = ['input', 'output', 'cacheRead', 'cacheWrite'] as const;

/** Takes it off the tools' rows, which must be copies. `ranges` has each session's. */
export function dropChildSpend(sessions: Copies[], ranges: CallRange[][]): void {
  const byCounts = new Map<string, number[]>();
  const byParent = new Map<string | undefined, number[]>();
  for (const [at, copies] of sessions.entries()) {
    addTo(byCounts, keyOf(sumOf(ranges[at]!)), at);
    addTo(byParent, sessionInfoOf(copies)?.parentFile ?? namedParentOf(copies), at);
  }

  const matched = new Set<number>();
  for (const [at, copies] of sessions.entries()) {
    const childRanges = (): CallRange[] =>
      [copies[0].id, originOf(copies[0].transcript).path]
        .flatMap((name) => byParent.get(name) ?? [])
        .filter((child) => child !== at && !matched.has(child))
        .flatMap((child) => ranges[child]!);
    for (const { rows, group, since, until } of ranges[at]!.flatMap(toolGroupsOf)) {
      // A session with the very same counts is the sub-agent, whether or not anything says so.
      const unmatched = group.filter((row) => {
        const spend = new Call().read(rows, row);
        const child = byCounts.get(keyOf(spend))?.find((other) => other !== at && !matched.has(other));
        if (child !== undefined) subtract(rows, row, sumOf(ranges[child]!));
        return child === undefined || !matched.add(child);
      });
      // Otherwise it may be several sub-agents, or one that was resumed: what they spent while the tools ran.
      const spent = sumOf(childRanges(), since, until);
      for (const row of unmatched) subtract(rows, row, spent);
    }
  }
}

/** The tool rows that follow one reply, with the time from that reply to the last of them. */
function toolGroupsOf({
  rows,
  from,
  end,
}: CallRange): { rows: Float64Array; group: number[]; since: number; until: number }[] {
  const groups: ReturnType<typeof toolGroupsOf> = [];
  const call = new Call();
  let since = 0;
  for (let row = from; row < end; row++) {
    const { kind, time = 0 } = call.read(rows, row);
    if (kind !== KINDS.toolCall) since = time;
    else if (groups.at(-1)?.since !== since) groups.push({ rows, group: [row], since, until: time });
    else Object.assign(groups.at(-1)!, { until: time }).group.push(row);
  }
  return groups;
}

function sumOf(ranges: CallRange[], since = 0, until = Infinity): UsageTotals {
  const [sum, call] = [emptyTotals(), new Call()];
  for (const { rows, from, end } of ranges) {
    for (let row = from; row < end; row++) {
      const { time = 0 } = call.read(rows, row);
      if (time >= since && time <= until) addSpend(sum, call);
    }
  }
  return sum;
}

/** Takes as much as it can off the row, and that much off `spent`. A row with no tokens left is no call. */
function subtract(rows: Float64Array, row: number, spent: UsageTotals): void {
  const at = row * CALL_WIDTH;
  if (spent.totalTokens === 0) return;
  for (const name of [...COUNTS, 'cost'] as const) {
    const taken = Math.max(0, Math.min(rows[at + COLUMNS[name]]!, spent[name]));
    rows[at + COLUMNS[name]] = roundDollars(rows[at + COLUMNS[name]]! - taken);
    spent[name] -= taken;
  }
  if (COUNTS.every((name) => rows[at + COLUMNS[name]] === 0)) rows[at + COLUMNS.kind] = 0;
}

function keyOf(usage: Usage): string {
  return COUNTS.map((name) => usage[name]).join();
}
