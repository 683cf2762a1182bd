// The `deleted` gaps of a report: the lost calls that it would have counted.
import { emptyTotals } from '../../transforms/rules/usage.js';
import type { Estimator } from '../prices/estimator.js';
import { Call, CALL_WIDTH } from '../scan/tables/call-rows.js';
import type { Gap } from '../sources/problems.js';
import type { DeletedSession } from '../store/deleted/ledger.js';
import { partFilter, scopeFilter, timeFilter, type Filters } from '../store/filters.js';
import { GAP_KINDS } from './gaps.js';
import { addRows, roundFigures } from './usage/call-figures.js';
import type { Tally } from './usage/usage.js';

/** One for each session. */
export function deletedGaps(deleted: DeletedSession[], filters: Filters, estimator?: Estimator): Gap[] {
  if (deleted.length === 0) return [];
  const passes = deletedCallFilter(filters);
  const call = new Call();
  const tallies = new Map<string, { session: DeletedSession; tally: Tally }>();
  for (const session of deleted) {
    const { rows, models, app, agent, id } = session;
    const range = { rows, models, from: 0, end: rows.length / CALL_WIDTH };
    const [key, isAsked] = [`${app} ${agent} ${id}`, passes(session)];
    for (let row = 0; row < range.end; row++) {
      if (!isAsked(call.read(rows, row))) continue;
      if (!tallies.has(key)) tallies.set(key, { session, tally: emptyTotals() });
      addRows(tallies.get(key)!.tally, range, row, row + 1, estimator);
    }
  }
  return [...tallies.values()].map(({ session, tally }) => gapOf(session, tally));
}

export function deletedCallFilter(filters: Filters): (session: DeletedSession) => (call: Call) => boolean {
  const [isInScope, isPartInScope, isInTime] = [scopeFilter(filters), partFilter(filters), timeFilter(filters)];
  return (session) =>
    isInScope(session)
      ? ({ time, isHeartbeat, conversation }) =>
          isInTime(time) && isPartInScope(session, { isHeartbeat, conversation: conversation + 1 })
      : () => false;
}

function gapOf({ id, app, agent }: DeletedSession, tally: Tally): Gap {
  const { calls, totalTokens, cost, unpricedCalls, estimatedCost, estimatedCalls, totalCost } = roundFigures(tally);
  const amount = totalCost > 0 ? ` (${estimatedCalls ? '~' : ''}$${totalCost.toFixed(totalCost < 0.01 ? 4 : 2)})` : '';
  const lost = `${calls === 1 ? '1 call' : `${calls} calls`}${amount}`;
  return {
    code: 'deleted',
    message: `Its log was deleted or cut, which leaves out ${lost}. ${GAP_KINDS.deleted.advice}`,
    sessionId: id,
    app,
    ...(agent !== undefined && { agent }),
    calls,
    totalTokens,
    cost,
    unpricedCalls,
    ...(estimatedCost !== undefined && { estimatedCost, estimatedCalls }),
    totalCost,
  };
}
