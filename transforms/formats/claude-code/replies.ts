// A reply is stored one block a line, and its tools' results can lie between those lines. This joins the blocks, and
// holds back what follows from a reply until the reply is whole.
import type { Usage } from '../../events.js';
import { isSameText, keyOf, stringOf, type Text } from '../../fields/span.js';
import type { LazyEvent, LazyMessage, LazyResult, LazyUsage } from '../../lazy-events.js';
import { contextOf } from '../../rules/cache-misses.js';
import { isCall } from '../../rules/usage.js';
import type { Emit } from '../../stage.js';
import { hasToolCall, MAX_HELD_EVENTS } from '../held-events.js';
import { CUT_COPY } from './fields.js';
import type { History } from './history.js';
import type { RepliesState } from './state.js';

/** How many replies are remembered, so that a late block does not count its call again. */
const MAX_CLOSED = 16;

type Counted = RepliesState['closed'][number];

export class Replies {
  readonly #emit: Emit<LazyEvent>;
  readonly #state: RepliesState;
  readonly #history: History;

  /** Works on `state` and `history` in place. */
  constructor(emit: Emit<LazyEvent>, state: RepliesState, history: History) {
    this.#emit = emit;
    this.#state = state;
    this.#history = history;
  }

  /** Whether nothing more is to be expected of the open reply. One that calls tools may yet call more. */
  get looksWhole(): boolean {
    const last = this.#lastPiece();
    if (last?.stopReason === undefined || last.stopReason === 'toolUse') return false;
    const type = last.blocks.at(-1)?.type;
    return !hasToolCall(last) && type !== 'thinking' && type !== 'unknown';
  }

  /** Of the open reply. */
  get blocks(): LazyMessage['blocks'] {
    const { open, held } = this.#state;
    return [open, ...held.filter(isPiece)].flatMap((piece) => piece?.blocks ?? []);
  }

  /** Takes the message of one line. `request` is the hash of its request's id. */
  add(part: LazyMessage, request: number | undefined): void {
    const state = this.#state;
    const { open } = state;
    if (open && this.#isMoreOf(open, part, request)) {
      keepLargerUsage(open, part);
      this.#extend(part);
    } else {
      this.close();
      state.open = part;
      state.request = request;
    }
    for (let at = 0; at < part.blocks.length; at++) if (part.blocks[at]!.type === 'tool_use') state.unanswered++;
  }

  /** Takes the result of a tool that the server ran. What the reply says after it is a message that `continues` it. */
  addServerResult(result: LazyResult): void {
    const state = this.#state;
    // Its call is in the reply before.
    if (!state.open?.blocks.length) return this.#emit(result);
    state.unanswered--;
    state.endsInResult = true;
    state.held.push(result);
  }

