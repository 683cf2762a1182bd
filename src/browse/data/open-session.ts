import { setImmediate } from 'node:timers/promises';
import { causeOf } from '../../disk/errors.js';
import type { Listed, SessionReader } from './collection.js';
import { Transcript } from './transcript.js';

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

  /** A session that was rewritten is read aside, so that the old one stays on the screen until then. */
  async #readOn(): Promise<void> {
    const shown = this.#transcript;
    let transcript = shown;
    this.#read ??= this.#latest.collection.open(this.#latest.session.id);
    try {
      for await (const batch of this.#read()) {
        if (this.#isClosed) return;
        if (batch.from === 0 && transcript !== shown) transcript?.close();
        if (batch.from === 0 || !transcript) transcript = new Transcript();
        transcript.add(batch);
        this.#listener.onProgress(transcript.size);
        await setImmediate();
      }
      if (this.#isClosed || !transcript) return;
      this.#transcript = transcript;
      this.#listener.onRead(transcript);
    } finally {
      for (const one of [shown, transcript]) if (one !== this.#transcript) one?.close();
    }
  }
}
