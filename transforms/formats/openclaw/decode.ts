// From one stored entry to its event.
import type { TranscriptEvent, Usage, UsageEvent } from '../../events.js';
import { build, project } from '../../fields/project.js';
import { stringOf, valueOf } from '../../fields/span.js';
import { defined, type JsonObject } from '../../json-fields.js';
import { newMessage, newResult, type LazyEvent, type LazyMessage, type LazyUsage } from '../../lazy-events.js';
import type { ModelName } from '../../rules/session-facts.js';
import { isCall, TOOL_SPEND } from '../../rules/usage.js';
import { stamp, type Reading } from '../format.js';
import { usageOf } from '../stored-usage.js';
import { blocksOf, decodeMedia } from '../blocks.js';
import { entryTime, isSynthetic, kindOf, modelNameOf, readEntry, readSpend, replyUsage } from './entry-fields.js';
import { ENTRIES, type Entry, type EntryType, type Message } from './fields.js';
import { senderOf } from './sender.js';
import { showsFailure } from './tool-failure.js';

/** The public event of an entry that is parsed. */
export function decodeRecord(record: JsonObject, imageData = false): TranscriptEvent {
  const entry = readEntry(record);
  const kind = kindOf(entry);
  const known = kind === 'trajectory' || kind === 'invalid' ? 'unknown' : kind;
  return defined(decodeEntry(entry, known, { imageData })) as TranscriptEvent;
}

/** A record of no known format. It keeps its place in the tree, if it has OpenClaw's fields for one. */
export function decodeUnknown(record: JsonObject): TranscriptEvent {
  return defined(decodeEntry(readEntry(record), 'unknown', { imageData: false })) as TranscriptEvent;
}

/** `kind` is what `kindOf` said of the entry. */
export function decodeEntry(entry: Entry, kind: EntryType | 'unknown', reading: Reading): LazyEvent {
  const { id, parentId } = entry;
  const timestamp = stamp(entryTime(entry), reading);
  if (kind === 'session') return decodeHeader(entry, timestamp);

  const side = entry.appendMode === 'side' || undefined;
  if (kind !== 'message') return decodeOther(entry, kind, { id, parentId, timestamp, side }, reading);

  const event = decodeMessage(entry, entry.message!, reading);
  event.id = id;
  event.parentId = parentId;
  event.timestamp = timestamp;
  event.side = side;
  return event;
}

/** What an entry other than a reply spent: a tool that ran a model, or the call that wrote a summary. */
export function decodeSpend(entry: Entry, event: LazyEvent, reading: Reading): LazyUsage | undefined {
  const { message } = entry;
  if (message?.role === 'assistant' || !(message?.usage ?? entry.usage)) return undefined;
  const isMessage = event.type === 'tool_result' || event.type === 'message';
  if (!isMessage && event.type !== 'compaction' && event.type !== 'branch_summary') return undefined;
  const holder = isMessage && message?.usage ? message : entry;
  const usage = usageOf(holder.usage);
  if (!usage || (usage.totalTokens === 0 && !usage.cost)) return undefined;

  const spend = spendOf(modelNameOf(holder), usage, event.type === 'tool_result' ? TOOL_SPEND : event.type);
  const messageTimestamp = stamp(message?.timestamp, reading);
  // It is beside the entry in the tree, so that the entry stays the tip.
  return { type: 'usage', parentId: event.id, timestamp: event.timestamp, side: true, messageTimestamp, ...spend };
}

function spendOf(name: ModelName, usage: Usage, kind: string): Omit<UsageEvent, 'type'> {
  return { ...name, usage, pricedCalls: 0, call: isCall(usage) || undefined, kind };
}

function decodeHeader(entry: Entry, timestamp: LazyEvent['timestamp']): LazyEvent {
  const { version = 1, thinkingLevel, cwd, parentSession, branchedFrom } = build(ENTRIES.session, entry.self);
  const id = stringOf(entry.id) || undefined;
  const header = { cwd: cwd || undefined, parentSession: parentSession || branchedFrom || undefined };
  return { type: 'session', sessionId: id, timestamp, version, id, ...header, ...modelNameOf(entry), thinkingLevel };
}

