// The stored form of a tail's state. It is terse, since it has two records for every session of a store. A field may
// be added as optional; any other change needs a new checkpoint version and a migration.
import * as z from 'zod/mini';
import { openCheckpoint, parseState, toCheckpoint, type Checkpoint } from '../../../transforms/checkpoint.js';
import type { TranscriptEvent } from '../../../transforms/events.js';
import { asObject, defined, isObject, type JsonObject } from '../../../transforms/json-fields.js';
import { PROMPT_ORIGINS } from '../../../transforms/rules/prompt.js';
import { readTime } from '../../../transforms/rules/time.js';
import { readerState, type ReaderState } from '../../../transforms/state-schemas.js';
import type { SessionIdentity } from '../../parts/session-ref.js';
import { fileCursorIn } from '../../sources/file/file-cursor.js';
import { packStages } from './packed-stages.js';
import type { SourceState, TailState } from './state.js';

const NAME = 'tail';

const count = z.int().check(z.nonnegative());
const text = z.optional(z.string());
const number = z.optional(z.number());
const flag = z.optional(z.boolean());

const storedSource = z.object({
  /** How many characters its name shares with the one before, and the rest. */
  name: z.tuple([count, z.string()]),
  stamp: text,
  /** A file's inode, offset, head and tail. */
  file: z.optional(z.tuple([z.number(), count, count, count])),
  /** The cursor of any other kind of source. */
  cursor: z.optional(z.custom<object>(isObject)),
  /** Only read: where earlier releases kept a database's cursor. */
  rows: z.optional(z.custom<object>(isObject)),
  /** Just the lines read, for OpenClaw's format between records. */
  reader: z.optional(z.union([count, readerState])),
  /** Places in `sessions`: at the cursor, and at the start if that is another. */
  at: z.optional(count),
  first: z.optional(count),
  /** `hasOnlyIds`, under the key that it was released with. */
  isSkimmed: flag,
  /** Earlier releases did not say, so it is taken to be true of a source that was read and has a `reader` state. */
  isHolding: flag,
});

const storedSession = z.object({
  /** Absent for OpenClaw. */
  app: text,
  agent: text,
  id: z.string(),
  started: number,
  delivered: z.string(),
  stages: text,
  openedBy: z.optional(z.enum(PROMPT_ORIGINS)),
  isBehind: flag,
  goneSince: number,
  standsForUntil: number,
  lacksRepeats: flag,
});

const storedTail = z.object({
  sources: z.array(storedSource),
  sessions: z.array(storedSession),
  stages: z.optional(z.record(z.string(), z.unknown())),
  pending: z.optional(z.array(z.custom<TranscriptEvent>(isObject))),
});

const DEFAULT_APP = 'openclaw';

export function checkpointOf({ sources, sessions, stages, pending }: TailState): Checkpoint {
  const places = new Map(sessions.map(({ session }, at) => [session, at]));
  let before = '';
  const stored: z.infer<typeof storedTail> = {
    sources: sources.map(([name, { stamp, cursor, reader, session, firstSession, hasOnlyIds, isHolding = false }]) => {
      let shared = 0;
      while (shared < name.length && name[shared] === before[shared]) shared++;
      before = name;
      const file = fileCursorIn(cursor);
      const storedReader = reader && (isAtRest(reader) ? reader.framing.line : asJson(reader));
      return defined({
        name: [shared, name.slice(shared)],
        stamp,
        file: file && [file.inode, file.offset, file.head, file.tail],
        cursor: file || !cursor ? undefined : asJson(cursor),
        reader: storedReader,
        at: session && places.get(session),
        first: firstSession && firstSession !== session ? places.get(firstSession) : undefined,
        isSkimmed: hasOnlyIds,
        isHolding: isHolding === isHoldingByDefault(storedReader, hasOnlyIds) ? undefined : isHolding,
      });
    }),
    sessions: sessions.map(({ session: { app, agent, id, started }, ...feed }) =>
      defined({ app: app === DEFAULT_APP ? undefined : app, agent, id, started, ...feed }),
    ),
    ...asJson({ stages, pending }),
  };
  // Not through `toCheckpoint`, which would copy it all again.
  return { ...toCheckpoint(NAME, null), state: stored };
}

