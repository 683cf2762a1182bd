// The hooks of other plugins that a harness has to fire. OpenClaw fires the rest itself.
import * as host from 'openclaw/plugin-sdk/agent-harness-runtime';
import { asText, defined, type JsonObject } from '../../transforms/json-fields.js';
import { guard, type Warn } from '../runtime/guard.js';
import { HookRunner, type Hooks } from '../runtime/hooks.js';
import type { AgentMessage } from '../runtime/messages.js';
import type { AttemptParams } from './attempt-params.js';
import { HARNESS_ID } from './selection.js';
import { paragraphs } from './system-prompt.js';

export interface ModelInput {
  prompt: string;
  systemPrompt: string;
  messages: AgentMessage[];
}

export interface Block {
  blockedBy: string;
  /** For the user, in place of the prompt. */
  message: string;
}

export class HostHooks {
  readonly #params: AttemptParams;
  readonly #warn: Warn;
  readonly #runner = host.getAgentHarnessHookRunner();
  readonly #context: JsonObject;
  /** What every event about the model starts with. */
  readonly #run: JsonObject;
  #modelCalls = 0;
  #openCall: { event: JsonObject; startedAt: number } | undefined;

  constructor(params: AttemptParams, warn: Warn) {
    const { runId, agentId, sessionId, sessionKey, workspaceDir, provider, modelId, trigger, jobId } = params;
    this.#params = params;
    this.#warn = warn;
    this.#run = { runId, sessionId, provider, model: modelId };
    this.#context = defined({
      runId,
      agentId,
      sessionId,
      sessionKey,
      workspaceDir,
      modelProviderId: provider,
      modelId,
      trigger,
      jobId,
      ...host.buildAgentHookContextChannelFields(params),
      inputProvenance: params.inputProvenance,
      channelContext: params.channelContext,
    });
  }

  has(name: string): boolean {
    return this.#runner?.hasHooks(name) ?? false;
  }

  /** `agent_turn_prepare` and `before_prompt_build`. The second can also narrow the tools. */
  async buildPrompt(given: ModelInput, toolNames: string[]): Promise<ModelInput & { toolsAllow?: string[] }> {
    const params = this.#params;
    const { messages } = given;
    const prepared = await this.#runner
      ?.runAgentTurnPrepare({ prompt: given.prompt, messages, queuedInjections: [] }, this.#context)
      .catch((error: unknown) => this.#warn('The agent_turn_prepare hook', error));
    const built = await host.resolveAgentHarnessBeforePromptBuildResult({
      prompt: given.prompt,
      currentInboundContext: params.currentInboundContext,
      currentUserMessage: params.transcriptPrompt ?? given.prompt,
      developerInstructions: given.systemPrompt,
      messages,
      ctx: this.#context,
      toolAuthority: {
        fingerprint: params.toolAuthorityFingerprint,
        activeToolNames: () => toolNames,
        assertActive: () => params.hostCapabilities.assertActive(),
      },
    });
    const prompt = paragraphs(prepared?.prependContext, built.prompt, prepared?.appendContext);
    return { prompt, systemPrompt: built.developerInstructions, messages, toolsAllow: built.toolsAllow };
  }

  /** `before_agent_run`. A gate that fails blocks the turn. */
  async gate({ prompt, systemPrompt, messages }: ModelInput): Promise<Block | undefined> {
    if (!this.has('before_agent_run')) return undefined;
    const { agentAccountId: accountId, senderId, senderIsOwner } = this.#params;
    const sender = { channelId: this.#context.channelId, accountId, senderId: senderId ?? undefined, senderIsOwner };
    const event = defined({ prompt, systemPrompt, messages: structuredClone(messages), ...sender });
    try {
      const { decision, pluginId = 'unknown' } = (await this.#runner?.runBeforeAgentRun(event, this.#context)) ?? {};
      return decision?.outcome === 'block' ? block(pluginId, asText(decision.message?.trim())) : undefined;
    } catch (error) {
      this.#warn('The before_agent_run hook', error);
      return block('before_agent_run', undefined);
    }
  }

  /** `tool_result_persist`, for the tool runner. `before_tool_call` is inside each of OpenClaw's tools. */
  forTools(): HookRunner {
    const { agentId, sessionKey } = this.#params;
    const hooks: Hooks = {
      tool_result_persist: (event, context) =>
        this.#runner?.runToolResultPersist(event, { ...context, toolCallId: event.toolCallId }),
    };
    return new HookRunner(hooks, { agentId, sessionKey }, this.#warn);
  }

  llmInput({ prompt, systemPrompt, messages }: ModelInput, tools: unknown[]): void {
    const imagesCount = this.#params.images?.length ?? 0;
    const event = { ...this.#run, systemPrompt, prompt, historyMessages: messages, imagesCount, tools };
    host.runAgentHarnessLlmInputHook({ event, ctx: this.#context });
  }

  modelCallStarted(): void {
    this.modelCallEnded('error');
    const { runId, sessionKey, model } = this.#params;
    const event = { ...this.#run, callId: `${runId}:model:${++this.#modelCalls}`, sessionKey, api: model.api };
    this.#openCall = { event, startedAt: Date.now() };
    void guard(this.#warn, 'The model_call_started hook', () =>
      this.#runner?.runModelCallStarted(event, this.#context),
    );
  }

  /** Does nothing if no call is open. */
  modelCallEnded(outcome: 'completed' | 'error'): void {
    if (!this.#openCall) return;
    const event = { ...this.#openCall.event, durationMs: Date.now() - this.#openCall.startedAt, outcome };
    this.#openCall = undefined;
    void guard(this.#warn, 'The model_call_ended hook', () => this.#runner?.runModelCallEnded(event, this.#context));
  }

  beforeCompaction(messages: AgentMessage[]): void {
    const { sessionFile } = this.#params;
    void host.runAgentHarnessBeforeCompactionHook({ sessionFile, messages, ctx: this.#context });
  }

  afterCompaction(messages: AgentMessage[], compactedCount: number): void {
    const { sessionFile } = this.#params;
    void host.runAgentHarnessAfterCompactionHook({ sessionFile, messages, compactedCount, ctx: this.#context });
  }

  /** `before_agent_finalize`. Resolves to why the answer is to be written again, if it is. */
  async askForRevision(lastAssistantMessage: string, messages: AgentMessage[]): Promise<string | undefined> {
    const { sessionKey, workspaceDir, cwd = workspaceDir } = this.#params;
    const { beforeAgentFinalizeRevisionAttempts: made = 0, maxBeforeAgentFinalizeRevisions: most } = this.#params;
    if (most && made >= most) return undefined;
    const event = { ...this.#run, sessionKey, cwd, stopHookActive: false, lastAssistantMessage, messages };
    const { action, reason } = await host.runAgentHarnessBeforeAgentFinalizeHook({ event, ctx: this.#context });
    return action === 'revise' ? reason : undefined;
  }

  llmOutput(output: JsonObject): void {
    host.runAgentHarnessLlmOutputHook({
      event: { ...this.#run, harnessId: HARNESS_ID, ...output },
      ctx: this.#context,
    });
  }

  agentEnd(event: JsonObject): void {
    host.runAgentEndSideEffects({ event: defined(event), ctx: { ...this.#context, config: this.#params.config } });
  }
}

/** In the words that OpenClaw uses for a block. */
function block(blockedBy: string, reason: string | undefined): Block {
  const why = reason === undefined ? `blocked by ${blockedBy}` : `${reason} (blocked by ${blockedBy})`;
  return { blockedBy, message: `Your message could not be sent: ${why}` };
}
