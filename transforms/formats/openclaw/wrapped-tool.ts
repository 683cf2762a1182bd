// OpenClaw 2026.9 calls most tools through one named `tool_call`. This gives back the real call and its result.
import { project } from '../../fields/project.js';
import type { Text } from '../../fields/span.js';
import type { LazyMessage, LazyResult, LazyToolUse } from '../../lazy-events.js';
import { BLOCK, blocksOf } from '../blocks.js';
import { DETAILS, showsFailure } from './tool-failure.js';

const WRAPPER_NAME = 'tool_call';
const NESTED_CALL = 'openclaw.nested-tool.v1';

const WRAPPED_CALL = { id: 'word', args: 'json' } as const;
const WRAPPED_RESULT = { result: { content: [BLOCK], isError: 'flag', details: DETAILS } } as const;
const NESTED_RECORD = { parentToolCallId: 'text', isError: 'flag', result: { details: DETAILS } } as const;

export function unwrapCall(call: LazyToolUse): LazyToolUse | undefined {
  if (call.name !== WRAPPER_NAME) return undefined;
  const { id, args = {} } = project(WRAPPED_CALL, call.input);
  // A catalogue id such as `openclaw:core:message` ends in the name.
  const name = id?.slice(id.lastIndexOf(':') + 1);
  return name ? { type: 'tool_use', id: call.id, name, input: args, wrapper: WRAPPER_NAME } : undefined;
}

export function unwrapResult(result: LazyResult): true | undefined {
  const inner = project(WRAPPED_RESULT, result.details).result;
  if (inner?.content === undefined) return undefined;
  result.isError ||= inner.isError === true || showsFailure(inner.details);
  result.blocks = blocksOf(inner.content, false);
  if (inner.details) result.details = inner.details.self;
  else delete result.details;
  return true;
}

export function readNestedCall(message: LazyMessage): { parentId: Text; hasFailed: boolean } | undefined {
  if (message.customType !== NESTED_CALL) return undefined;
  const { parentToolCallId = '', isError, result } = project(NESTED_RECORD, message.details);
  return { parentId: parentToolCallId, hasFailed: isError === true || showsFailure(result?.details) };
}
