// From one stored entry to its event.
import type { MessageEvent, ToolResultEvent, TranscriptEvent } from '../../events.js';
import { asText, defined, type JsonObject } from '../../json-fields.js';
import { isoTime } from '../../rules/time.js';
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
import { ENTRIES, ROLES, treeFields, type EntryType } from './schemas.js';
import { hasToolFailed } from './tool-failure.js';

type Place = Pick<TranscriptEvent, 'id' | 'parentId' | 'timestamp' | 'side'>;

/** `kind` is what `kindOf` said of the entry. */
export function decodeEntry(entry: JsonObject, kind: EntryType | 'unknown', keepsImages = false): TranscriptEvent {
  return defined(decodeFields(entry, kind, decodePlace(entry), keepsImages));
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
  if (role === 'assistant') {
    const { provider, model, usage, synthetic } = readReply(entry, message);
    const { api, responseId, stopReason, errorMessage } = ROLES.assistant.parse(message);
    // oxfmt-ignore
    return {
      type: 'message', id, parentId, timestamp, side, messageTimestamp, role, blocks,
      provider, model, api, responseId, stopReason, errorMessage, usage, synthetic: synthetic || undefined,
    };
  }
  const event = { type: 'message', id, parentId, timestamp, side, messageTimestamp, role, blocks } as const;
  if (role === 'user') {
    return { ...event, blocks: blocks.concat(decodeMedia(message.__openclaw)), provenance: readProvenance(message) };
  }
  return { ...event, role: role === 'hookMessage' ? 'custom' : role, ...ROLES.other.parse(message) };
}