export function stateIn(checkpoint: Checkpoint | undefined): TailState | undefined {
  if (checkpoint === undefined) return undefined;
  // Too large to copy whole. Each stage copies its own part.
  const stored = parseState(NAME, storedTail, openCheckpoint(NAME, checkpoint, fromVersion1));
  const sessions = stored.sessions.map(({ app = DEFAULT_APP, agent, id, started, ...feed }) => ({
    session: { app, agent, id, started },
    ...feed,
  }));
  const sessionAt = (place = -1): SessionIdentity | undefined => sessions[place]?.session;
  let name = '';
  const sources = stored.sources.map(
    ({ stamp, file, rows, reader, at, first, isSkimmed: hasOnlyIds, ...source }): [string, SourceState] => {
      name = name.slice(0, source.name[0]) + source.name[1];
      const cursor = file
        ? { file: { inode: file[0], offset: file[1], head: file[2], tail: file[3] } }
        : structuredClone(source.cursor ?? (rows && { rows }));
      const state = { stamp, cursor, session: sessionAt(at), firstSession: sessionAt(first ?? at), hasOnlyIds };
      const { isHolding = isHoldingByDefault(reader, hasOnlyIds) } = source;
      return [name, { ...state, isHolding, reader: typeof reader === 'number' ? atRest(reader) : reader }];
    },
  );
  return { sources, sessions, stages: stored.stages, pending: structuredClone(stored.pending) };
}

function isHoldingByDefault(reader: number | ReaderState | undefined, hasOnlyIds: boolean | undefined): boolean {
  return typeof reader === 'object' && !hasOnlyIds;
}

const AT_REST = { current: 'openclaw', formats: { openclaw: { isInTrajectory: false } } };

function atRest(line: number): ReaderState {
  return { framing: { line }, decoder: AT_REST };
}

function isAtRest({ framing, decoder: { current, formats } }: ReaderState): boolean {
  return JSON.stringify([framing, { current, formats }]) === JSON.stringify([{ line: framing.line }, AT_REST]);
}

function asJson<Value>(value: Value): Value {
  return JSON.parse(JSON.stringify(value)) as Value;
}

/** Version 1 named a session `agent/id`, and had no decoder's state. */
function fromVersion1(state: JsonObject): unknown {
  const pairs = z.array(z.tuple([z.string(), z.record(z.string(), z.unknown())]));
  const [sources, sessions] = [pairs.safeParse(state.sources).data, pairs.safeParse(state.sessions).data];
  const places = new Map<unknown, number>(sessions?.map(([key], at) => [key, at]));
  return {
    sources: sources?.map(([name, { stamp, position, framing, session, firstSession, isSkimmed }]) => {
      const { file, rows } = asObject(position) ?? {};
      return {
        name: [0, name],
        stamp,
        file: isObject(file) ? [file.inode, file.offset, file.head, file.tail] : undefined,
        rows,
        reader: framing && { framing, decoder: { formats: {} } },
        at: places.get(session),
        first: places.get(firstSession),
        isSkimmed,
        isHolding: false,
      };
    }),
    sessions: sessions?.map(([key, { stages, ...feed }]) => {
      const { header, usage } = asObject(stages) ?? {};
      const { started, openedBy } = asObject(header) ?? {};
      const [agent, id] = [key.slice(0, key.indexOf('/')) || undefined, key.slice(key.indexOf('/') + 1)];
      const standsForUntil = readTime(asObject(usage)?.lastTimestamp) ?? Date.now();
      const packed = stages ? { stages: packStages(stages), lacksRepeats: true } : {};
      return { ...feed, agent, id, started, openedBy, ...packed, standsForUntil };
    }),
  };
}
