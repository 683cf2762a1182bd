// One tool call from start to end, the same for both runtimes: validation, hooks, approval, progress and storage.
import type { EventOf } from '../../../transforms/events.js';
import { decodeBlocks } from '../../../transforms/formats/blocks.js';
import { hasToolFailed } from '../../../transforms/formats/openclaw/tool-failure.js';
import { asObject, asText, defined, isObject, messageOf, type JsonObject } from '../../../transforms/json-fields.js';
import { contentBlocks, contentText } from '../../../transforms/rules/content.js';
import type { HookRunner } from '../hooks.js';
import type { ToolCall, ToolResultMessage } from '../messages.js';
import { unlessAborted } from '../waiting.js';
import type { Toolbox } from './resolve.js';
import { checkArguments } from './schema.js';
import { normalizeToolName, type AgentTool, type ApproveTool, type ToolResult } from './tool.js';

/** How long a tool has, after an abort, to stop its work and say how it went. */
const ABORT_GRACE_MS = 1000;

const NOT_RUN = 'The run ended before this call was made.';

/** The result of a sub-agent's call is not stored: it is no part of this conversation. */
export type Call = ToolCall & { parentToolUseId?: string | undefined };

export type Outcome = ToolResult & { isError: boolean };

type Progress = EventOf<'tool_progress'>;

export interface RunnerOptions extends Toolbox {
  hooks: HookRunner;
  approveTool: ApproveTool | undefined;
  imageData: boolean | undefined;
  signal: AbortSignal;
  emit(event: Progress): void;
  store(message: ToolResultMessage): void;
}

export class ToolRunner {
  readonly #options: RunnerOptions;
  /** Whether a hook has stored something other than what the model was shown. */
  hasRewrittenResult = false;

  constructor(options: RunnerOptions) {
    this.#options = options;
  }

  get tools(): AgentTool[] {
    return this.#options.tools;
  }

  isAllowed(name: string): boolean {
    return this.#options.isAllowed(name);
  }

  find(name: string): AgentTool | undefined {
    return this.tools.find((tool) => tool.name === name);
  }

  /** Never rejects: whatever goes wrong is the call's result. */
  async run(call: Call, tool = this.find(call.name)): Promise<Outcome> {
    const started = Date.now();
    this.#progress(call, { phase: 'start', input: call.arguments });
    let params = call.arguments;
    let outcome: Outcome;
    try {
      this.#checkNotAborted();
      if (!tool || !this.isAllowed(tool.name)) throw new Error(`Tool ${call.name} not found`);
      params = checkArguments(tool, params);
      params = (await unlessAborted(this.#admit(call, tool, params), this.#options.signal)) ?? params;
      this.#checkNotAborted();
      outcome = await this.#execute(call, tool, params);
    } catch (error) {
      outcome = failure(call.name, messageOf(error));
    }
    return this.#end(call, params, outcome, started);
  }

  /** For a call that the runtime answered itself, or gave up on. */
  report(call: Call, outcome = failure(call.name, NOT_RUN)): Outcome {
    this.#progress(call, { phase: 'start', input: call.arguments });
    return this.#end(call, call.arguments, outcome, Date.now());
  }

  /** Stores a result, by way of the hook that may change it. */
  persist({ id, name }: ToolCall, outcome: Outcome, isSynthetic = false): void {
    const made = JSON.stringify({
      role: 'toolResult',
      toolCallId: id,
      toolName: name,
      ...outcome,
      timestamp: Date.now(),
    });
    const message = this.#options.hooks.toolResultPersist(JSON.parse(made) as ToolResultMessage, isSynthetic);
    this.hasRewrittenResult ||= JSON.stringify(message.content) !== JSON.stringify(outcome.content);
    this.#options.store(message);
  }

  /** Returns the parameters to run with, or throws why the call may not run. */
  async #admit(call: Call, tool: AgentTool, asked: JsonObject): Promise<JsonObject> {
    const { hooks, approveTool, signal } = this.#options;
    const toolName = normalizeToolName(call.name);
    const { params, blockReason } = await hooks.beforeToolCall(toolName, asked);
    if (blockReason !== undefined) throw new Error(blockReason);
    if (!approveTool || tool.readOnly === true || signal.aborted) return params;
    let answer: unknown;
    try {
      answer = await approveTool({ toolName, toolCallId: call.id, params, signal });
    } catch (error) {
      answer = { reason: `the approval failed: ${messageOf(error)}` };
    }
    const { approved = answer, reason } = asObject(answer) ?? {};
    if (approved !== true) throw new Error(`The call was not approved${asText(reason) ? `: ${asText(reason)}` : '.'}`);
    return params;
  }

  async #execute(call: Call, tool: AgentTool, params: JsonObject): Promise<Outcome> {
    const { signal } = this.#options;
    let isRunning = true;
    const onUpdate = (partial: ToolResult) => {
      if (isRunning) this.#progress(call, { phase: 'update', ...this.#output(readResult(partial)) });
    };
    try {
      const work = Promise.resolve(tool.execute(call.id, params, signal, onUpdate)).then(readResult);
      const outcome = await unlessAborted(work, signal, ABORT_GRACE_MS);
      return outcome ?? failure(call.name, 'The run was aborted while this call was running.');
    } finally {
      isRunning = false;
    }
  }

