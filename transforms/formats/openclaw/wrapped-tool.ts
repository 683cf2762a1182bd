// OpenClaw 2026.9 calls most tools through one named `tool_call`. This gives back the real call and its result.
import type { MessageEvent, ToolResultEvent, ToolUseBlock } from '../../events.js';
import { asObject, asText, defined } from '../../json-fields.js';
import { decodeBlocks } from './blocks.js';
import { hasToolFailed } from './tool-failure.js';

export const WRAPPER_NAME = 'tool_call';

export const NESTED_CALL = 'openclaw.nested-tool.v1';

export function unwrapCall(call: ToolUseBlock): ToolUseBlock {
  if (call.name !== WRAPPER_NAME) return call;
  const { id, args = {} } = asObject(call.input) ?? {};
  // A catalogue id such as `openclaw:core:message` ends in the name.
  const name = asText(asText(id)?.split(':').at(-1));
  return name === undefined ? call : { ...call, name, input: args, wrapper: WRAPPER_NAME };
}

export function unwrapResult(result: ToolResultEvent): ToolResultEvent {
  const wrapper = asObject(result.details);
  const inner = asObject(wrapper?.result);
  if (inner?.content === undefined) return result;
  return defined({
    ...result,
    isError: result.isError || hasToolFailed(inner.isError, inner.details),
    blocks: decodeBlocks(inner.content),
    details: inner.details,
  });
}

/** The record of the inner call, which stands between a wrapped call and its result and repeats both. */
export function readNestedCall(message: MessageEvent): { parentId: string; hasFailed: boolean } | undefined {
  if (message.customType !== NESTED_CALL) return undefined;
  const { parentToolCallId, isError, result } = asObject(message.details) ?? {};
  return { parentId: asText(parentToolCallId) ?? '', hasFailed: hasToolFailed(isError, asObject(result)?.details) };
}
