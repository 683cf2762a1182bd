import type { UsageTotals } from '../../transforms/events.js';
import type { App } from '../apps/app.js';
import { SessionWatcher } from '../live/watch/session-watcher.js';
import type { Watch } from '../live/watch/subscription.js';
import type { SearchHit, SearchOptions } from '../search/options.js';
import { searchSnapshot } from '../search/search.js';
import type { Problem } from '../sources/problems.js';
import { sessionFilter } from '../store/filters.js';
import { projectMatcher } from '../store/project.js';
import { lookUp } from '../store/sessions/lookup.js';
import { readMessages, type ConversationMessage } from '../store/sessions/read-session.js';
import type { Session } from '../store/sessions/session.js';
import type { StoredSession } from '../store/sessions/stored-session.js';
import { Store } from '../store/store.js';
import type { Adapter, MessageOptions, WatchOptions } from './adapter.js';

/** One app's sessions. An `id` may also be a unique start of one, a session key or `latest`. */
export class AppAdapter implements Adapter {
  readonly id: string;
  readonly name: string;
  readonly icon: string;
  readonly watchScope = 'global';
  readonly capabilities = { sessions: true, messages: true, usage: true, watch: true, search: true };
  readonly #store: Store;
  readonly #watcher: SessionWatcher;

  constructor({ id, name, icon }: App, store: Store) {
    [this.id, this.name, this.icon] = [id, name, icon];
    this.#store = store;
    this.#watcher = new SessionWatcher(this.#store);
  }

  async detect(projectRoot: string): Promise<boolean> {
    return this.#store.hasCwd(projectMatcher(projectRoot));
  }

  async sessions(projectRoot?: string): Promise<Session[]> {
    const { sessions } = await this.#store.read();
    return sessions.map(({ session }) => session).filter(sessionFilter({ project: projectRoot }));
  }

  async session(id: string): Promise<Session | undefined> {
    return (await this.#find(id))?.session;
  }

  async messages(id: string, { all, imageData }: MessageOptions = {}): Promise<ConversationMessage[]> {
    const stored = await this.#find(id);
    return stored ? readMessages(stored, all ? 'all' : 'context', { imageData }) : [];
  }

  async usage(id: string): Promise<UsageTotals | undefined> {
    return (await this.session(id))?.usage;
  }

  async *search(query: string, options?: SearchOptions): AsyncGenerator<SearchHit> {
    yield* searchSnapshot(await this.#store.read(), query, options);
  }

  watch(projectRoot?: string, { signal }: WatchOptions = {}): Watch {
    return this.#watcher.subscribe(sessionFilter({ project: projectRoot }), signal);
  }

  /** Closes every watch. The adapter holds nothing else, and stays usable. */
  close(): Promise<void> {
    return this.#watcher.close();
  }

  /** The sources that cannot be read whole. The other methods leave those out and carry on. */
  async problems(): Promise<Problem[]> {
    return (await this.#store.read()).problems;
  }

  async #find(id: string): Promise<StoredSession | undefined> {
    const matches = lookUp((await this.#store.read()).sessions, id);
    return matches.length === 1 ? matches[0] : undefined;
  }
}
