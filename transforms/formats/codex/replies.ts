// A reply is stored one item a line, and its usage on another: before the items, after them, or after the outputs of
// its tools, by release. This joins them, and holds back what follows from a reply until the reply is whole.
import { isSameText, stringOf, type Text } from '../../fields/span.js';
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
    else this.#settle();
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
    if (this.#state.open?.usage) this.close();
    this.putAside(event);
  }

  /** The same, for an event that can come between a reply's usage and its items. */
  putAside(event: LazyEvent): void {
    const state = this.#state;
    if (state.held.length >= MAX_HELD_EVENTS) this.close();
    if (state.open) state.held.push(event);
    else this.#give(event);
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

  /** The server's calls are given before the reply that it made them for, since that can end the turn. */
  putHosted(events: LazyEvent[], unsettledId?: Text): void {
    if (this.#state.isAnswered) this.end();
    if (unsettledId !== undefined) this.expectRun(unsettledId);
    for (const event of events) this.#give(event);
  }

  /** Gives nothing more until the call's run has come, or the model has gone on without it. */
  expectRun(id: Text): void {
    (this.#state.unsettled ??= { ids: [], events: [] }).ids.push(stringOf(id));
  }

  /** Returns whether a result was waiting for it. */
  noteRun(id: Text, isError: boolean): boolean {
    const { unsettled, held } = this.#state;
    const at = unsettled?.ids.findIndex((other) => isSameText(other, id)) ?? -1;
    if (!unsettled || at < 0) return false;
    for (const event of [...unsettled.events, ...held])
      if (event.type === 'tool_result' && isSameText(event.toolUseId, id)) event.isError ||= isError;
    unsettled.ids.splice(at, 1);
    if (unsettled.ids.length === 0) this.#settle();
    return true;
  }

  /** Gives all that is held. */
  end(stopReason?: string): void {
    this.close(stopReason);
    this.#settle();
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
    if (open.blocks.length > 0 || !usage) this.#give(open);
    else
      this.#give({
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
    for (const event of held) this.#give(event);
  }

  #give(event: LazyEvent): void {
    const { unsettled } = this.#state;
    if (!unsettled) this.#emit(event);
    else if (unsettled.events.push(event) >= MAX_HELD_EVENTS) this.#settle();
  }

  #settle(): void {
    const { unsettled } = this.#state;
    if (!unsettled) return;
    this.#state.unsettled = undefined;
    for (const event of unsettled.events) this.#emit(event);
  }
}
