import type { SessionKind } from '../apps/openclaw/session-key.js';
import { projectMatcher } from './project.js';
import type { Session } from './sessions/session.js';

export interface Filters {
  /** Only sessions whose cwd is this folder or below it. */
  project?: string | undefined;
  agent?: string | undefined;
  kind?: SessionKind | undefined;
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
  return (project ?? agent ?? kind) !== undefined;
}

/** The filters that do not concern time. */
export function scopeFilter({
  project,
  agent,
  kind,
}: Filters): (session: Pick<Session, 'cwd' | 'agent' | 'kind'>) => boolean {
  const isInProject = project === undefined ? () => true : projectMatcher(project);
  return (session) =>
    (agent === undefined || session.agent === agent) &&
    (kind === undefined || session.kind === kind) &&
    isInProject(session.cwd);
}

/** For single calls and events. One with no time passes only where there is no such filter. */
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
