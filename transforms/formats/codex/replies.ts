// A reply is stored one item a line, and its usage on another: before the items, after them, or after the outputs of
// its tools, by release. This joins them, and holds back what follows from a reply until the reply is whole.
import type { LazyEvent, LazyMessage } from '../../lazy-events.js';
import type { Emit } from '../../stage.js';
import { hasToolCall, MAX_HELD_EVENTS } from '../held-events.js';
import type { RepliesState } from './state.js';

export class Replies {
  readonly #emit: Emit<LazyEvent>;
  readonly #state: RepliesState;

  /** Works on `state` in place. */
  constructor(emit: Emit<LazyEvent>, state: RepliesState) {
    this.#emit = emit;
    this.#state = state;
  }

  get open(): LazyMessage | undefined {
    return this.#state.open;
  }

  /** Takes the message of one item. */
  add(part: LazyMessage): void {
    if (this.#state.isAnswered || !this.#state.open) this.end();
    const { open } = this.#state;
    if (!open) return void (this.#state.open = part);
    open.timestamp = part.timestamp;
    for (const block of part.blocks) open.blocks.push(block);
  }

  /** Takes a message that has only usage. It is the open reply's, or else that of one to come. */
  addUsage(call: LazyMessage): void {
    const { open } = this.#state;
    if (open && !open.usage) {
      open.usage = call.usage;
      open.responseId = call.responseId;
      open.model = call.model;
      return this.close();
    }
    this.close();
    this.#state.open = call;
  }

  /** Gives an event as soon as the reply before it is whole. */
  put(event: LazyEvent): void {
    const state = this.#state;
    if (state.open?.usage || state.held.length >= MAX_HELD_EVENTS) this.close();
    if (state.open) state.held.push(event);
    else this.#emit(event);
  }

  /** A tool's output is stored only once the whole reply has come. */
  putOutput(event: LazyEvent): void {
    for (const output of [event, ...this.#state.scripted.splice(0)]) this.put(output);
    this.#state.isAnswered = this.#state.open !== undefined;
  }

  /** A script's calls are given after its own output, so that each call is followed by its result. */
  putScripted(events: LazyEvent[]): void {
    if (this.#state.scripted.push(...events) >= MAX_HELD_EVENTS) this.end();
  }

  /** Gives all that is held. */
  end(stopReason?: string): void {
    this.close(stopReason);
    for (const event of this.#state.scripted.splice(0)) this.#emit(event);
  }

  close(stopReason?: string): void {
    const state = this.#state;
    const { open, held } = state;
    if (!open) return;
    state.open = state.isAnswered = undefined;
    state.held = [];
    open.stopReason = stopReason ?? (hasToolCall(open) ? 'toolUse' : 'stop');
    const { id, timestamp, provider, model, responseId, usage } = open;
    // A request such as a compaction's is paid for, and its answer is no part of the conversation.
    if (open.blocks.length > 0 || !usage) this.#emit(open);
    else
      this.#emit({
        type: 'usage',
        id,
        timestamp,
        provider,
        model,
        usage,
        pricedCalls: 0,
        call: true,
        kind: 'request',
        responseId,
      });
    for (const event of held) this.#emit(event);
  }
}