function decodeOther(
  entry: Entry,
  type: Exclude<EntryType, 'session' | 'message'> | 'unknown',
  place: Pick<LazyEvent, 'id' | 'parentId' | 'timestamp' | 'side'>,
  reading: Reading,
): LazyEvent {
  const { id, parentId, timestamp, side } = place;
  const { customType, display, details } = entry;
  switch (type) {
    case 'custom': {
      const spend = readSpend(entry);
      return spend
        ? { type: 'usage', ...place, ...spend }
        : { type, id, parentId, timestamp, side, customType, data: entry.data };
    }
    case 'custom_message':
      return {
        type,
        id,
        parentId,
        timestamp,
        side,
        customType,
        display,
        details,
        blocks: blocksOf(entry.content, reading.imageData),
      };
    case 'model_change':
      return { type, ...place, ...modelNameOf(entry) };
    case 'usage': {
      const kind = build(ENTRIES.usage, entry.self).kind || 'other';
      return { type, ...place, ...spendOf(modelNameOf(entry), usageOf(entry.usage)!, kind) };
    }
    case 'thinking_level_change':
    case 'compaction':
      // These are not parsed whole: the one is frequent, and the other's summary is long.
      return { type, ...place, ...project(ENTRIES[type], entry.self) };
    case 'unknown':
      return { type, ...place, kind: entry.type || undefined, entry: valueOf(entry.self) as JsonObject };
    default:
      // The compiler cannot see that each type goes with its own fields.
      return { type, ...place, ...build(ENTRIES[type], entry.self) } as LazyEvent;
  }
}

function decodeMessage(entry: Entry, message: Message, reading: Reading): LazyEvent {
  const { role, details } = message;
  // The roles of a shell command and of summaries have their text in a field of their own.
  const blocks = blocksOf(message.content ?? message.output ?? message.summary, reading.imageData);
  if (role === 'toolResult') {
    const isError = message.isError === true || showsFailure(details);
    const result = newResult(message.toolUseId ?? message.toolCallId, isError, blocks, details?.self);
    result.toolName = message.toolName;
    return result;
  }

  const event = newMessage(role === 'hookMessage' ? 'custom' : role!, blocks);
  event.messageTimestamp = stamp(message.timestamp, reading);
  if (role === 'assistant' || role === 'user') {
    event.idempotencyKey = message.idempotencyKey;
    event.mirrorIdentity = message.__openclaw?.mirrorIdentity;
    if (role === 'assistant') fillReply(event, entry, message);
    else fillPrompt(event, message, reading);
    return event;
  }
  event.customType = message.customType;
  event.display = message.display;
  event.details = details?.self;
  event.command = stringOf(message.command);
  event.exitCode = message.exitCode;
  event.cancelled = message.cancelled;
  return event;
}

function fillReply(reply: LazyMessage, entry: Entry, message: Message): void {
  reply.provider = message.provider || entry.provider || undefined;
  reply.model = message.model || entry.model || undefined;
  reply.api = message.api;
  reply.responseId = message.responseId;
  reply.responseModel = message.responseModel;
  reply.runId = message.__openclaw?.runId;
  reply.stopReason = message.stopReason;
  reply.errorMessage = stringOf(message.errorMessage);
  reply.usage = replyUsage(entry, message);
  reply.synthetic = isSynthetic(reply, message) || undefined;
}

function fillPrompt(prompt: LazyMessage, { provenance, __openclaw: extras }: Message, reading: Reading): void {
  prompt.provenance = provenance?.kind || undefined;
  prompt.sender = senderOf(extras, reading.isCounting ? [] : prompt.blocks);
  if (extras?.media) prompt.blocks = prompt.blocks.concat(decodeMedia(valueOf(extras.media)));
}
