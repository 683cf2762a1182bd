import type { Gap } from '../sources/problems.js';
import type { StoredSession } from './sessions/stored-session.js';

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
