import { MAX_OPEN_CALLS } from '../limits.js';

/**
 * Tool calls that await a result. Providers reuse ids, so a result answers the nearest earlier call: one with its
 * exact id first, then one whose id is the same before the bar (`call_x|fc_x` is answered as `call_x`).
 */
export class ToolPairing<Call extends { id: string }> {
  /** Oldest first. */
  readonly #all = new Set<Call>();
  readonly #byStem = new Map<string, Call[]>();
  /** Kept between evictions: a fresh iterator would walk over every deleted slot again. */
  #oldest: Iterator<Call> | undefined;

  constructor(calls: Iterable<Call> = []) {
    for (const call of calls) this.add(call);
  }

  add(call: Call): void {
    this.#all.add(call);
    const namesakes = this.#byStem.get(stemOf(call.id));
    if (namesakes) namesakes.push(call);
    else this.#byStem.set(stemOf(call.id), [call]);
    if (this.#all.size > MAX_OPEN_CALLS) this.#remove((this.#oldest ??= this.#all.values()).next().value as Call);
  }

  find(id: string): Call | undefined {
    const namesakes = this.#byStem.get(stemOf(id));
    return namesakes?.findLast((call) => call.id === id) ?? namesakes?.at(-1);
  }

  /** Finds the call that this result id answers, and closes it. */
  take(id: string | undefined): Call | undefined {
    const call = id === undefined ? undefined : this.find(id);
    if (call) this.#remove(call);
    return call;
  }

  values(): Call[] {
    return [...this.#all];
  }

  #remove(call: Call): void {
    this.#all.delete(call);
    const namesakes = this.#byStem.get(stemOf(call.id))!;
    if (namesakes.length === 1) this.#byStem.delete(stemOf(call.id));
    else namesakes.splice(namesakes.indexOf(call), 1);
  }
}

function stemOf(id: string): string {
  const bar = id.indexOf('|');
  return bar < 0 ? id : id.slice(0, bar);
}
