// The stored form of each stage's state. A field may be added as optional; any other change needs a new checkpoint
// version and a migration.
import * as z from 'zod/mini';
import { defined, type JsonObject } from './json-fields.js';
import { PROMPT_ORIGINS } from './rules/prompt.js';

const text = z.optional(z.string());
const number = z.optional(z.number());
const flag = z.optional(z.boolean());
const count = z.int().check(z.nonnegative());
const byName = z.record(z.string(), z.unknown());

export const tokenCountsState = z.object({
  input: z.number(),
  output: z.number(),
  cacheRead: z.number(),
  cacheWrite: z.number(),
  totalTokens: z.number(),
});

const modelTotalsState = z.object({
  provider: text,
  model: text,
  calls: z.number(),
  ...tokenCountsState.shape,
  cost: z.number(),
  unpricedCalls: z.number(),
  unmeteredCalls: z._default(z.number(), 0),
});

export const splitterState = z.object({ partial: z.string() });

export const framingState = z.object({
  line: count,
  open: z.optional(z.object({ line: count, indent: count, text: z.string() })),
  debrisIndent: number,
  document: z.optional(z.object({ header: byName, isClosing: flag })),
  partial: text,
});

/** Each format validates its own state. */
export const decoderState = z.object({ current: text, formats: byName, lastLine: z.optional(count) });

export const headerState = z.object({
  id: text,
  cwd: text,
  version: number,
  parentSession: text,
  started: number,
  forkedAt: number,
  provider: text,
  model: text,
  hasHeader: flag,
  hasReply: flag,
  name: text,
  opening: text,
  openedBy: z.optional(z.enum(PROMPT_ORIGINS)),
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
  models: z.array(modelTotalsState),
  /** What `CallSet#pack` gives. */
  calls: z.string(),
  /** The same, for the calls' response ids and for messages that are no calls. */
  responses: text,
  others: text,
  lastPrompt: z.optional(z.object({ key: z.number(), mirror: z.number() })),
  /** The ids of the calls in `duplicate` messages that await a result. */
  repeatedCalls: z.optional(z.array(z.string())),
  /** The models of this turn's unmetered replies, or `covered` once a sum for the turn has come. */
  turn: z.optional(z.union([z.array(z.number()), z.literal('covered')])),
});

export const sessionStagesState = z.object({ header: headerState, tools: linkerState, usage: accumulatorState });

export const readerState = z.object({
  framing: framingState,
  decoder: decoderState,
  session: z.optional(sessionStagesState),
  interleaved: z.optional(z.array(z.object({ id: z.string(), stages: sessionStagesState, isLatest: z.boolean() }))),
  stages: z.optional(byName),
});

/** Version 1 had a field for each of its two formats, and the stages' states beside them. */
export function readerStateOfVersion1({ framing, records, sdk, header, tools, usage }: JsonObject): unknown {
  const formats = defined({ openclaw: records, 'claude-sdk': sdk });
  return { framing, decoder: { formats }, session: { header, tools, usage } };
}

export type DecoderState = z.infer<typeof decoderState>;
export type LinkerState = z.infer<typeof linkerState>;
export type AccumulatorState = z.infer<typeof accumulatorState>;
export type SessionStagesState = z.infer<typeof sessionStagesState>;
export type ReaderState = z.infer<typeof readerState>;
