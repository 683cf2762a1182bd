import type { TranscriptEvent } from '../../../transforms/events.js';
import type { Adapter } from '../../adapter/adapter.js';
import type { Alert } from '../../reports/alerts/alerts.js';
import type { Explanation } from '../../reports/explain/explain.js';
import type { Turn } from '../../reports/turns/turn-details.js';
import type { Estimator } from '../../prices/estimator.js';
import type { UsageFigures } from '../../reports/usage/usage.js';
import type { SearchHit } from '../../search/options.js';
import type { Problem } from '../../sources/problems.js';
import type { Session } from '../../store/sessions/session.js';
import type { ShortId } from '../../store/sessions/short-id.js';

export type Badge = Pick<Adapter, 'id' | 'name' | 'icon'>;

/** A session as the list knows it. */
export interface Listed {
  /** Unique among all collections, as an id need not be. */
  key: string;
  session: Session;
  app: Badge;
  /** Tells an id from all the others of the collection, listed or not. */
  shortId: ShortId;
  /** The key of the session that spawned it. */
  parent: string | undefined;
  /** None for a session that was never reset. */
  conversations: Conversation[];
  alerts: Alert[];
  /** What it or one of its conversations cost, with any estimate. They are worked out only when asked for. */
  figures: (conversation?: number) => UsageFigures;
  /** For its unpriced calls, once the prices are loaded. */
  estimator?: Estimator | undefined;
  /** The shell command that carries it on in its own app. */
  resumeCommand?(): string | undefined;
  /** Differs whenever its transcript may. */
  version: string;
  collection: Collection;
}

export interface Conversation extends Session {
  number: number;
}

export interface Listing {
  sessions: Listed[];
  /** Where only these differ from the collection's last listing. Each keeps its key, its parent and what filters go by. */
  revised?: Listed[] | undefined;
  problems: Problem[];
  /** The folders that were looked in. */
  searched: string[];
}

export interface Batch {
  /** How many of the session's events come before these. */
  from: number;
  events: TranscriptEvent[];
  /** The session's last events, ahead of a long read from its start. */
  isOnlyEnd?: boolean;
  /** They are unfinished, and the next batch replaces them. */
  isProvisional?: boolean;
}

/** Each call reads on from the last. */
export type SessionReader = () => AsyncIterable<Batch>;

/** Sessions from one place: the store of every app, or an adapter that a user registered. */
export interface Collection {
  name: string;
  /** Gives the sessions, and again whenever they change. Resolves when they no longer can. */
  follow(onListing: (listing: Listing) => void, signal: AbortSignal): Promise<void>;
  open(id: string): SessionReader | Promise<SessionReader>;
  /** The active branch with its images and its summary, for a document. */
  readWhole(id: string, conversation: number | undefined): AsyncIterable<TranscriptEvent[]>;
  search(query: string, signal: AbortSignal): AsyncIterable<SearchHit> | SearchHit[];
  turns(id: string): Promise<Turn[]>;
  explain(id: string, conversation: number | undefined): Promise<Explanation>;
}

export function keyOf({ name }: Collection, id: string): string {
  return `${name}\n${id}`;
}

/** A fork has a parent too, but is listed beside it. */
export function parentKeyOf(collection: Collection, { kind, parentId }: Session): string | undefined {
  return kind === 'subagent' && parentId !== undefined ? keyOf(collection, parentId) : undefined;
}
