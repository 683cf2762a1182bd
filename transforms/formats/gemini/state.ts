// What the decoder keeps from one record to the next. It is stored in checkpoints, so only optional fields may be added.
import * as z from 'zod/mini';
import type { LazyText } from '../../index.js';
import type { Message } from './fields.js';

const number = z.optional(z.number());
const flag = z.optional(z.boolean());
/** It may be lazy while it is kept, and is stored as a string. */
const text = z.custom<LazyText>((value) => typeof value === 'string');

export const geminiState = z.object({
  sessionId: z.optional(z.string()),
  started: number,
  isSubagent: flag,
  /** Its release stores the model's history, and with it the summary of a compaction. */
  storesHistory: flag,
  /** The session that it is a fork of. */
  origin: z.optional(z.string()),
  /** The hash of the last summary. */
  summary: number,
  /** The hashes of the messages' ids. */
  seen: z.array(z.number()),
  /** The same for the tool calls that have no result yet. */
  openCalls: z.array(z.number()),
  /** A reply that is not whole yet. */
  held: z.optional(z.custom<Message>((value) => typeof value === 'object' && value !== null)),
  /** The turn's last reply, and how many of its tool calls were given. */
  reply: z.optional(z.object({ hash: z.number(), calls: z.number(), hasUsage: z.boolean() })),
  lastId: z.optional(text),
  /** The hash of each prompt's id, with the id of the entry before it. */
  prompts: z.array(z.tuple([z.number(), z.nullable(text)])),
  /** After a rewind: the entry that the next prompt follows. */
  rewoundTo: z.optional(z.nullable(text)),
  /** The last prompt, while nothing has followed it. */
  unanswered: z.optional(z.object({ id: text, time: number, isRemoved: flag })),
  /** While history is being stored again under new ids: the time of the last such message. */
  restatedAt: number,
});

export type GeminiState = z.infer<typeof geminiState>;

/** With every field, so that its layout never changes. */
export function emptyState(): GeminiState {
  // oxfmt-ignore
  return {
    sessionId: undefined, started: undefined, isSubagent: undefined, storesHistory: undefined,
    origin: undefined, summary: undefined, seen: [], openCalls: [], held: undefined, reply: undefined,
    lastId: undefined, prompts: [], rewoundTo: undefined, unanswered: undefined, restatedAt: undefined,
  };
}
