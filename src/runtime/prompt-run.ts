// One prompt, from `before_agent_start` to `agent_end`, on either runtime.
import type { LiveEvent } from '../../transforms/events.js';
import { messageEntry, replyFields, SDK_API, SDK_PROVIDER } from '../../transforms/formats/claude-sdk/pi-entries.js';
import { asObject, defined, messageOf, type JsonObject } from '../../transforms/json-fields.js';
import type { RunHandle } from './controls.js';
import type { Driver, Runtime } from './driver.js';
import type { Warn } from './guard.js';
import type { HookRunner } from './hooks.js';
import { userMessage, type AgentMessage, type ImageContent } from './messages.js';
import type { SessionParams } from './params.js';
import { RunFailure, type FailureKind } from './run-failure.js';
import type { Settings } from './settings.js';
import type { Toolbox } from './tools/resolve.js';
import { failure, ToolRunner } from './tools/runner.js';
import { LOST_RESULT } from './transcript/context.js';
import type { Recorder } from './transcript/recorder.js';
import { Stop, unlessAborted } from './waiting.js';

/** What lasts from one prompt of a session to the next. */
export interface SessionParts {
  params: SessionParams;
  settings: Settings;
  runtime: Runtime;
  toolbox: Toolbox;
  recorder: Recorder;
  hooks: HookRunner;
  warn: Warn;
}

export class PromptRun implements RunHandle {
  failureKind: FailureKind | undefined;
  readonly #parts: SessionParts;
  readonly #stop: Stop;
  readonly #tools: ToolRunner;
  #driver: Driver | undefined;
  /** The last message that was stored, and the last compaction. */
  #lastMessage: JsonObject | undefined;
  #compaction: JsonObject | undefined;
  /** Set during a compaction: how many messages there were before it. */
  #countBeforeCompaction: number | undefined;
  #writeError: Error | undefined;

  constructor(parts: SessionParts) {
    const { params, toolbox, hooks } = (this.#parts = parts);
    this.#stop = new Stop(params);
    this.#tools = new ToolRunner({
      ...toolbox,
      hooks,
      approveTool: params.approveTool,
      imageData: params.imageData,
      signal: this.#stop.signal,
      emit: (event) => this.#emit(event),
      store: (message) => this.#store({ type: 'message', message }),
    });
  }

  get isStreaming(): boolean {
    return this.#driver?.isOpen === true && !this.#stop.signal.aborted;
  }

  get isCompacting(): boolean {
    return this.#countBeforeCompaction !== undefined;
  }

  steer(text: string): boolean {
    if (!this.isStreaming || this.isCompacting || text.trim() === '') return false;
    this.#driver?.steer(userMessage(text));
    return true;
  }

  abort(): void {
    this.#stop.abort();
  }

  /** How the run went is in its events. It rejects only if the transcript cannot be written. */
  async run(text: string, images: ImageContent[] | undefined): Promise<void> {
    const { recorder, hooks } = this.#parts;
    const { signal } = this.#stop;
    const started = Date.now();
    let error: string | undefined;
    try {
      recorder.begin();
      for (const call of recorder.danglingCalls()) this.#tools.persist(call, failure(call.name, LOST_RESULT), true);
      const prompt = await unlessAborted(hooks.beforeAgentStart({ prompt: text, messages: this.#messages() }), signal);
      await this.#drive(prompt ?? text, images);
    } catch (cause) {
      if (!signal.aborted) error = messageOf(cause);
      if (cause instanceof RunFailure) this.failureKind = cause.kind;
    }
    this.#driver = undefined;
    this.#stop.dispose();

    const aborted = (error === undefined && signal.aborted) || undefined;
    if (this.isCompacting)
      this.#emit({ type: 'run_progress', phase: 'compaction_end', willRetry: false, error, aborted });
    if (error !== undefined) this.#storeEnding('error', error);
    else if (aborted && this.#lastMessage?.stopReason !== 'aborted') this.#storeEnding('aborted');
    error ??= this.#writeError?.message;
    this.#emit({ type: 'run_progress', phase: 'end', error, aborted });
    const success = error === undefined && !aborted;
    hooks.notify('agent_end', { messages: this.#messages(), success, error, durationMs: Date.now() - started });
    if (this.#writeError) throw this.#writeError;
  }

  async #drive(text: string, images: ImageContent[] | undefined): Promise<void> {
    const { runtime, recorder, settings, warn } = this.#parts;
    const prompt = userMessage(text, images);
    this.#driver = runtime.drive({
      settings,
      resumeFile: `${recorder.file.path}.csdk.json`,
      history: recorder.context(),
      prompt,
      tools: this.#tools,
      signal: this.#stop.signal,
      context: () => recorder.context(),
      store: (entry) => this.#store(entry),
      emit: (event) => this.#emit(event),
      warn,
    });
    this.#emit({ type: 'run_progress', phase: 'start' });
    this.#store({ type: 'message', message: prompt });
    if (!this.#stop.signal.aborted) await this.#driver.run();
  }

  /** A run that cannot be recorded must not go on, or its tools could run twice. */
  #store(entry: JsonObject): void {
    if (this.#writeError) return;
    if (entry.type === 'message') this.#lastMessage = asObject(entry.message);
    if (entry.type === 'compaction') this.#compaction = entry;
    try {
      this.#parts.recorder.store(entry);
    } catch (error) {
      this.#writeError = error as Error;
      this.abort();
    }
  }

  /** As in Pi, a run that did not finish ends in an empty reply that says why. */
  #storeEnding(stopReason: 'error' | 'aborted', errorMessage?: string): void {
    const { provider, model } = this.#parts.settings;
    const api = provider === SDK_PROVIDER ? SDK_API : 'unknown';
    this.#store(
      messageEntry({ time: Date.now() }, { ...replyFields(model, []), provider, api, stopReason, errorMessage }),
    );
  }

  #emit(event: LiveEvent): void {
    // What was on its way when the run was stopped is not worth showing.
    if (event.type === 'delta' && this.#stop.signal.aborted) return;
    const before = this.#countBeforeCompaction;
    if (event.phase === 'compaction_start') this.#countBeforeCompaction = this.#messages().length;
    if (event.phase === 'compaction_end') this.#countBeforeCompaction = undefined;
    this.#parts.recorder.emit(defined(event));
    if (event.phase === 'compaction_start') this.#beforeCompaction();
    if (event.phase === 'compaction_end' && this.#compaction) this.#afterCompaction(before ?? 0, this.#compaction);
  }

  #beforeCompaction(): void {
    this.#compaction = undefined;
    this.#parts.hooks.notify('before_compaction', { messageCount: this.#messages().length });
  }

  #afterCompaction(countBefore: number, { tokensAfter }: JsonObject): void {
    const messageCount = this.#messages().length;
    // The summary is one of the messages that remain.
    const compactedCount = countBefore - (messageCount - 1);
    const tokenCount = typeof tokensAfter === 'number' ? tokensAfter : undefined;
    this.#parts.hooks.notify('after_compaction', { messageCount, compactedCount, tokenCount });
  }

  #messages(): AgentMessage[] {
    return this.#parts.recorder.messages();
  }
}
