import { setImmediate } from 'node:timers/promises';
import { causeOf } from '../../disk/errors.js';
import type { Listed, SessionReader } from './collection.js';
import type { Transcript } from './transcript.js';

export interface OpenSessionListener {
  onProgress(entries: number): void;
  onRead(transcript: Transcript): void;
  onFailure(cause: string): void;
}

/** Keeps the transcript of one session up to date. */
export class OpenSession {
  readonly key: string;
  readonly #listener: OpenSessionListener;
  #read: SessionReader | undefined;
  #transcript: Transcript | undefined;
  #latest: Listed;
  #readVersion: string | undefined;
  #isReading = false;
  #isClosed = false;

  constructor(listed: Listed, listener: OpenSessionListener) {
    this.key = listed.key;
    this.#latest = listed;
    this.#listener = listener;
  }

  /** Reads on if the session has changed. Never rejects. */
  async refresh(listed: Listed): Promise<void> {
    this.#latest = listed;
    if (this.#isReading) return;
    this.#isReading = true;
    while (!this.#isClosed && this.#readVersion !== this.#latest.version) {
      this.#readVersion = this.#latest.version;
      try {
        await this.#readOn();
      } catch (error) {
        this.#read = undefined;
        if (!this.#isClosed) this.#listener.onFailure(causeOf(error));
      }
    }
    this.#isReading = false;
  }

  close(): void {
    this.#isClosed = true;
    this.#transcript?.close();
  }

  /** A read from the start is made aside, so that what is on the screen stays there until it ends. */
  async #readOn(): Promise<void> {
    const { Transcript } = await import('./transcript.js');
    let transcript = this.#transcript;
    const discard = (): void => (transcript === this.#transcript ? undefined : transcript?.close());
    this.#read ??= await this.#latest.collection.open(this.#latest.session.id);
    try {
      for await (const batch of this.#read()) {
        if (this.#isClosed) return;
        if (batch.from === 0 || !transcript) {
          discard();
          transcript = new Transcript();
        }
        transcript.add(batch);
        if (batch.isOnlyEnd) this.#show(transcript);
        else this.#listener.onProgress(transcript.size);
        await setImmediate();
      }
      if (transcript && !this.#isClosed) this.#show(transcript);
    } finally {
      discard();
    }
  }

  #show(transcript: Transcript): void {
    const old = this.#transcript;
    this.#transcript = transcript;
    this.#listener.onRead(transcript);
    if (old !== transcript) old?.close();
  }
}
