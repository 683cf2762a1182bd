// A session's tool calls as rows of numbers.

export const TOOL_COLUMNS = {
  time: 0,
  identity: 1,
  tool: 2,
  outcome: 3,
  durationMs: 4,
  outputBytes: 5,
  line: 6,
} as const;

export const TOOL_WIDTH = 7;

export const OUTCOMES = { unanswered: 0, ok: 1, failed: 2 } as const;

export interface ToolCallRows {
  /** The names that `tool` is an index into. */
  tools: string[];
  /** `time` and `identity` are 0 for a call with no time, and `durationMs` is -1 where unknown. `line` is the result's. */
  numbers: Float64Array;
}
