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
  /** Set while a run may yet say that a call failed: the ids of such calls, and all that is ready to be given. */
  unsettled: z.optional(z.object({ ids: z.array(z.string()), events: z.array(heldEvent) })),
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
  /** The threads whose headers it has held. */
  headers: z.optional(z.array(z.string())),
  parent: text,
  /** The ordinal of the first own line, where the header says. */
  ownFrom: number,
  lastTime: number,
  /** The current turn is dated, and older than the thread. */
  hasTurnIds: flag,
  hasPaused: flag,
  /** The lines count as the thread's own, until one proves to be older. */
  isOwn: flag,
  /** What the copy has held since that was last told. */
  calls: number,
  totalTokens: number,
});

export const codexState = z.object({
  id: text,
  started: number,
  /** The time of the header's line, which can be long after the start. */
  headerTime: number,
  isSubagent: flag,
  /** The file has bare items, and so no usage. */
  isBare: flag,
  provider: text,
  model: text,
  gitBranch: text,
  serviceTier: text,
  /** The searches that the server has run for a call whose usage is yet to come. */
  webSearches: number,
  /** How many lines the session has had. It names the entries that have no id. */
  lines: z.int(),
  idPrefix: z.string(),
  /** Set until a line is surely past the copy of its parent that a fork begins with. */
  copy: z.optional(copyState),
  /** A prompt is stored as an item and as an event. This is the one that has come without the other. */
  unpairedPrompt: z.optional(z.enum(['item', 'event'])),
  /** The diffs of patches whose outputs are yet to come. */
  diffs: z.array(z.object({ callId: z.string(), diff: z.string() })),
  /** The calls that have had a run, and whose outputs are yet to come. */
  ended: z.optional(z.array(z.object({ callId: z.string(), isError: z.boolean() }))),
  /** The server's calls that have had one of their two records. */
  hosted: z.optional(z.array(z.object({ id: z.string(), type: z.string(), storedAs: z.enum(['item', 'event']) }))),
  /** How far the current turn has come. */
  turn: z.optional(z.enum(['started', 'prompted', 'answered', 'failed'])),
  /** What tells the last reading of the plan's limits from another, and when it was given. */
  limits: z.optional(z.object({ key: z.string(), time: z.number() })),
  counting: countingState,
  replies: repliesState,
});

export type CodexState = z.infer<typeof codexState>;
export type RepliesState = z.infer<typeof repliesState>;
export type CountingState = z.infer<typeof countingState>;
export type CopyState = z.infer<typeof copyState>;
