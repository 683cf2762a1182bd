// The model calls in a log: replies, the advice that a reply asked another model for, and a session's own requests.
import type { Usage } from '../../events.js';
import { stringOf, type Text } from '../../fields/span.js';
import { newMessage, newNotice, type LazyMessage, type LazyUsage } from '../../lazy-events.js';
import { contentText } from '../../rules/content.js';
import { isCall } from '../../rules/usage.js';
import { storedStopReason } from '../claude-sdk/content.js';
import { blocksOf } from '../openclaw/blocks.js';
import { readUsage, usageOf } from '../stored-usage.js';
import type { Line, Message } from './fields.js';

const PROVIDER = 'anthropic';
const NO_MODEL = '<synthetic>';
/** OpenClaw lends Claude Code its own tools under this prefix. */
const OPENCLAW_TOOL = 'mcp__openclaw__';

/** One line's part of a reply. It has no id or time yet. */
export function decodeReply(line: Line, message: Message, keepsImages: boolean): LazyMessage {
  const blocks = blocksOf(message.content, keepsImages);
  if (line.isApiErrorMessage) return newNotice('error', contentText(blocks));
  for (const block of blocks) {
    if (block.type !== 'tool_use' || !block.name.startsWith(OPENCLAW_TOOL)) continue;
    block.wrapper = block.name;
    block.name = block.name.slice(OPENCLAW_TOOL.length);
  }

  const reply = newMessage('assistant', blocks);
  if (message.model === NO_MODEL) return Object.assign(reply, { stopReason: 'stop', synthetic: true });
  reply.provider = PROVIDER;
  reply.model = message.model || undefined;
  reply.responseId = message.id;
  if (line.isAbortedMidStream) reply.stopReason = 'aborted';
  else if (message.stop_reason) reply.stopReason = storedStopReason(message.stop_reason);
  reply.usage = usageOf(message.usage);
  return reply;
}

/** A request that was paid for, and whose answer is no part of the conversation. */
export function sideCall(
  kind: string | undefined,
  model: string | undefined,
  responseId: Text | undefined,
  usage: Usage | undefined,
): LazyUsage | undefined {
  if (!isCall(usage)) return undefined;
  return {
    type: 'usage',
    provider: PROVIDER,
    model,
    usage,
    pricedCalls: 0,
    call: true,
    kind: kind ?? 'request',
    responseId,
  };
}

/** An advisor's tokens are outside the reply's own counts. */
export function adviceOf({ id, usage }: Message): LazyUsage[] | undefined {
  const isAdvice = ({ type }: { type: string | undefined }): boolean => type === 'advisor_message';
  if (!usage?.iterations?.some(isAdvice)) return undefined;
  return usage.iterations
    .filter(isAdvice)
    .flatMap(
      ({ model, self }, at) =>
        sideCall('advisor', model || undefined, `${stringOf(id)}:advisor-${at + 1}`, readUsage(self)) ?? [],
    );
}
