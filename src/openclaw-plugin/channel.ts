// What a turn shows while it runs: replies as they stream, tool summaries, and the events that clients follow.
import * as host from 'openclaw/plugin-sdk/agent-harness-runtime';
import type { TranscriptEvent } from '../../transforms/events.js';
import { defined, type JsonObject } from '../../transforms/json-fields.js';
import type { Warn } from '../runtime/guard.js';
import { createSubscriber, type Subscriber } from '../runtime/replies/subscribe.js';
import type { AttemptParams } from './attempt-params.js';

export class Channel {
  readonly #params: AttemptParams;
  readonly #warn: Warn;
  readonly #subscriber: Subscriber;
  #sent: Promise<unknown> = Promise.resolve();
  #replies = 0;

  /** `holdsReplies` is for a turn whose answer a hook may still send back. */
  constructor(params: AttemptParams, warn: Warn, holdsReplies: boolean) {
    this.#params = params;
    this.#warn = warn;
    const isLive = !holdsReplies && params.silentExpected !== true && params.suppressLiveStreamOutput !== true;
    const { reasoningLevel, blockReplyBreak, blockReplyChunking } = params;
    this.#subscriber = createSubscriber({
      reasoningLevel,
      blockReplyBreak,
      blockReplyChunking,
      onAssistantMessageStart: () => {
        this.#replies++;
        this.#inOrder(() => params.onAssistantMessageStart?.());
      },
      onPartialReply: (reply) => isLive && this.#inOrder(() => params.onPartialReply?.(reply)),
      onBlockReply: (reply) => isLive && this.#inOrder(() => params.onBlockReply?.(reply)),
      onReasoningStream: (reply) => isLive && this.#inOrder(() => params.onReasoningStream?.(reply)),
      onAgentEvent: ({ stream, data }) => stream === 'assistant' && isLive && this.emit(stream, data),
    });
  }

  /** Resolves when all that was shown so far has been handed over. */
  get sent(): Promise<unknown> {
    return this.#sent;
  }

  /** Tool events go in too, so that a block reply does not repeat what a tool has sent. */
  follow(event: TranscriptEvent): void {
    this.#subscriber(event);
  }

  emit(stream: string, given: JsonObject): void {
    const { runId, sessionKey } = this.#params;
    const data = defined(given);
    host.emitAgentEvent({ runId, sessionKey, stream, data });
    this.#inOrder(() => this.#params.onAgentEvent?.({ stream, data }));
  }

  /** What the model says before a call, which a channel can show as the turn's status. */
  showPreamble(progressText: string): void {
    const item = { kind: 'preamble', title: 'Preamble', phase: 'end', itemId: `preamble-${this.#replies}` };
    if (progressText !== '') this.emit('item', { ...item, progressText });
  }

  /** For what is no part of the reply: a tool's summary, or a request for approval. */
  showAside(payload: object): void {
    this.#inOrder(() => this.#params.onToolResult?.(payload));
  }

  flush(reason: 'tool_start' | 'terminal'): void {
    const context = { reason, assistantMessageIndex: this.#replies };
    this.#inOrder(() => this.#params.onBlockReplyFlush?.(context));
  }

  /** OpenClaw's callbacks send to the chat, so one must not overtake another. */
  #inOrder(send: () => unknown): void {
    this.#sent = this.#sent.then(send).catch((error: unknown) => this.#warn('Sending to the channel', error));
  }
}
