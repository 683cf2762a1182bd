import type { Session } from '../../store/sessions/session.js';

export interface WatchEvent {
  /** `session_updated` is any change but a new message: a tool result, a title, a reset or a removal. */
  type: 'session_created' | 'message_added' | 'session_updated';
  sessionId: string;
  /** As it now stands; absent once it is gone. */
  session?: Session;
}

/** Leaving a loop over it closes it. */
export interface Watch extends AsyncIterableIterator<WatchEvent> {
  /** Resolves once every later change will be reported. */
  readonly ready: Promise<void>;
  close(): Promise<void>;
}

/** One subscriber's events. Those of one type and session merge while they wait, so the queue stays bounded. */
export class Subscription implements Watch {
  readonly ready: Promise<void>;
  readonly wants: (session: Session) => boolean;
  readonly #onClose: () => Promise<void>;
  readonly #waiting = new Map<string, WatchEvent>();
  readonly #wakers: (() => void)[] = [];
  #closing: Promise<void> | undefined;
  #failure: Error | undefined;

  constructor(wants: (session: Session) => boolean, ready: Promise<void>, onClose: () => Promise<void>) {
    this.wants = wants;
    this.ready = ready;
    this.#onClose = onClose;
  }

  add(event: WatchEvent): void {
    this.#waiting.set(`${event.type} ${event.sessionId}`, event);
    this.#wake();
  }

  fail(error: Error): void {
    this.#failure = error;
    void this.close();
  }

  async next(): Promise<IteratorResult<WatchEvent, undefined>> {
    while (!this.#closing) {
      for (const [key, value] of this.#waiting) {
        this.#waiting.delete(key);
        return { value, done: false };
      }
      await new Promise<void>((wake) => this.#wakers.push(wake));
    }
    if (this.#failure) throw this.#failure;
    return { value: undefined, done: true };
  }

  async return(): Promise<IteratorResult<WatchEvent, undefined>> {
    await this.close();
    return { value: undefined, done: true };
  }

  close(): Promise<void> {
    this.#closing ??= this.#onClose();
    this.#wake();
    return this.#closing;
  }

  [Symbol.asyncIterator](): this {
    return this;
  }

  #wake(): void {
    for (const wake of this.#wakers.splice(0)) wake();
  }
}
