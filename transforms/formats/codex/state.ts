// The decoder's state, as checkpoints store it.
import * as z from 'zod/mini';
import { heldEvent, heldMessage } from '../held-events.js';

const text = z.optional(z.string());
const number = z.optional(z.number());
const flag = z.optional(z.boolean());

const repliesState = z.object({
  /** It has no blocks while only its usage is known. */
  open: z.optional(heldMessage),
  held: z.array(heldEvent),
  /** The calls of a script that is still running, and their results. */
  scripted: z.array(heldEvent),
  /** A tool's output has come, so the next item is another reply's. */
  isAnswered: flag,
});

const countingState = z.object({
  /** The running total in the last `token_count`. */
  total: text,
  hasRecord: flag,
  /** The first `token_count` may still repeat the last call of the thread that this one carries on from. */
  mayRepeatBase: flag,
});

const copyState = z.object({
  /** The thread whose header the copy may hold next. */
  ancestor: text,
  lastTime: number,
  hasTurnIds: flag,
});

export const codexState = z.object({
  id: text,
  started: number,
  isSubagent: flag,
  /** The file has bare items, and so no usage. */
  isBare: flag,
  provider: text,
  model: text,
  /** How many lines the session has had. It names the entries that have no id. */
  lines: z.int(),
  idPrefix: z.string(),
  /** Set while in the copy of its parent that a fork begins with. */
  copy: z.optional(copyState),
  /** A prompt is stored as an item and as an event. This is the one that has come without the other. */
  unpairedPrompt: z.optional(z.enum(['item', 'event'])),
  /** The diffs of patches whose outputs are yet to come. */
  diffs: z.array(z.object({ callId: z.string(), diff: z.string() })),
  counting: countingState,
  replies: repliesState,
});

export type CodexState = z.infer<typeof codexState>;
export type RepliesState = z.infer<typeof repliesState>;
export type CountingState = z.infer<typeof countingState>;
export type CopyState = z.infer<typeof copyState>;
