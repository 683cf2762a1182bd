// The columns of the tables of tool calls and of turns. Those of the model calls are in call-rows.ts.

export const TOOL_COLUMNS = {
  /** 0 where it has none. */
  time: 0,
  /** The same in each copy of the call. Negative where it has no time to tell copies by. */
  identity: 1,
  /** An index into the names. */
  tool: 2,
  /** The row of its turn, or `NO_TURN`. */
  turn: 3,
  /** A reader that begins on this line gives the call. */
  from: 4,
  flags: 5,
  // The rest are of its result.
  outcome: 6,
  /** -1 where unknown. */
  durationMs: 7,
  outputBytes: 8,
  line: 9,
  /** The same where the same call gave the same result. 0 unless that came within the turn. */
  fingerprint: 10,
} as const;

export const TOOL_WIDTH = 11;
export const TOOL_FLAGS = { mayAct: 1, duplicate: 2 } as const;
export const TOOL_OUTCOMES = { unanswered: 0, ok: 1, failed: 2 } as const;

export const TURN_COLUMNS = {
  /** 0 where it has none. */
  time: 0,
  line: 1,
  /** An index into `PROMPT_ORIGINS`, or one of `OPENINGS`. */
  origin: 2,
  /** Counts from 1. */
  conversation: 3,
  /** An index into `TURN_OUTCOMES`. */
  outcome: 4,
  durationMs: 5,
  /** An index into the names, or -1. */
  model: 6,
  compactions: 7,
  toolErrors: 8,
  /** The model calls that its source has, whichever session they count for. */
  calls: 9,
  /** 1 if its last reply told no one anything. */
  isSilent: 10,
} as const;

export const TURN_WIDTH = 11;
/** The origin of an `unread` prompt is told from its text, for the turns that are shown. */
export const OPENINGS = { unread: -1, noPrompt: -2 } as const;
export const NO_TURN = -1;
