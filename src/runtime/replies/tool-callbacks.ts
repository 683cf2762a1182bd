// The callbacks of tool calls.
import type { EventOf } from '../../../transforms/events.js';
import { defined } from '../../../transforms/json-fields.js';
import { contentText } from '../../../transforms/rules/content.js';
import type { Callbacks, Notify } from './callbacks.js';
import { readReplyText } from './reply-text.js';
import { toolMetaOf, type ToolMeta } from './telemetry.js';

/** Keeps one tool's output from flooding a chat. */
const MAX_OUTPUT_LENGTH = 8000;

export function createToolCallbacks(options: Callbacks, notify: Notify): (event: EventOf<'tool_progress'>) => void {
  const running = new Map<string, ToolMeta>();

  return ({ phase, toolUseId: toolCallId, toolName, input, blocks, isError = false }) => {
    const call = running.get(toolCallId) ?? toolMetaOf(toolName, input);
    const { toolName: name, meta } = call;
    const summary = meta === undefined ? `🔧 ${name}` : `🔧 ${name}: ${meta}`;
    const { verboseLevel = 'off' } = options;

    if (phase === 'start') {
      running.set(toolCallId, call);
      notify('onBlockReplyFlush');
      notify('onAgentEvent', { stream: 'tool', data: { phase, name, toolCallId } });
      if (notify('shouldEmitToolResult') ?? verboseLevel !== 'off') notify('onToolResult', { text: summary });
    } else if (phase === 'update') {
      notify('onAgentEvent', { stream: 'tool', data: { phase, name, toolCallId } });
    } else {
      running.delete(toolCallId);
      notify('onAgentEvent', { stream: 'tool', data: defined({ phase: 'result', name, toolCallId, meta, isError }) });
      const output = contentText(blocks).trim();
      if (output === '' || !(notify('shouldEmitToolOutput') ?? verboseLevel === 'full')) return;
      const shown = output.length > MAX_OUTPUT_LENGTH ? `${output.slice(0, MAX_OUTPUT_LENGTH)}…` : output;
      notify('onToolResult', defined({ text: `${summary}\n${shown}`, mediaUrls: readReplyText(output)?.mediaUrls }));
    }
  };
}
