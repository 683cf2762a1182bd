import { Transform, type TransformCallback } from 'node:stream';

type Generate = (chunks: AsyncIterable<Buffer>) => AsyncIterable<Iterable<unknown>>;

/**
 * A Transform around a generator that pulls bytes and yields batches. Unlike a `transform` callback it can pause in
 * the middle of a chunk, which matters when one compressed chunk holds a great deal.
 */
export class GeneratorStream extends Transform {
  #waiting: { chunk: Buffer | undefined; done: TransformCallback } | undefined;
  #wake: (() => void) | undefined;

  constructor(generate: Generate, readableObjectMode: boolean) {
    super({ readableObjectMode });
    this.#pump(generate).catch((error: Error) => this.destroy(error));
  }

  override _transform(chunk: Buffer | undefined, _encoding: unknown, done: TransformCallback): void {
    this.#waiting = { chunk, done };
    this.#wake?.();
  }

  override _flush(done: TransformCallback): void {
    this._transform(undefined, undefined, done);
  }

  override _read(size: number): void {
    super._read(size);
    this.#wake?.();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    this.#wake?.();
    done(error);
  }

  async #pump(generate: Generate): Promise<void> {
    for await (const batch of generate(this.#input())) {
      let hasRoom = true;
      for (const output of batch) hasRoom = this.push(output);
      if (!hasRoom && this.readableLength >= this.readableHighWaterMark && !this.destroyed) await this.#pause();
      if (this.destroyed) return;
    }
    this.#waiting?.done();
  }

  async *#input(): AsyncGenerator<Buffer> {
    for (;;) {
      while (!this.#waiting && !this.destroyed) await this.#pause();
      const waiting = this.#waiting;
      if (!waiting?.chunk || this.destroyed) return;
      yield waiting.chunk;
      this.#waiting = undefined;
      waiting.done();
    }
  }

  #pause(): Promise<void> {
    return new Promise((resolve) => (this.#wake = resolve));
  }
}
