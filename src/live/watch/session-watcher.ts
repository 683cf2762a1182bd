import { setTimeout } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Transcript } from '../../apps/catalog.js';
import { sourceName } from '../../sources/source.js';
import type { Session } from '../../store/sessions/session.js';
import type { Store } from '../../store/store.js';
import type { Changes } from '../changes.js';
import { Subscription, type Watch, type WatchEvent } from './subscription.js';

/** Changes gather for this long from the first of them. The wait is never extended, so a busy session cannot starve. */
const GATHER_MS = 25;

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
    let before = sessionsById(await this.#store.read());
    const changes: Changes = new (await import('../changes.js')).Changes();
    signal.addEventListener('abort', () => void changes.close());
    try {
      let listed: string | undefined;
      while (!signal.aborted) {
        const began = performance.now();
        const { folders, transcripts } = await this.#store.list();
        const paths = transcripts.map(({ source }) => source.path);
        changes.listed(folders, paths, performance.now() - began);
        onReady();
        const state = stateOf(transcripts);
        if (state === undefined || state !== listed) {
          // Writing the index for every message would cost more than it saves.
          const now = sessionsById(await this.#store.read({ save: false }));
          if (!signal.aborted) this.#publish(before, now);
          [before, listed] = [now, state];
        }
        if (await changes.next()) await setTimeout(GATHER_MS);
      }
    } finally {
      await changes.close();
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

function sessionsById({ sessions }: { sessions: { session: Session }[] }): Map<string, Session> {
  return new Map(sessions.map(({ session }) => [session.id, session]));
}

/** Equal for two listings only if their sessions are; undefined where that cannot be told. */
function stateOf(transcripts: Transcript[]): string | undefined {
  if (transcripts.some(({ stamp }) => stamp === undefined)) return undefined;
  return JSON.stringify(transcripts.map(({ source, stamp, info }) => [sourceName(source), stamp, info]));
}
