// The stored form of each stage's state, checkpoint format version 1. A field may be added as optional; any other
// change needs a new version and a migration.
import * as z from 'zod';
import { modelTotalsSchema, usageSchema } from './events.js';
import { PROMPT_ORIGINS } from './formats/openclaw/prompt.js';

const text = z.string().optional();
const number = z.number().optional();
const flag = z.boolean().optional();
const count = z.int().nonnegative();

export const splitterState = z.object({ partial: z.string() });

export const framingState = z.object({
  line: count,
  open: z.object({ line: count, indent: count, text: z.string() }).optional(),
  debrisIndent: number,
  partial: text,
});

export const recordsState = z.object({ isInTrajectory: z.boolean() });

export const decoderState = z.object({ line: count, ...recordsState.shape });

export const headerState = z.object({
  id: text,
  cwd: text,
  version: number,
  parentSession: text,
  started: number,
  provider: text,
  model: text,
  hasHeader: flag,
  hasReply: flag,
  name: text,
  opening: text,
  openedBy: z.enum(PROMPT_ORIGINS).optional(),
  channel: text,
  inherited: text,
});

export const linkerState = z.object({
  open: z.array(
    z.object({ id: z.string(), name: z.string(), messageId: text, timestamp: text, isWrapped: flag, hasFailed: flag }),
  ),
});

export const accumulatorState = z.object({
  hasEntry: z.boolean(),
  hasHeader: z.boolean(),
  hasReply: z.boolean(),
  sessionId: text,
  cwd: text,
  version: number,
  title: text,
  firstTimestamp: text,
  lastTimestamp: text,
  lastModel: text,
  messages: count,
  toolCalls: count,
  toolResults: count,
  toolErrors: count,
  orphanResults: count,
  diagnostics: count,
  models: z.array(modelTotalsSchema),
  /** What `CallSet#pack` gives. */
  calls: z.string(),
});

const object = z.record(z.string(), z.unknown());

/** An entry as a transcript would store it, and the call that started the sub-agent it comes from. */
const sdkEntry = z.object({ type: z.literal('entry'), entry: object, parentToolUseId: text });

const sdkDraft = z.object({
  parentToolUseId: text,
  id: text,
  responseId: text,
  model: text,
  started: number,
  ended: number,
  blocks: z.array(z.object({ index: z.number(), block: object })),
  usage: object,
  stopReason: text,
  stream: z.object({ index: z.number(), text: z.string() }).optional(),
  held: z.array(sdkEntry),
});

const sdkLedger = z.object({
  counted: z.array(z.object({ model: z.string(), calls: count, usage: usageSchema })),
  reported: object.optional(),
  hasHiddenCalls: z.boolean(),
});

export const sdkState = z.object({
  sessionId: text,
  servers: z.array(z.string()),
  isCompacting: z.boolean(),
  hasFailed: z.boolean(),
  boundary: object.optional(),
  replies: z.object({ drafts: z.array(sdkDraft), closedIds: z.array(z.string()), lastStarted: number }),
  ledger: sdkLedger,
});

/** Empty until the first SDK message. */
export const adapterState = z.object({ sdk: sdkState.optional() });

export const sessionStagesState = z.object({ header: headerState, tools: linkerState, usage: accumulatorState });

export const pipelineState = z.object({
  framing: framingState,
  records: recordsState,
  ...adapterState.shape,
  ...sessionStagesState.shape,
});

export type RecordsState = z.infer<typeof recordsState>;
export type DecoderState = z.infer<typeof decoderState>;
export type LinkerState = z.infer<typeof linkerState>;
export type AccumulatorState = z.infer<typeof accumulatorState>;
export type SdkEntry = z.infer<typeof sdkEntry>;
export type SdkDraft = z.infer<typeof sdkDraft>;
export type TurnSpend = z.infer<typeof sdkLedger>;
export type SdkState = z.infer<typeof sdkState>;
export type AdapterState = z.infer<typeof adapterState>;
export type SessionStagesState = z.infer<typeof sessionStagesState>;
export type PipelineState = z.infer<typeof pipelineState>;
