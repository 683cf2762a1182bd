// The stored form of each stage's state, checkpoint format version 1. A field may be added as optional; any other
// change needs a new version and a migration.
import * as z from 'zod';
import { modelTotalsSchema } from './events.js';
import { PROMPT_ORIGINS } from './rules/prompt.js';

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
  calls: z.array(z.number()),
});

export const chainState = z.object({ header: headerState, tools: linkerState, usage: accumulatorState });

export const pipelineState = z.object({ framing: framingState, records: recordsState, ...chainState.shape });

export type RecordsState = z.infer<typeof recordsState>;
export type DecoderState = z.infer<typeof decoderState>;
export type LinkerState = z.infer<typeof linkerState>;
export type AccumulatorState = z.infer<typeof accumulatorState>;
export type ChainState = z.infer<typeof chainState>;
export type PipelineState = z.infer<typeof pipelineState>;
