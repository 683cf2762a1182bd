// The apps' own adapters would each read a store, and give a session's messages all at once. One store for them all
// counts each call once across apps, as the reports do, and can read a session piece by piece.
// Whatever the list does not need is loaded on demand, so that the first screen comes sooner.
import { setImmediate } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { TranscriptEvent } from '../../../transforms/events.js';
import { storeChanges } from '../../live/store-changes.js';
import { shortIdsOf } from '../../reports/commands.js';
import type { Explanation } from '../../reports/explain/explain.js';
import type { Query } from '../../reports/query.js';
import { resumeCommandOf } from '../../reports/resume.js';
import type { Turn } from '../../reports/turns/turn-details.js';
import {
  estimatorFor,
  figuresOfRuns,
  withLoggedRates,
  type EstimateOptions,
} from '../../reports/usage/call-figures.js';
import type { Estimator } from '../../prices/estimator.js';
import type { UsageFigures } from '../../reports/usage/usage.js';
import type { SearchHit } from '../../search/options.js';
import { cannotRead, type Problem } from '../../sources/problems.js';
import { sessionFilter } from '../../store/filters.js';
import { resolveToSessions } from '../../store/select.js';
import { conversationsOf, countConversations, withLatestTitle } from '../../store/sessions/conversations.js';
import type { ShortId } from '../../store/sessions/short-id.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';
import { Store, type Snapshot } from '../../store/store.js';
import { AlertMarks } from './alert-marks.js';
import { keyOf, parentKeyOf, type Collection, type Listed, type Listing, type SessionReader } from './collection.js';
import { Refresher } from './refresher.js';

/** A mark is due within two seconds of its cause, and the first takes long because it loads the prices. */
const MAX_MARKING_REST_MS = 500;

export type BrowseQuery = Query & EstimateOptions;

export class StoreCollection implements Collection {
  readonly name = 'the store';
  readonly #query: BrowseQuery;
  #snapshot!: Snapshot;
  #snapshots = 0;
  #shortId!: ShortId;
  /** A session that needs the prices. */
  #unpriced: StoredSession | undefined;
  #estimator: Estimator | undefined;
  readonly #alerts = new AlertMarks();
  #byId = new Map<string, StoredSession>();
  /** The last listing, the filters that it was made with, and each session's place in it. */
  #last: { sessions: Listed[]; filters: BrowseQuery; places: Map<string, number> } | undefined;
  #alertProblems: Problem[] = [];

  constructor(query: BrowseQuery) {
    this.#query = query;
  }

  async follow(onListing: (listing: Listing) => void, signal: AbortSignal): Promise<void> {
    const marking = new Refresher(MAX_MARKING_REST_MS);
    for await (const snapshot of storeChanges(new Store(this.#query), signal)) {
      this.#snapshot = snapshot;
      this.#snapshots++;
      const { sessions, revised } = snapshot;
      if (!revised) [this.#byId, this.#shortId] = [new Map(), shortIdsOf(snapshot)];
      for (const stored of revised ?? sessions) this.#byId.set(stored.session.id, stored);
      onListing(this.#listing(revised));
      this.#alerts.note(snapshot);
      this.#unpriced ??= (revised ?? sessions).find(({ session }) => session.usage.unpricedCalls > 0);
      marking.request(() => this.#estimateAndAlert(onListing));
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
    yield* readSession(this.#find(id), 'branch', { imageData: true, slice: { conversation } });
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
  async #estimateAndAlert(onListing: (listing: Listing) => void): Promise<void> {
    await setImmediate();
    const [estimator, hadProblems] = [this.#estimator, this.#alertProblems.length > 0];
    try {
      this.#estimator ??= await estimatorFor(this.#unpriced ? [this.#unpriced] : [], this.#query);
      const ids = await this.#alerts.update(this.#snapshot, this.#filters());
      this.#alertProblems = [];
      if (estimator !== this.#estimator || hadProblems) onListing(this.#listing());
      else if (ids.length > 0) onListing(this.#listing(ids.flatMap((id) => this.#byId.get(id) ?? [])));
    } catch (error) {
      this.#alertProblems = [cannotRead('alerts', error)];
      onListing(this.#listing());
    }
  }

  /** With `changed`, the others are kept from the last listing, unless a session enters it or leaves it. */
  #listing(changed?: StoredSession[]): Listing {
    const [last, filters] = [this.#last, this.#filters()];
    const passes = sessionFilter(filters);
    const listAll = (sessions: StoredSession[]): Listed[] =>
      sessions.filter(({ session }) => passes(session)).map((stored) => this.#list(stored));
    const { problems, searched } = this.#snapshot;
    const coverage = { problems: [...problems, ...this.#alertProblems], searched };
    if (
      last &&
      changed?.every(({ session }) => passes(session) === last.places.has(session.id)) &&
      isDeepStrictEqual(filters, last.filters)
    ) {
      const revised = listAll(changed);
      last.sessions = [...last.sessions];
      for (const listed of revised) last.sessions[last.places.get(listed.session.id)!] = listed;
      return { sessions: last.sessions, revised, ...coverage };
    }
    const sessions = listAll(this.#snapshot.sessions);
    this.#last = { sessions, filters, places: new Map(sessions.map(({ session }, at) => [session.id, at])) };
    return { sessions, ...coverage };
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
        conversations.length > 0 ? { ...session, title: withLatestTitle(stored).title ?? session.title } : session,
      app: copies[0].transcript.app,
      shortId: this.#shortId,
      parent: parentKeyOf(this, session),
      conversations: conversations
        .map((conversation, at) => ({ ...conversation, number: at + 1 }))
        .filter(({ messages, usage }) => messages > 0 || usage.calls > 0),
      alerts: this.#alerts.of(session.id),
      figures: (number = 0) => (figures[number] ??= figuresOfRuns(runsOf(number), this.#estimator)),
      estimator: this.#estimator && withLoggedRates(this.#estimator, stored),
      resumeCommand: () => resumeCommandOf(stored),
      version: [session.usage.calls, ...copies.map(({ transcript }) => transcript.stamp ?? this.#snapshots)].join(),
      collection: this,
    };
  }

  #find(id: string): StoredSession {
    const stored = this.#byId.get(id);
    if (!stored) throw new Error('the session is no longer stored');
    return stored;
  }
}
