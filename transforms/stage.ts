// A stage is a synchronous core with no I/O. This file holds its shape, and the Transform around it.
import { Transform, type TransformCallback } from 'node:stream';
import { toCheckpoint, type Checkpoint } from './checkpoint.js';
import type { TranscriptEvent } from './events.js';

export type Emit<Output> = (output: Output) => void;

export interface StageCore<Input = TranscriptEvent, State = unknown> {
  write: (input: Input) => void;
  /** The input has ended for good. */
  finish?: (() => void) | undefined;
  /** Plain JSON, from which a new core can resume. */
  state?: (() => State) | undefined;
}

/** A core that has all three parts. */
export interface Stage<Input, State> extends StageCore<Input, State> {
  finish: () => void;
  state: () => State;
}

export interface StageOptions {
  /** Resumes from here. */
  checkpoint?: Checkpoint | undefined;
  /** The end of the input is only a pause: nothing is flushed and no summary is given. */
  suspend?: boolean | undefined;
}

// oxlint-disable-next-line typescript/no-explicit-any -- with no argument, it stands for a stream of anything
export interface StageStream<Output = any> extends Transform {
  /** The state after all the input consumed so far. */
  checkpoint(): Checkpoint;
  [Symbol.asyncIterator](): NodeJS.AsyncIterator<Output>;
}

export function stageStream<Input, Output>(
  name: string,
  create: (emit: Emit<Output>) => StageCore<Input>,
  { suspend }: StageOptions,
): StageStream<Output> {
  const core = create((output) => stream.push(output));
  const stream: Transform = new Transform({
    objectMode: true,
    transform: (input: Input, _encoding, done) => attempt(() => core.write(input), done),
    flush: (done) => (suspend ? done() : attempt(() => core.finish?.(), done)),
  });
  return Object.assign(stream, { checkpoint: () => toCheckpoint(name, core.state?.()) });
}

export function attempt(work: () => void, done: TransformCallback): void {
  try {
    work();
  } catch (error) {
    return done(error as Error);
  }
  done();
}
