import { isDeepStrictEqual } from 'node:util';
import type { Session } from '../../store/sessions/session.js';
import type { Store } from '../../store/store.js';
import { storeChanges } from '../store-changes.js';
import { Subscription, type Watch, type WatchEvent } from './subscription.js';

/** Tells any number of subscribers how the sessions of a store change, with one watcher among them. */
export class SessionWatcher {
  readonly #store: Store;
  readonly #subscriptions = new Set<Subscription>();
  #run: { stop: AbortController; ready: Promise<void>; ended: Promise<void> } | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  subscribe(wants: (session: Session) => boolean, signal?: AbortSignal): Watch {
    const { ready } = (this.#run ??= this.#start());
    const close = (): void => void subscription.close();
    const subscription: Subscription = new Subscription(wants, ready, async () => {
      signal?.removeEventListener('abort', close);
      this.#subscriptions.delete(subscription);
      const run = this.#subscriptions.size === 0 ? this.#run : undefined;
      if (!run) return;
      this.#run = undefined;
      run.stop.abort();
      await run.ended;
    });
    this.#subscriptions.add(subscription);
    if (signal?.aborted) close();
    else signal?.addEventListener('abort', close);
    return subscription;
  }

  async close(): Promise<void> {
    await Promise.all([...this.#subscriptions].map((subscription) => subscription.close()));
  }

  #start(): { stop: AbortController; ready: Promise<void>; ended: Promise<void> } {
    const stop = new AbortController();
    let onReady!: () => void;
    const ready = new Promise<void>((resolve) => (onReady = resolve));
    const ended = this.#watch(stop.signal, onReady)
      .catch((error: Error) => this.#subscriptions.forEach((subscription) => subscription.fail(error)))
      .finally(onReady);
    return { stop, ready, ended };
  }

  async #watch(signal: AbortSignal, onReady: () => void): Promise<void> {
    let before: Map<string, Session> | undefined;
    for await (const { sessions } of storeChanges(this.#store, signal, onReady)) {
      const now = new Map(sessions.map(({ session }) => [session.id, session]));
      if (before) this.#publish(before, now);
      before = now;
    }
  }

  #publish(before: Map<string, Session>, now: Map<string, Session>): void {
    for (const sessionId of new Set([...before.keys(), ...now.keys()])) {
      const [old, session] = [before.get(sessionId), now.get(sessionId)];
      const type = changeOf(old, session);
      if (!type) continue;
      for (const subscription of this.#subscriptions) {
        if (subscription.wants((session ?? old)!)) subscription.add({ type, sessionId, ...(session && { session }) });
      }
    }
  }
}

function changeOf(old: Session | undefined, now: Session | undefined): WatchEvent['type'] | undefined {
  if (!old) return 'session_created';
  if (now && now.messages > old.messages) return 'message_added';
  return isDeepStrictEqual(old, now) ? undefined : 'session_updated';
}
