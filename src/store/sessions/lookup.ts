import { countConversations } from './conversations.js';
import { sessionInfoOf } from '../../parts/copies.js';
import type { StoredSession } from './stored-session.js';

/** A session, or one conversation of it. */
export interface Selected {
  stored: StoredSession;
  conversation?: number | undefined;
}

/** Parts `ID@2` or `ID@last` into the session's name and the conversation's. */
export function splitName(name: string): { session: string; conversation?: number | 'last' } {
  const [, session, which] = /^(.+)@(\d{1,9}|last)$/s.exec(name) ?? [];
  return session === undefined
    ? { session: name }
    : { session, conversation: which === 'last' ? which : Number(which) };
}

/** The sessions that an id, a session key, `latest` or the start of an id can mean. They come newest first. */
export function lookUp(sessions: StoredSession[], name: string): StoredSession[] {
  const { session } = splitName(name);
  const isWhole = session === name || sessions.some((stored) => isNamed(stored, name));
  return lookUpSession(sessions, isWhole ? name : session);
}

/** The number in a name that `lookUp` gave this session for. Throws if the session has no such conversation. */
export function conversationIn(stored: StoredSession, name: string): number | undefined {
  const { conversation } = splitName(name);
  if (conversation === undefined || isNamed(stored, name)) return undefined;
  const count = countConversations(stored);
  if (conversation === 'last') return count;
  if (conversation >= 1 && conversation <= count) return conversation;
  const choices = count === 1 ? 'only @1' : `@1 to @${count}`;
  throw new RangeError(`There is no conversation "${name}". That session has ${choices}.`);
}

/** An id or a key can itself end as a conversation's name does. */
function isNamed({ session }: StoredSession, name: string): boolean {
  return session.id === name || session.key === name;
}

function lookUpSession(sessions: StoredSession[], name: string): StoredSession[] {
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
