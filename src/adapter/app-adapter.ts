import type { UsageTotals } from '../../transforms/events.js';
import type { App } from '../apps/app.js';
import { SessionWatcher } from '../live/watch/session-watcher.js';
import type { Watch } from '../live/watch/subscription.js';
import type { SearchHit, SearchOptions } from '../search/options.js';
import { searchSnapshot } from '../search/search.js';
import type { Problem } from '../sources/problems.js';
import { sessionFilter } from '../store/filters.js';
import { projectMatcher } from '../store/project.js';
import { selectOne, resolveToSessions } from '../store/select.js';
import { conversationsOf, withLatestTitle } from '../store/sessions/conversations.js';
import type { Selected } from '../store/sessions/lookup.js';
import { readMessages, type ConversationMessage } from '../store/sessions/read-session.js';
import type { Session } from '../store/sessions/session.js';
import { Store } from '../store/store.js';
import type { Adapter, MessageOptions, WatchOptions } from './adapter.js';

/**
 * One app's sessions. An `id` may also be a unique start of one, a session key or `latest`, and may end in `@N` or `@last`
 * for one conversation.
 */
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
    return sessions.map(withLatestTitle).filter(sessionFilter({ project: projectRoot }));
  }

  async session(id: string): Promise<Session | undefined> {
    const { stored, conversation } = (await this.#find(id)) ?? {};
    return stored && (conversation === undefined ? withLatestTitle(stored) : conversationsOf(stored)[conversation - 1]);
  }

  async messages(id: string, { all, imageData }: MessageOptions = {}): Promise<ConversationMessage[]> {
    const { stored, conversation } = (await this.#find(id)) ?? {};
    const extent = all ? 'all' : conversation === undefined ? 'context' : 'branch';
    return stored ? readMessages(stored, extent, { imageData, slice: { conversation } }) : [];
  }

  async usage(id: string): Promise<UsageTotals | undefined> {
    return (await this.session(id))?.usage;
  }

  async *search(query: string, options?: SearchOptions): AsyncGenerator<SearchHit> {
    const snapshot = await this.#store.read();
    yield* searchSnapshot(snapshot, query, resolveToSessions(snapshot.sessions, options ?? {}));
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

  async #find(id: string): Promise<Selected | undefined> {
    const { sessions } = await this.#store.read();
    try {
      return selectOne(sessions, id);
    } catch {
      // No such session or conversation, or several.
      return undefined;
    }
  }
}
