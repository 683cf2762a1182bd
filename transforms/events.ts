// The event model. The types and the published JSON Schema both come from these schemas.
import * as z from 'zod';
import { DIAGNOSTIC_CODES } from './diagnostics.js';
import { PROMPT_ORIGINS } from './rules/prompt.js';
import { alertFields, turnFields } from './turn-events.js';

const text = z.string().optional();
const number = z.number().optional();
const flag = z.boolean().optional();
const json = z.unknown().optional();

const tokenCounts = {
  input: z.number().describe('Input tokens that were neither read from the cache nor written to it'),
  output: z.number(),
  cacheRead: z.number(),
  cacheWrite: z.number(),
  totalTokens: z.number().describe('The sum of the four counts'),
};

const usageSchema = z.object({
  ...tokenCounts,
  cost: number.describe('US dollars; absent when unpriced'),
  costs: z
    .object({ input: z.number(), output: z.number(), cacheRead: z.number(), cacheWrite: z.number() })
    .optional()
    .describe('The cost by kind of token, where that was stored'),
  cacheWrite1h: number.describe('The part of `cacheWrite` that is kept for an hour'),
  serviceTier: text.describe('`fast`, `priority`, `flex` or `batch`; absent for the standard one'),
  inferenceGeo: text.describe('`us`, where the call was kept to that region at a higher price'),
  webSearches: number.describe('Searches that the provider ran, and bills besides the tokens'),
  promptTokens: number.describe("Set where the counts are the sum of a turn: its last call's prompt size, or 0"),
});

const totalsSchema = z.object({
  calls: z.number(),
  ...tokenCounts,
  cost: z.number().describe('US dollars, of the priced calls'),
  unpricedCalls: z.number(),
  unmeteredCalls: z.number().describe('Finished replies that recorded no tokens. They are not among `calls`'),
  totalCost: number.describe(
    '`cost` plus any estimate for the unpriced calls. Every total that clawparse gives has it',
  ),
});

const modelTotalsSchema = z.object({ provider: text, model: text, ...totalsSchema.shape });

const toolUseSchema = z.object({
  type: z.literal('tool_use'),
  id: z.string(),
  name: z.string(),
  input: z.unknown(),
  action: z
    .enum(['file', 'command'])
    .optional()
    .describe('That it changes a file or runs a command, where its name does not say so'),
  wrapper: text.describe('The name that the call was stored under, where that only wraps the real tool'),
});

const blockSchema = z
  .discriminatedUnion('type', [
    z.object({ type: z.literal('text'), text: z.string() }),
    z.object({ type: z.literal('thinking'), thinking: z.string(), signature: text, redacted: flag }),
    z.object({
      type: z.literal('image'),
      mimeType: text,
      size: number.describe('Bytes, once decoded'),
      path: text.describe('Where the image is kept, if not in the transcript'),
      data: text.describe('Base64; only on request'),
    }),
    toolUseSchema,
    z.object({ type: z.literal('unknown'), block: z.unknown() }),
  ])
  .meta({ id: 'block' });

const blocks = z.array(blockSchema);

const common = {
  sessionId: text,
  id: text,
  parentId: z.string().nullable().optional().describe('Absent: the previous entry. Null: a root'),
  timestamp: text.describe('ISO 8601, UTC'),
  cwd: text,
  gitBranch: text.describe('The git branch, from this event until another names one. Empty or `HEAD`: none'),
  version: number.describe("The transcript's format version"),
  title: text.describe("The session's title, on the event that changed it; empty once it has none"),
  side: flag.describe('The entry does not move the tip of the active branch'),
  parentToolUseId: text.describe('Set on the events of a sub-agent: the tool call that started it'),
  copiedFrom: text.describe('The session that the entry was copied from, where a fork marks that'),
  line: number.describe('Counts from 1; only on request'),
};

const writerVersion = text.describe('The version of the program that wrote the log, where the log says');

function event<Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.object({ type: z.literal(type), ...common }).extend(shape);
}

