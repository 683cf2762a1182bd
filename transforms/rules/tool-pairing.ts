// The one rule for which call a tool result answers.
import { keyOf, stringOf, type Text } from '../fields/span.js';
import type { LazyEvent } from '../lazy-events.js';
import { MAX_OPEN_CALLS } from '../limits.js';
import { hashText } from './hash.js';

interface Waiting<Kept> {
  /** The hashes of its id, and of that before any bar. */
  key: number;
  stem: number;
  kept: Kept;
}

type MessageIn<Event> = Extract<Event, { type: 'message' }>;
type CallIn<Event extends LazyEvent> = Extract<MessageIn<Event>['blocks'][number], { type: 'tool_use' }>;

/**
 * Tool calls that await a result, each with whatever its user keeps of it. Providers reuse ids, so a result answers the
 * nearest earlier call: one with its exact id first, then one whose id is the same before the bar (`call_x|fc_x` is
 * answered as `call_x`).
 */
export class ToolPairing<Kept> {
  /** Oldest first. There are seldom more than a few, and a result is nearly always for one of the last. */
  #calls: Waiting<Kept>[] = [];

  get size(): number {
    return this.#calls.length;
  }

  /** Opens a message's calls, and returns what was kept of the call that a result answers. */
  follow<Event extends LazyEvent>(
    event: Event,
    keep: (call: CallIn<Event>, message: MessageIn<Event>, index: number) => Kept,
  ): Kept | undefined {
    if (event.type === 'tool_result') return event.linked === false ? undefined : this.close(event.toolUseId);
    if (event.type === 'session') this.closeAll();
    if (event.type !== 'message') return undefined;
    event.blocks.forEach((block, index) => {
      if (block.type === 'tool_use')
        this.open(block.id, keep(block as CallIn<Event>, event as MessageIn<Event>, index));
    });
    return undefined;
  }

  /** Returns the oldest call, where there are now too many to keep it. */
  open(id: Text, kept: Kept): Kept | undefined {
    const key = keyOf(id);
    const size = this.#calls.push({ key, stem: typeof id === 'object' && id.key ? key : stemOf(id), kept });
    return size > MAX_OPEN_CALLS ? this.#calls.shift()!.kept : undefined;
  }

  /** The call that this result id would answer. */
  peek(id: Text): Kept | undefined {
    return this.#calls[this.#find(id)]?.kept;
  }

  /** The same, and the call is then answered. */
  close(id: Text | undefined): Kept | undefined {
    const calls = this.#calls;
    const at = id === undefined || calls.length === 0 ? -1 : this.#find(id);
    if (at < 0) return undefined;
    const { kept } = calls[at]!;
    for (let later = at + 1; later < calls.length; later++) calls[later - 1] = calls[later]!;
    calls.pop();
    return kept;
  }

  /** Gives up on the calls that are waiting, and returns them. */
  closeAll(): Kept[] {
    const waiting = this.waiting();
    this.#calls = [];
    return waiting;
  }

  waiting(): Kept[] {
    return this.#calls.map(({ kept }) => kept);
  }

  #find(id: Text): number {
    const calls = this.#calls;
    const key = keyOf(id);
    for (let at = calls.length - 1; at >= 0; at--) if (calls[at]!.key === key) return at;
    const stem = stemOf(id);
    return calls.findLastIndex((call) => call.stem === stem);
  }
}

function stemOf(id: Text): number {
  const text = stringOf(id);
  const bar = text.indexOf('|');
  return hashText(bar < 0 ? text : text.slice(0, bar));
}
