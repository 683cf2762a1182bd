// What `tail` calls a session. Events have neither its agent nor the title that its app gave it, so the store is asked.
import type { TranscriptEvent } from '../../../transforms/events.js';
import { readTime } from '../../../transforms/rules/time.js';
import { isPrompt } from '../../../transforms/rules/turns.js';
import { conversationAt, conversationTitle } from '../../store/sessions/conversations.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';
import type { Store } from '../../store/store.js';

export class SessionNames {
  readonly #store: Store;
  #byId = new Map<string | undefined, StoredSession | undefined>();

  constructor(store: Store) {
    this.#store = store;
  }

  async of(event: TranscriptEvent): Promise<{ title?: string | undefined; agent?: string | undefined }> {
    const { sessionId, timestamp } = event;
    const time = readTime(timestamp);
    const known = this.#byId.get(sessionId);
    const mayRename = event.type === 'reset' || (isPrompt(event) && !(known && titleAt(known, time)));
    if (!this.#byId.has(sessionId) || (mayRename && (time ?? 0) > (known?.updated ?? 0))) await this.reread(sessionId);
    const stored = this.#byId.get(sessionId);
    return stored ? { title: titleAt(stored, time), agent: stored.session.agent } : {};
  }

  /** The session as the store has it now. */
  async reread(sessionId: string | undefined): Promise<StoredSession | undefined> {
    const { sessions } = await this.#store.read({ save: false });
    const entries = sessions.flatMap((stored) =>
      [stored.copies[0].ref.id, stored.session.id].map((id) => [id, stored] as const),
    );
    this.#byId = new Map<string | undefined, StoredSession | undefined>([
      [sessionId, undefined],
      ...entries.toReversed(),
    ]);
    return this.#byId.get(sessionId);
  }
}

function titleAt(stored: StoredSession, time: number | undefined): string | undefined {
  return conversationTitle(stored, conversationAt(stored, time ?? stored.updated));
}
