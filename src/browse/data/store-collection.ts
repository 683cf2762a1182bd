// The apps' own adapters would each read a store, and give a session's messages all at once. One store for them all
// counts each call once across apps, as the reports do, and can read a session piece by piece.
import type { TranscriptEvent } from '../../../transforms/events.js';
import { SessionWatcher } from '../../live/watch/session-watcher.js';
import type { Query } from '../../reports/query.js';
import type { SearchHit } from '../../search/options.js';
import { searchSnapshot } from '../../search/search.js';
import { sessionFilter } from '../../store/filters.js';
import { readSession } from '../../store/sessions/read-session.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';
import { Store, type Snapshot } from '../../store/store.js';
import { keyOf, type Collection, type Listed, type Listing, type SessionReader } from './collection.js';
import { resumingReader } from './resuming-reader.js';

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
  readonly #query: Query;
  readonly #store: ObservedStore;
  #snapshot: Snapshot = { sessions: [], transcripts: [], problems: [], gaps: [], searched: [] };

  constructor(query: Query) {
    this.#query = query;
    this.#store = new ObservedStore(query);
  }

  async follow(onListing: (listing: Listing) => void, signal: AbortSignal): Promise<void> {
    const passes = sessionFilter(this.#query);
    this.#store.onSnapshot = (snapshot) => {
      this.#snapshot = snapshot;
      const sessions = snapshot.sessions.filter(({ session }) => passes(session)).map((stored) => this.#list(stored));
      onListing({ sessions, problems: snapshot.problems, searched: snapshot.searched });
    };
    // It wants no events, so this waits until the watch ends or fails.
    await new SessionWatcher(this.#store).subscribe(() => false, signal).next();
  }

  open(id: string): SessionReader {
    return resumingReader(() => this.#find(id));
  }

  readWhole(id: string, _conversation: number | undefined): AsyncIterable<TranscriptEvent[]> {
    return readSession(this.#find(id), 'branch', { imageData: true });
  }

  search(query: string, signal: AbortSignal): AsyncIterable<SearchHit> {
    return searchSnapshot(this.#snapshot, query, { ...this.#query, signal });
  }

  #list({ session, copies: [{ transcript }] }: StoredSession): Listed {
    return {
      key: keyOf(this, session.id),
      session,
      app: transcript.app,
      parent: session.kind === 'subagent' && session.parentId ? keyOf(this, session.parentId) : undefined,
      conversations: [],
      version: `${transcript.stamp} ${transcript.size} ${session.updatedAt} ${session.messages}`,
      collection: this,
    };
  }

  #find(id: string): StoredSession {
    const stored = this.#snapshot.sessions.find(({ session }) => session.id === id);
    if (!stored) throw new Error('the session is no longer stored');
    return stored;
  }
}
