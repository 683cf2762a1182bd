// The gap for a fork whose parent is gone. A fork's copied calls that have lost their timestamps cannot be
// deduplicated, so its decoder skips them, and without the parent they are in no total.
import type { Gap } from '../sources/problems.js';
import type { Scanned } from '../parts/copies.js';
import type { StoredSession } from './sessions/stored-session.js';

/** `scanned` has the logs that were read and are no session of their own, too. */
export function lostParentGaps(sessions: StoredSession[], scanned: Scanned[][]): Gap[] {
  const forks = sessions.filter(({ copies }) => copies.some(({ session }) => session.skippedCopy));
  if (forks.length === 0) return [];
  const found = new Set<string | undefined>();
  for (const { tables } of scanned.flat()) for (const { facts } of tables.sessions) found.add(facts.id);

  return forks.flatMap((stored): Gap[] => {
    const lost = stored.copies
      .map(({ session }) => session.skippedCopy)
      .find((copy) => copy?.from !== undefined && !found.has(copy.from));
    if (!lost) return [];
    const calls = lost.calls === 1 ? '1 call' : `${lost.calls} calls`;
    const message = `It begins with a copy of ${lost.from}, whose log was not found. The copy, with ${calls}, is left out.`;
    return [{ code: 'lost-parent', message, sessionId: stored.label.id }];
  });
}
