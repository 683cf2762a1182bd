// What a model is shown of a transcript. Both runtimes start from this, so either can follow the other.
import type { MessageEvent } from '../../../transforms/events.js';
import { decodeBlocks } from '../../../transforms/formats/blocks.js';
import { decodeRecord } from '../../../transforms/formats/openclaw/decode.js';
import { entryTime, readEntry } from '../../../transforms/formats/openclaw/entry-fields.js';
import { asObject, asText, type JsonObject } from '../../../transforms/json-fields.js';
import { contentText } from '../../../transforms/rules/content.js';
import { ToolPairing } from '../../../transforms/rules/tool-pairing.js';
import {
  isUnfinished,
  toolCallsOf,
  type AgentMessage,
  type AssistantMessage,
  type ToolCall,
  type ToolResultMessage,
  type UserMessage,
} from '../messages.js';

export const LOST_RESULT = 'The run stopped before this result was stored. The call may have taken effect.';

export interface ContextItem {
  /** Of the entry; undefined for a result that stands in for a lost one. */
  id: string | undefined;
  message: AgentMessage;
}

/** `branch` runs from the root to the tip. Every call in the answer has one result, and every result its call. */
export function contextOf(branch: JsonObject[]): ContextItem[] {
  const { items, open } = pairCalls(branch);
  return [...items, ...open.map(lostResult)];
}

/** The calls at the end of the branch that a crash left without a result. */
export function danglingCalls(branch: JsonObject[]): ToolCall[] {
  return pairCalls(branch).open;
}

function pairCalls(branch: JsonObject[]): { items: ContextItem[]; open: ToolCall[] } {
  const items: ContextItem[] = [];
  const pairing = new ToolPairing<ToolCall>();
  for (const entry of sinceLastBoundary(branch)) {
    const message = messageOf(entry);
    if (!message) continue;
    if (message.role === 'toolResult') {
      const call = pairing.close(message.toolCallId);
      if (!call) continue;
      message.toolCallId = call.id;
    } else if (pairing.size > 0 && (decodeRecord(entry) as MessageEvent).synthetic) {
      // OpenClaw mirrors a message that a tool sends before that tool has returned.
      continue;
    } else {
      items.push(...pairing.closeAll().map(lostResult));
      for (const call of toolCallsOf(message)) pairing.open(call.id, call);
    }
    items.push({ id: asText(entry.id), message });
  }
  return { items, open: pairing.waiting() };
}

/** A compaction or a reset stands for all that came before it, but for the entries that it keeps. */
function sinceLastBoundary(branch: JsonObject[]): JsonObject[] {
  const isBoundary = (entry: JsonObject) => entry.type === 'compaction' || entry.type === 'reset';
  const at = branch.findLastIndex(isBoundary);
  const boundary = branch[at];
  if (!boundary) return branch;
  // Version 1 gives a position, counted from the header.
  const { firstKeptEntryId, firstKeptEntryIndex: position } = boundary;
  const first =
    typeof position === 'number' ? position - 1 : branch.findIndex(({ id }) => id && id === firstKeptEntryId);
  const kept = first < 0 ? [] : branch.slice(first, at).filter((entry) => !isBoundary(entry));
  return [boundary, ...kept, ...branch.slice(at + 1)];
}

function messageOf(entry: JsonObject): AgentMessage | undefined {
  const stored = asObject(entry.message);
  const timestamp = typeof stored?.timestamp === 'number' ? stored.timestamp : (entryTime(readEntry(entry)) ?? 0);
  if (stored?.role === 'assistant') {
    const content = contentOf(stored.content);
    if (isUnfinished(stored) || content.length === 0) return undefined;
    return { ...stored, content, timestamp } as AssistantMessage;
  }
  if (stored?.role === 'toolResult') {
    const toolCallId = stored.toolCallId ?? stored.toolUseId;
    const fields = { toolCallId, content: contentOf(stored.content), isError: stored.isError === true, timestamp };
    return { ...stored, ...fields } as ToolResultMessage;
  }
  const content = contentOf(userContent(stored?.role ?? entry.type, stored ?? entry));
  return content.length === 0 ? undefined : ({ role: 'user', content, timestamp } as UserMessage);
}

/** Everything else that a model should know of reaches it as a user message. */
function userContent(kind: unknown, fields: JsonObject): unknown {
  const summary = asText(fields.summary);
  switch (kind) {
    case 'user':
    case 'custom':
    case 'hookMessage':
    case 'custom_message':
      return fields.excludeFromContext ? undefined : fields.content;
    case 'compaction':
    case 'compactionSummary':
      return summary && `The earlier part of this conversation, in summary:\n\n${summary}`;
    case 'branch_summary':
    case 'branchSummary':
      return summary && `This conversation has come back from another branch. That branch, in summary:\n\n${summary}`;
    case 'bashExecution':
      return fields.excludeFromContext ? undefined : `$ ${contentText(fields.command)}\n${contentText(fields.output)}`;
    default:
      return undefined;
  }
}

/** In Pi's spelling, whichever it was stored in, and without what the API refuses: blank text, images with no data. */
function contentOf(content: unknown): AgentMessage['content'][number][] {
  return decodeBlocks(content, true).flatMap((block, index): AgentMessage['content'][number][] => {
    // Other providers keep signatures of their own on a block, which must go back to them.
    const stored = Array.isArray(content) ? asObject(content[index]) : undefined;
    if (block.type === 'text') return block.text.trim() === '' ? [] : [{ ...stored, ...block }];
    if (block.type === 'thinking') return [{ ...stored, type: 'thinking', thinking: block.thinking }];
    if (block.type === 'tool_use') {
      return [{ ...stored, type: 'toolCall', id: block.id, name: block.name, arguments: asObject(block.input) ?? {} }];
    }
    const { data, mimeType } = block.type === 'image' ? block : {};
    return data && mimeType ? [{ type: 'image', data, mimeType }] : [];
  });
}

function lostResult({ id, name }: ToolCall): ContextItem {
  const content = [{ type: 'text' as const, text: LOST_RESULT }];
  return {
    id: undefined,
    message: { role: 'toolResult', toolCallId: id, toolName: name, content, isError: true, timestamp: 0 },
  };
}
