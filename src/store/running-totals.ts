// A program may make requests, such as for a title, that have no line of their own. Only its running total shows
// them, and that says neither when they were made nor how many there were, so they are a gap and not calls.
import { unpackSums } from '../scan/tables/call-sums.js';
import type { Gap } from '../sources/problems.js';
import { groupBy } from '../../transforms/group-by.js';
import { rowsOf, type Log } from '../parts/logs.js';

/** `sessionIdOf` names the session that a log counts under, if that is among those read. */
export function runningTotalGaps(logs: Log[], sessionIdOf: (log: Log) => string | undefined): Gap[] {
  const byId = groupBy<Log, string | undefined>(logs, ({ id }) => [id]);
  const subagents = groupBy(logs, ({ parentId, isSubagent }) => (isSubagent && parentId ? [parentId] : []));
  return logs.flatMap((log) => {
    const { runningTotal, facts } = log.copies[0].session;
    const sessionId = runningTotal && sessionIdOf(log);
    if (!runningTotal || sessionId === undefined) return [];
    // A log that was found in several folders has each call in just one of them, and the latest total stands.
    const namesakes = byId.get(log.id)!;
    const counted = namesakes.filter((other) => sessionIdOf(other) !== undefined);
    if (log !== counted.reduce((a, b) => (totalOf(b) > totalOf(a) ? b : a))) return [];
    const { tokens, since = 0, until = Infinity } = runningTotal;
    const start = facts.forkedAt ?? 0;
    // One kind of fork carries on from its parent's total.
    const inherited = since < start ? byId.get(log.parentId)?.[0]?.copies[0].session.runningTotal?.tokens : 0;
    if (inherited === undefined) return [];
    const missing = tokens - inherited - tokensOf([...namesakes, ...(subagents.get(log.id) ?? [])], start, until);
    const message = `${missing} tokens are only in ${log.copies[0].transcript.app.name}'s running total, with no record of their requests.`;
    return missing > 0 ? [{ code: 'unitemized' as const, message, sessionId, totalTokens: missing }] : [];
  });
}

function totalOf({ copies }: Log): number {
  return copies[0].session.runningTotal?.tokens ?? 0;
}

/** The calls themselves are loaded only where their sums reach past these times. */
function tokensOf(logs: Log[], since: number, until: number): number {
  let tokens = 0;
  for (const part of logs.flatMap(({ copies }) => copies)) {
    const sums = unpackSums(part.session.sums);
    if (sums.every(({ first, last }) => first >= since && last <= until)) {
      for (const { totals } of sums) tokens += totals.totalTokens;
      continue;
    }
    for (const [{ time = since, totalTokens }] of rowsOf(part))
      if (time >= since && time <= until) tokens += totalTokens;
  }
  return tokens;
}