export const eventSchema = z.discriminatedUnion('type', [
  event('session', {
    parentSession: text,
    provider: text,
    model: text,
    thinkingLevel: text,
    app: text.describe('Only from a tail: the id of the app whose session it is'),
    agent: text.describe('Only from a tail, where the app has agents'),
    info: z
      .object({
        key: text,
        title: text,
        fallbackTitle: text.describe('For a session in which no one typed anything'),
        kind: text,
        channel: text,
        cronName: text,
        cronId: text,
        parentId: text,
        parentKey: text,
        isArchived: flag,
        continues: flag.describe('It is more of the session with this id, which began under another header'),
      })
      .optional()
      .describe("Only from a tail: what the app's index said of the session"),
    writerVersion,
  }),
  event('message', {
    role: z.string(),
    blocks,
    messageTimestamp: text.describe("The message's own time; `timestamp` is when it was stored"),
    provider: text,
    model: text,
    api: text,
    responseId: text,
    responseModel: text.describe('The model that answered, where `model` names a router'),
    sender: z.object({ id: text, name: text }).optional().describe('Who spoke'),
    idempotencyKey: text,
    mirrorIdentity: text.describe('Names a message of a turn that another program ran'),
    runId: text.describe('The run that a reply ended, where the app names it'),
    stopReason: text,
    errorMessage: text,
    usage: usageSchema.optional(),
    synthetic: flag.describe('No model produced this reply'),
    duplicate: flag.describe('The session already holds this message, so it and its usage are not counted again'),
    continues: flag.describe('It is more of a model call that another event has the usage of'),
    provenance: text.describe('Set by OpenClaw on user messages that it wrote itself'),
    origin: z.enum(PROMPT_ORIGINS).optional().describe('Who or what wrote a user message'),
    customType: text,
    display: flag,
    details: json,
    command: text,
    exitCode: number,
    cancelled: flag,
  }),
  event('tool_result', {
    toolUseId: text,
    toolName: text,
    linked: flag.describe('Whether its call was found'),
    callMessageId: text,
    durationMs: number,
    duplicate: flag.describe('It answers the call of a `duplicate` message, and is not counted again'),
    isError: z.boolean(),
    blocks,
    details: json,
  }),
  event('model_change', { provider: text, model: text }),
  event('thinking_level_change', { thinkingLevel: text }),
  event('compaction', {
    summary: text,
    tokensBefore: number,
    tokensAfter: number,
    firstKeptEntryId: text,
    firstKeptEntryIndex: number,
    fromHook: flag,
    details: json,
  }),
  event('branch_summary', { fromId: text, summary: text, details: json }),
  event('custom', { customType: text, data: json }),
  event('custom_message', { customType: text, blocks, display: flag, details: json }),
  event('label', { targetId: text, label: text }),
  event('session_info', { name: text }),
  event('reset', { reason: text, firstKeptEntryId: text }),
  event('leaf', { targetId: z.string().nullable().optional(), appendParentId: z.string().nullable().optional() }),
  event('usage', {
    provider: text,
    model: text,
    usage: usageSchema,
    pricedCalls: z.number().describe("How many of this model's earlier unpriced calls the cost covers"),
    call: flag.describe('It is a model call of its own, which has no reply in the transcript'),
    kind: text.describe('What spent it, if not the replies of its turn: `compaction`, `branch_summary`, `tool`, …'),
    messageTimestamp: text,
    responseId: text,
    duplicate: flag,
  }),
  event('limit', {
    app: text.describe('The app whose plan it is. By default, the one that lists the log'),
    name: text.describe("Absent for the plan's main limit; else the model or feature that it is for"),
    windowMinutes: number,
    usedPercent: z.number().describe('How much of the window was used at `timestamp`, as the app reported it'),
    resetsAt: text.describe('ISO 8601, UTC'),
  }),
  event('delta', {
    phase: z
      .enum(['start', 'text', 'text_end', 'thinking', 'discard'])
      .describe('A reply as it streams. After `discard`, the deltas since `start` will be in no message'),
    text: text.describe('The next piece of text or thinking'),
  }),
  event('tool_progress', {
    phase: z.enum(['start', 'update', 'end']),
    toolUseId: z.string(),
    toolName: z.string(),
    input: json.describe("At the start: the model's arguments"),
    blocks: blocks.optional().describe("The output so far; at the end, the tool's own, before any hook changes it"),
    details: json,
    isError: flag,
  }),
  event('run_progress', {
    phase: z.enum(['start', 'retry', 'compaction_start', 'compaction_end', 'end']),
    error: text.describe('Why the request, the compaction or the run failed'),
    willRetry: flag.describe('A model call follows the compaction'),
    aborted: flag,
  }),
  event('turn', turnFields(totalsSchema)),
  event('alert', alertFields(totalsSchema)),
  event('unknown', { kind: text, entry: z.record(z.string(), z.unknown()), writerVersion }),
  event('diagnostic', { code: z.enum(DIAGNOSTIC_CODES), line: z.number(), message: z.string(), file: text }),
  event('summary', {
    firstTimestamp: text,
    lastTimestamp: text,
    primaryModel: text.describe('The model that answered most calls'),
    messages: z.number().describe('User and assistant messages'),
    toolCalls: z.number(),
    toolResults: z.number(),
    toolErrors: z.number(),
    unansweredCalls: z.number(),
    orphanResults: z.number(),
    diagnostics: z.number(),
    usage: totalsSchema,
    models: z.array(modelTotalsSchema),
  }),
]);

export type TranscriptEvent = z.infer<typeof eventSchema>;
export type EventType = TranscriptEvent['type'];
export type EventOf<Type extends EventType> = Extract<TranscriptEvent, { type: Type }>;
export type SessionEvent = EventOf<'session'>;
export type MessageEvent = EventOf<'message'>;
export type ToolResultEvent = EventOf<'tool_result'>;
export type UsageEvent = EventOf<'usage'>;
export type LimitEvent = EventOf<'limit'>;
/** What only a run in progress gives: no transcript stores these. */
export type LiveEvent = EventOf<'delta' | 'tool_progress' | 'run_progress'>;
export type DiagnosticEvent = EventOf<'diagnostic'>;
export type SummaryEvent = EventOf<'summary'>;
export type TurnEvent = EventOf<'turn'>;
export type AlertEvent = EventOf<'alert'>;
export type Block = z.infer<typeof blockSchema>;
export type ToolUseBlock = z.infer<typeof toolUseSchema>;
export type Usage = z.infer<typeof usageSchema>;
export type UsageTotals = z.infer<typeof totalsSchema>;
export type ModelTotals = z.infer<typeof modelTotalsSchema>;
