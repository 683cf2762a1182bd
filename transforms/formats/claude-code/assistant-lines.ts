// An `assistant` line holds part of a reply, or says why there is none.
import { startsWith } from '../../fields/span.js';
import { newMessage, newNotice, type LazyMessage, type LazyResult } from '../../lazy-events.js';
import { contentText } from '../../rules/content.js';
import { storedStopReason } from '../claude-sdk/content.js';
import type { Reading } from '../format.js';
import { readUsage, usageOf } from '../stored-usage.js';
import { decodeContent } from './content.js';
import { CUT_COPY, PROVIDER, type Content, type Line, type Message } from './fields.js';
import { asToolUse, decodeServerResult, isServerCall, isServerResult } from './server-tools.js';

const NO_MODEL = '<synthetic>';
/** OpenClaw lends Claude Code its own tools under this prefix. */
const OPENCLAW_TOOL = 'mcp__openclaw__';

/**
 * One line's part of a reply, with no id or time yet. It is cut at each result of a tool that the server ran. A message
 * comes first, and each has the line's usage.
 */
export function decodeReply(line: Line, message: Message, reading: Reading): (LazyMessage | LazyResult)[] {
  const { content = [] } = message;
  return content.every(isPlain)
    ? [decodePart(line, message, content, reading)]
    : splitAtResults(line, message, reading);
}

function splitAtResults(line: Line, message: Message, reading: Reading): (LazyMessage | LazyResult)[] {
  const { content = [] } = message;
  const stored = content.map((block) => (isServerCall(block) ? asToolUse(block) : block));
  const events: (LazyMessage | LazyResult)[] = [];
  let from = 0;
  for (const [at, block] of stored.entries()) {
    if (!isServerResult(block)) continue;
    events.push(decodePart(line, message, stored.slice(from, at), reading), decodeServerResult(block, reading));
    from = at + 1;
  }
  if (from === 0 || from < stored.length) events.push(decodePart(line, message, stored.slice(from), reading));
  return events;
}

/** Nearly all are, and no server ran them. */
function isPlain({ type }: Content): boolean {
  return type === 'text' || type === 'tool_use' || type === 'thinking';
}

function decodePart(line: Line, message: Message, content: Content[], reading: Reading): LazyMessage {
  const blocks = decodeContent(content, reading);
  const isSynthetic = message.model === NO_MODEL;
  if (line.isApiErrorMessage || (isSynthetic && contentText(blocks).startsWith('API Error')))
    return newNotice('error', contentText(blocks));
  for (let at = 0; at < blocks.length; at++) {
    const block = blocks[at]!;
    if (block.type !== 'tool_use' || !block.name.startsWith(OPENCLAW_TOOL)) continue;
    block.wrapper = block.name;
    block.name = block.name.slice(OPENCLAW_TOOL.length);
  }

  const reply = newMessage('assistant', blocks);
  if (isSynthetic || line.isVirtual) return Object.assign(reply, { stopReason: 'stop', synthetic: true });
  reply.provider = PROVIDER;
  reply.model = message.model || undefined;
  reply.responseId = message.id;
  if (line.isAbortedMidStream) reply.stopReason = 'aborted';
  else if (message.stop_reason) reply.stopReason = storedStopReason(message.stop_reason);
  // No request was made for an unmetered line. A cut copy has the counts of the reply that it copies.
  if (line.isUnmetered && !startsWith(message.id ?? '', CUT_COPY)) return Object.assign(reply, { synthetic: true });
  if (line.isUnmetered) reply.continues = true;
  const { usage } = message;
  // A relay can answer in its own API's spellings.
  reply.usage = usage && usage.input_tokens === undefined ? readUsage(usage.self) : usageOf(usage);
  return reply;
}
