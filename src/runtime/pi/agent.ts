// Pi's agent, set up so that our runner makes its tool calls.
import { Agent, type AgentTool as PiTool, type StreamFn } from '@mariozechner/pi-agent-core';
import { clampThinkingLevel, streamSimple, type Api, type Model, type Tool } from '@mariozechner/pi-ai';
import { SDK_API } from '../../../transforms/formats/claude-sdk/pi-entries.js';
import { asObject } from '../../../transforms/json-fields.js';
import type { Turn } from '../driver.js';
import type { Outcome } from '../tools/runner.js';
import { offeredSchema } from '../tools/schema.js';
import { authHeaders } from './model.js';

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
  // Retries are the driver's, which can tell the host of them and stop them on an abort.
  const streamFn: StreamFn = (current, context, options) =>
    streamSimple(current, { ...context, tools: offered }, { ...options, apiKey, headers, maxRetries: 0 });

  const agent = new Agent({
    initialState: {
      systemPrompt: settings.systemPrompt,
      model,
      thinkingLevel: clampThinkingLevel(model, settings.thinkLevel),
      tools: bridged,
    },
    streamFn,
    onPayload: (payload) => (model.api === SDK_API ? restoreSchemas(payload, offered) : undefined),
    afterToolCall: () => Promise.resolve({ isError: outcome?.isError }),
    toolExecution: 'sequential',
    steeringMode: 'all',
  });

  agent.subscribe(async (event) => {
    if (event.type !== 'tool_execution_start' || tools.find(event.toolName)) return;
    // Pi answers a call to an unknown tool itself, with the words that the runner uses.
    await tools.run({
      type: 'toolCall',
      id: event.toolCallId,
      name: event.toolName,
      arguments: asObject(event.args) ?? {},
    });
  });
  return agent;
}

/** Pi sends Anthropic only a schema's `properties` and `required`, which loses `$defs` and much else. */
function restoreSchemas(payload: unknown, offered: Tool[]): undefined {
  const { tools = [] } = payload as { tools?: { input_schema: unknown }[] };
  for (const [index, tool] of tools.entries()) tool.input_schema = offered[index]?.parameters;
}
