// The envelope around a stage's state, and the migrations from earlier format versions.
import { isObject, type JsonObject } from './json-fields.js';

const CHECKPOINT_VERSION = 2;

/** Plain JSON. Only `version` and `stage` are for reading: `state` is the stage's own. */
export interface Checkpoint {
  version: number;
  stage: string;
  state: unknown;
}

/** Validates a stored state. Any zod schema is one. */
export interface StateSchema<State> {
  safeParse(value: unknown): { success: true; data: State } | { success: false };
}

export function toCheckpoint(stage: string, state: unknown): Checkpoint {
  return { version: CHECKPOINT_VERSION, stage, state: JSON.parse(JSON.stringify(state ?? null)) };
}

type Migration = (state: JsonObject) => unknown;

/** `fromVersion1` migrates a state whose shape has changed since that version. */
export function restoreState<State>(
  name: string,
  schema: StateSchema<State> | undefined,
  checkpoint: unknown,
  fromVersion1?: Migration,
): State | undefined {
  if (checkpoint === undefined) return undefined;
  return validateState(name, schema, openCheckpoint(name, checkpoint, fromVersion1));
}

/** Its state, in today's shape but not yet validated. */
export function openCheckpoint(name: string, checkpoint: unknown, fromVersion1: Migration = (state) => state): unknown {
  if (!isObject(checkpoint) || checkpoint.stage !== name) {
    throw new TypeError(`This is not a checkpoint of ${name}(). Pass what its own checkpoint() returned.`);
  }
  const { version, state } = checkpoint;
  if (version !== 1 && version !== CHECKPOINT_VERSION) {
    const found = JSON.stringify(version);
    throw new TypeError(`The checkpoint has format version ${found}, which this clawparse cannot read. Upgrade it.`);
  }
  return version === 1 && isObject(state) ? fromVersion1(state) : state;
}

/** A copy, so that a checkpoint can be used again. With no schema, the state is taken on trust. */
export function validateState<State>(name: string, schema: StateSchema<State> | undefined, state: unknown): State {
  return structuredClone(schema ? parseState(name, schema, state) : (state ?? undefined)) as State;
}

export function parseState<State>(name: string, schema: StateSchema<State>, state: unknown): State {
  const result = schema.safeParse(state);
  if (!result.success) throw new TypeError(`The checkpoint of ${name}() is damaged.`);
  return result.data;
}
