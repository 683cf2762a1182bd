// The translator's state, as checkpoints store it.
import * as z from 'zod/mini';
import { tokenCountsState } from '../../state-schemas.js';

const text = z.optional(z.string());
const number = z.optional(z.number());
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
  blocks: z.array(z.object({ index: z.number(), block: object, uuid: text })),
  usage: object,
  stopReason: text,
  stream: z.optional(z.object({ index: z.number(), text: z.string() })),
  /** Its stream has ended, but in a way after which the SDK may retract it. The key is released, so it stays. */
  isInDoubt: z.optional(z.boolean()),
  held: z.array(sdkEntry),
});

const turnSpend = z.object({
  counted: z.array(
    z.object({ model: z.string(), calls: z.int(), usage: z.extend(tokenCountsState, { cost: number }) }),
  ),
  reported: z.optional(object),
  hasHiddenCalls: z.boolean(),
});

export const sdkState = z.object({
  sessionId: text,
  servers: z.array(z.string()),
  isCompacting: z.boolean(),
  hasFailed: z.boolean(),
  boundary: z.optional(object),
  replies: z.object({ drafts: z.array(sdkDraft), closedIds: z.array(z.string()), lastStarted: number }),
  /** What the replies so far account for. */
  ledger: turnSpend,
});

export type SdkEntry = z.infer<typeof sdkEntry>;
export type SdkDraft = z.infer<typeof sdkDraft>;
export type TurnSpend = z.infer<typeof turnSpend>;
export type SdkState = z.infer<typeof sdkState>;
