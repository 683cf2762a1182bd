// The one rule for which call a tool result answers.
import type { MessageEvent, ToolUseBlock, TranscriptEvent } from '../events.js';
import { MAX_OPEN_CALLS } from '../limits.js';

interface Waiting<Kept> {
  id: string;
  kept: Kept;
}

/**
 * Tool calls that await a result, each with whatever its user keeps of it. Providers reuse ids, so a result answers the
 * nearest earlier call: one with its exact id first, then one whose id is the same before the bar (`call_x|fc_x` is
 * answered as `call_x`).
 */
export class ToolPairing<Kept> {
  /** Oldest first. */
  readonly #all = new Set<Waiting<Kept>>();
  readonly #byStem = new Map<string, Waiting<Kept>[]>();
  /** Kept between evictions: a fresh iterator would walk over every deleted slot again. */
  #oldest: Iterator<Waiting<Kept>> | undefined;

  get size(): number {
    return this.#all.size;
  }

  /** Opens a message's calls, and returns what was kept of the call that a result answers. */
  follow(
    event: TranscriptEvent,
    keep: (call: ToolUseBlock, message: MessageEvent, index: number) => Kept,
  ): Kept | undefined {
    if (event.type === 'tool_result') return event.linked === false ? undefined : this.close(event.toolUseId);
    if (event.type === 'session') this.closeAll();
    if (event.type !== 'message') return undefined;
    event.blocks.forEach((block, index) => block.type === 'tool_use' && this.open(block.id, keep(block, event, index)));
    return undefined;
  }

  open(id: string, kept: Kept): void {
    const call = { id, kept };
    this.#all.add(call);
    if (this.#byStem.get(stemOf(id))?.push(call) === undefined) this.#byStem.set(stemOf(id), [call]);
    if (this.#all.size > MAX_OPEN_CALLS) this.#remove((this.#oldest ??= this.#all.values()).next().value!);
  }

  /** The call that this result id would answer. */
  peek(id: string): Kept | undefined {
    return this.#find(id)?.kept;
  }

  /** The same, and the call is then answered. */
  close(id: string | undefined): Kept | undefined {
    const call = id === undefined ? undefined : this.#find(id);
    if (call) this.#remove(call);
    return call?.kept;
  }

  /** Gives up on the calls that are waiting, and returns them. */
  closeAll(): Kept[] {
    const waiting = this.waiting();
    this.#all.clear();
    this.#byStem.clear();
    return waiting;
  }

  waiting(): Kept[] {
    return [...this.#all].map(({ kept }) => kept);
  }

  #find(id: string): Waiting<Kept> | undefined {
    const namesakes = this.#byStem.get(stemOf(id));
    return namesakes?.findLast((call) => call.id === id) ?? namesakes?.at(-1);
  }

  #remove(call: Waiting<Kept>): void {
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
