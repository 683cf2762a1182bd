// A call counts once, however often it is stored. This file says when two stored calls are the same.
import type { Usage } from '../events.js';
import { packNumbers, unpackNumbers } from '../packed-numbers.js';
import { hashText } from './hash.js';

const FIRST_CAPACITY = 64;

let lastModel = { provider: '', model: '', key: hashText('\n') };

/** Stands for a provider and model in a call's identity. */
export function modelKey(provider = '', model = ''): number {
  if (provider !== lastModel.provider || model !== lastModel.model) {
    lastModel = { provider, model, key: hashText(`${provider}\n${model}`) };
  }
  return lastModel.key;
}

/**
 * The calls seen so far. A call's identity is its time, model and four counts: the time is kept as it is, and the
 * rest as a 53-bit hash. The table is a typed array because a store adds millions of calls.
 */
export class CallSet {
  /** Pairs of time and hash, open-addressed. A time of 0 marks a free slot. */
  #slots: Float64Array;
  #size = 0;

  constructor(expectedCalls = 0) {
    this.#slots = new Float64Array(2 * Math.max(FIRST_CAPACITY, 2 ** Math.ceil(Math.log2(expectedCalls * 1.5 + 1))));
  }

  static unpack(packed: string): CallSet {
    const pairs = unpackNumbers(packed);
    const set = new CallSet(pairs.length / 2);
    set.#insertAll(pairs);
    return set;
  }

  /** Returns false for a call already seen. Calls with no time are never merged. */
  addCall(time: number | undefined, model: number, usage: Usage): boolean {
    return time === undefined || this.#insert(time, hashCounts(model, usage));
  }

  /** The same for spend outside any call, which can differ by its cost alone. */
  addSpend(time: number | undefined, model: number, usage: Usage): boolean {
    return time === undefined || this.#insert(time, -1 - hashCounts(model, usage) - (usage.cost ?? 0) * 2 ** 32);
  }

  /** For a checkpoint. */
  pack(): string {
    const pairs = new Float64Array(this.#size * 2);
    for (let [from, to] = [0, 0]; to < pairs.length; from += 2) {
      if (this.#slots[from] === 0) continue;
      pairs[to++] = this.#slots[from]!;
      pairs[to++] = this.#slots[from + 1]!;
    }
    return packNumbers(pairs);
  }

  #insertAll(pairs: Float64Array): void {
    for (let at = 0; at + 1 < pairs.length; at += 2) {
      if (pairs[at] !== 0) this.#insert(pairs[at]!, pairs[at + 1]!);
    }
  }

  #insert(time: number, hash: number): boolean {
    const slots = this.#slots;
    const mask = slots.length - 1;
    let at = (mix(hash | 0, time | 0, 0x9e3779b1) << 1) & mask;
    for (; slots[at] !== 0; at = (at + 2) & mask) {
      if (slots[at] === time && slots[at + 1] === hash) return false;
    }
    slots[at] = time;
    slots[at + 1] = hash;
    if (++this.#size > slots.length * 0.375) {
      this.#slots = new Float64Array(slots.length * 2);
      this.#size = 0;
      this.#insertAll(slots);
    }
    return true;
  }
}

function hashCounts(model: number, usage: Usage): number {
  const low = mixCounts(model | 0, usage, 0x85ebca6b);
  const high = mixCounts((model / 2 ** 32) | 0, usage, 0xc2b2ae35);
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}

function mixCounts(seed: number, usage: Usage, prime: number): number {
  const spent = mix(mix(mix(seed, 0, prime), usage.input, prime), usage.output, prime);
  return mix(mix(spent, usage.cacheRead, prime), usage.cacheWrite, prime);
}

function mix(hash: number, value: number, prime: number): number {
  const product = Math.imul(hash ^ value, prime);
  return product ^ (product >>> 15);
}
