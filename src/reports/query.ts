// What every report takes, and says of how much it could read.
import { isComplete, unmeteredGap, type Gap, type Problem } from '../sources/problems.js';
import type { Filters } from '../store/filters.js';
import { StoredSession } from '../store/sessions/stored-session.js';
import type { Snapshot, StoreOptions } from '../store/store.js';

export type Query = StoreOptions & Filters;

export interface Coverage {
  /** False where a source was unreadable or damaged, so that the figures may be too low. */
  complete: boolean;
  problems: Problem[];
  /** Spend that is known to be missing, though nothing was unreadable. */
  gaps: Gap[];
  /** The folders that were looked in. */
  searched: string[];
}

export function coverageOf({ problems, gaps, searched }: Pick<Snapshot, 'problems' | 'gaps' | 'searched'>): Coverage {
  return { complete: isComplete(problems), problems, gaps, searched };
}

/** The coverage of a report on some of the sessions, given each one's unmetered calls. Gaps in the others are left out. */
export function coverageOfSome(snapshot: Snapshot, included: Iterable<[StoredSession, number]>): Coverage {
  const sessions = new Map(included);
  const leftOut = new Set<string | undefined>(
    snapshot.gaps.length === 0
      ? []
      : snapshot.sessions.filter((stored) => !sessions.has(stored)).map(({ label }) => label.id),
  );
  const gaps = snapshot.gaps.filter(({ sessionId }) => !leftOut.has(sessionId));
  for (const [stored, replies] of sessions) if (replies > 0) gaps.push(unmeteredGap(stored.label.id, replies));
  return coverageOf({ ...snapshot, gaps });
}
