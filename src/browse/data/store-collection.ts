// The apps' own adapters would each read a store, and give a session's messages all at once. One store for them all
// counts each call once across apps, as the reports do, and can read a session piece by piece.
// Whatever the list does not need is loaded on demand, so that the first screen comes sooner.
import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { TranscriptEvent } from '../../../transforms/events.js';
import { storeChanges } from '../../live/store-changes.js';
import type { Alert } from '../../reports/alerts/alerts.js';
import type { Explanation } from '../../reports/explain/explain.js';
import type { Query } from '../../reports/query.js';
import type { Turn } from '../../reports/turns/session-turns.js';
import { estimatorFor, figuresOfRuns, type EstimateOptions } from '../../reports/usage/call-figures.js';
import type { Estimator } from '../../reports/usage/prices.js';
import type { UsageFigures } from '../../reports/usage/usage.js';
import type { SearchHit } from '../../search/options.js';
import { cannotRead, type Problem } from '../../sources/problems.js';
import { sessionFilter } from '../../store/filters.js';
import { groupBy } from '../../store/native/ties.js';
import { refresh, type CachedTranscript } from '../../store/refresh.js';
import { resolveToSessions } from '../../store/select.js';
import { conversationsOf, countConversations, titledAsItStands } from '../../store/sessions/conversations.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';
import { Store, type Snapshot } from '../../store/store.js';
import { keyOf, parentKeyOf, type Collection, type Listed, type Listing, type SessionReader } from './collection.js';
import { Refresher } from './refresher.js';

export type BrowseQuery = Query & EstimateOptions;

/** Alerts read a whole session again after each change, and hold all its turns. */
const MAX_ALERTED_MESSAGES = 25_000;

/** The store would hold back its next snapshot meanwhile, and write its index after every message. */
const extractAside: Snapshot['runExtract'] = (transcripts, name) =>
  refresh(transcripts as CachedTranscript[], name, undefined);

export class StoreCollection implements Collection {
  readonly name = 'the store';
  readonly #query: BrowseQuery;
  #snapshot!: Snapshot;
  #snapshots = 0;
  #estimator: Estimator | undefined;
  /** By session id. */
  readonly #alerts = new Map<string, Alert[] | undefined>();
  /** An update keeps the sessions that it leaves alone, so what was worked out for them still holds. */
  #listed = new WeakMap<StoredSession, Listed>();
  readonly #alerted = new WeakSet<StoredSession>();
  #alertProblems: Problem[] = [];

  constructor(query: BrowseQuery) {
    this.#query = query;
  }

  async follow(onListing: (listing: Listing) => void, signal: AbortSignal): Promise<void> {
    const marking = new Refresher();
    for await (const snapshot of storeChanges(new Store(this.#query), signal)) {
      this.#snapshot = { ...snapshot, runExtract: extractAside };
      this.#snapshots++;
      onListing(this.#listing());
      marking.request(async () => {
        const hasChanged = await this.#estimateAndAlert().catch(
          (error: unknown) => (this.#alertProblems = [cannotRead('alerts', error)]),
        );
        if (hasChanged) onListing(this.#listing());
      });
    }
  }

  async open(id: string): Promise<SessionReader> {
    const [{ SessionTail }, { readEnd }] = await Promise.all([import('./session-tail.js'), import('./read-end.js')]);
    const [tail, end] = [new SessionTail(), readEnd(this.#find(id))];
    // A reset or a migration moves the session.
    const current = (): StoredSession => this.#find(id);
    return async function* () {
      if (end.length > 0) yield { from: 0, events: end.splice(0), isOnlyEnd: true };
      yield* tail.read(current().copies);
    };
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
    const { readTurns } = await import('../../reports/turns/session-turns.js');
    const sessions = [this.#find(id)];
    const { turns } = await readTurns(this.#snapshot, sessions, await estimatorFor(sessions, this.#query));
    return Array.from(turns, ({ turn }) => turn);
  }

  async explain(id: string, conversation: number | undefined): Promise<Explanation> {
    const { reportExplain } = await import('../../reports/explain/explain.js');
    return reportExplain(this.#snapshot, { stored: this.#find(id), conversation }, this.#query);
  }

  #filters(): BrowseQuery {
    return resolveToSessions(this.#snapshot.sessions, this.#query);
  }

  /** These take longer than a listing, so they follow it. Returns whether they change it. */
  async #estimateAndAlert(): Promise<boolean> {
    await setImmediate();
    const snapshot = this.#snapshot;
    const changed = snapshot.sessions.filter((stored) => !this.#alerted.has(stored));
    const estimator = this.#estimator ?? (await estimatorFor(changed, this.#query));
    let hasChanged = estimator !== this.#estimator || this.#alertProblems.length > 0;
    this.#estimator = estimator;

    // A run of failures can span the sessions of one key or cron job.
    const threadOf = ({ session }: StoredSession): string => session.cron ?? session.key ?? session.id;
    const threads = new Set(changed.map(threadOf));
    const due = snapshot.sessions.filter((stored) => threads.has(threadOf(stored)));
    const sessions = due.filter(({ session }) => session.messages <= MAX_ALERTED_MESSAGES);
    const { reportAlerts } = await import('../../reports/alerts/alerts.js');
    const { alerts } = await reportAlerts({ ...snapshot, sessions }, this.#filters());
    const found = groupBy(alerts, ({ sessionId }) => [sessionId!]);
    for (const stored of due) {
      const { id } = stored.session;
      this.#alerted.add(stored);
      if (isDeepStrictEqual(found.get(id), this.#alerts.get(id))) continue;
      this.#alerts.set(id, found.get(id));
      hasChanged = true;
    }
    this.#alertProblems = [];
    if (hasChanged) this.#listed = new WeakMap();
    return hasChanged;
  }

  #listing(): Listing {
    const { sessions, problems, searched } = this.#snapshot;
    const passes = sessionFilter(this.#filters());
    return {
      sessions: sessions
        .filter(({ session }) => passes(session))
        .map((stored) => this.#listed.get(stored) ?? this.#list(stored)),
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
    const listed: Listed = {
      key: keyOf(this, session.id),
      session:
        conversations.length > 0 ? { ...session, title: titledAsItStands(stored).title ?? session.title } : session,
      app: copies[0].transcript.app,
      parent: parentKeyOf(this, session),
      conversations: conversations
        .map((conversation, at) => ({ ...conversation, number: at + 1 }))
        .filter(({ messages, usage }) => messages > 0 || usage.calls > 0),
      alerts: this.#alerts.get(session.id) ?? [],
      figures: (number = 0) => (figures[number] ??= figuresOfRuns(runsOf(number), this.#estimator)),
      estimator: this.#estimator,
      version: [session.usage.calls, ...copies.map(({ transcript }) => transcript.stamp ?? this.#snapshots)].join(),
      collection: this,
    };
    this.#listed.set(stored, listed);
    return listed;
  }

  #find(id: string): StoredSession {
    const stored = this.#snapshot.sessions.find(({ session }) => session.id === id);
    if (!stored) throw new Error('the session is no longer stored');
    return stored;
  }
}
