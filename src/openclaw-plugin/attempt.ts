// One attempt at a turn, from OpenClaw's parameters to its result. Retries and other models are OpenClaw's to try.
import * as host from 'openclaw/plugin-sdk/agent-harness-runtime';
import { isIncognitoSessionKey } from 'openclaw/plugin-sdk/routing';
import { join } from 'node:path';
import { defined, messageOf, type JsonObject } from '../../transforms/json-fields.js';
import { runtime } from '../runtime/csdk/driver.js';
import type { Driver } from '../runtime/driver.js';
import { createWarn } from '../runtime/guard.js';
import { toolCallsOf, userMessage, type UserMessage } from '../runtime/messages.js';
import { RunFailure } from '../runtime/run-failure.js';
import { ToolRunner } from '../runtime/tools/runner.js';
import { Stop, unlessAborted } from '../runtime/waiting.js';
import type { AttemptParams, HostTool } from './attempt-params.js';
import { Channel } from './channel.js';
import { Controls, type Controlled } from './controls.js';
import { HostHooks, type ModelInput } from './hooks.js';
import { forgetSession, openSessionFolder } from './sdk-folder.js';
import { sdkSettings } from './sdk-settings.js';
import { HARNESS_ID } from './selection.js';
import { buildSystemPrompt } from './system-prompt.js';
import { ToolActivity } from './tool-activity.js';
import { createTools, restrictTools, type ToolWiring } from './tool-surface.js';
import { Transcript } from './transcript.js';
import { TurnLog } from './turn-log.js';

type Terminal =
  | { kind: 'ok' }
  | { kind: 'aborted'; source: 'external' }
  | { kind: 'timeout'; phase: 'prompt'; source: 'run_budget'; aborted: true }
  | { kind: 'failed'; source: 'prompt' | 'hook:before_agent_run'; error: unknown };

const warn = createWarn((message) => host.embeddedAgentLog.warn(`${HARNESS_ID}: ${message}`));

export async function runAttempt(params: AttemptParams): Promise<JsonObject> {
  if (params.clientTools?.length) throw new Error(`The ${HARNESS_ID} runtime cannot offer a client's own tools.`);
  const attempt = new Attempt(params, await Transcript.open(params, warn));
  try {
    return await attempt.run();
  } finally {
    await attempt.close();
  }
}

class Attempt implements Controlled {
  readonly #params: AttemptParams;
  readonly #transcript: Transcript;
  readonly #hooks: HostHooks;
  readonly #channel: Channel;
  readonly #activity: ToolActivity;
  readonly #controls: Controls;
  readonly #log: TurnLog;
  readonly #stop: Stop;
  readonly #cleanups: ((reason: string) => Promise<void>)[] = [];
  #driver: Driver | undefined;
  /** Set when the attempt stops the SDK itself: a tool has ended the turn, or the transcript cannot be written. */
  #ending: Terminal | undefined;
  #yield: { yieldDetected: true; yieldAcknowledgment: string | undefined } | undefined;

