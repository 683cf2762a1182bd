// The callbacks of the model's replies: partial text, block replies and reasoning.
import type { EventOf, MessageEvent } from '../../../transforms/events.js';
import { defined } from '../../../transforms/json-fields.js';
import type { Callbacks, Notify } from './callbacks.js';
import { splitIntoChunks } from './chunks.js';
import { readReplyText, settledPart, splitThinking, type ReplyPayload } from './reply-text.js';
import type { Telemetry } from './telemetry.js';

/** How far one reply has come. */
class Progress {
  /** All its text, and that of the block being written. */
  text = '';
  block = '';
  /** An earlier block left a think tag open. */
  isThinking = false;
  endedBlocks = 0;
  chunksSent = 0;
  shown: ReplyPayload = { text: '' };
  reasoning = '';
  delivered: string[] = [];
}

export class ReplyCallbacks {
  readonly #options: Callbacks;
  readonly #notify: Notify;
  readonly #telemetry: Telemetry;
  #reply: Progress | undefined;
  /** Block replies of an attempt that was abandoned. They cannot be recalled, but need not be repeated. */
  #deliveredEarlier: string[] = [];

  constructor(options: Callbacks, notify: Notify, telemetry: Telemetry) {
    this.#options = options;
    this.#notify = notify;
    this.#telemetry = telemetry;
  }

  get #breaksAtTextEnd(): boolean {
    return this.#options.blockReplyBreak !== 'message_end';
  }

  get #reasoningLevel(): Callbacks['reasoningLevel'] {
    return this.#options.reasoningLevel ?? this.#options.reasoningMode;
  }

  delta({ phase, text = '' }: EventOf<'delta'>): void {
    if (phase === 'start' || phase === 'discard') {
      this.#deliveredEarlier.push(...(this.#reply?.delivered ?? []));
      this.#reply = undefined;
    }
    if (phase === 'discard') return;
    const reply = this.#begin();
    if (phase === 'text') this.#addText(reply, text);
    if (phase !== 'text_end') return;
    this.#show(reply, splitThinking(reply.text).visible, true);
    this.#endBlock(reply);
  }

  message(message: MessageEvent): void {
    if (message.stopReason !== 'error' && message.blocks.length > 0) this.#end(this.#begin(), message);
    this.#reply = undefined;
    this.#deliveredEarlier = [];
  }

  #begin(): Progress {
    if (!this.#reply) this.#notify('onAssistantMessageStart');
    return (this.#reply ??= new Progress());
  }

  #addText(reply: Progress, text: string): void {
    reply.text += text;
    reply.block += text;
    const { visible, thinking } = splitThinking(settledPart(reply.text));
    this.#streamReasoning(reply, thinking);
    this.#show(reply, settledPart(visible), true);
    if (!this.#breaksAtTextEnd || !this.#options.blockReplyChunking) return;
    this.#sendChunks(reply, splitThinking(settledPart(reply.block), reply.isThinking).visible, false);
  }

  #endBlock(reply: Progress): void {
    const { visible, isThinking } = splitThinking(reply.block, reply.isThinking);
    if (this.#breaksAtTextEnd) this.#sendChunks(reply, visible, true);
    if (reply.block.trim() !== '') reply.endedBlocks++;
    Object.assign(reply, { block: '', chunksSent: 0, isThinking });
  }

  #end(reply: Progress, { blocks }: MessageEvent): void {
    const texts = blocks.flatMap((block) => (block.type === 'text' && block.text.trim() !== '' ? block.text : []));
    const whole = splitThinking(texts.join('\n'));
    if (reply.text === '') this.#show(reply, whole.visible, false);
    // What did not stream, or was cut short.
    for (const text of texts.slice(reply.endedBlocks)) this.#endBlock(Object.assign(reply, { block: text }));
    if (!this.#breaksAtTextEnd) this.#sendChunks(reply, whole.visible, true);
    const parts = this.#breaksAtTextEnd ? visibleParts(texts) : [whole.visible];
    for (const payload of parts.flatMap((part) => readReplyText(part) ?? [])) this.#telemetry.addPayload(payload);

    const native = blocks.flatMap((block) => (block.type === 'thinking' ? block.thinking : [])).join('\n');
    const reasoning = native.trim() || whole.thinking.trim();
    this.#streamReasoning(reply, reasoning);
    if (reasoning && this.#reasoningLevel === 'on')
      this.#notify('onBlockReply', { text: reasoning, isReasoning: true });
  }

  #show(reply: Progress, visible: string, isStreamed: boolean): void {
    const { shown } = reply;
    const next = readReplyText(visible);
    if (!next || (next.text === shown.text && next.mediaUrls?.length === shown.mediaUrls?.length)) return;
    const { text, mediaUrls } = (reply.shown = next);
    const delta = text.startsWith(shown.text) ? text.slice(shown.text.length) : text;
    this.#notify('onAgentEvent', { stream: 'assistant', data: defined({ text, delta, mediaUrls }) });
    if (isStreamed) this.#notify('onPartialReply', defined({ text, mediaUrls }));
  }

  #sendChunks(reply: Progress, visible: string, isWhole: boolean): void {
    const chunking = this.#options.blockReplyChunking;
    const chunks = chunking ? splitIntoChunks(visible, chunking, isWhole) : [visible];
    for (const chunk of chunks.slice(reply.chunksSent)) {
      reply.chunksSent++;
      const read = readReplyText(chunk);
      const payload = read && this.#telemetry.messaging.unsent(read);
      if (!payload || this.#deliveredEarlier.includes(chunk)) continue;
      reply.delivered.push(chunk);
      this.#notify('onBlockReply', payload);
    }
  }

  #streamReasoning(reply: Progress, thinking: string): void {
    const text = thinking.trim();
    if (this.#reasoningLevel !== 'stream' || text === '' || text === reply.reasoning) return;
    reply.reasoning = text;
    this.#notify('onReasoningStream', { text });
  }
}

/** A think tag can open in one block and close in another. */
function visibleParts(texts: string[]): string[] {
  let isThinking = false;
  return texts.map((text) => {
    const split = splitThinking(text, isThinking);
    isThinking = split.isThinking;
    return split.visible;
  });
}
