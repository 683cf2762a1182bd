// A call counts once, however often it is stored. This file says when two stored calls are the same.
import type { Usage } from '../events.js';
import { keyOf, type Text } from '../fields/span.js';
import { packNumbers, unpackNumbers } from '../packed-numbers.js';
import { hashText } from './hash.js';

const FIRST_CAPACITY = 16;
const NO_SLOTS = new Float64Array(0);

let lastModel = { provider: '', model: '', key: hashText('\n') };

/** Stands for a provider and model in a call's identity. */
export function modelKey(provider = '', model = ''): number {
  if (provider !== lastModel.provider || model !== lastModel.model) {
    lastModel = { provider, model, key: hashText(`${provider}\n${model}`) };
  }
  return lastModel.key;
}

/** Stands for a response id, or any other key of a message. 0 is none. */
export function keyHash(key: Text | undefined): number {
  return key ? keyOf(key) : 0;
}

/**
 * The calls seen so far. A call's identity is its time, model and four counts: the time is kept as it is, and the
 * rest as a 53-bit hash. Two that have all those in common still differ if both have response ids, and those differ.
 * The table is a typed array because a store adds millions of calls.
 */
export class CallSet {
  /** Time, hash and response, open-addressed. A time of 0 marks a free slot. */
  #slots = NO_SLOTS;
  #size = 0;
  /** The same for those that each came later than all before. They go into the table only once one does not. */
  readonly #inOrder: number[] = [];
  #latest = 0;

  static unpack(packed: string, packedResponses = ''): CallSet {
    const [pairs, responses] = [unpackNumbers(packed), unpackNumbers(packedResponses)];
    const set = new CallSet();
    for (let at = 0; at + 1 < pairs.length; at += 2) set.add(pairs[at], pairs[at + 1]!, responses[at / 2]);
    return set;
  }

  /** Returns false for a call already seen. Calls with no time are never merged. */
  addCall(time: number | undefined, model: number, usage: Usage, response: number): boolean {
    return this.add(time, hashCounts(model, usage), response);
  }

  /** The same for spend outside any call, which can differ by its cost alone. */
  addSpend(time: number | undefined, model: number, usage: Usage, response: number): boolean {
    return this.add(time, -1 - hashCounts(model, usage) - (usage.cost ?? 0) * 2 ** 32, response);
  }

  /** The same for anything that has a time and a hash. */
  add(time: number | undefined, hash: number, response = 0): boolean {
    if (!time) return true;
    if (time > this.#latest) {
      this.#latest = time;
      this.#inOrder.push(time, hash, response);
      return true;
    }
    this.#fillTable(1);
    return this.#insert(time, hash, response);
  }

  /** For a checkpoint: the pairs of time and hash, and the responses if there are any. */
  pack(): [pairs: string, responses: string | undefined] {
    const count = this.#size + this.#inOrder.length / 3;
    const [pairs, responses] = [new Float64Array(count * 2), new Float64Array(count)];
    let to = 0;
    for (const triples of [this.#slots, this.#inOrder]) {
      for (let from = 0; from < triples.length; from += 3) {
        if (triples[from] === 0) continue;
        pairs[to * 2] = triples[from]!;
        pairs[to * 2 + 1] = triples[from + 1]!;
        responses[to++] = triples[from + 2]!;
      }
    }
    return [packNumbers(pairs), responses.some(Boolean) ? packNumbers(responses) : undefined];
  }

  /** Moves all into the table, and leaves room for so many more. */
  #fillTable(room: number): void {
    const count = this.#size + this.#inOrder.length / 3 + room;
    if (count > this.#slots.length / 4) {
      const full = this.#slots;
      this.#slots = new Float64Array(3 * Math.max(FIRST_CAPACITY, 2 ** Math.ceil(Math.log2(count * 2))));
      this.#size = 0;
      this.#insertAll(full);
    }
    if (this.#inOrder.length > 0) this.#insertAll(this.#inOrder.splice(0));
  }

  #insertAll(triples: ArrayLike<number>): void {
    for (let at = 0; at < triples.length; at += 3)
      if (triples[at] !== 0) this.#insert(triples[at]!, triples[at + 1]!, triples[at + 2]!);
  }

  #insert(time: number, hash: number, response: number): boolean {
    const slots = this.#slots;
    const mask = slots.length / 3 - 1;
    let slot = mix(hash | 0, time | 0, 0x9e3779b1) & mask;
    for (let at = slot * 3; slots[at] !== 0; at = (slot = (slot + 1) & mask) * 3) {
      if (slots[at] !== time || slots[at + 1] !== hash) continue;
      // A copy with no id stands for the first id that comes, and for no other.
      if (response === 0 || (slots[at + 2] ||= response) === response) return false;
    }
    slots[slot * 3] = time;
    slots[slot * 3 + 1] = hash;
    slots[slot * 3 + 2] = response;
    this.#size++;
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