  constructor(params: AttemptParams, transcript: Transcript) {
    this.#params = params;
    this.#transcript = transcript;
    const hooks = (this.#hooks = new HostHooks(params, warn));
    const channel = (this.#channel = new Channel(params, warn, hooks.has('before_agent_finalize')));
    const activity = (this.#activity = new ToolActivity(params, channel));
    this.#stop = new Stop(params);
    params.onAttemptTimeoutArmed?.();
    const controls = (this.#controls = new Controls(params, this));
    this.#log = new TurnLog({ params, transcript, channel, hooks, activity, controls });
  }

  get canSteer(): boolean {
    return this.#driver?.isOpen === true && !this.isAborted && !this.isCompacting;
  }

  get isCompacting(): boolean {
    return this.#log.isCompacting;
  }

  get isAborted(): boolean {
    return this.#stop.signal.aborted;
  }

  steer(message: UserMessage): void {
    this.#driver?.steer(message);
  }

  abort(): void {
    this.#params.onAttemptAbort?.();
    this.#stop.abort();
  }

  async run(): Promise<JsonObject> {
    const startedAt = Date.now();
    const { input, tools } = await this.#prepare();
    const block = await unlessAborted(this.#hooks.gate(input), this.#stop.signal);
    this.#channel.emit('lifecycle', { phase: 'start', startedAt });
    if (block) this.#transcript.replacePrompt(block.message, block.blockedBy);
    const terminal: Terminal = block
      ? { kind: 'failed', source: 'hook:before_agent_run', error: new Error(block.message) }
      : await this.#converse(input, tools);
    const revision = terminal.kind === 'ok' ? await this.#askForRevision() : undefined;

    const error = terminal.kind === 'failed' ? messageOf(terminal.error) : undefined;
    const messages = this.#transcript.messages();
    const { texts: assistantTexts, replies, spend } = this.#log;
    if (revision === undefined) {
      this.#hooks.agentEnd({ messages, success: terminal.kind === 'ok', error, durationMs: Date.now() - startedAt });
    }
    if (!block) this.#hooks.llmOutput({ assistantTexts, lastAssistant: replies.at(-1), usage: spend.tokens });
    this.#channel.flush('terminal');
    this.#channel.emit('lifecycle', {
      phase: this.#params.deferTerminalLifecycle ? 'finishing' : error === undefined ? 'end' : 'error',
      error,
      aborted: terminal.kind === 'aborted' || terminal.kind === 'timeout',
      endedAt: Date.now(),
    });
    await this.#channel.sent;
    return defined({
      ...this.#report(),
      terminal,
      messagesSnapshot: messages,
      beforeAgentFinalizeRevisionReason: revision,
    });
  }

  async close(): Promise<void> {
    const reason = this.isAborted && !this.#ending ? 'cancel' : 'completion';
    this.#stop.dispose();
    this.#controls.close();
    for (const cleanup of this.#cleanups) await cleanup(reason).catch((error) => warn("A tool's cleanup", error));
  }

  async #prepare(): Promise<{ input: ModelInput; tools: HostTool[] }> {
    const params = this.#params;
    const wiring: ToolWiring = {
      abortSignal: this.#stop.signal,
      onYield: (_message, yieldAcknowledgment) => (this.#yield = { yieldDetected: true, yieldAcknowledgment }),
      registerRunCleanup: (cleanup) => this.#cleanups.push(cleanup),
    };
    const offered = await createTools(params, wiring, warn);
    const names = offered.map(({ name }) => name);
    const systemPrompt = await buildSystemPrompt(params, new Set(names));
    const messages = structuredClone(this.#transcript.history().map(({ message }) => message));
    const { toolsAllow, ...input } = await this.#hooks.buildPrompt(
      { prompt: params.prompt, systemPrompt, messages },
      names,
    );
    return { input, tools: restrictTools(params, offered, toolsAllow).map((tool) => this.#activity.adopt(tool)) };
  }

  async #converse(input: ModelInput, offered: HostTool[]): Promise<Terminal> {
    const params = this.#params;
    const transcript = this.#transcript;
    const { signal } = this.#stop;
    const isKept = !params.sessionManager && !isIncognitoSessionKey(params.sessionKey);
    const folderId = isKept ? params.sessionId : params.runId;
    const folder = openSessionFolder(params.agentDir, folderId);
    const tools = new ToolRunner({
      tools: offered,
      isAllowed: () => true,
      hooks: this.#hooks.forTools(),
      approveTool: undefined,
      imageData: false,
      signal,
      emit: (event) => this.#log.emit(event),
      store: (message) => this.#storeResult(message),
    });
    let failure: Terminal | undefined;
    try {
      transcript.storePrompt();
      this.#hooks.llmInput(input, offered);
      params.userTurnTranscriptRecorder?.markSentToProvider?.();
      this.#driver = runtime.drive({
        settings: sdkSettings(params, input.systemPrompt, folder, isKept),
        resumeFile: join(folder, 'resume.json'),
        history: transcript.history(),
        prompt: userMessage(input.prompt, params.images),
        tools,
        signal,
        context: () => transcript.context(),
        store: (entry) => this.#store(entry),
        emit: (event) => (event.type === 'delta' && signal.aborted ? undefined : this.#log.emit(event)),
        onRequest: () => this.#startModelCall(),
        warn,
      });
      if (!signal.aborted) await this.#driver.run();
    } catch (error) {
      if (!signal.aborted) failure = { kind: 'failed', source: 'prompt', error };
    }
    this.#driver = undefined;
    this.#hooks.modelCallEnded('error');
    // The SDK's log has the conversation as the model saw it, and must not keep what the transcript may not.
    if (!isKept || transcript.isRedacted || tools.hasRewrittenResult) forgetSession(params.agentDir, folderId);
    return this.#ending ?? this.#end(failure);
  }

  #end(failure: Terminal | undefined): Terminal {
    if (failure?.kind === 'failed') {
      // OpenClaw decides on retries and other models by the reply's error, which it expects to start with the status.
      this.#log.storeEnding('error', messageOf(failure.error).replace(/^API Error: /, ''));
      if (failure.error instanceof RunFailure) return { kind: 'ok' };
    }
    if (failure || !this.isAborted) return failure ?? { kind: 'ok' };
    this.#log.storeEnding('aborted');
    if (!this.#stop.hasTimedOut) return { kind: 'aborted', source: 'external' };
    this.#params.onAttemptTimeout?.(this.#stop.signal.reason);
    return { kind: 'timeout', phase: 'prompt', source: 'run_budget', aborted: true };
  }

  #startModelCall(): void {
    const { provider, modelId: model } = this.#params;
    this.#params.onExecutionPhase?.({ phase: 'model_call_started', provider, model, firstModelCallStarted: true });
    this.#hooks.modelCallStarted();
  }

  /** A run that cannot be recorded must not go on, or its tools could run twice. */
  #store(entry: JsonObject): void {
    if (this.#ending?.kind === 'failed') return;
    try {
      this.#log.store(entry);
    } catch (error) {
      if (this.isAborted) warn('Storing an entry of a stopped run', error);
      else this.#endWith({ kind: 'failed', source: 'prompt', error });
    }
  }

  /** The SDK would go on to ask the model what to say next, even where a tool has said that the turn is over. */
  #storeResult(message: JsonObject): void {
    this.#store({ type: 'message', message });
    const ids = this.#log.replies
      .slice(-1)
      .flatMap(toolCallsOf)
      .map(({ id }) => id);
    if (this.#yield || ids.every((id) => this.#activity.finalCalls.has(id))) this.#endWith({ kind: 'ok' });
  }

  #endWith(terminal: Terminal): void {
    if (this.isAborted) return;
    this.#ending = terminal;
    this.#stop.abort();
  }

  async #askForRevision(): Promise<string | undefined> {
    const answer = this.#log.texts.at(-1);
    if (answer === undefined || this.#yield || this.#log.replies.at(-1)?.stopReason === 'error') return undefined;
    const reason = await this.#hooks.askForRevision(answer, this.#transcript.messages());
    // A second attempt could repeat them.
    if (reason === undefined || this.#activity.hasSideEffects) return undefined;
    this.#transcript.withdrawLastReply();
    return reason;
  }

  #report(): JsonObject {
    const { texts, replies, spend, compactionCount } = this.#log;
    const { fields, deliveries, hasSideEffects } = this.#activity;
    const calls = fields.toolMetas.length;
    return {
      ...fields,
      ...deliveries.fields,
      ...this.#yield,
      sessionIdUsed: this.#params.sessionId,
      assistantTranscriptOwned: true,
      assistantTexts: texts,
      assistantTurns: replies.length,
      lastAssistant: replies.at(-1),
      currentAttemptAssistant: replies.at(-1),
      attemptUsage: spend.tokens,
      compactionCount,
      cloudCodeAssistFormatError: false,
      replayMetadata: { hadPotentialSideEffects: hasSideEffects, replaySafe: !hasSideEffects },
      itemLifecycle: { startedCount: calls, completedCount: calls, activeCount: 0 },
    };
  }
}
