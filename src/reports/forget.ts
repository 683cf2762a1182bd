// Forgets deleted sessions on purpose, so that reports no longer say that they are missing.
import { roundDollars } from '../../transforms/rules/usage.js';
import { changeLedger } from '../store/deleted/ledger.js';
import { CallMap, callsIn, withCalls } from '../store/deleted/lost-calls.js';
import type { Snapshot } from '../store/store.js';
import { deletedCallFilter, deletedGaps } from './deleted.js';
import type { Query } from './query.js';

/** What was forgotten. */
export interface Forgotten {
  sessions: number;
  calls: number;
  /** The US dollars that those calls recorded. */
  cost: number;
}

export async function forgetDeleted({ deleted = [], ledgers = [] }: Snapshot, query: Query): Promise<Forgotten> {
  const passes = deletedCallFilter(query);
  const chosen = new CallMap<string>();
  for (const session of deleted) {
    const isAsked = passes(session);
    for (const call of callsIn(session)) if (isAsked(call)) chosen.add(call, session.id);
  }
  const gaps = deletedGaps(deleted, query);
  // A deleted fork's copy of a call goes too, or it would take the call's place.
  for (const path of gaps.length > 0 ? ledgers : []) {
    await changeLedger(path, (sessions) =>
      sessions.flatMap((session) =>
        withCalls(session, (call) => !chosen.valuesOf(call).some((id) => call.callTime || id === session.id)),
      ),
    );
  }
  return {
    sessions: gaps.length,
    calls: gaps.reduce((sum, { calls = 0 }) => sum + calls, 0),
    cost: roundDollars(gaps.reduce((sum, { cost = 0 }) => sum + cost, 0)),
  };
}
