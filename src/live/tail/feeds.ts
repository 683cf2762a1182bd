import { DAY_MS } from '../../../transforms/rules/time.js';
import type { SessionIdentity } from '../../parts/session-ref.js';
import { Feed } from './feed.js';
import type { FeedState } from './state.js';

/** A session that has gone may come back, in a database or on a disk that was unmounted. */
const REMEMBER_GONE_MS = 30 * DAY_MS;

/** Sessions kept unpacked, the most recently read. */
const MAX_AWAKE = 64;

/** Every session that a tail knows. */
export class Feeds {
  /** Those that share an id, oldest first. */
  readonly #byId = new Map<string, Feed[]>();
  readonly #awake = new Set<Feed>();

  constructor(stored: FeedState[] = []) {
    for (const state of stored) this.#add(state);
  }

  /** With no `started`, the latest session that has the id. */
  find({ app, agent, id, started }: SessionIdentity): Feed | undefined {
    const namesakes = this.#byId.get(id)?.filter(({ session }) => session.app === app && session.agent === agent) ?? [];
    const exact = started === undefined ? undefined : namesakes.find(({ session }) => session.started === started);
    return exact ?? namesakes.findLast((feed) => feed.beganAt(started));
  }

  /** The same, made if need be, and about to be used. */
  open({ app, agent, id, started }: SessionIdentity): Feed {
    const session = { app, agent, id, started };
    const feed = this.find(session) ?? this.#add({ session, delivered: '' });
    this.#awake.delete(feed);
    this.#awake.add(feed);
    for (const oldest of this.#awake) {
      if (this.#awake.size <= MAX_AWAKE) break;
      this.#awake.delete(oldest);
      oldest.rest();
    }
    return feed;
  }

  values(id?: string): Feed[] {
    return id === undefined ? [...this.#byId.values()].flat() : (this.#byId.get(id) ?? []);
  }

  /** Forgets the sessions that no source has held for a long time. */
  expireAllBut(held: SessionIdentity[]): void {
    const kept = new Set(held.map((session) => this.find(session)));
    for (const [id, feeds] of this.#byId) {
      for (const feed of feeds) feed.goneSince = kept.has(feed) ? undefined : (feed.goneSince ?? Date.now());
      const left = feeds.filter(({ goneSince = Infinity }) => Date.now() - goneSince <= REMEMBER_GONE_MS);
      if (left.length === 0) this.#byId.delete(id);
      else this.#byId.set(id, left);
    }
  }

  state(): FeedState[] {
    return this.values().map((feed) => feed.state());
  }

  #add(state: FeedState): Feed {
    const feed = new Feed(state);
    this.#byId.set(state.session.id, [...this.values(state.session.id), feed]);
    return feed;
  }
}