  /** Takes the message of a line that is stored again, perhaps with the final counts that it lacked at first. */
  addRepeat(part: LazyMessage, request: number | undefined): void {
    const { open } = this.#state;
    if (open && this.#isMoreOf(open, part, request)) return keepLargerUsage(open, part);
    const earlier = this.#earlierCall(part, request);
    const more = earlier && addedOutput(part, earlier);
    if (more) this.put(more);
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
    if (this.#earlierCall(call)) return;
    this.#noteCall(call);
    this.putAfterReply(call);
  }

  /** For what belongs to the open reply, and so does not end it. */
  putAfterReply(event: LazyEvent): void {
    if (this.#state.held.length >= MAX_HELD_EVENTS) this.close();
    if (this.#state.open) this.#state.held.push(event);
    else this.#emit(event);
  }

  /** The next request has begun, unless the session made it for itself while its tools ran. */
  noteRequest(): void {
    if (this.#state.unanswered <= 0) this.close();
  }

  close(): void {
    const state = this.#state;
    const { open, held, request } = state;
    if (!open) return;
    const last = this.#lastPiece()!;
    if (hasToolCall(last)) last.stopReason ??= 'toolUse';
    state.open = state.request = state.endsInResult = undefined;
    state.held = [];
    state.unanswered = 0;
    const more = this.#countOnce(open, request);
    this.#emit(open);
    if (more) this.#emit(more);
    for (let at = 0; at < held.length; at++) this.#emit(held[at]!);
  }

  #lastPiece(): LazyMessage | undefined {
    const { open, held } = this.#state;
    return held.length === 0 ? open : (held.findLast(isPiece) ?? open);
  }

  #isMoreOf(open: LazyMessage, part: LazyMessage, request: number | undefined): boolean {
    const state = this.#state;
    if (part.responseId === undefined || !isSameText(open.responseId, part.responseId)) return false;
    if (isSameRequest({ request: state.request, prompt: open.usage && contextOf(open.usage) }, part, request))
      return true;
    // Counts can change while a reply streams, and no other request is made until it has ended or has all its results.
    const isAnswered = state.unanswered <= 0 && !state.endsInResult && hasToolCall(this.#lastPiece()!);
    return !isAnswered && !this.looksWhole;
  }

  #extend(part: LazyMessage): void {
    const state = this.#state;
    const last = this.#lastPiece()!;
    if (!state.endsInResult) return merge(last, part);
    if (part.blocks.length === 0) return;
    last.stopReason = 'toolUse';
    state.endsInResult = undefined;
    state.held.push(Object.assign(part, { usage: undefined, continues: true }));
  }

  /** Takes the usage off a late block or a cut copy, and returns whatever it adds to its call's. */
  #countOnce(reply: LazyMessage, request: number | undefined): LazyUsage | undefined {
    const isCopy = reply.continues === true;
    if (isCopy) reply.responseId = originalOf(reply.responseId!);
    const earlier = this.#earlierCall(reply, request, isCopy);
    if (!earlier && !(isCopy && this.#history.has('call', reply.responseId!))) {
      // A copy stands for a call that the log does not otherwise hold.
      if (isCopy) reply.continues = undefined;
      this.#noteCall(reply, request);
      return undefined;
    }
    const more = earlier && addedOutput(reply, earlier);
    reply.continues = true;
    reply.usage = undefined;
    return more;
  }

  #earlierCall(call: LazyMessage | LazyUsage, request?: number, isCopy = false): Counted | undefined {
    const { responseId, usage } = call;
    if (responseId === undefined || usage === undefined) return undefined;
    const { closed } = this.#state;
    const key = keyOf(responseId);
    for (let at = closed.length - 1; at >= 0; at--) {
      const earlier = closed[at]!;
      earlier.key ??= keyOf(earlier.responseId ?? '');
      if (earlier.key === key && (isCopy || isSameRequest(earlier, call, request))) return earlier;
    }
    return undefined;
  }

  #noteCall({ responseId, usage }: LazyMessage | LazyUsage, request?: number): void {
    const { closed } = this.#state;
    if (responseId === undefined || usage === undefined) return;
    if (closed.push({ key: keyOf(responseId), output: usage.output, prompt: contextOf(usage), request }) > MAX_CLOSED)
      closed.shift();
    if (usage.totalTokens > 0) this.#history.add('call', responseId);
  }
}

/** The id of the reply that a cut copy is of. */
export function originalOf(copyId: Text): string {
  return stringOf(copyId).slice(CUT_COPY.length);
}

function isPiece(event: LazyEvent): event is LazyMessage {
  return event.type === 'message' && event.continues === true;
}

/** Of two with one message id. A relay may give every reply the same, and then the size of the prompt tells them apart. */
function isSameRequest(
  earlier: Pick<Counted, 'request' | 'prompt'>,
  { usage }: LazyMessage | LazyUsage,
  request: number | undefined,
): boolean {
  if (request !== undefined && request === earlier.request) return true;
  const prompt = usage && contextOf(usage);
  return !prompt || !earlier.prompt || prompt === earlier.prompt;
}

function addedOutput({ id, timestamp, provider, model, usage }: LazyMessage, earlier: Counted): LazyUsage | undefined {
  const output = usage!.output - earlier.output;
  if (output <= 0) return undefined;
  earlier.output += output;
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

/** An early line can hold a placeholder for the output, or name a model that went on to decline. */
function keepLargerUsage(reply: LazyMessage, { usage, model }: LazyMessage): void {
  const isTakenOver = model !== undefined && model !== reply.model && isCall(usage);
  if (isTakenOver) reply.model = model;
  if (isTakenOver || (usage?.totalTokens ?? 0) > (reply.usage?.totalTokens ?? -1)) reply.usage = usage;
}

/** The message takes its last line's id, which is the one that the next entry names as its parent. */
function merge(reply: LazyMessage, part: LazyMessage): void {
  reply.id = part.id ?? reply.id;
  reply.timestamp = part.timestamp ?? reply.timestamp;
  reply.stopReason = part.stopReason ?? reply.stopReason;
  for (let at = 0; at < part.blocks.length; at++) reply.blocks.push(part.blocks[at]!);
}
