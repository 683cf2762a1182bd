// All that OpenClaw wants to know of a tool call: its progress, its outcome, and what it sent or started.
import * as host from 'openclaw/plugin-sdk/agent-harness-runtime';
import { normalizeAcceptedSessionSpawnResult } from 'openclaw/plugin-sdk/agent-harness-tool-runtime';
import { buildTypedExecApprovalPendingReplyPayload } from 'openclaw/plugin-sdk/approval-reply-runtime';
import type { EventOf } from '../../transforms/events.js';
import { asObject, defined, messageOf, type JsonObject } from '../../transforms/json-fields.js';
import { contentText } from '../../transforms/rules/content.js';
import { failure } from '../runtime/tools/runner.js';
import type { ToolResult } from '../runtime/tools/tool.js';
import type { AttemptParams, HostTool } from './attempt-params.js';
import type { Channel } from './channel.js';
import { Deliveries, type EndedCall } from './deliveries.js';

interface RunningCall {
  args: JsonObject;
  meta: string | undefined;
  startedAt: number;
  /** What the tool itself returned. Unset if it was never reached. */
  result?: JsonObject;
}

export class ToolActivity {
  readonly deliveries: Deliveries;
  readonly fields = {
    toolMetas: [] as JsonObject[],
    acceptedSessionSpawns: [] as object[],
    lastToolError: undefined as unknown,
    heartbeatToolResponse: undefined as unknown,
    didSendDeterministicApprovalPrompt: false,
    successfulCronAdds: 0,
  };
  hasSideEffects = false;
  /** The calls after which the model has nothing to add. */
  readonly finalCalls = new Set<string>();
  readonly #params: AttemptParams;
  readonly #channel: Channel;
  readonly #running = new Map<string, RunningCall>();
  readonly #coreToolNames = new Set<string>();

  constructor(params: AttemptParams, channel: Channel) {
    this.#params = params;
    this.#channel = channel;
    this.deliveries = new Deliveries(params);
  }

  /** The tool as the runner is to call it. As in the built-in loop, the model is not shown secrets in a result. */
  adopt(tool: HostTool): HostTool {
    const { name: toolName, description, parameters } = tool;
    const { agentId, sessionId, sessionKey, runId } = this.#params;
    // Middleware can be registered only for OpenClaw's own runtimes, and these are the built-in loop's tools.
    const middleware = host.createAgentToolResultMiddlewareRunner({
      runtime: 'openclaw',
      agentId,
      sessionId,
      sessionKey,
      runId,
    });
    if (!host.getPluginToolMeta(tool)) this.#coreToolNames.add(toolName);
    const execute: HostTool['execute'] = async (toolCallId, args, signal, onUpdate) => {
      await this.#channel.sent;
      let result: ToolResult;
      try {
        result = await tool.execute(toolCallId, args, signal, onUpdate);
      } catch (error) {
        result = failure(toolName, messageOf(error));
      }
      Object.assign(this.#running.get(toolCallId) ?? {}, { result });
      const isError = host.isToolResultError(result) || result.isError === true;
      const shown = await middleware.applyToolResultMiddleware({ toolCallId, toolName, args, isError, result });
      const { content = [], details } = shown as Partial<ToolResult>;
      const redacted = content.map((block) =>
        block.type === 'text' ? { ...block, text: host.sanitizeToolResult(block.text) } : block,
      );
      return { content: redacted, details, isError: isError || host.isToolResultError(shown) };
    };
    return { name: toolName, description, parameters, prepareArguments: tool.prepareArguments?.bind(tool), execute };
  }

  follow(event: EventOf<'tool_progress'>): void {
    const { phase, toolUseId: toolCallId, toolName: name, blocks: content, details } = event;
    if (phase === 'start') return this.#start(toolCallId, name, asObject(event.input) ?? {});
    if (phase === 'end') return this.#end(toolCallId, name, { content, details });
    const partialResult = host.sanitizeToolResult({ content, details });
    this.#channel.emit('tool', { phase, name, toolCallId, partialResult });
  }

  #start(toolCallId: string, name: string, args: JsonObject): void {
    const { toolProgressDetail, verboseLevel = 'off', shouldEmitToolResult } = this.#params;
    const meta = host.inferToolMetaFromArgs(name, args, { detailMode: toolProgressDetail ?? 'explain' });
    this.#running.set(toolCallId, { args, meta, startedAt: Date.now() });
    const data = { phase: 'start', name, toolCallId, args: host.sanitizeToolArgs(args) };
    this.#channel.flush('tool_start');
    this.#channel.emit('tool', data);
    this.#channel.emit('item', host.projectAgentToolActivity({ ...data, meta }));
    if (!(shouldEmitToolResult?.() ?? verboseLevel !== 'off')) return;
    // A command line can hold secrets, so OpenClaw shows it only at the highest level.
    const isShown = verboseLevel === 'full' || args.command === undefined;
    this.#channel.showAside({ text: this.#summary(name, isShown ? meta : undefined) });
  }

