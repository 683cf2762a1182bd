// OpenClaw's plugin hooks, with its signatures.
import { asObject, asText, defined, isObject } from '../../transforms/json-fields.js';
import { guard, type Warn } from './guard.js';
import type { AgentMessage, ToolResultMessage } from './messages.js';

export interface HookContext {
  agentId?: string;
  sessionKey?: string;
  /** For agent and compaction hooks. */
  workspaceDir?: string;
  messageProvider?: string;
  /** For tool hooks. */
  toolName?: string;
}

type Params = Record<string, unknown>;

export interface HookEvents {
  before_agent_start: { prompt: string; messages: AgentMessage[] };
  before_tool_call: { toolName: string; params: Params };
  after_tool_call: { toolName: string; params: Params; result?: unknown; error?: string; durationMs?: number };
  tool_result_persist: { message: ToolResultMessage; toolName?: string; toolCallId?: string; isSynthetic?: boolean };
  before_compaction: { messageCount: number; tokenCount?: number };
  after_compaction: { messageCount: number; compactedCount: number; tokenCount?: number };
  agent_end: { messages: AgentMessage[]; success: boolean; error?: string; durationMs: number };
}

type Maybe<Result> = Result | void | Promise<Result | void>;

interface HookResults {
  before_agent_start: Maybe<{ prependContext?: string; systemPrompt?: string }>;
  before_tool_call: Maybe<{ params?: Params; block?: boolean; blockReason?: string }>;
  tool_result_persist: { message?: ToolResultMessage } | void;
}

type HookName = keyof HookEvents;

type Handler<Name extends HookName> = (
  event: HookEvents[Name],
  context: HookContext,
) => Name extends keyof HookResults ? HookResults[Name] : unknown;

type Registration<Name extends HookName> = Handler<Name> | { handler: Handler<Name>; priority?: number };

/** One handler for each hook, or several, which run highest priority first. */
export type Hooks = { [Name in HookName]?: Registration<Name> | Registration<Name>[] };

export class HookRunner {
  readonly #hooks: Hooks;
  readonly #context: HookContext;
  readonly #warn: Warn;

  constructor(hooks: Hooks, context: HookContext, warn: Warn) {
    this.#hooks = hooks;
    this.#context = context;
    this.#warn = warn;
  }

  /** Returns the prompt with each hook's context before it. */
  async beforeAgentStart(event: HookEvents['before_agent_start']): Promise<string> {
    const parts: unknown[] = [];
    for (const call of this.#calls('before_agent_start')) parts.push(asObject(await call(event))?.prependContext);
    return [...parts, event.prompt].filter(asText).join('\n\n');
  }

  /** A block is final: no later hook can lift it. */
  async beforeToolCall(toolName: string, params: Params): Promise<{ params: Params; blockReason?: string }> {
    for (const call of this.#calls('before_tool_call', toolName)) {
      const result = asObject(await call({ toolName, params }));
      if (result?.block) return { params, blockReason: asText(result.blockReason) ?? 'A hook blocked the call.' };
      params = { ...params, ...asObject(result?.params) };
    }
    return { params };
  }

  /** Returns the message to store. As in OpenClaw, the answer of a handler that is not synchronous is ignored. */
  toolResultPersist(message: ToolResultMessage, isSynthetic: boolean): ToolResultMessage {
    const { toolName, toolCallId } = message;
    for (const handler of this.#handlers('tool_result_persist')) {
      const event = { message: structuredClone(message), toolName, toolCallId, isSynthetic };
      guard(this.#warn, 'The tool_result_persist hook', () => {
        const result = handler(event, this.#contextOf(toolName));
        // What cannot be written fails here, as the hook's fault, and not later as the transcript's.
        const json = JSON.stringify(isObject(result?.message) ? result.message : event.message);
        // Without its role and its call's id, a result would be taken for lost.
        message = { ...(JSON.parse(json) as ToolResultMessage), role: 'toolResult', toolCallId };
        return result;
      });
    }
    return message;
  }

  /** For the hooks that change nothing, which are not waited for. */
  notify<Name extends Exclude<HookName, keyof HookResults>>(name: Name, event: HookEvents[Name]): void {
    for (const call of this.#calls(name, 'toolName' in event ? event.toolName : undefined)) void call(defined(event));
  }

  #calls<Name extends HookName>(name: Name, toolName?: string): ((event: HookEvents[Name]) => Promise<unknown>)[] {
    return this.#handlers(name).map((handler) => async (event) => {
      try {
        return await Promise.resolve(handler(event, this.#contextOf(toolName)));
      } catch (error) {
        return this.#warn(`The ${name} hook`, error);
      }
    });
  }

  #handlers<Name extends HookName>(name: Name): Handler<Name>[] {
    return ([this.#hooks[name] ?? []].flat() as Registration<Name>[])
      .map((hook) => (typeof hook === 'function' ? { handler: hook } : hook))
      .sort((a, b) => (b.priority ?? 0) - (a.priority ?? 0))
      .map(({ handler }) => handler);
  }

  #contextOf(toolName: string | undefined): HookContext {
    const { agentId, sessionKey } = this.#context;
    return defined(toolName === undefined ? this.#context : { agentId, sessionKey, toolName });
  }
}
