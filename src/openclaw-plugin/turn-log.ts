// Takes what the SDK driver stores and emits, and hands each part to OpenClaw: its transcript, channel and hooks.
import type { LiveEvent } from '../../transforms/events.js';
import { replyFields } from '../../transforms/formats/claude-sdk/pi-entries.js';
import { decodeRecord } from '../../transforms/formats/openclaw/decode.js';
import type { Spend } from '../../transforms/formats/openclaw/entry-fields.js';
import { asObject, defined, type JsonObject } from '../../transforms/json-fields.js';
import { isUnfinished, toolCallsOf, type AssistantMessage } from '../runtime/messages.js';
import { splitThinking } from '../runtime/replies/reply-text.js';
import type { AttemptParams } from './attempt-params.js';
import type { Channel } from './channel.js';
import type { Controls } from './controls.js';
import type { HostHooks } from './hooks.js';
import { AttemptSpend } from './spend.js';
import type { ToolActivity } from './tool-activity.js';
import type { Transcript } from './transcript.js';

interface Parts {
  params: AttemptParams;
  transcript: Transcript;
  channel: Channel;
  hooks: HostHooks;
  activity: ToolActivity;
  controls: Controls;
}

export class TurnLog {
  readonly spend: AttemptSpend;
  readonly replies: AssistantMessage[] = [];
  compactionCount = 0;
  readonly #parts: Parts;
  /** Set during a compaction: how many messages there were before it. */
  #countBeforeCompaction: number | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.spend = new AttemptSpend(parts.params);
  }

  get isCompacting(): boolean {
    return this.#countBeforeCompaction !== undefined;
  }

  /** The answers, with their directives, which OpenClaw reads itself. What is said before a call is only progress. */
  get texts(): string[] {
    return this.replies
      .filter((reply) => toolCallsOf(reply).length === 0)
      .map(textOf)
      .filter(Boolean);
  }

  store(entry: JsonObject): void {
    const { transcript, controls } = this.#parts;
    const message = asObject(entry.message);
    if (message?.role === 'assistant') this.#storeReply(message);
    else if (message?.role === 'user') controls.deliver(message, (...stored) => transcript.storeMessage(...stored));
    else if (message) transcript.storeMessage(message);
    else if (entry.type === 'compaction') this.#storeCompaction(entry);
    // A change of model is left out. The reply names the model, and OpenClaw tells the chat that it is another.
    else if (entry.type === 'custom') this.#storeSpend(entry);
  }

  /** As in the built-in loop, a turn that did not finish ends in an empty reply that says why. */
  storeEnding(stopReason: 'error' | 'aborted', errorMessage?: string): void {
    if (this.replies.at(-1)?.stopReason === stopReason) return;
    const fields = replyFields(this.#parts.params.modelId, []);
    this.#storeReply(defined({ ...fields, stopReason, errorMessage, timestamp: Date.now() }));
  }

  emit(event: LiveEvent): void {
    const { channel, activity, hooks, transcript } = this.#parts;
    channel.follow(event);
    if (event.type === 'tool_progress') activity.follow(event);
    if (event.phase === 'discard') hooks.modelCallEnded('error');
    if (event.phase === 'compaction_start') {
      const messages = transcript.messages();
      this.#countBeforeCompaction = messages.length;
      channel.emit('compaction', { phase: 'start' });
      hooks.beforeCompaction(messages);
    } else if (event.phase === 'compaction_end') {
      this.#countBeforeCompaction = undefined;
      channel.emit('compaction', { phase: 'end', willRetry: event.willRetry, completed: event.error === undefined });
    }
  }

  #storeReply(given: JsonObject): void {
    const { transcript, channel, hooks } = this.#parts;
    hooks.modelCallEnded(isUnfinished(given) ? 'error' : 'completed');
    const message = this.spend.addReply(given) as AssistantMessage;
    this.replies.push(message);
    transcript.storeMessage(message);
    channel.follow(decodeRecord({ type: 'message', message }));
    if (toolCallsOf(message).length > 0) channel.showPreamble(textOf(message));
  }

  #storeCompaction(entry: JsonObject): void {
    const { transcript, hooks } = this.#parts;
    transcript.storeCompaction(entry);
    this.compactionCount++;
    const messages = transcript.messages();
    // The summary is one of the messages that remain.
    hooks.afterCompaction(messages, (this.#countBeforeCompaction ?? 0) - (messages.length - 1));
  }

  #storeSpend(entry: JsonObject): void {
    const data = this.spend.addRemainder(entry.data as Spend);
    if (data) this.#parts.transcript.storeCustom({ ...entry, data });
  }
}

function textOf({ content }: AssistantMessage): string {
  return splitThinking(content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n')).visible.trim();
}
