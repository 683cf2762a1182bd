// What every report takes, and says of how much it could read.
import { isComplete, unmeteredGap, type Gap, type Problem } from '../sources/problems.js';
import type { Estimator } from '../prices/estimator.js';
import { anyOf, sessionsPassing, type Filters } from '../store/filters.js';
import type { StoredSession } from '../store/sessions/stored-session.js';
import type { Snapshot, StoreOptions } from '../store/store.js';
import { deletedGaps } from './deleted.js';
import { GAP_KINDS, type Subject } from './gaps.js';

export type Query = StoreOptions & Filters;

export interface Coverage {
  /** False where a source was unreadable, damaged or deleted, so that the figures may be too low. */
  complete: boolean;
  problems: Problem[];
  /** What this report is known to lack, though nothing was unreadable. */
  gaps: Gap[];
  /** The folders that were looked in. */
  searched: string[];
}

export function coverageOf({ problems, gaps, searched }: Pick<Snapshot, 'problems' | 'gaps' | 'searched'>): Coverage {
  return { complete: isComplete(problems) && !gaps.some(({ code }) => code === 'deleted'), problems, gaps, searched };
}

/** The coverage of a report on the sessions that pass the filters, with the gaps that affect its subject. */
export function coverageAbout(subject: Subject, snapshot: Snapshot, filters: Filters): Coverage {
  const gaps = snapshot.gaps.filter(({ code }) => GAP_KINDS[code].affects.includes(subject));
  const included = gaps.length === 0 ? [] : sessionsPassing(snapshot.sessions, filters);
  return coverageOfSome(
    { ...snapshot, gaps },
    included.map((stored) => [stored, 0]),
    filters,
  );
}

/** The coverage of a report on some of the sessions, given each one's unmetered calls. Gaps in the others are left out. */
export function coverageOfSome(
  snapshot: Snapshot,
  included: Iterable<[StoredSession, number]>,
  filters: Filters,
  estimator?: Estimator,
): Coverage {
  const sessions = new Map(included);
  const isIncluded = new Map<string | undefined, boolean>(
    snapshot.gaps.length === 0 ? [] : snapshot.sessions.map((stored) => [stored.label.id, sessions.has(stored)]),
  );
  // A `deleted` gap says the same, with its figures and times.
  const deletedIds = new Set<string | undefined>(snapshot.deleted?.map(({ id }) => id));
  const gaps = snapshot.gaps
    .filter(({ code, sessionId }) => !(GAPS_OF_LOST_LOGS.includes(code) && deletedIds.has(sessionId)))
    .filter((gap) => isIncluded.get(gap.sessionId) ?? mayPass(gap, filters))
    .concat(deletedGaps(snapshot.deleted ?? [], filters, estimator));
  for (const [stored, replies] of sessions) if (replies > 0) gaps.push(unmeteredGap(stored.label.id, replies));
  return coverageOf({ ...snapshot, gaps });
}

const GAPS_OF_LOST_LOGS: Gap['code'][] = ['missing-transcript', 'kept-elsewhere'];

/** For a gap outside the store's sessions, of which little is known. */
function mayPass({ sessionId, agent, updatedAt }: Gap, filters: Filters): boolean {
  return (
    anyOf(filters.session)(sessionId) &&
    (agent === undefined || anyOf(filters.agent)(agent)) &&
    !(updatedAt !== undefined && filters.since && new Date(updatedAt) < filters.since)
  );
}
