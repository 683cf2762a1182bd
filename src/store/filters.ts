import { readTime } from '../../transforms/rules/time.js';
import type { SessionKind } from '../apps/app.js';
import { listOf, type OneOrMany } from '../apps/roots.js';
import { projectMatcher } from './project.js';
import { splitName } from './sessions/lookup.js';
import type { Session } from './sessions/session.js';
import type { StoredSession } from './sessions/stored-session.js';

/** A filter that is given a list passes any of its values. */
export interface Filters {
  /** Only sessions whose cwd is this folder or below it. */
  project?: OneOrMany<string> | undefined;
  agent?: OneOrMany<string> | undefined;
  /** A channel's name stands for the chats on it, as in tables. `heartbeat` is a kind of turn, within any session. */
  kind?: OneOrMany<SessionKind | 'heartbeat' | (string & {})> | undefined;
  channel?: OneOrMany<string> | undefined;
  /** Ids, or `ID@N` for one conversation. A report also takes the start of an id, a session key and `latest`. */
  session?: OneOrMany<string> | undefined;
  /** From this moment on. */
  since?: Date | undefined;
  /** Before this moment. */
  until?: Date | undefined;
}

export function sessionFilter(filters: Filters): (session: Session) => boolean {
  const [isInScope, overlaps] = [scopeFilter(filters), spanFilter(filters)];
  return (session) => isInScope(session) && overlaps(readTime(session.createdAt), readTime(session.updatedAt));
}

/** The same, without a look at its calls. */
export function storedFilter(filters: Filters): (stored: StoredSession) => boolean {
  const [isInScope, overlaps] = [hasScope(filters) && scopeFilter(filters), spanFilter(filters)];
  return (stored) => overlaps(stored.created, stored.updated) && (!isInScope || isInScope(stored.label));
}

/** A session passes `since` and `until` if any of its time lies between them. */
function spanFilter({ since, until }: Filters): (start: number | undefined, end: number | undefined) => boolean {
  checkDates(since, until);
  return (start = Number.NaN, end = Number.NaN) =>
    (since === undefined || end >= since.getTime()) && (until === undefined || start < until.getTime());
}

export function isFiltered(filters: Filters): boolean {
  return hasScope(filters) || filters.since !== undefined || filters.until !== undefined;
}

export function sessionsPassing(sessions: StoredSession[], filters: Filters): StoredSession[] {
  return isFiltered(filters) ? sessions.filter(storedFilter(filters)) : sessions;
}

export function hasScope({ project, agent, kind, channel, session }: Filters): boolean {
  return [project, agent, kind, channel, session].some((values) => listOf(values).length > 0);
}

type Scoped = Pick<Session, 'cwd' | 'agent' | 'kind' | 'channel'> & { id?: string | undefined };

/** The filters that do not concern time. A session passes if some part of it could. */
export function scopeFilter(filters: Filters): (session: Scoped) => boolean {
  const [isAgent, isChannel] = [anyOf(filters.agent), anyOf(filters.channel)];
  const isNamed = anyOf(listOf(filters.session).flatMap((name) => [name, splitName(name).session]));
  const isKind = kindFilter(filters);
  const projects = listOf(filters.project).map(projectMatcher);
  return (session) =>
    isAgent(session.agent) &&
    isChannel(session.channel) &&
    isNamed(session.id) &&
    isKind(session, true) &&
    (projects.length === 0 || projects.some((holds) => holds(session.cwd)));
}

/** Some calls, or a turn, of a session. */
export interface SessionPart {
  isHeartbeat: boolean;
  conversation?: number | undefined;
}

/** Whether a part of a session that is in scope is in scope itself. */
export function partFilter(filters: Filters): (session: Scoped, part: SessionPart) => boolean {
  const [isKind, isNamed] = [kindFilter(filters), anyOf(filters.session)];
  return (session, { isHeartbeat, conversation }) =>
    isKind(session, isHeartbeat) && (isNamed(session.id) || isNamed(`${session.id}@${conversation}`));
}

function kindFilter(filters: Filters): (session: Scoped, isHeartbeat: boolean) => boolean {
  const isWanted = anyOf(filters.kind);
  return ({ kind, channel }, isHeartbeat) =>
    isWanted(kind) || (kind === 'chat' && isWanted(channel)) || (isHeartbeat && isWanted('heartbeat'));
}

/** With no values, anything passes. */
export function anyOf(values: OneOrMany<string> | undefined): (value: string | undefined) => boolean {
  const wanted: (string | undefined)[] = listOf(values);
  return (value) => wanted.length === 0 || wanted.includes(value);
}

/** Tools go by their names in any case. */
export function toolFilter(names: OneOrMany<string> | undefined): (tool: string | undefined) => boolean {
  const isWanted = anyOf(listOf(names).map((name) => name.toLowerCase()));
  return (tool) => isWanted(tool?.toLowerCase());
}

/** For single calls and events, by their `timestamp`, which is the time that views show. One with none fails. */
export function timeFilter({ since, until }: Filters): (time: number | undefined) => boolean {
  checkDates(since, until);
  if (since === undefined && until === undefined) return () => true;
  const [start, end] = [since?.getTime() ?? -Infinity, until?.getTime() ?? Infinity];
  return (time) => time !== undefined && time >= start && time < end;
}

function checkDates(...dates: (Date | undefined)[]): void {
  if (dates.some((date) => date !== undefined && !(date instanceof Date && !Number.isNaN(date.getTime())))) {
    throw new TypeError("`since` and `until` take a valid Date, such as new Date('2026-01-05').");
  }
}
