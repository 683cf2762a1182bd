// From one stored entry to its event.
import type { MessageEvent, ToolResultEvent, TranscriptEvent, Usage, UsageEvent } from '../../events.js';
import { asText, defined, isObject, type JsonObject } from '../../json-fields.js';
import { isoTime } from '../../rules/time.js';
import { isCall, TOOL_SPEND } from '../../rules/usage.js';
import { readUsage } from '../stored-usage.js';
import { decodeBlocks, decodeMedia } from './blocks.js';
import {
  entryTime,
  messageContent,
  messageTime,
  readHeader,
  readModelName,
  readProvenance,
  readReply,
  readSpend,
} from './entry-fields.js';
import { ENTRIES, keyFields, ROLES, treeFields, type EntryType } from './schemas.js';
import { readSender } from './sender.js';
import { hasToolFailed } from './tool-failure.js';

type Place = Pick<TranscriptEvent, 'id' | 'parentId' | 'timestamp' | 'side'>;

/** `kind` is what `kindOf` said of the entry. */
export function decodeEntry(entry: JsonObject, kind: EntryType | 'unknown', keepsImages = false): TranscriptEvent {
  return defined(decodeFields(entry, kind, decodePlace(entry), keepsImages));
}

/** What an entry other than a reply spent: a tool that ran a model, or the call that wrote a summary. */
export function decodeSpend(entry: JsonObject, event: TranscriptEvent): UsageEvent | undefined {
  const isMessage = event.type === 'tool_result' || (event.type === 'message' && event.role !== 'assistant');
  if (!isMessage && event.type !== 'compaction' && event.type !== 'branch_summary') return undefined;
  const holder = isMessage && isObject((entry.message as JsonObject).usage) ? (entry.message as JsonObject) : entry;
  const usage = readUsage(holder.usage);
  if (!usage || (usage.totalTokens === 0 && !usage.cost)) return undefined;
  const spend = spendOf(holder, usage, event.type === 'tool_result' ? TOOL_SPEND : event.type);
  const messageTimestamp = isoTime(messageTime(entry));
  // It is beside the entry in the tree, so that the entry stays the tip.
  return defined({
    type: 'usage',
    parentId: event.id,
    timestamp: event.timestamp,
    side: true,
    messageTimestamp,
    ...spend,
  });
}

function spendOf(holder: JsonObject, usage: Usage, kind: string): Omit<UsageEvent, 'type'> {
  return { ...readModelName(holder), usage, pricedCalls: 0, call: isCall(usage) || undefined, kind };
}

/** A record of no known format. It keeps its place in the tree, if it has OpenClaw's fields for one. */
export function decodeUnknown(record: JsonObject): TranscriptEvent {
  return decodeEntry(record, 'unknown');
}

export function decodePlace(entry: JsonObject): Place {
  const { id, parentId, appendMode } = treeFields.parse(entry);
  return { id, parentId, timestamp: isoTime(entryTime(entry)), side: appendMode === 'side' || undefined };
}

function decodeFields(
  entry: JsonObject,
  type: EntryType | 'unknown',
  place: Place,
  keepsImages: boolean,
): TranscriptEvent {
  switch (type) {
    case 'message':
      return decodeMessage(entry, entry.message as JsonObject, place, keepsImages);
    case 'session': {
      const header = readHeader(entry);
      const { version = 1, thinkingLevel } = ENTRIES.session.parse(entry);
      return { type, sessionId: header.id, timestamp: place.timestamp, version, ...header, thinkingLevel };
    }
    case 'model_change':
      return { type, ...place, ...readModelName(entry) };
    case 'custom': {
      const spend = readSpend(entry.customType, entry.data);
      return spend ? { type: 'usage', ...place, ...spend } : { type, ...place, ...ENTRIES.custom.parse(entry) };
    }
    case 'usage':
      return { type, ...place, ...spendOf(entry, readUsage(entry.usage)!, ENTRIES.usage.parse(entry).kind || 'other') };
    case 'custom_message':
      return { type, ...place, ...ENTRIES[type].parse(entry), blocks: decodeBlocks(entry.content, keepsImages) };
    case 'unknown':
      return { type, ...place, kind: asText(entry.type), entry };
    default:
      // The compiler cannot see that each type goes with its own fields.
      return { type, ...place, ...ENTRIES[type].parse(entry) } as TranscriptEvent;
  }
}

function decodeMessage(
  entry: JsonObject,
  message: JsonObject,
  { id, parentId, timestamp, side }: Place,
  keepsImages: boolean,
): MessageEvent | ToolResultEvent {
  const role = message.role as string;
  const blocks = decodeBlocks(messageContent(message), keepsImages);
  if (role === 'toolResult') {
    const { toolCallId, toolUseId = toolCallId, toolName, details } = ROLES.toolResult.parse(message);
    const isError = hasToolFailed(message.isError, details);
    return { type: 'tool_result', id, parentId, timestamp, side, toolUseId, toolName, isError, blocks, details };
  }

  const messageTimestamp = isoTime(messageTime(entry));
  const { idempotencyKey, __openclaw: { mirrorIdentity } = {} } = keyFields.parse(message);
  if (role === 'assistant') {
    const { provider, model, usage, synthetic } = readReply(entry, message);
    const { api, responseId, responseModel, stopReason, errorMessage } = ROLES.assistant.parse(message);
    // oxfmt-ignore
    return {
      type: 'message', id, parentId, timestamp, side, messageTimestamp, role, blocks,
      provider, model, api, responseId, responseModel, stopReason, errorMessage, usage, synthetic: synthetic || undefined,
      idempotencyKey, mirrorIdentity,
    };
  }
  const event = { type: 'message', id, parentId, timestamp, side, messageTimestamp, role, blocks } as const;
  if (role === 'user') {
    const [provenance, sender] = [readProvenance(message), readSender(message)];
    const withMedia = blocks.concat(decodeMedia(message.__openclaw));
    return { ...event, blocks: withMedia, provenance, sender, idempotencyKey, mirrorIdentity };
  }
  return { ...event, role: role === 'hookMessage' ? 'custom' : role, ...ROLES.other.parse(message) };
}
