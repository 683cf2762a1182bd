import type { MessageEvent, ToolResultEvent, TranscriptEvent } from '../events.js';
import { readNestedCall, unwrapCall, unwrapResult, WRAPPER_NAME } from '../formats/openclaw/wrapped-tool.js';
import { readTime } from '../rules/time.js';
import { ToolPairing } from '../rules/tool-pairing.js';
import { eventStream, onCopies, type Emit, type Stage, type StageOptions, type StageStream } from '../stage.js';
import { linkerState, type LinkerState } from '../state-schemas.js';

/** Pairs each tool result with its call, and shows wrapped calls under their real names. */
export function linkTools(options: StageOptions = {}): StageStream {
  return eventStream('linkTools', linkerState, onCopies(createLinker), options);
}

/** Writes on the results that it is given. */
export function createLinker(emit: Emit<TranscriptEvent>, state?: LinkerState): Stage<TranscriptEvent, LinkerState> {
  let open = new ToolPairing(structuredClone(state?.open));

  function write(event: TranscriptEvent): void {
    if (event.type === 'session') open = new ToolPairing();
    if (event.type === 'message') emit(openCalls(event));
    else if (event.type === 'tool_result') emit(link(event));
    else emit(event);
  }

  function openCalls(stored: MessageEvent): MessageEvent {
    const nested = readNestedCall(stored);
    const parent = nested?.hasFailed ? open.find(nested.parentId) : undefined;
    if (parent?.isWrapped) parent.hasFailed = true;

    const message = stored.blocks.some((block) => block.type === 'tool_use' && block.name === WRAPPER_NAME)
      ? { ...stored, blocks: stored.blocks.map((block) => (block.type === 'tool_use' ? unwrapCall(block) : block)) }
      : stored;
    for (const block of message.blocks) {
      if (block.type !== 'tool_use') continue;
      const isWrapped = block.wrapper !== undefined || undefined;
      open.add({ id: block.id, name: block.name, messageId: message.id, timestamp: message.timestamp, isWrapped });
    }
    return message;
  }

  function link(stored: ToolResultEvent): ToolResultEvent {
    const call = open.take(stored.toolUseId);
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

  return { write, finish() {}, state: () => ({ open: structuredClone(open.values()) }) };
}
