// A transcript with only what the figures need. It is kept as events, since a list of the fields to keep can be written
// once for those, and cannot miss a field that an app adds.
import { createHash } from 'node:crypto';
import { isDamage } from '../../transforms/diagnostics.js';
import type { Block, TranscriptEvent } from '../../transforms/events.js';
import { conventions } from '../../transforms/formats/conventions.js';
import { noticeLine } from '../../transforms/input/notice.js';
import { createReader } from '../../transforms/reader.js';
import { PARTIAL_USAGE, RUNNING_TOTAL, SKIPPED_COPY } from '../../transforms/rules/session-facts.js';
import { carriesTokens } from '../../transforms/rules/token-counts.js';
import { isAbort, isSilentEnd } from '../../transforms/rules/turns.js';
import type { Facts } from '../sources/archived/header.js';
import type { Checksummer, Content } from '../store/archived/content.js';
import type { Original } from './originals.js';

const LEFT_OUT = '[not archived]';

/** Ids, names of models and tools, times, counts and flags. */
// oxfmt-ignore
const KEPT_FIELDS = new Set([
  'type', 'sessionId', 'id', 'parentId', 'timestamp', 'messageTimestamp', 'cwd', 'gitBranch', 'version', 'side',
  'parentToolUseId', 'copiedFrom', 'parentSession', 'writerVersion', 'role', 'provider', 'model', 'api', 'responseId',
  'responseModel', 'mirrorIdentity', 'stopReason', 'usage', 'synthetic', 'duplicate',
  'continues', 'origin', 'customType', 'toolUseId', 'toolName', 'isError', 'tokensBefore', 'tokensAfter',
  'firstKeptEntryId', 'firstKeptEntryIndex', 'fromId', 'targetId', 'appendParentId', 'pricedCalls', 'call', 'kind',
  'app', 'agent', 'windowMinutes', 'usedPercent', 'resetsAt',
]);

/** The `custom` events whose `data` is figures. */
const FIGURES = new Set<unknown>([RUNNING_TOTAL, SKIPPED_COPY, PARTIAL_USAGE]);

/** `sum` is given the records. What the decoder held back until their end is unfinished. */
export async function* withoutText(records: Content, sum?: Checksummer): Content {
  const lines: string[] = [];
  const reader = createReader((event) => void lines.push(lineOf(event)));
  const take = (): Buffer => Buffer.from(lines.splice(0).join(''));
  for await (const piece of records) {
    sum?.add(piece);
    reader.write(piece.bytes);
    yield { bytes: take(), isUnfinished: piece.isUnfinished };
  }
  reader.finish();
  yield { bytes: take(), isUnfinished: true };
}

/** What a prompt would have told of the session is put with them. A key can hold a phone number, and is only compared. */
export function factsWithoutText({ facts, opening }: Original): Facts {
  const { title: _title, fallbackTitle: _fallback, cronName: _name, ...info } = facts.info ?? {};
  const { kind = info.kind, channel, cron } = opening ?? {};
  const names = { key: hashOf(info.key), parentKey: hashOf(info.parentKey), cronId: info.cronId ?? hashOf(cron) };
  const told = { kind: kind === 'chat' ? info.kind : kind, channel: info.channel ?? channel };
  const all = { ...info, ...names, ...told };
  const missing = facts.missing && "The app's index shows tokens for it, but its transcript is gone.";
  return { ...facts, missing, info: Object.values(all).some((value) => value !== undefined) ? all : undefined };
}

function hashOf(name: string | undefined): string | undefined {
  return name && createHash('sha256').update(name).digest('hex').slice(0, 16);
}

function lineOf(event: TranscriptEvent): string {
  if (event.type === 'summary') return '';
  if (event.type === 'diagnostic')
    return isDamage(event.code) ? `${noticeLine({ code: event.code, message: 'The log was damaged here.' })}\n` : '';
  const kept = Object.entries(event).filter(([name]) => KEPT_FIELDS.has(name));
  return `${JSON.stringify({ ...Object.fromEntries(kept), ...hashedIdsOf(event), ...standInsFor(event) })}\n`;
}

/** These can be made from a session's key. One that names another program's session is needed to find its log. */
function hashedIdsOf(event: TranscriptEvent): object {
  if (event.type !== 'message') return {};
  const { idempotencyKey, runId } = event;
  const isLink = conventions.linkIn(event)?.[1] !== undefined;
  return { idempotencyKey: isLink ? idempotencyKey : hashOf(idempotencyKey), runId: hashOf(runId) };
}

/** As much of the other fields as the rules for turns, tools and gaps go by. */
function standInsFor(event: TranscriptEvent): object {
  const failure = conventions.runFailureIn(event);
  const reason = failure && { runId: hashOf(failure.runId), error: errorLike(failure.error) };
  switch (event.type) {
    case 'message': {
      // A mark in a prompt would become the title.
      const how = { isSilent: isSilentEnd(event), mark: event.role === 'user' ? '' : LEFT_OUT };
      const blocks = event.blocks.flatMap((block) => blockLike(block, how));
      return { blocks, errorMessage: event.errorMessage && errorLike(event.errorMessage), details: reason };
    }
    case 'tool_result':
    case 'custom_message':
      return { blocks: event.blocks.flatMap((block) => blockLike(block)), details: reason };
    case 'custom':
      return { data: FIGURES.has(event.customType) || conventions.linkIn(event) ? event.data : reason };
    case 'limit':
      return { name: event.name };
    case 'unknown':
      return { entry: carriesTokens(event.entry) ? { usage: { input_tokens: 1 } } : {} };
    default:
      return {};
  }
}

/** Each call's input differs, or any two calls of a tool would pass for a loop. */
function blockLike(block: Block, { isSilent = false, mark = LEFT_OUT } = {}): Block[] {
  if (block.type === 'tool_use')
    return [{ type: 'tool_use', id: block.id, name: block.name, input: { [LEFT_OUT]: block.id } }];
  if (block.type === 'image') return [{ type: 'image', size: block.size }];
  return block.type === 'text' && !isSilent ? [{ type: 'text', text: blank(block.text, mark) }] : [];
}

/** It keeps the size, which reports measure, and compresses to almost nothing. */
function blank(text: string, mark: string): string {
  const size = Buffer.byteLength(text);
  return (size < mark.length ? '' : mark).padEnd(size);
}

function errorLike(error: string): string {
  return isAbort(error) ? 'aborted' : LEFT_OUT;
}
