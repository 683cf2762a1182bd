const NOTHING: Buffer = Buffer.alloc(0);

/** Pulls bytes from chunks, with a look ahead. */
export class ByteReader {
  readonly #chunks: AsyncIterator<Buffer>;
  #held = NOTHING;

  constructor(chunks: AsyncIterable<Buffer>) {
    this.#chunks = chunks[Symbol.asyncIterator]();
  }

  /** All that has arrived, after waiting for `count` bytes; fewer only at the end. */
  async peek(count = 1): Promise<Buffer> {
    while (this.#held.length < count) {
      const next = await this.#chunks.next();
      if (next.done) break;
      this.#held = this.#held.length === 0 ? next.value : Buffer.concat([this.#held, next.value]);
    }
    return this.#held;
  }

  /** Consumes bytes that `peek` showed. */
  take(count: number): Buffer {
    const taken = this.#held.subarray(0, count);
    this.#held = this.#held.subarray(count);
    return taken;
  }

  /** Exactly `count` bytes, or an error. */
  async read(count: number): Promise<Buffer> {
    if ((await this.peek(count)).length < count) throw new CompressionError('it is cut short');
    return this.take(count);
  }

  /** Drops everything before the next `mark`. */
  async skipTo(mark: string): Promise<void> {
    for (;;) {
      const bytes = await this.peek(mark.length);
      const at = bytes.length < mark.length ? bytes.length : bytes.indexOf(mark);
      this.take(at < 0 ? bytes.length - mark.length + 1 : at);
      if (at >= 0) return;
    }
  }

  async close(): Promise<void> {
    await this.#chunks.return?.();
  }
}

/** A fault in compressed data, as opposed to one in reading it. */
export class CompressionError extends Error {}
