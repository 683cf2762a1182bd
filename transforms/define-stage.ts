// Stages from events to events, ours and users' alike: as a Transform, or fused into a reader with `stages`.
import { restoreState, validateState, type StateSchema } from './checkpoint.js';
import type { TranscriptEvent } from './events.js';
import { stageStream, type Emit, type Stage, type StageCore, type StageOptions, type StageStream } from './stage.js';

export interface StageDefinition<State = unknown, Options = object> {
  /** Names its state in a checkpoint. */
  name: string;
  /** Validates the state of a checkpoint before `create` gets it. */
  stateSchema?: StateSchema<State> | undefined;
  /** `state` is undefined unless it resumes from a checkpoint. */
  create: (
    emit: Emit<TranscriptEvent>,
    state: State | undefined,
    options: Options,
  ) => StageCore<TranscriptEvent, State>;
}

export type StageFactory<Options = object> = (options?: Options & StageOptions) => StageStream<TranscriptEvent>;

/** What `defineStage` returned, or a stream that it made, which carries that stream's options. */
export type StageLike = (() => StageStream<TranscriptEvent>) | StageStream<TranscriptEvent>;

/** The states of fused stages, by name. */
export type FusedState = Record<string, unknown>;

interface Fusable {
  name: string;
  create(emit: Emit<TranscriptEvent>, state: unknown): StageCore;
}

/** In the global registry, so that a stage works with another copy of this package, such as the CLI's bundle. */
const FUSABLE = Symbol.for('clawparse.stage');

/** Makes a Transform with a checkpoint from a synchronous core. */
export function defineStage<State = unknown, Options = object>(
  definition: StageDefinition<State, Options>,
): StageFactory<Options> {
  const { name, stateSchema, create } = definition;
  if (typeof name !== 'string' || name === '' || typeof create !== 'function') {
    throw new TypeError('defineStage() needs a `name` and a `create` function.');
  }

  function fusable(options: Options): Fusable {
    return {
      name,
      create: (emit, state) =>
        create(emit, state === undefined ? undefined : validateState(name, stateSchema, state), options),
    };
  }

  return (options = {} as Options & StageOptions) => {
    const state = restoreState(name, stateSchema, options.checkpoint);
    const open = (emit: Emit<TranscriptEvent>): StageCore => refusingText(name, create(emit, state, options));
    return Object.assign(stageStream(name, open, options), { [FUSABLE]: fusable(options) });
  };
}

/** Chains the stages' cores, in order. A stage that the stored state does not name starts afresh. */
export function fuseStages(
  stages: readonly StageLike[],
  emit: Emit<TranscriptEvent>,
  stored: FusedState = {},
): Stage<TranscriptEvent, FusedState | undefined> {
  const cores = new Map<string, StageCore>();
  const outputs: Emit<TranscriptEvent>[] = [];
  for (const [at, stage] of stages.entries()) {
    const fusable = ((typeof stage === 'function' ? stage() : stage) as { [FUSABLE]?: Fusable } | undefined)?.[FUSABLE];
    if (!fusable) throw new TypeError(`stages[${at}] is not a stage. Make one with defineStage().`);
    let key = fusable.name;
    for (let copy = 2; cores.has(key); copy++) key = `${fusable.name}#${copy}`;
    const state = Object.hasOwn(stored, key) ? stored[key] : undefined;
    const core = fusable.create((event) => outputs[at + 1]!(event), state);
    cores.set(key, core);
    outputs.push((event) => core.write(event));
  }
  outputs.push(emit);
  return {
    write: outputs[0]!,
    finish: () => cores.forEach((core) => core.finish?.()),
    state: () =>
      cores.size === 0 ? undefined : Object.fromEntries([...cores].map(([key, core]) => [key, core.state?.()])),
  };
}

/** Copies each event, for a core that mutates it. Mutating in place is safe only where the decoder has just made the event. */
export function onCopies<State>(core: Stage<TranscriptEvent, State>): Stage<TranscriptEvent, State> {
  return { ...core, write: (event) => core.write(Object.assign({}, event)) };
}

function refusingText(name: string, core: StageCore): StageCore {
  return {
    write(event) {
      if (typeof event !== 'object' || ArrayBuffer.isView(event)) {
        throw new TypeError(
          `${name}() takes events, not text. Put splitLines() and decodeLines() before it, or createPipeline().`,
        );
      }
      core.write(event);
    },
    finish: () => core.finish?.(),
    state: () => core.state?.(),
  };
}
