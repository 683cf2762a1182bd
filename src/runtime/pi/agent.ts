// Pi's agent, set up so that our runner makes its tool calls.
import type { Agent, AgentTool as PiTool, StreamFn } from '@mariozechner/pi-agent-core';
import type { Api, Model, ModelThinkingLevel, Tool } from '@mariozechner/pi-ai';
import { SDK_API } from '../../../transforms/formats/claude-sdk/pi-entries.js';
import { asObject } from '../../../transforms/json-fields.js';
import type { Turn } from '../driver.js';
import type { ThinkLevel } from '../params.js';
import { DEFAULT_MODEL } from '../settings.js';
import type { Call, Outcome } from '../tools/runner.js';
import { offeredSchema } from '../tools/schema.js';
import { authHeaders, isAdaptiveOnly } from './model.js';
import { agentCore, ai } from './packages.js';

export function createAgent({ settings, tools }: Turn, model: Model<Api>, apiKey: string): Agent {
  const offered = tools.tools.map(
    (tool) => ({ name: tool.name, description: tool.description, parameters: offeredSchema(tool) }) as Tool,
  );
  let outcome: Outcome | undefined;

  // Pi's own copy of each tool accepts anything, so that arguments are validated in one place.
  const bridged = offered.map(({ name, description }): PiTool => ({
    name,
    description,
    label: name,
    parameters: {} as Tool['parameters'],
    async execute(id, input) {
      outcome = await tools.run({ type: 'toolCall', id, name, arguments: asObject(input) ?? {} });
      return { content: outcome.content, details: outcome.details };
    },
  }));

  const headers = authHeaders(settings, model, apiKey);
  const streamFn: StreamFn = (current, { messages }, options) => {
    // Today's Pi keeps the prompt and the tools in system messages. Given beside the conversation, they suit both.
    const conversation = messages.filter(({ role }) => (role as string) !== 'system');
    const context = { systemPrompt: settings.systemPrompt, messages: conversation, tools: offered };
    // Retries are the driver's, which can tell the host of them and stop them on an abort.
    return ai.streamSimple(current, context, { ...options, apiKey, headers, maxRetries: 0 });
  };

  const agent = new agentCore.Agent({
    initialState: {
      model,
      thinkingLevel: thinkingLevelOf(model, settings.thinkLevel),
      tools: bridged,
    },
    streamFn,
    onPayload: (payload) => {
      if (model.api !== SDK_API) return;
      restoreSchemas(payload, offered);
      if (isAdaptiveOnly(model.id)) thinkAdaptively(payload, settings.thinkLevel);
    },
    afterToolCall: () => Promise.resolve({ isError: outcome?.isError }),
    toolExecution: 'sequential',
    steeringMode: 'all',
  });

  let args: unknown;
  agent.subscribe(async (event) => {
    if (event.type === 'tool_execution_start') [args, outcome] = [event.args, undefined];
    if (event.type !== 'tool_execution_end' || outcome) return;
    // Pi answers some calls itself: one to an unknown tool, in the runner's words, and today one after an abort.
    const call: Call = {
      type: 'toolCall',
      id: event.toolCallId,
      name: event.toolName,
      arguments: asObject(args) ?? {},
    };
    if (tools.find(call.name)) tools.report(call);
    else await tools.run(call);
  });
  return agent;
}

/** Pi thinks adaptively wherever the model can, at an effort that it must be given. The old packages have no `max`. */
function thinkingLevelOf(model: Model<Api>, level: ThinkLevel): ModelThinkingLevel {
  if (level === 'max') return ai.getSupportedThinkingLevels(model).at(-1) ?? 'off';
  return ai.clampThinkingLevel(model, level === 'adaptive' ? 'high' : level);
}

/** The old packages know by its id whether a model thinks adaptively, so they give a newer one a budget. */
function thinkAdaptively(payload: unknown, level: ThinkLevel): void {
  const request = payload as { model: string; thinking?: { type: string; display?: string }; output_config?: object };
  // The default model always thinks, and the SDK never asks it not to.
  if (request.thinking?.type === 'disabled' && request.model === DEFAULT_MODEL) delete request.thinking;
  if (request.thinking?.type !== 'enabled') return;
  request.thinking = { type: 'adaptive', display: request.thinking.display };
  if (level !== 'adaptive') request.output_config = { effort: level === 'minimal' ? 'low' : level };
}

/** Pi sends Anthropic only a schema's `properties` and `required`, which loses `$defs` and much else. */
function restoreSchemas(payload: unknown, offered: Tool[]): void {
  const { tools = [] } = payload as { tools?: { input_schema: unknown }[] };
  // Pi may add a tool of its own after ours.
  for (const [index, tool] of tools.entries()) tool.input_schema = offered[index]?.parameters ?? tool.input_schema;
}
