// The queue of user messages that the SDK reads. Closing it ends the SDK's query.
import { randomUUID, type UUID } from 'node:crypto';
import type { SDKUserMessage } from '@anthropic-ai/claude-agent-sdk';
import type { UserMessage } from '../messages.js';
import { deferred } from '../waiting.js';
import { apiBlock } from './history.js';

export class Inbox {
  isOpen = true;
  /** The prompt first. */
  readonly #all: { uuid: UUID; message: UserMessage }[] = [];
  readonly #unread = new Map<unknown, UserMessage>();
  #changed = deferred();

  constructor(prompt: UserMessage) {
    this.#all.push({ uuid: randomUUID(), message: prompt });
  }

  get hasUnread(): boolean {
    return this.#unread.size > 0;
  }

  push(message: UserMessage): void {
    const uuid = randomUUID();
    this.#all.push({ uuid, message });
    this.#unread.set(uuid, message);
    this.#wake();
  }

  /** The queued message with this id, the first time that the SDK says it has taken it up. */
  take(uuid: unknown): UserMessage | undefined {
    const message = this.#unread.get(uuid);
    this.#unread.delete(uuid);
    return message;
  }

  close(): void {
    this.isOpen = false;
    this.#wake();
  }

  /** From the start each time, since a query that could not resume has read none of them. */
  async *messages(isWanted: () => boolean): AsyncGenerator<SDKUserMessage> {
    for (let at = 0; this.isOpen && isWanted();) {
      const next = this.#all[at];
      if (next) {
        at++;
        const content = next.message.content.map(apiBlock);
        yield { type: 'user', uuid: next.uuid, parent_tool_use_id: null, message: { role: 'user', content } };
      } else {
        await this.#changed.promise;
      }
    }
  }

  #wake(): void {
    this.#changed.resolve();
    this.#changed = deferred();
  }
}
