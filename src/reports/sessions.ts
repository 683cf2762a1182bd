import { sessionFilter, type Filters } from '../store/filters.js';
import type { Session } from '../store/sessions/session.js';
import type { Snapshot } from '../store/store.js';
import { coverageOfSome, type Coverage } from './query.js';

const SORT_KEYS = {
  updated: (session: Session) => Date.parse(session.updatedAt ?? '') || 0,
  created: (session: Session) => Date.parse(session.createdAt ?? '') || 0,
  cost: (session: Session) => session.usage.cost,
  tokens: (session: Session) => session.usage.totalTokens,
  messages: (session: Session) => session.messages,
  duration: (session: Session) => session.durationMs,
};

export type SessionOrder = keyof typeof SORT_KEYS;

export const SESSION_ORDERS = Object.keys(SORT_KEYS) as SessionOrder[];

/** Greatest first. */
export function compareSessions(order: SessionOrder): (a: Session, b: Session) => number {
  return (a, b) => SORT_KEYS[order](b) - SORT_KEYS[order](a);
}

export interface SessionsOptions extends Filters {
  /** Greatest first; by default `updated`. */
  sort?: SessionOrder | undefined;
  limit?: number | undefined;
}

export interface SessionsReport extends Coverage {
  sessions: Session[];
  /** How many passed the filters, before the limit. */
  matched: number;
}

export function reportSessions(snapshot: Snapshot, options: SessionsOptions): SessionsReport {
  const { sort = 'updated', limit } = options;
  const passes = sessionFilter(options);
  const matched = snapshot.sessions.filter(({ session }) => passes(session));
  const sessions = matched.map(({ session }) => session);
  const coverage = coverageOfSome(
    snapshot,
    matched.map((stored) => [stored, stored.session.usage.unmeteredCalls]),
  );
  // The store's own order is by `updated`.
  if (sort !== 'updated') sessions.sort(compareSessions(sort));
  return { sessions: sessions.slice(0, limit), matched: sessions.length, ...coverage };
}
