// Which records are events, and what of them can be trusted. `eventSchema` takes too long to load, and is too strict
// for a line that was edited or that another release wrote: here a field of the wrong kind reads as absent.
import { DIAGNOSTIC_CODES } from '../../diagnostics.js';
import { EVENT_TYPES } from '../../event-types.js';
import type { Block, EventType, TranscriptEvent } from '../../events.js';
import { isObject, type JsonObject } from '../../json-fields.js';
import { PROMPT_ORIGINS } from '../../rules/prompt.js';
import { readTime } from '../../rules/time.js';

type Check = (value: unknown) => boolean;

const isText: Check = (value) => typeof value === 'string';
const isAmount: Check = (value) => Number.isFinite(value) && (value as number) >= 0;
const COUNTS = ['input', 'output', 'cacheRead', 'cacheWrite'];

/** A field has the same kind wherever it stands. */
const CHECKS = new Map(
  (
    [
      [
        isText,
        `sessionId id cwd gitBranch title parentToolUseId copiedFrom parentSession provider model thinkingLevel app agent
        writerVersion role api responseId responseModel idempotencyKey mirrorIdentity runId stopReason errorMessage
        provenance customType command toolUseId toolName callMessageId summary firstKeptEntryId fromId label name reason
        kind text error message file thinking signature mimeType path wrapper serviceTier inferenceGeo key channel
        fallbackTitle cronName cronId parentKey`,
      ],
      [(value) => value === null || isText(value), 'parentId targetId appendParentId'],
      [(value) => isText(value) && readTime(value) !== undefined, 'timestamp messageTimestamp resetsAt'],
      [
        isAmount,
        `version line durationMs tokensBefore tokensAfter firstKeptEntryIndex pricedCalls windowMinutes usedPercent size
        cost cacheWrite1h webSearches promptTokens`,
      ],
      [Number.isFinite, 'exitCode'],
      [
        (value) => typeof value === 'boolean',
        'side synthetic duplicate continues display cancelled linked isError fromHook call redacted isArchived',
      ],
      [isObject, 'sender entry info'],
      [Array.isArray, 'blocks'],
      [hasCounts, 'usage costs'],
      [(value) => PROMPT_ORIGINS.some((origin) => origin === value), 'origin'],
      [(value) => DIAGNOSTIC_CODES.some((code) => code === value), 'code'],
    ] satisfies [Check, string][]
  ).flatMap(([check, names]) => names.split(/\s+/).map((name): [string, Check] => [name, check])),
);

/** The fields that an event cannot be without. No other log has them on a record of that type. */
const REQUIRED: Partial<Record<EventType, string[]>> = {
  message: ['role', 'blocks'],
  tool_result: ['isError', 'blocks'],
  custom_message: ['blocks'],
  usage: ['usage', 'pricedCalls'],
  limit: ['usedPercent'],
  delta: ['phase'],
  tool_progress: ['phase', 'toolUseId', 'toolName'],
  run_progress: ['phase'],
  turn: ['usage'],
  unknown: ['entry'],
  diagnostic: ['code', 'line', 'message'],
  summary: ['usage', 'models'],
};

const REQUIRED_OF_BLOCK = new Map<unknown, string[]>([
  ['text', ['text']],
  ['thinking', ['thinking']],
  ['tool_use', ['id', 'name']],
  ['image', []],
  ['unknown', []],
]);

const TYPES = new Set<unknown>(EVENT_TYPES);

export function isEvent(record: JsonObject, isCurrent: boolean): boolean {
  const { type, sessionId } = record;
  if (!TYPES.has(type) || isObject(record.message) || record.traceSchema !== undefined) return false;
  if (type === 'session') return isText(sessionId) && sessionId === record.id;
  const required = REQUIRED[type as EventType];
  if (required) return has(record, required) || (isCurrent && isText(sessionId));
  return isCurrent || isText(sessionId);
}

/** Mutates the record. Undefined if it lacks a field that its type needs. */
export function readEvent(record: JsonObject, imageData: boolean): TranscriptEvent | undefined {
  const hadUsage = isObject(record.usage);
  dropInvalid(record);
  const { usage, sender, info, blocks } = record;
  if (!has(record, REQUIRED[record.type as EventType] ?? []) || (hadUsage && !usage)) return undefined;
  for (const part of [usage, sender, info]) if (isObject(part)) dropInvalid(part);
  if (isObject(usage)) usage.totalTokens = COUNTS.reduce((sum, name) => sum + (usage[name] as number), 0);
  if (Array.isArray(blocks)) record.blocks = blocks.map((block) => readBlock(block, imageData));
  if (record.type !== 'diagnostic') delete record.line;
  return record as TranscriptEvent;
}

function readBlock(block: unknown, imageData: boolean): Block {
  if (!isObject(block)) return { type: 'unknown', block };
  const required = REQUIRED_OF_BLOCK.get(block.type);
  if (required) dropInvalid(block);
  if (!required || !has(block, required)) return { type: 'unknown', block };
  if (block.type === 'image' && !(imageData && isText(block.data))) delete block.data;
  return block as Block;
}

function dropInvalid(object: JsonObject): void {
  for (const name in object) if (CHECKS.get(name)?.(object[name]) === false) delete object[name];
}

function has(object: JsonObject, names: string[]): boolean {
  return names.every((name) => object[name] !== undefined);
}

function hasCounts(value: unknown): boolean {
  return isObject(value) && COUNTS.every((name) => isAmount(value[name]));
}
