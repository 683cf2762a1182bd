import type { TranscriptEvent } from '../../../transforms/events.js';
import { shortenId } from '../../store/sessions/short-id.js';
import { warn } from './streams.js';

/** One session can hold months of unrelated chats, and whoever exports it may mean to share only the last. */
export class ConversationCount {
  #most = { count: 0, sessionId: '' };
  #count = 0;
  #hasMessage = false;

  add({ type, sessionId = '' }: TranscriptEvent): void {
    if (type === 'session') this.#count = 0;
    if (type === 'session' || type === 'reset') this.#hasMessage = false;
    if (type !== 'message' || this.#hasMessage) return;
    this.#hasMessage = true;
    if (++this.#count > this.#most.count) this.#most = { count: this.#count, sessionId };
  }

  warn(): void {
    const { count, sessionId } = this.#most;
    if (count < 2) return;
    const id = shortenId(sessionId);
    warn(
      `This export spans ${count} conversations. For one of them, give \`show\` ${id}@last, or an id from \`sessions --conversations\`.`,
    );
  }
}
