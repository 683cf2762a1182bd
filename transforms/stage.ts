// A stage is a synchronous core with no I/O. This file holds its shape, and the stream around it.
import { Transform, type TransformCallback } from 'node:stream';
import type { TranscriptEvent } from './events.js';
import { isObject } from './json-fields.js';

export type Emit<Output> = (output: Output) => void;

export interface Stage<Input, State> {
  write: (input: Input) => void;
  /** The input has ended for good. */
  finish: () => void;
  /** Plain JSON, which later writes leave as it is. */
  state: () => State;
}

const CHECKPOINT_VERSION = 1;

/** Plain JSON. Only `version` and `stage` are for reading: `state` is the stage's own. */
export interface Checkpoint {
  version: number;
  stage: string;
  state: unknown;
}

export interface StageOptions {
  /** Carries on from here. */
  checkpoint?: Checkpoint | undefined;
  /** The end of the input is only a pause: nothing is flushed and no summary is given. */
  suspend?: boolean | undefined;
}

export interface StageStream extends Transform {
  /** The state after all the input consumed so far. */
  checkpoint(): Checkpoint;
}

export interface StageDefinition<Input, Output, State> {
  name: string;
  stateSchema: StateSchema<State>;
  create: (emit: Emit<Output>, state: State | undefined) => Stage<Input, State>;
}

interface StateSchema<State> {
  safeParse(value: unknown): { success: true; data: State } | { success: false };
}

export function stageStream<Input, Output, State>(
  { name, stateSchema, create }: StageDefinition<Input, Output, State>,
  options: StageOptions,
): StageStream {
  const stage = create((output) => stream.push(output), restoreState(name, stateSchema, options.checkpoint));
  const stream: Transform = new Transform({
    objectMode: true,
    transform: (input: Input, _encoding, done) => attempt(() => stage.write(input), done),
    flush: (done) => (options.suspend ? done() : attempt(stage.finish, done)),
  });
  return Object.assign(stream, { checkpoint: () => toCheckpoint(name, stage.state()) });
}

type EventStageFactory<State> = StageDefinition<TranscriptEvent, TranscriptEvent, State>['create'];

/** For a core that writes on its input. That is quicker where it follows the decoder, but a user's events are theirs. */
export function onCopies<State>(create: EventStageFactory<State>): EventStageFactory<State> {
  return (emit, state) => {
    const stage = create(emit, state);
    return { ...stage, write: (event) => stage.write(Object.assign({}, event)) };
  };
}

/** The stream of a stage from events to events. */
export function eventStream<State>(
  name: string,
  stateSchema: StateSchema<State>,
  create: EventStageFactory<State>,
  options: StageOptions,
): StageStream {
  function createChecked(emit: Emit<TranscriptEvent>, state: State | undefined): Stage<TranscriptEvent, State> {
    const stage = create(emit, state);
    function write(event: TranscriptEvent): void {
      if (typeof event !== 'object' || Buffer.isBuffer(event)) {
        throw new TypeError(`${name}() takes events, not text. Put splitLines() and decodeLines() before it.`);
      }
      stage.write(event);
    }
    return { ...stage, write };
  }
  return stageStream({ name, stateSchema, create: createChecked }, options);
}

export function toCheckpoint(stage: string, state: unknown): Checkpoint {
  return { version: CHECKPOINT_VERSION, stage, state: JSON.parse(JSON.stringify(state)) };
}

export function restoreState<State>(name: string, schema: StateSchema<State>, checkpoint: unknown): State | undefined {
  if (checkpoint === undefined) return undefined;
  if (!isObject(checkpoint) || checkpoint.stage !== name) {
    throw new TypeError(`This is not a checkpoint of ${name}(). Pass what its own checkpoint() returned.`);
  }
  if (checkpoint.version !== CHECKPOINT_VERSION) {
    const version = JSON.stringify(checkpoint.version);
    throw new TypeError(`The checkpoint has format version ${version}, which this clawparse cannot read. Upgrade it.`);
  }
  const state = schema.safeParse(checkpoint.state);
  if (!state.success) throw new TypeError(`The checkpoint of ${name}() is damaged.`);
  return state.data;
}

export function attempt(work: () => void, done: TransformCallback): void {
  try {
    work();
  } catch (error) {
    return done(error as Error);
  }
  done();
}
