// A reply is stored again each time that it changes: bare, with its tool calls, and with their results. Each part is given
// once, in the same events whichever of those forms are seen, so that copies and a rewritten document agree.
import type { FormatContext, LazyEvent, LazyMessage, Usage } from '../../index.js';
import { blocksOf, thinkingOf } from './content.js';
import type { Message, Part } from './fields.js';
import type { GeminiState } from './state.js';
import { endOfBatch, hasEnded, isLaterBatch, resultOf, toolUseOf } from './tools.js';

const PROVIDER = 'google';
/** Stands in for a reply that never came. */
const INTERRUPTED = '[The previous response was interrupted';

/** Gives an event that comes from this message. */
export type Put = (event: LazyEvent, message: Message) => void;

export class Replies {
  readonly #put: Put;
  readonly #state: GeminiState;
  readonly #context: FormatContext;

  constructor(put: Put, state: GeminiState, context: FormatContext) {
    this.#put = put;
    this.#state = state;
    this.#context = context;
  }

  /** A reply is held while it lacks its tokens, or has nothing yet but the tool calls that are to come. */
  add(message: Message): void {
    const { tokens, toolCalls, content, model } = message;
    const isWhole = tokens && (toolCalls?.length || content?.length || model === undefined);
    this.#state.held = message;
    if (isWhole) this.close();
  }

  /** For a reply that was stored before. */
  update(message: Message, hash: number): void {
    const { held, reply } = this.#state;
    if (held && this.#context.isSameText(held.id, message.id)) return this.add(message);
    if (reply?.hash !== hash) return this.#giveResults(message, 0);
    const usage = reply.hasUsage ? undefined : this.#usageOf(message);
    if (usage) {
      const id = this.#idOf(message, 'usage');
      this.#put(
        { type: 'usage', id, provider: PROVIDER, model: message.model || undefined, usage, pricedCalls: 0, call: true },
        message,
      );
      reply.hasUsage = true;
    }
    this.#giveCalls(message, reply);
  }

  close(): void {
    const state = this.#state;
    const message = state.held;
    if (!message) return;
    state.held = undefined;
    const { toolCalls = [], model } = message;
    const usage = this.#usageOf(message);
    const words = blocksOf(message.content, this.#context);
    // Nothing tells whether calls will follow a reply's words, so they always come in a message of their own.
    const calls = words.length > 0 ? 0 : endOfBatch(toolCalls, 0);
    const event = this.#messageOf(message, [...thinkingOf(message, this.#context), ...words]);
    this.#addCalls(event, message, 0, calls);
    event.usage = usage;
    if (!usage && model === undefined) {
      event.synthetic = true;
      if (words[0]?.type === 'text' && this.#context.startsWith(words[0].text, INTERRUPTED))
        event.stopReason = 'aborted';
    } else if (!usage && calls > 0 && state.reply?.calls === 0) {
      // After a notice, such as that the user has cancelled, a reply's calls are stored under a new id.
      event.continues = true;
      if (toolCalls.every(({ status }) => status === 'cancelled')) event.stopReason = 'aborted';
    }
    state.reply = { hash: this.#context.hashOf(message.id!), calls, hasUsage: usage !== undefined };
    if (!event.synthetic || event.blocks.length > 0) this.#put(event, message);
    this.#giveCalls(message, state.reply);
  }

  /** The results that a user message brings to the model, where the reply was not stored with them. */
  addResponses(message: Message, parts: Part[]): void {
    for (let at = 0; at < parts.length && this.#state.openCalls.length > 0; at++) {
      const id = parts[at]!.functionResponse?.id;
      if (id === undefined || !this.#takeOpenCall(id)) continue;
      const result = resultOf(id, parts, undefined, this.#context);
      result.id = this.#idOf(message, `result-${at}`);
      this.#put(result, message);
    }
  }

  #giveCalls(message: Message, reply: { calls: number }): void {
    const { toolCalls = [] } = message;
    this.#giveResults(message, 0, reply.calls);
    while (reply.calls < toolCalls.length) {
      const from = reply.calls;
      const event = this.#messageOf(message, []);
      event.id = this.#idOf(message, `calls-${from}`);
      // A later request that only called tools lost its tokens, and stays unmetered.
      if (from === 0 || !isLaterBatch(toolCalls[from]!, toolCalls[from - 1]!)) event.continues = true;
      else event.timestamp = toolCalls[from]!.timestamp;
      this.#addCalls(event, message, from, (reply.calls = endOfBatch(toolCalls, from)));
      this.#put(event, message);
      this.#giveResults(message, from, reply.calls);
    }
  }

  #addCalls(event: LazyMessage, { toolCalls }: Message, from: number, end: number): void {
    for (let at = from; at < end; at++) {
      const call = toolCalls![at]!;
      event.blocks.push(toolUseOf(call));
      event.stopReason = 'toolUse';
      this.#state.openCalls.push(this.#context.hashOf(call.id ?? ''));
    }
  }

  #giveResults(message: Message, from: number, end = Infinity): void {
    const { toolCalls = [] } = message;
    for (let at = from; at < Math.min(end, toolCalls.length); at++) {
      const call = toolCalls[at]!;
      const { id = '', result: parts = [] } = call;
      if (!hasEnded(call) || !this.#takeOpenCall(id)) continue;
      const result = resultOf(id, parts, call, this.#context);
      result.id = this.#idOf(message, `result-${at}`);
      result.timestamp = call.timestamp;
      this.#put(result, message);
    }
  }

  #takeOpenCall(id: NonNullable<Message['id']>): boolean {
    const { openCalls } = this.#state;
    const at = openCalls.lastIndexOf(this.#context.hashOf(id));
    return at >= 0 && openCalls.splice(at, 1).length > 0;
  }

  #messageOf({ model, timestamp }: Message, blocks: LazyMessage['blocks']): LazyMessage {
    // oxfmt-ignore
    return {
      type: 'message', id: undefined, timestamp: undefined, messageTimestamp: timestamp, role: 'assistant', blocks,
      provider: PROVIDER, model: model || undefined, stopReason: undefined, usage: undefined, continues: undefined,
    };
  }

  #idOf({ id }: Message, part: string): string {
    return `${this.#context.stringOf(id)}:${part}`;
  }

  /** `input` holds the cached tokens, and neither count holds those of thoughts or of built-in tools. */
  #usageOf({ tokens }: Message): Usage | undefined {
    if (!tokens) return undefined;
    const { input = 0, output = 0, cached = 0, thoughts = 0, tool = 0 } = tokens;
    return this.#context.readUsage({
      input: Math.max(0, input - cached) + tool,
      output: output + thoughts,
      cacheRead: cached,
      cacheWrite: 0,
    });
  }
}
