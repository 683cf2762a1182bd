import { DAY_MS } from '../../../transforms/rules/time.js';
import { Feed } from './feed.js';
import type { FeedState } from './state.js';

/** A session that has gone may come back, in a database or on a disk that was unmounted. */
const REMEMBER_GONE_MS = 30 * DAY_MS;

/** Sessions kept unpacked, the most recently read. */
const MAX_AWAKE = 64;

/** Two agents can use one id. */
export function feedKey(agent: string | undefined, sessionId: string): string {
  return `${agent ?? ''}/${sessionId}`;
}

/** Every session that a tail knows. */
export class Feeds {
  readonly #all = new Map<string, Feed>();
  readonly #awake = new Set<Feed>();

  constructor(stored: [string, FeedState][] = []) {
    for (const [key, state] of stored) this.#all.set(key, new Feed(idOf(key), state));
  }

  has(key: string): boolean {
    return this.#all.has(key);
  }

  get(key: string): Feed {
    let feed = this.#all.get(key);
    if (!feed) this.#all.set(key, (feed = new Feed(idOf(key))));
    this.#awake.delete(feed);
    this.#awake.add(feed);
    for (const oldest of this.#awake) {
      if (this.#awake.size <= MAX_AWAKE) break;
      this.#awake.delete(oldest);
      oldest.rest();
    }
    return feed;
  }

  values(): Feed[] {
    return [...this.#all.values()];
  }

  /** Forgets the sessions that no source has held for a long time. */
  expireAllBut(held: ReadonlySet<string | undefined>): void {
    for (const [key, feed] of this.#all) {
      feed.goneSince = held.has(key) ? undefined : (feed.goneSince ?? Date.now());
      if (feed.goneSince !== undefined && Date.now() - feed.goneSince > REMEMBER_GONE_MS) this.#all.delete(key);
    }
  }

  state(): [string, FeedState][] {
    return [...this.#all].map(([key, feed]) => [key, feed.state()]);
  }
}

function idOf(key: string): string {
  return key.slice(key.indexOf('/') + 1);
}
