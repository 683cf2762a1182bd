import { setTimeout } from 'node:timers/promises';

/** A job on a busy session gets at most a fifth of the time. */
const REST = 4;

/** Runs one job at a time, and of those that were asked for meanwhile only the last. */
export class Refresher {
  readonly #maxRestMs: number;
  #next: (() => Promise<void>) | undefined;
  #resting = new AbortController();
  #isRunning = false;

  constructor(maxRestMs = Infinity) {
    this.#maxRestMs = maxRestMs;
  }

  /** The job must not reject. One that the reader is waiting for is `isUrgent`. */
  request(job: () => Promise<void>, isUrgent = false): void {
    this.#next = job;
    if (isUrgent) this.#resting.abort();
    if (!this.#isRunning) void this.#run();
  }

  async #run(): Promise<void> {
    this.#isRunning = true;
    for (let job = this.#next; job; job = this.#next) {
      this.#next = undefined;
      const { signal } = (this.#resting = new AbortController());
      const began = performance.now();
      await job();
      await setTimeout(Math.min(this.#maxRestMs, (performance.now() - began) * REST), undefined, {
        signal,
        ref: false,
      }).catch(() => {});
    }
    this.#isRunning = false;
  }
}
