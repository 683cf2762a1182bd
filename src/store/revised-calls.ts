// A log that is rewritten gets a second copy in an archive. The first may hold a reply as it was before it was finished.
import type { Copies, Part } from '../parts/copies.js';
import { clearRow, rowsOf, withCalls } from '../parts/logs.js';
import { KINDS, type Call } from '../scan/tables/call-rows.js';

export function hasEarlierVersions(copies: Copies): boolean {
  return copies.length > 1 && copies.some(isEarlierVersion);
}

/** Leaves such replies to the listed copy. Mutates the copies. */
export function dropRevisedCalls(copies: Copies): void {
  const meteredTimes = new Set<number | undefined>();
  const tokens = new Map<string, number>();
  for (const [call] of rowsOf(copies[0])) {
    if (call.kind !== KINDS.call || call.callTime === undefined) continue;
    meteredTimes.add(call.callTime);
    tokens.set(keyOf(call), Math.min(call.totalTokens, tokens.get(keyOf(call)) ?? Infinity));
  }
  const isRevised = (call: Call): boolean =>
    call.kind === KINDS.unmetered
      ? meteredTimes.has(call.callTime)
      : call.kind === KINDS.call && call.totalTokens < (tokens.get(keyOf(call)) ?? 0);

  for (const [at, part] of copies.entries()) {
    if (!isEarlierVersion(part, at)) continue;
    let calls: Float64Array | undefined;
    for (const [call, row] of rowsOf(part)) if (isRevised(call)) clearRow((calls ??= part.tables.calls.slice()), row);
    if (calls) copies[at] = withCalls(part, calls);
  }
}

function isEarlierVersion({ transcript }: Part, at: number): boolean {
  return at > 0 && transcript.archived !== undefined && !transcript.continues;
}

/** Only a reply's output grows as it is written. */
function keyOf({ callTime, response, input, cacheRead, cacheWrite }: Call): string {
  return `${callTime} ${response} ${input} ${cacheRead} ${cacheWrite}`;
}
