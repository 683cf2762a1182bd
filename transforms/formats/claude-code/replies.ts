// A reply is stored one block a line, and its tools' results can lie between those lines. This joins the blocks, and
// holds back what follows from a reply until the reply is whole.
import type { Usage } from '../../events.js';
import { isSameText, stringOf } from '../../fields/span.js';
import type { LazyEvent, LazyMessage, LazyUsage } from '../../lazy-events.js';
import type { Emit } from '../../stage.js';
import { hasToolCall, MAX_HELD_EVENTS } from '../held-events.js';
import type { RepliesState } from './state.js';

/** How many replies are remembered, so that a late block does not count its call again. */
const MAX_CLOSED = 16;

export class Replies {
  readonly #emit: Emit<LazyEvent>;
  readonly #state: RepliesState;

  /** Works on `state` in place. */
  constructor(emit: Emit<LazyEvent>, state: RepliesState) {
    this.#emit = emit;
    this.#state = state;
  }

  /** Whether nothing more is to be expected of the open reply. One that calls tools may yet call more. */
  get looksWhole(): boolean {
    const { open } = this.#state;
    if (open?.stopReason === undefined || open.stopReason === 'toolUse') return false;
    return !hasToolCall(open) && open.blocks.at(-1)?.type !== 'thinking';
  }

  /** Takes the message of one line. */
  add(part: LazyMessage): void {
    const state = this.#state;
    const { open } = state;
    if (open && part.responseId !== undefined && isSameText(open.responseId, part.responseId)) {
      merge(open, part);
    } else {
      this.close();
      state.open = part;
    }
    for (const { type } of part.blocks) if (type === 'tool_use') state.unanswered++;
  }

  /** Gives an event as soon as the reply before it is whole. */
  put(event: LazyEvent): void {
    const state = this.#state;
    if (this.looksWhole || state.held.length >= MAX_HELD_EVENTS) this.close();
    if (!state.open) return this.#emit(event);
    if (event.type === 'tool_result') state.unanswered--;
    state.held.push(event);
  }

  /** Takes a call whose answer is not shown. Each line of a reply repeats those that the reply made. */
  addSideCall(call: LazyUsage): void {
    const { open, held } = this.#state;
    if (this.#earlierCall(call)) return;
    if (open) held.push(call);
    else this.#emit(call);
  }

  /** The next request has begun, unless the session made it for itself while its tools ran. */
  noteRequest(): void {
    if (this.#state.unanswered <= 0) this.close();
  }

  close(): void {
    const state = this.#state;
    const { open, held } = state;
    if (!open) return;
    state.open = undefined;
    state.held = [];
    state.unanswered = 0;
    if (hasToolCall(open)) open.stopReason ??= 'toolUse';
    const more = this.#countOnce(open);
    this.#emit(open);
    if (more) this.#emit(more);
    for (const event of held) this.#emit(event);
  }

  /** The call with this one's id, if it was counted. If not, this one is noted. */
  #earlierCall({ responseId, usage }: LazyMessage | LazyUsage): RepliesState['closed'][number] | undefined {
    const { closed } = this.#state;
    if (responseId === undefined || usage === undefined) return undefined;
    const earlier = closed.find((call) => isSameText(call.responseId, responseId));
    if (!earlier && closed.push({ responseId, output: usage.output }) > MAX_CLOSED) closed.shift();
    return earlier;
  }

  /** Takes the usage off a late block, and returns whatever it adds to its call's. */
  #countOnce(reply: LazyMessage): LazyUsage | undefined {
    const { id, timestamp, provider, model, usage } = reply;
    const earlier = this.#earlierCall(reply);
    if (!earlier || !usage) return undefined;
    reply.continues = true;
    reply.usage = undefined;
    const output = usage.output - earlier.output;
    if (output <= 0) return undefined;
    earlier.output = usage.output;
    const added: Usage = { input: 0, output, cacheRead: 0, cacheWrite: 0, totalTokens: output };
    return {
      type: 'usage',
      id: id && `${stringOf(id)}:usage`,
      timestamp,
      provider,
      model,
      usage: added,
      pricedCalls: 0,
      kind: 'reply',
    };
  }
}

/** The message takes its last line's id, which is the one that the next entry names as its parent. */
function merge(reply: LazyMessage, part: LazyMessage): void {
  reply.id = part.id ?? reply.id;
  reply.timestamp = part.timestamp ?? reply.timestamp;
  reply.stopReason = part.stopReason ?? reply.stopReason;
  for (const block of part.blocks) reply.blocks.push(block);
  // An early line can hold a placeholder for the output.
  if ((part.usage?.totalTokens ?? 0) > (reply.usage?.totalTokens ?? -1)) reply.usage = part.usage;
}
