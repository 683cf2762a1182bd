// The model calls in a log: replies, the advice that a reply asked another model for, and a session's own requests.
import type { Block, MessageEvent, UsageEvent } from '../../events.js';
import { asObject, asText, isObject, type JsonObject } from '../../json-fields.js';
import { contentText } from '../../rules/content.js';
import { isCall } from '../../rules/usage.js';
import { storedStopReason } from '../claude-sdk/content.js';
import { decodeBlocks } from '../openclaw/blocks.js';
import { readUsage } from '../stored-usage.js';
import { LINES } from './schemas.js';

const PROVIDER = 'anthropic';
const NO_MODEL = '<synthetic>';

/** OpenClaw lends Claude Code its own tools under this prefix. */
const OPENCLAW_TOOL = 'mcp__openclaw__';

/** One line's part of a reply. It has no id or time yet. */
export function decodeReply(record: JsonObject, keepsImages: boolean): MessageEvent {
  const { message, isApiErrorMessage, isAbortedMidStream } = LINES.assistant.parse(record);
  const blocks = decodeBlocks(message.content, keepsImages).map(unwrapOpenClawTool);
  if (isApiErrorMessage) return noticeOf('error', contentText(blocks));
  if (message.model === NO_MODEL)
    return { type: 'message', role: 'assistant', blocks, stopReason: 'stop', synthetic: true };
  return {
    type: 'message',
    role: 'assistant',
    blocks,
    provider: PROVIDER,
    model: message.model,
    responseId: message.id,
    stopReason: isAbortedMidStream
      ? 'aborted'
      : message.stop_reason
        ? storedStopReason(message.stop_reason)
        : undefined,
    usage: readUsage(message.usage),
  };
}

/** How a turn ended that has no reply to say so. */
export function noticeOf(stopReason: 'error' | 'aborted', errorMessage: string): MessageEvent {
  return { type: 'message', role: 'assistant', blocks: [], stopReason, errorMessage, synthetic: true };
}

/** A request that was paid for, and whose answer is no part of the conversation. */
export function sideCall(
  kind: string | undefined,
  model: string | undefined,
  responseId: string | undefined,
  stored: unknown,
): UsageEvent[] {
  const usage = readUsage(stored);
  return isCall(usage)
    ? [
        {
          type: 'usage',
          provider: PROVIDER,
          model,
          usage,
          pricedCalls: 0,
          call: true,
          kind: kind ?? 'request',
          responseId,
        },
      ]
    : [];
}

/** An advisor's tokens are outside the reply's own counts. */
export function adviceOf(record: JsonObject): UsageEvent[] {
  const message = record.message as JsonObject;
  const iterations = asObject(message.usage)?.iterations;
  if (!Array.isArray(iterations)) return [];
  return iterations
    .filter((iteration) => isObject(iteration) && iteration.type === 'advisor_message')
    .flatMap((advice: JsonObject, at) =>
      sideCall('advisor', asText(advice.model), `${asText(message.id)}:advisor-${at + 1}`, advice),
    );
}

function unwrapOpenClawTool(block: Block): Block {
  if (block.type !== 'tool_use' || !block.name.startsWith(OPENCLAW_TOOL)) return block;
  return { ...block, name: block.name.slice(OPENCLAW_TOOL.length), wrapper: block.name };
}
