import { partFilter, sessionFilter, type Filters } from '../store/filters.js';
import { conversationsOf } from '../store/sessions/conversations.js';
import type { Session } from '../store/sessions/session.js';
import type { StoredSession } from '../store/sessions/stored-session.js';
import type { Snapshot } from '../store/store.js';
import { coverageOfSome, type Coverage } from './query.js';
import { figuresOfRuns, type EstimateOptions } from './usage/call-figures.js';
import type { Estimator } from '../prices/estimator.js';
import { spendOf, type UsageFigures } from './usage/usage.js';

const SORT_KEYS = {
  updated: (session: Session) => Date.parse(session.updatedAt ?? '') || 0,
  created: (session: Session) => Date.parse(session.createdAt ?? '') || 0,
  cost: (session: Session) => spendOf(session.usage),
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

export interface SessionsOptions extends Filters, EstimateOptions {
  /** A row for each conversation, with the id `ID@N`. */
  conversations?: boolean | undefined;
  /** Greatest first; by default `updated`. */
  sort?: SessionOrder | undefined;
  limit?: number | undefined;
}

export interface ListedSession extends Session {
  usage: UsageFigures;
}

export interface SessionsReport extends Coverage {
  sessions: ListedSession[];
  /** How many passed the filters, before the limit. */
  matched: number;
}

export function reportSessions(snapshot: Snapshot, options: SessionsOptions, estimator?: Estimator): SessionsReport {
  const { sort = 'updated', limit } = options;
  const passes = sessionFilter(options);
  const rowsOf = rowMaker(options, estimator);
  const matched = snapshot.sessions.filter(({ session }) => passes(session));
  const sessions = matched.flatMap(rowsOf).sort(compareSessions(sort));
  const coverage = coverageOfSome(
    snapshot,
    matched.map((stored) => [stored, stored.session.usage.unmeteredCalls]),
    options,
    estimator,
  );
  return { sessions: sessions.slice(0, limit), matched: sessions.length, ...coverage };
}

/** A session gives one row, or one for each of its conversations that passes the filters. */
function rowMaker(options: SessionsOptions, estimator?: Estimator): (stored: StoredSession) => ListedSession[] {
  const isNamed = partFilter({ session: options.session });
  const overlaps = sessionFilter({ since: options.since, until: options.until });
  return (stored) => {
    const estimated = (row: ListedSession, conversation?: number): ListedSession => {
      if (!estimator || row.usage.unpricedCalls === 0) return row;
      const runs = stored.usage.runs().filter((run) => run.conversation === (conversation ?? run.conversation));
      return { ...row, usage: figuresOfRuns(runs, estimator) };
    };
    const { session } = stored;
    if (!options.conversations && isNamed(session, { isHeartbeat: false })) return [estimated(session)];
    return conversationsOf(stored).flatMap((row, at) =>
      overlaps(row) && isNamed(session, { isHeartbeat: false, conversation: at + 1 }) ? estimated(row, at) : [],
    );
  };
}
