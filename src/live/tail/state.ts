// The stored form of a tail, checkpoint format version 1. A field may be added as optional; any other change needs
// a new version and a migration.
import * as z from 'zod';
import { sessionStagesState, framingState } from '../../../transforms/state-schemas.js';

const count = z.int().nonnegative();

const cursorState = z.object({
  /** Of the source when it was last read to its end. */
  stamp: z.string().optional(),
  position: z
    .object({
      file: z.object({ inode: z.number(), offset: count, head: count, tail: count }).optional(),
      rows: z.object({ generation: z.string().optional(), seq: z.number(), count }).optional(),
    })
    .optional(),
  framing: framingState.optional(),
  /** The session at the position. */
  session: z.string().optional(),
  /** The session that the source began with, should a rewrite cost it its header. */
  firstSession: z.string().optional(),
  /** Only ids were taken from it, so the stages have yet to see what it held. */
  isSkimmed: z.boolean().optional(),
});

const feedState = z.object({
  /** The hashed identities of the entries that need no delivery, packed. */
  delivered: z.string(),
  stages: sessionStagesState.optional(),
  isBehind: z.boolean().optional(),
  /** Since when no source has held the session. */
  goneSince: z.number().optional(),
});

export const tailState = z.object({
  /** By source name. */
  sources: z.array(z.tuple([z.string(), cursorState])),
  /** By agent and session id. */
  sessions: z.array(z.tuple([z.string(), feedState])),
});

export type CursorState = z.infer<typeof cursorState>;
export type FeedState = z.infer<typeof feedState>;
export type TailState = z.infer<typeof tailState>;
