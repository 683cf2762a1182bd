import { sessionInfoOf } from './copies.js';
import type { StoredSession } from './stored-session.js';

/** The sessions that an id, a session key, `latest` or the start of an id can mean. They come newest first. */
export function lookUp(sessions: StoredSession[], name: string): StoredSession[] {
  const exact = sessions.find(({ session }) => session.id === name);
  if (exact) return [exact];
  if (name === 'latest') return sessions.slice(0, 1);
  const underKey = sessions.filter(({ session }) => session.key === name);
  if (underKey.length > 0) return [underKey.find(({ copies }) => sessionInfoOf(copies)?.isCurrent) ?? underKey[0]!];
  // An app's index can know a session by another id than its header's.
  return sessions.filter(
    ({ session, copies }) =>
      (name !== '' && session.id.startsWith(name)) ||
      sessionInfoOf(copies)?.alias === name ||
      copies[0].session.facts.id === name,
  );
}
