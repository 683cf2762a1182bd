// The spend that sessions' own logs show to be missing.
import type { Part } from '../parts/copies.js';
import type { Gap } from '../sources/problems.js';
import type { StoredSession } from './sessions/stored-session.js';

/** Few have any such mark, so one pass finds them for every kind of gap. */
export function markedSessions(sessions: StoredSession[]): StoredSession[] {
  return sessions.filter(({ copies }) => copies.some(isMarked));
}

function isMarked({ tables, session }: Part): boolean {
  return tables.head.unknown !== undefined || session.partialCalls !== undefined || session.skippedCopy !== undefined;
}

/** For each session whose format says that some calls lack part of their tokens. */
export function partialUsageGaps(sessions: StoredSession[]): Gap[] {
  return sessions
    .filter(({ copies }) => copies[0].session.partialCalls)
    .map(({ copies, label }) => {
      const calls = copies[0].session.partialCalls;
      const message = `The log has only some of the tokens of ${calls === 1 ? '1 call' : `${calls} calls`}.`;
      return { code: 'partial-usage', message, sessionId: label.id };
    });
}
