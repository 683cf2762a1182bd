// The stored form of a tail. A field may be added as optional; any other change needs a new checkpoint version and a
// migration.
import * as z from 'zod/mini';
import type { TranscriptEvent } from '../../../transforms/events.js';
import { asObject, isObject, type JsonObject } from '../../../transforms/json-fields.js';
import { readTime } from '../../../transforms/rules/time.js';
import { readerState, sessionStagesState } from '../../../transforms/state-schemas.js';
import type { SessionIdentity } from '../../read/session-ref.js';

const count = z.int().check(z.nonnegative());
const text = z.optional(z.string());
const number = z.optional(z.number());
const flag = z.optional(z.boolean());

const identity = z.object({ app: z.string(), agent: text, id: z.string(), started: number });

const sourceState = z.object({
  /** Of the source when it was last read to its end. */
  stamp: text,
  cursor: z.optional(
    z.object({
      file: z.optional(z.object({ inode: z.number(), offset: count, head: count, tail: count })),
      rows: z.optional(z.object({ generation: text, seq: z.number(), count, mark: number })),
    }),
  ),
  /** The reader's, at the cursor. */
  reader: z.optional(readerState),
  /** The session at the cursor. */
  session: z.optional(identity),
  /** The session that the source began with, should a rewrite cost it its header. */
  firstSession: z.optional(identity),
  /** Only ids were taken from it, so the stages have yet to see what it held. */
  isSkimmed: flag,
});

const feedState = z.object({
  session: identity,
  /** The hashed identities of the entries that need no delivery, packed. */
  delivered: z.string(),
  stages: z.optional(sessionStagesState),
  isBehind: flag,
  /** Since when no source has held the session. */
  goneSince: number,
  /** From version 1, which took all sessions with one id for the same: it stands for those that began by this time. */
  standsForUntil: number,
});

export const tailState = z.object({
  /** By source name. */
  sources: z.array(z.tuple([z.string(), sourceState])),
  sessions: z.array(feedState),
  /** Of the user's stages, and the events that they gave which were not yet taken. */
  stages: z.optional(z.record(z.string(), z.unknown())),
  pending: z.optional(z.array(z.custom<TranscriptEvent>(isObject))),
});

/** Version 1 named a session `agent/id`, and had no decoder's state. */
export function tailStateOfVersion1({ sources, sessions }: JsonObject): unknown {
  return {
    sources: pairsIn(sources)?.map(([name, { position, framing, session, firstSession, ...rest }]) => [
      name,
      {
        ...rest,
        cursor: position,
        reader: framing && { framing, decoder: { formats: {} } },
        session: identityOfKey(session),
        firstSession: identityOfKey(firstSession),
      },
    ]),
    sessions: pairsIn(sessions)?.map(([key, feed]) => {
      const { header, usage } = asObject(feed.stages) ?? {};
      const session = { ...identityOfKey(key), started: asObject(header)?.started };
      return { ...feed, session, standsForUntil: readTime(asObject(usage)?.lastTimestamp) ?? Date.now() };
    }),
  };
}

function pairsIn(list: unknown): [string, JsonObject][] | undefined {
  return z.array(z.tuple([z.string(), z.record(z.string(), z.unknown())])).safeParse(list).data;
}

function identityOfKey(key: unknown): SessionIdentity | undefined {
  if (typeof key !== 'string') return undefined;
  const slash = key.indexOf('/');
  return { app: 'openclaw', agent: key.slice(0, slash) || undefined, id: key.slice(slash + 1) };
}

export type SourceState = z.infer<typeof sourceState>;
export type FeedState = z.infer<typeof feedState>;
export type TailState = z.infer<typeof tailState>;
