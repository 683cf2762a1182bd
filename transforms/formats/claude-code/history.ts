// What a session's log has held so far, as hashes. Claude Code can append a line again long after it first did.
import { keyOf, type Text } from '../../fields/span.js';
import { packNumbers, unpackNumbers } from '../../packed-numbers.js';

/** About 1 MB in a checkpoint. Past it, the older half is forgotten; a repeated call is still known by its time. */
const MAX_KEYS = 100_000;

/** Each is added to a hash, which keeps the kinds apart. */
const KINDS = { line: 0, progress: -1, call: -2 } as const;

type Kind = keyof typeof KINDS;

export class History {
  /** The first is the latest time of a line. It also keeps the array one of doubles, so V8 compiles for that once. */
  #keys: number[];
  /** Of the first `#indexed` keys. A log in order is seldom asked about, so the rest wait until it is. */
  readonly #index = new Set<number>();
  #indexed = 1;

  constructor(packed = '') {
    this.#keys = packed === '' ? [-Infinity] : [...unpackNumbers(packed)];
  }

  /** Returns false for a line that is known. One that is later than all before it is not. */
  addLine(uuid: Text, time: number | undefined): boolean {
    if (time !== undefined && time > this.#keys[0]!) this.#keys[0] = time;
    else if (this.has('line', uuid)) return false;
    this.add('line', uuid);
    return true;
  }

  add(kind: Kind, id: Text): void {
    if (this.#keys.push(keyOf(id) + KINDS[kind]) > MAX_KEYS) this.#keep(this.#keys.toSpliced(1, MAX_KEYS / 2));
  }

  has(kind: Kind, id: Text): boolean {
    while (this.#indexed < this.#keys.length) this.#index.add(this.#keys[this.#indexed++]!);
    return this.#index.has(keyOf(id) + KINDS[kind]);
  }

  clear(): void {
    this.#keep([-Infinity]);
  }

  /** It is packed only when a checkpoint is made. */
  toJSON(): string {
    return packNumbers(new Float64Array(this.#keys));
  }

  #keep(keys: number[]): void {
    this.#keys = keys;
    this.#index.clear();
    this.#indexed = 1;
  }
}
