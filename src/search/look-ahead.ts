// Has worker threads run the prefilter from the last source backwards, while the search works forwards. Neither waits
// for the other: the search takes a verdict if it is there.
import type { Worker } from 'node:worker_threads';
import { startWorkers } from '../scan/workers.js';
import type { Source } from '../sources/source.js';

export interface LookAheadData {
  literals: string[];
  ignoresCase: boolean;
  sources: { source: Source; size: number }[];
  /** In shared memory: a verdict for each source, then how many the workers have taken. */
  shared: Int32Array;
}

export const VERDICTS = { unknown: 0, passes: 1, stopped: 2 } as const;

export class LookAhead {
  readonly #data: LookAheadData;
  readonly #places: Map<Source, number>;
  readonly #workers: Worker[];

  constructor(literals: string[], ignoresCase: boolean, sources: LookAheadData['sources']) {
    const shared = new Int32Array(new SharedArrayBuffer(4 * (sources.length + 1)));
    this.#data = { literals, ignoresCase, sources, shared };
    this.#places = new Map(sources.map(({ source }, at) => [source, at]));
    const bytes = sources.reduce((sum, { size }) => sum + size, 0);
    this.#workers = startWorkers(import.meta.dirname, 'search', { bytes, jobs: sources.length, data: this.#data });
    for (const worker of this.#workers) worker.unref();
  }

  /** Undefined where no worker has said. They then stop short of this source. */
  passes(source: Source): boolean | undefined {
    const at = this.#places.get(source);
    const verdict =
      at === undefined ? 0 : Atomics.compareExchange(this.#data.shared, at, VERDICTS.unknown, VERDICTS.passes);
    return verdict === VERDICTS.unknown ? undefined : verdict === VERDICTS.passes;
  }

  close(): void {
    // Asked to stop, not terminated, since a worker may be inside a native driver.
    Atomics.store(this.#data.shared, this.#data.sources.length, this.#data.sources.length);
  }
}