  #end(call: Call, params: JsonObject, outcome: Outcome, started: number): Outcome {
    const { content, details } = outcome;
    const isError = hasToolFailed(outcome.isError, details);
    this.#progress(call, { phase: 'end', ...this.#output(outcome), isError });
    this.#options.hooks.notify('after_tool_call', {
      toolName: normalizeToolName(call.name),
      params,
      result: structuredClone({ content, details }),
      error: isError ? (asText(asObject(details)?.error) ?? contentText(content)) : undefined,
      durationMs: Date.now() - started,
    });
    if (call.parentToolUseId === undefined) this.persist(call, outcome);
    return outcome;
  }

  #checkNotAborted(): void {
    if (this.#options.signal.aborted) throw new Error(NOT_RUN);
  }

  #output({ content, details }: ToolResult): Partial<Progress> {
    return { blocks: decodeBlocks(content, this.#options.imageData), details };
  }

  #progress({ id, name, parentToolUseId }: Call, fields: Partial<Progress> & Pick<Progress, 'phase'>): void {
    this.#options.emit(defined({ type: 'tool_progress', toolUseId: id, toolName: name, parentToolUseId, ...fields }));
  }
}

/** With the `details` that OpenClaw gives a tool that threw. */
export function failure(tool: string, error: string): Outcome {
  const text = error || 'The tool failed.';
  return { content: [{ type: 'text', text }], details: { status: 'error', tool, error: text }, isError: true };
}

/** Whatever a tool returned, as plain JSON that a model can be shown and a transcript can hold. */
function readResult(returned: unknown): Outcome {
  const result = isObject(returned) && ('content' in returned || 'details' in returned) ? returned : undefined;
  const content = contentBlocks(result ? result.content : returned).map((block): ToolResult['content'][number] => {
    const { type, text, data, mimeType } = asObject(block) ?? {};
    if (type === 'image' && typeof data === 'string' && typeof mimeType === 'string') return readImage(data, mimeType);
    const words = type === 'text' ? text : block;
    return { type: 'text', text: typeof words === 'string' ? words : (toJson(words) ?? '') };
  });
  const details = toJson(result?.details);
  return defined({ content, details: details && JSON.parse(details), isError: result?.isError === true });
}

/** Bad data would make the SDK report the call as failed, and on Pi be sent again with every later request. */
function readImage(given: string, mimeType: string): ToolResult['content'][number] {
  const bytes = Buffer.from(given, 'base64');
  const isBase64 = bytes.length > 0 && !/[^\w\s+/=-]/.test(given);
  if (isBase64) return { type: 'image', data: bytes.toString('base64'), mimeType };
  return { type: 'text', text: 'An image was left out: its data is not base64.' };
}

/** A tool that has done its work must not be reported as failed because its details hold a cycle. */
function toJson(value: unknown): string | undefined {
  try {
    return JSON.stringify(value, (_key, item: unknown) => (typeof item === 'bigint' ? item.toString() : item));
  } catch {
    return undefined;
  }
}
