// The decoder's state, as checkpoints store it.
import * as z from 'zod/mini';
import { heldEvent, heldMessage, heldText } from '../held-events.js';
import type { History } from './history.js';

const text = z.optional(z.string());
const number = z.optional(z.number());
const flag = z.optional(z.boolean());

const repliesState = z.object({
  open: z.optional(heldMessage),
  /** The hash of its request's id. */
  request: number,
  /** The last of it was the result of a tool that the server ran. */
  endsInResult: flag,
  /** The open reply's calls that have no result yet. */
  unanswered: z.int(),
  /** What came after the open reply's first line. */
  held: z.array(heldEvent),
  /**
   * The last few that were given: the hash of each one's id, the output that was counted, and the size of its prompt.
   * Earlier releases stored the `responseId` itself.
   */
  closed: z.array(z.object({ key: number, responseId: text, output: z.number(), prompt: number, request: number })),
});

const titlesState = z.object({
  sessionId: text,
  custom: text,
  generated: text,
  /** A name that came before the conversation. It is the session's own unless the session came from another. */
  early: text,
  carried: text,
  given: text,
  changes: z.int(),
});

/** `tip` is the hash of the id of its last line, once it has one. */
const inlineAgent = z.object({ callId: z.string(), tip: number });

export const claudeCodeState = z.object({
  session: z.optional(z.object({ id: text, agentId: text, started: number, parentId: text })),
  /** The prompt that was queued since the last line of the conversation. */
  queued: z.optional(z.object({ sessionId: z.string(), time: z.number() })),
  lastUuid: z.optional(heldText),
  lastTotal: text,
  /** The OpenClaw session that the system prompt last named. */
  host: text,
  wasAborted: flag,
  /** A prompt or a tool's result came after the last reply. */
  awaitsReply: flag,
  /** How the turn ends if no reply follows its last failed request. */
  retry: z.optional(z.object({ failure: heldEvent, isLast: z.boolean() })),
  /** A compaction that waits for its summary, on the next line. */
  compaction: z.optional(heldEvent),
  /** The model of the last request that the session made for itself. */
  sentModel: text,
  /** Stored in its packed form. */
  history: z.optional(z.custom<History | string>((value) => typeof value === 'string')),
  /** Those that this turn has started. */
  agents: z.optional(z.array(inlineAgent)),
  titles: titlesState,
  replies: repliesState,
});

export type RepliesState = z.infer<typeof repliesState>;
export type InlineAgent = z.infer<typeof inlineAgent>;
export type TitlesState = z.infer<typeof titlesState>;
export type ClaudeCodeState = z.infer<typeof claudeCodeState>;
