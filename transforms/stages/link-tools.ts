import { defineStage, onCopies, type StageFactory } from '../define-stage.js';
import type { MessageEvent, ToolResultEvent, ToolUseBlock, TranscriptEvent } from '../events.js';
import { readNestedCall, unwrapCall, unwrapResult, WRAPPER_NAME } from '../formats/openclaw/wrapped-tool.js';
import { readTime } from '../rules/time.js';
import { ToolPairing } from '../rules/tool-pairing.js';
import type { Emit, Stage } from '../stage.js';
import { linkerState, type LinkerState } from '../state-schemas.js';

type OpenCall = LinkerState['open'][number];

/** Pairs each tool result with its call, and shows wrapped calls under their real names. */
export const linkTools: StageFactory = defineStage<LinkerState>({
  name: 'linkTools',
  stateSchema: linkerState,
  create: (emit, state) => onCopies(createLinker(emit, state)),
});

/** Mutates the results that it is given. */
export function createLinker(emit: Emit<TranscriptEvent>, state?: LinkerState): Stage<TranscriptEvent, LinkerState> {
  const pairing = new ToolPairing<OpenCall>();
  for (const call of state?.open ?? []) pairing.open(call.id, { ...call });

  function write(stored: TranscriptEvent): void {
    if (stored.type === 'tool_result') return emit(link(stored, pairing.close(stored.toolUseId)));
    const event = stored.type === 'message' ? unwrapCalls(stored) : stored;
    pairing.follow(event, openCallOf);
    emit(event);
  }

  function unwrapCalls(message: MessageEvent): MessageEvent {
    const nested = readNestedCall(message);
    const parent = nested?.hasFailed ? pairing.peek(nested.parentId) : undefined;
    if (parent?.isWrapped) parent.hasFailed = true;
    if (!message.blocks.some((block) => block.type === 'tool_use' && block.name === WRAPPER_NAME)) return message;
    return {
      ...message,
      blocks: message.blocks.map((block) => (block.type === 'tool_use' ? unwrapCall(block) : block)),
    };
  }

  return { write, finish() {}, state: () => ({ open: structuredClone(pairing.waiting()) }) };
}

function openCallOf({ id, name, wrapper }: ToolUseBlock, message: MessageEvent): OpenCall {
  return {
    id,
    name,
    messageId: message.id,
    timestamp: message.timestamp,
    isWrapped: wrapper !== undefined || undefined,
  };
}

function link(stored: ToolResultEvent, call: OpenCall | undefined): ToolResultEvent {
  const result = call?.isWrapped ? unwrapResult(stored) : stored;
  result.linked = call !== undefined;
  if (!call) return result;
  result.toolUseId = call.id;
  if (call.name !== '') result.toolName = call.name;
  if (call.hasFailed) result.isError = true;
  if (call.messageId !== undefined) result.callMessageId = call.messageId;
  const durationMs = (readTime(result.timestamp) ?? Number.NaN) - (readTime(call.timestamp) ?? Number.NaN);
  if (durationMs >= 0) result.durationMs = durationMs;
  return result;
}
