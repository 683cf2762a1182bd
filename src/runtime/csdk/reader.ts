// Reads one query's messages into the turn, in the order that Pi would have given them.
import type { MessageEvent } from '../../../transforms/events.js';
import { spendEntry } from '../../../transforms/formats/claude-sdk/pi-entries.js';
import type { SdkEntry } from '../../../transforms/formats/claude-sdk/state.js';
import { SdkTranslator, type SdkOutput } from '../../../transforms/formats/claude-sdk/translator.js';
import { decodeRecord } from '../../../transforms/formats/openclaw/decode.js';
import { asObject, asText, defined, type JsonObject } from '../../../transforms/json-fields.js';
import { isCall } from '../../../transforms/rules/usage.js';
import type { Turn } from '../driver.js';
import { isUnfinished, toolCallsOf, type AgentMessage, type AssistantMessage, type UserMessage } from '../messages.js';
import { entryIdOf } from '../transcript/file.js';
import type { CallQueue } from './call-queue.js';
import type { ToolNames } from './tool-names.js';

export class StreamReader {
  /** From the `PostCompact` hook, without the SDK's instructions to the model around it. */
  summary: string | undefined;
  /** Why the last of the SDK's turns failed, if it did. */
  error: string | undefined;
  readonly #turn: Turn;
  readonly #calls: CallQueue;
  readonly #translator: SdkTranslator;
  /** The SDK can recover from an error that it has reported, so only its result decides. */
  #apiError: string | undefined;
  #work: Promise<void> = Promise.resolve();

  constructor(turn: Turn, calls: CallQueue, names: ToolNames) {
    this.#turn = turn;
    this.#calls = calls;
    const emit = (output: SdkOutput) => this.#inOrder(() => this.#read(output));
    this.#translator = new SdkTranslator(emit, { toolName: (name) => names.real(name) });
  }

  get isStreaming(): boolean {
    return this.#translator.isStreaming;
  }

  write(message: JsonObject): Promise<void> {
    this.#translator.write(message);
    return this.#work;
  }

  storeQueued(message: UserMessage): void {
    this.settle();
    this.#inOrder(() => this.#store({ type: 'message', message }));
  }

  /** A reply that was not streamed has no end of its own, but is whole once the SDK acts on it. */
  settle(): void {
    this.#translator.settle();
  }

  async finish(): Promise<void> {
    this.#translator.finish();
    await this.#work;
    await this.#calls.drain();
  }

  #inOrder(step: () => void | Promise<void>): void {
    this.#work = this.#work.then(step);
  }

  async #read(output: SdkOutput): Promise<void> {
    if (output.type === 'entry') return this.#readEntry(output);
    // The runner reports on tools, and the run on its own start and end.
    if (output.type === 'session' || output.type === 'tool_progress' || output.parentToolUseId !== undefined) return;
    if (output.type === 'run_progress' && output.phase === 'start') return;
    if (output.type === 'run_progress' && output.phase === 'end') {
      this.error = output.error && (this.#apiError ?? output.error);
      return;
    }
    if (['start', 'discard', 'compaction_start'].includes(output.phase)) await this.#calls.drain();
    this.#turn.emit(output);
  }

  async #readEntry({ entry, parentToolUseId }: SdkEntry): Promise<void> {
    const message = asObject(entry.message) as AgentMessage | undefined;
    if (!message) return this.#store(entry.type === 'compaction' ? this.#compaction(entry) : entry);
    if (message.role === 'assistant') return this.#readReply(entry, message, parentToolUseId);
    // A user message is either an echo of ours, or the SDK's own nudge to the model.
    if (message.role === 'user') return;
    const { toolCallId, content, details, isError } = message;
    // After an abort, these are only the SDK's words for a call that it has given up on.
    if (!this.#turn.signal.aborted) this.#calls.report(toolCallId, defined({ content, details, isError }));
  }

  async #readReply(entry: JsonObject, reply: AssistantMessage, parentToolUseId: string | undefined): Promise<void> {
    const { provider, model, usage } = decodeRecord(entry) as MessageEvent;
    if (parentToolUseId !== undefined) {
      // Of a sub-agent, the transcript keeps only what it spent.
      if (isCall(usage)) this.#turn.store(spendEntry({}, { provider, model, usage, pricedCalls: 0 }));
    } else {
      this.#apiError = reply.errorMessage;
      if (reply.stopReason === 'error') return;
      await this.#calls.drainAnnounced();
      if (this.#turn.signal.aborted) reply.stopReason = 'aborted';
      this.#turn.store({ ...entry, message: { ...reply, timestamp: reply.timestamp ?? Date.now() } });
    }
    if (isUnfinished(reply)) return;
    for (const call of toolCallsOf(reply)) this.#calls.announce({ ...call, parentToolUseId });
  }

  /** Where the SDK names no message that the transcript has, it has kept at least the last reply. */
  #compaction(entry: JsonObject): JsonObject {
    const context = this.#turn.context().filter(({ message }) => message.role !== 'toolResult');
    const named = entryIdOf(asText(entry.firstKeptEntryId) ?? '');
    const kept =
      context.find(({ id }) => id === named) ?? context.findLast(({ message }) => message.role === 'assistant');
    const summary = this.summary ?? entry.summary ?? '';
    this.summary = undefined;
    return { ...entry, summary, firstKeptEntryId: (kept ?? context.at(-1))?.id };
  }

  async #store(entry: JsonObject): Promise<void> {
    await this.#calls.drain();
    this.#turn.store(entry);
  }
}
