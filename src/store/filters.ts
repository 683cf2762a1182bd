import type { SessionKind } from '../apps/app.js';
import { listOf, type OneOrMany } from '../apps/roots.js';
import { projectMatcher } from './project.js';
import type { Session } from './sessions/session.js';

/** A filter that is given a list passes any of its values. */
export interface Filters {
  /** Only sessions whose cwd is this folder or below it. */
  project?: OneOrMany<string> | undefined;
  agent?: OneOrMany<string> | undefined;
  kind?: OneOrMany<SessionKind> | undefined;
  /** From this moment on. */
  since?: Date | undefined;
  /** Before this moment. */
  until?: Date | undefined;
}

/** A session passes `since` and `until` if any of its time lies between them. */
export function sessionFilter(filters: Filters): (session: Session) => boolean {
  const isInScope = scopeFilter(filters);
  const { since, until } = filters;
  checkDates(since, until);
  return (session) =>
    isInScope(session) &&
    (since === undefined || Date.parse(session.updatedAt ?? '') >= since.getTime()) &&
    (until === undefined || Date.parse(session.createdAt ?? '') < until.getTime());
}

export function hasScope({ project, agent, kind }: Filters): boolean {
  return [project, agent, kind].some((values) => listOf(values).length > 0);
}

/** The filters that do not concern time. */
export function scopeFilter(filters: Filters): (session: Pick<Session, 'cwd' | 'agent' | 'kind'>) => boolean {
  const [isAgent, isKind] = [anyOf(filters.agent), anyOf(filters.kind)];
  const projects = listOf(filters.project).map(projectMatcher);
  return ({ agent, kind, cwd }) =>
    isAgent(agent) && isKind(kind) && (projects.length === 0 || projects.some((holds) => holds(cwd)));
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
