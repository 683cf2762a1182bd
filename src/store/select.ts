// The filters compare whole ids. This turns the names that a user gives into those, once the store is read.
import { listOf } from '../apps/roots.js';
import { partFilter, type Filters } from './filters.js';
import { conversationId, conversationTimes } from './sessions/conversations.js';
import { conversationIn, lookUp, type Selected } from './sessions/lookup.js';
import type { StoredSession } from './sessions/stored-session.js';
import type { Snapshot } from './store.js';

const MAX_CANDIDATES = 5;

/** Throws for a name that fits no session, or several. */
export function selectOne(sessions: StoredSession[], name: string): Selected {
  const matches = lookUp(sessions, name);
  if (matches.length === 1) return { stored: matches[0]!, conversation: conversationIn(matches[0]!, name) };
  if (matches.length === 0) throw new RangeError(`No session matches "${name}". \`clawparse sessions\` lists them.`);
  const ids = matches.slice(0, MAX_CANDIDATES).map(({ session }) => session.id);
  throw new RangeError(`"${name}" matches ${matches.length} sessions, such as ${ids.join(', ')}. Give more of the id.`);
}

/** Resolves the names as `resolve` does, and takes those of deleted sessions too. */
export function resolveAlsoDeleted<Query extends Filters>(
  { sessions, deleted = [] }: Snapshot,
  query: Query,
  resolve: typeof resolveNames,
): Query {
  const names = listOf(query.session);
  if (names.length === 0 || deleted.length === 0) return resolve(sessions, query);
  const isLive = (name: string): boolean => lookUp(sessions, name).length > 0;
  const idsOf = (name: string): string[] => {
    const exact = deleted.filter(({ id, key }) => id === name || key === name);
    const found = exact.length > 0 || isLive(name) ? exact : deleted.filter(({ id }) => name && id.startsWith(name));
    const ids = [...new Set(found.map(({ id }) => id))];
    if (exact.length === 0 && ids.length > 1)
      throw new RangeError(`"${name}" matches ${ids.length} deleted sessions. Give more of the id.`);
    return ids;
  };
  const others = names.filter((name) => isLive(name) || idsOf(name).length === 0);
  const resolved = others.length > 0 ? resolve(sessions, { ...query, session: others }) : { ...query, session: [] };
  return { ...resolved, session: [...listOf(resolved.session), ...names.flatMap(idsOf)] };
}

/** For a report that tests each call or turn. */
export function resolveNames<Query extends Filters>(sessions: StoredSession[], query: Query): Query {
  const selected = selectAll(sessions, query);
  if (selected.length === 0) return query;
  const session = selected.map(({ stored: { session }, conversation }) =>
    conversation === undefined ? session.id : conversationId(session.id, conversation),
  );
  return { ...query, session };
}

/**
 * For a report that knows only sessions and times. A conversation becomes its span of time, and the kind `heartbeat`
 * the sessions that have any.
 */
export function resolveToSessions<Query extends Filters>(sessions: StoredSession[], query: Query): Query {
  const selected = selectAll(sessions, query);
  const resolved = withHeartbeats(sessions, resolveNames(sessions, query));
  const part = selected.find(({ conversation }) => conversation !== undefined);
  if (part && selected.length > 1) throw new RangeError('Name one conversation at a time here, or whole sessions.');
  return withinConversation(resolved, part);
}

/** Narrows `since` and `until` to the conversation, if one is selected. */
export function withinConversation<Query extends Filters>(query: Query, part: Selected | undefined): Query {
  if (part?.conversation === undefined) return query;
  const { since, until } = conversationTimes(part.stored, part.conversation);
  return {
    ...query,
    since: since && !(query.since && query.since > since) ? since : query.since,
    until: until && !(query.until && query.until < until) ? until : query.until,
  };
}

/** Any session could hold a heartbeat. This leaves out those that are wanted for nothing else, and hold none. */
export function withHeartbeats<Query extends Filters>(sessions: StoredSession[], query: Query): Query {
  if (!listOf(query.kind).includes('heartbeat')) return query;
  const isWanted = partFilter({ kind: query.kind });
  const wanted = sessions.filter(({ session, usage }) =>
    [{ isHeartbeat: false }, ...usage.runs()].some(({ isHeartbeat }) => isWanted(session, { isHeartbeat })),
  );
  const ids = new Set(wanted.map(({ session }) => session.id));
  const named = listOf(query.session);
  const kept = named.length > 0 ? named.filter((name) => ids.has(name) || ids.has(name.replace(/@\d+$/, ''))) : ids;
  // No session has the empty id, and an empty list would pass them all.
  return { ...query, session: ['', ...kept] };
}

/** A key stands for every session under it. */
function selectAll(sessions: StoredSession[], filters: Filters): Selected[] {
  return listOf(filters.session).flatMap((name) => {
    const underKey = sessions.filter(({ session }) => session.key === name);
    return underKey.length > 0 ? underKey.map((stored) => ({ stored })) : selectOne(sessions, name);
  });
}