  #end(toolCallId: string, toolName: string, outcome: JsonObject): void {
    const { agentId, sessionId, sessionKey, runId } = this.#params;
    const { args, meta, startedAt, result: returned } = this.#running.get(toolCallId)!;
    this.#running.delete(toolCallId);
    const result = host.sanitizeToolResult(outcome);
    const isError = !returned || returned.isError === true || host.isToolResultError(outcome);
    const error = isError ? host.extractToolErrorMessage(result) : undefined;
    const terminal = this.#params.observeToolTerminal?.({
      toolCallId,
      toolName,
      meta,
      arguments: args,
      result: returned ?? outcome,
      executionStarted: returned !== undefined && !host.consumePreExecutionBlockedToolCall(toolCallId, runId),
      outcome: isError ? 'failure' : 'success',
      failure: isError ? { error } : undefined,
    });
    const hasSideEffects = terminal?.sideEffectEvidence ?? true;
    this.hasSideEffects ||= hasSideEffects;
    this.fields.lastToolError = terminal?.lastToolError;
    this.fields.toolMetas.push({ toolName, toolCallId, meta, isError, replaySafe: !hasSideEffects });
    if (returned) {
      this.#readEffects(toolCallId, { toolName, args: terminal?.executedArguments ?? args, result: returned, isError });
    }

    const data = { phase: 'result', name: toolName, toolCallId, meta, isError, result };
    this.#params.onAgentToolResult?.({ toolName, result, isError });
    this.#channel.emit('tool', data);
    this.#channel.emit(
      'item',
      host.projectAgentToolActivity({ ...data, args, status: isError ? 'failed' : 'completed' }),
    );
    this.#showOutput(toolName, meta, result);
    void host.runAgentHarnessAfterToolCallHook({
      toolName,
      toolCallId,
      startArgs: args,
      result,
      error,
      startedAt,
      agentId,
      sessionId,
      sessionKey,
      runId,
    });
  }

  #readEffects(toolCallId: string, call: EndedCall): void {
    const { toolName, args, result, isError } = call;
    const { fields } = this;
    const details = asObject(result.details) ?? {};
    const isOnlyReply = this.deliveries.addSend(call) && this.#params.sourceReplyDeliveryMode === 'message_tool_only';
    if (isOnlyReply || result.terminate === true) this.finalCalls.add(toolCallId);
    this.deliveries.addMedia(call, this.#coreToolNames);
    if (isError) return;

    const spawn = toolName === 'sessions_spawn' && normalizeAcceptedSessionSpawnResult(result);
    if (spawn) fields.acceptedSessionSpawns.push(spawn);
    if (toolName === 'heartbeat_respond') fields.heartbeatToolResponse = host.normalizeHeartbeatToolResponse(details);
    if (['automations', 'cron'].includes(toolName) && args.action === 'add') fields.successfulCronAdds++;
    if (toolName === 'exec' && details.status === 'approval-pending' && this.#params.onToolResult) {
      this.#channel.showAside(buildTypedExecApprovalPendingReplyPayload(details));
      fields.didSendDeterministicApprovalPrompt = true;
    }
  }

  #showOutput(name: string, meta: string | undefined, { content }: JsonObject): void {
    const { shouldEmitToolOutput, verboseLevel } = this.#params;
    if (!(shouldEmitToolOutput?.() ?? verboseLevel === 'full')) return;
    const output = host.formatToolProgressOutput(contentText(content));
    if (!output) return;
    const block = this.#params.toolResultFormat === 'plain' ? output : fenced(output);
    this.#channel.showAside(defined({ text: `${this.#summary(name, meta)}\n${block}` }));
  }

  #summary(name: string, meta: string | undefined): string {
    const markdown = this.#params.toolResultFormat !== 'plain';
    return host.formatToolAggregate(name, meta === undefined ? undefined : [meta], { markdown });
  }
}

/** The fence is longer than any in the text, so that the text stays text. */
function fenced(text: string): string {
  const fence = '`'.repeat(Math.max(2, ...(text.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  return `${fence}txt\n${text}\n${fence}`;
}
