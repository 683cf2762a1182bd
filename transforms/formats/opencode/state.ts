// The decoder's state, as checkpoints store it.
import * as z from 'zod/mini';
import type { Info, Part } from './fields.js';

const text = z.optional(z.string());
const isObject = (value: unknown): boolean => typeof value === 'object' && value !== null;

export const openCodeState = z.object({
  version: text,
  started: z.optional(z.number()),
  origin: text,
  isSubagent: z.optional(z.boolean()),
  /** The last message said that the user ran a command, which the next one holds. */
  awaitsCommand: z.optional(z.boolean()),
  /** The fields of the message whose `end` is still to come. */
  info: z.optional(z.custom<Info>(isObject)),
  parts: z.array(z.custom<Part>(isObject)),
});

export type OpenCodeState = z.infer<typeof openCodeState>;
