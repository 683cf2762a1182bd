// The apps' own adapters would each read a store, and give a session's messages all at once. One store for them all
// counts each call once across apps, as the reports do, and can read a session piece by piece.
// Whatever the list does not need is loaded on demand, so that the first screen comes sooner.
import { setImmediate } from 'node:timers/promises';
import type { TranscriptEvent } from '../../../transforms/events.js';
import { SessionWatcher } from '../../live/watch/session-watcher.js';
import type { Alert } from '../../reports/alerts/alerts.js';
import type { Explanation } from '../../reports/explain/explain.js';
import type { Query } from '../../reports/query.js';
import type { Turn } from '../../reports/turns/turn-details.js';
import { estimatorFor, figuresOfRuns, type EstimateOptions } from '../../reports/usage/call-figures.js';
import type { Estimator } from '../../reports/usage/prices.js';
import type { UsageFigures } from '../../reports/usage/usage.js';
import type { SearchHit } from '../../search/options.js';
import { cannotRead, type Problem } from '../../sources/problems.js';
import { sessionFilter } from '../../store/filters.js';
import { resolveToSessions } from '../../store/select.js';
import { conversationsOf, countConversations, titledAsItStands } from '../../store/sessions/conversations.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';
import { Store, type Snapshot } from '../../store/store.js';
import { keyOf, parentKeyOf, type Collection, type Listed, type Listing, type SessionReader } from './collection.js';
import { Refresher } from './refresher.js';

export type BrowseQuery = Query & EstimateOptions;

/** Alerts read a whole session again after each change, and hold all its turns. */
const MAX_ALERTED_MESSAGES = 25_000;

/** Shows every snapshot that its watcher takes, so that none has to be taken twice. */
class ObservedStore extends Store {
  onSnapshot: ((snapshot: Snapshot) => void) | undefined;

  override async read(options?: Parameters<Store['read']>[0]): Promise<Snapshot> {
    const snapshot = await super.read(options);
    this.onSnapshot?.(snapshot);
    return snapshot;
  }
}

export class StoreCollection implements Collection {
  readonly name = 'the store';
  readonly #query: BrowseQuery;
  readonly #store: ObservedStore;
  #snapshot!: Snapshot;
  #estimator: Estimator | undefined;
  #alerts: Alert[] = [];
  #alertProblems: Problem[] = [];

  constructor(query: BrowseQuery) {
    this.#query = query;
    this.#store = new ObservedStore(query);
  }

  async follow(onListing: (listing: Listing) => void, signal: AbortSignal): Promise<void> {
    const marking = new Refresher();
    this.#store.onSnapshot = (snapshot) => {
      this.#snapshot = snapshot;
      onListing(this.#listing());
      marking.request(async () => {
        await this.#estimateAndAlert().catch((error: unknown) => (this.#alertProblems = [cannotRead('alerts', error)]));
        onListing(this.#listing());
      });
    };
    // It wants no events, so this waits until the watch ends or fails.
    await new SessionWatcher(this.#store).subscribe(() => false, signal).next();
  }

  async open(id: string): Promise<SessionReader> {
    const { resumingReader } = await import('./resuming-reader.js');
    return resumingReader(() => this.#find(id));
  }

  async *readWhole(id: string, conversation: number | undefined): AsyncIterable<TranscriptEvent[]> {
    const { readSession } = await import('../../store/sessions/read-session.js');
    yield* readSession(this.#find(id), 'branch', { imageData: true, cut: { conversation } });
  }

  async *search(query: string, signal: AbortSignal): AsyncIterable<SearchHit> {
    const { searchSnapshot } = await import('../../search/search.js');
    yield* searchSnapshot(this.#snapshot, query, { ...this.#filters(), signal });
  }

  async turns(id: string): Promise<Turn[]> {
    const { reportTurns } = await import('../../reports/turns/turns.js');
    const { estimate, prices } = this.#query;
    return (await reportTurns({ ...this.#snapshot, sessions: [this.#find(id)] }, { estimate, prices })).turns.reverse();
  }

  async explain(id: string, conversation: number | undefined): Promise<Explanation> {
    const { reportExplain } = await import('../../reports/explain/explain.js');
    return reportExplain(this.#snapshot, { stored: this.#find(id), conversation }, this.#query);
  }

  #filters(): BrowseQuery {
    return resolveToSessions(this.#snapshot.sessions, this.#query);
  }

  /** These take longer than a listing, so they follow it. */
  async #estimateAndAlert(): Promise<void> {
    await setImmediate();
    this.#estimator ??= await estimatorFor(this.#snapshot.sessions, this.#query);
    const { reportAlerts } = await import('../../reports/alerts/alerts.js');
    const sessions = this.#snapshot.sessions.filter(({ session }) => session.messages <= MAX_ALERTED_MESSAGES);
    this.#alerts = (await reportAlerts({ ...this.#snapshot, sessions }, this.#filters())).alerts;
    this.#alertProblems = [];
  }

  #listing(): Listing {
    const { sessions, problems, searched } = this.#snapshot;
    const passes = sessionFilter(this.#filters());
    return {
      sessions: sessions.filter(({ session }) => passes(session)).map((stored) => this.#list(stored)),
      problems: [...problems, ...this.#alertProblems],
      searched,
    };
  }

  #list(stored: StoredSession): Listed {
    const { session, copies } = stored;
    const conversations = countConversations(stored) > 1 ? conversationsOf(stored) : [];
    const figures: UsageFigures[] = [];
    const runsOf = (number: number): ReturnType<typeof stored.usage.runs> =>
      stored.usage.runs().filter(({ conversation }) => number === 0 || conversation === number - 1);
    return {
      key: keyOf(this, session.id),
      session:
        conversations.length > 0 ? { ...session, title: titledAsItStands(stored).title ?? session.title } : session,
      app: copies[0].transcript.app,
      parent: parentKeyOf(this, session),
      conversations: conversations
        .map((conversation, at) => ({ ...conversation, number: at + 1 }))
        .filter(({ messages, usage }) => messages > 0 || usage.calls > 0),
      alerts: this.#alerts.filter(({ sessionId }) => sessionId === session.id),
      figures: (number = 0) => (figures[number] ??= figuresOfRuns(runsOf(number), this.#estimator)),
      estimator: this.#estimator,
      version: [
        session.updatedAt,
        session.messages,
        ...copies.map(({ transcript, session: { last } }) => `${transcript.stamp} ${transcript.size} ${last}`),
      ].join(),
      collection: this,
    };
  }

  #find(id: string): StoredSession {
    const stored = this.#snapshot.sessions.find(({ session }) => session.id === id);
    if (!stored) throw new Error('the session is no longer stored');
    return stored;
  }
}
