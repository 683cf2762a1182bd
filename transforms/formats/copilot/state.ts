// The decoder's state, as checkpoints store it.
import * as z from 'zod/mini';
import type { LazyText } from '../../index.js';

const text = z.optional(z.string());
const number = z.optional(z.number());
const flag = z.optional(z.boolean());
/** It may be lazy while it is held, and is stored as a string. */
const lazyText = z.custom<LazyText>((value) => typeof value === 'string');

const spend = z.object({
  model: text,
  requests: z.number(),
  input: z.number(),
  output: z.number(),
  cacheRead: z.number(),
  cacheWrite: z.number(),
  /** Billionths of an AI credit. */
  nanoCredits: z.number(),
});

const request = z.object({
  spend,
  time: z.number(),
  /** The tool call that started the sub-agent which made it. */
  parent: text,
  responseId: z.optional(lazyText),
  isRow: flag,
  isCompaction: flag,
  /** It is a row of the session that this one was forked from. */
  isCopied: flag,
});

const unmeteredReply = z.object({
  /** Counts the session's replies that had no request. */
  number: z.int(),
  time: number,
  parent: text,
  model: text,
  output: number,
  /** Its call has been given already, with its output alone. */
  isGiven: flag,
});

const requestsState = z.object({
  /** By time, those that no reply has taken yet. */
  waiting: z.array(request),
  /** The latest that the log recorded, and whose rows may yet come. */
  recorded: z.array(spend),
});

const runState = z.object({
  replies: z.int(),
  /** This run's replies that wait for its shutdown. */
  unmetered: z.array(unmeteredReply),
  /** By model, this run's requests that were counted one by one. */
  metered: z.array(spend),
  /** Any were since the last shutdown, also in a run that had none. */
  hasMetered: flag,
  /** Another process has the session open too, and will write a shutdown of its own. */
  isShared: flag,
  lastTotals: z.array(spend),
  /** By model, what the session's compactions cost: all of them, and those before the last shutdown. */
  compactions: z.array(spend),
  lastCompactions: z.array(spend),
});

/** The main agent, or a sub-agent. */
const agent = z.object({
  /** The tool call that started it. */
  parent: text,
  id: text,
  model: text,
  /** Its last record was a reply, so the next may be more of the same response. */
  isReplying: flag,
  responseId: z.optional(lazyText),
  thinking: z.optional(lazyText),
});

export const copilotState = z.object({
  started: number,
  /** It is in the copy that a fork begins with. */
  isInCopy: flag,
  gitBranch: text,
  main: agent,
  subagents: z.array(agent),
  /** The hashes of the tool calls that replies have asked for, and that have not started. */
  requested: z.array(z.number()),
  /** A command that the user ran with `!`, until its result. */
  command: z.optional(z.object({ id: z.string(), line: z.string() })),
  requests: requestsState,
  run: runState,
});

export type CopilotState = z.infer<typeof copilotState>;
export type Agent = z.infer<typeof agent>;
export type Spend = z.infer<typeof spend>;
export type Request = z.infer<typeof request>;
export type RequestsState = z.infer<typeof requestsState>;
export type RunState = z.infer<typeof runState>;
export type UnmeteredReply = z.infer<typeof unmeteredReply>;

export function newAgent(parent?: string, id?: string): Agent {
  return { parent, id, model: undefined, isReplying: undefined, responseId: undefined, thinking: undefined };
}

export function emptyState(): CopilotState {
  return {
    started: undefined,
    isInCopy: undefined,
    gitBranch: undefined,
    main: newAgent(),
    subagents: [],
    requested: [],
    command: undefined,
    requests: { waiting: [], recorded: [] },
    run: { replies: 0, unmetered: [], metered: [], lastTotals: [], compactions: [], lastCompactions: [] },
  };
}
