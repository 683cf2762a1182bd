import type { UsageTotals } from '../../transforms/events.js';
import type { Adapter, MessageOptions } from './adapter.js';
import { readMessages, type ConversationMessage } from './conversation.js';
import type { Session } from './describe.js';
import { sessionFilter } from './filters.js';
import { lookUp } from './lookup.js';
import type { Problem } from './problems.js';
import { projectMatcher } from './project.js';
import type { StoredSession } from './sessions.js';
import { Store, type StoreOptions } from './store.js';

/** OpenClaw's sessions, of every release. An `id` may also be a unique start of one, a session key or `latest`. */
export class OpenClawAdapter implements Adapter {
  readonly id = 'openclaw';
  readonly name = 'OpenClaw';
  readonly icon = '🐾';
  readonly watchScope = 'global';
  readonly capabilities = { sessions: true, messages: true, usage: true, watch: false, search: false };
  readonly #store: Store;

  constructor(options: StoreOptions = {}) {
    this.#store = new Store(options);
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

  /** The sources that cannot be read whole. The other methods leave those out and carry on. */
  async problems(): Promise<Problem[]> {
    return (await this.#store.read()).problems;
  }

  async #find(id: string): Promise<StoredSession | undefined> {
    const matches = lookUp((await this.#store.read()).sessions, id);
    return matches.length === 1 ? matches[0] : undefined;
  }
}
