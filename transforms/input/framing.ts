import { SMALL_LINE_BYTES } from '../limits.js';
import { Framer, type FramerSink, type FramerState } from './framer.js';
import { LineCutter, type LineSink } from './line-cutter.js';
import type { Damage } from './to-utf8.js';

export interface FramingState extends FramerState {
  /** An unfinished line, in base64. */
  partial?: string | undefined;
}

/** Makes what stands in front of a framer, and may give some lines to the framer's sink itself. */
export type Intercept = (framer: Framer, sink: FramerSink) => LineSink;

export function createFraming(
  sink: FramerSink,
  keepsImages: boolean | undefined,
  state?: FramingState,
  intercept?: Intercept,
): Framing {
  const framer = new Framer(sink, keepsImages, state);
  const framing = new Framing(framer, intercept?.(framer, sink));
  if (state?.partial) framing.write(Buffer.from(state.partial, 'base64'));
  return framing;
}

/** From UTF-8 in any chunks to the text of records. */
export class Framing {
  readonly #framer: Framer;
  readonly #cutter: LineCutter;

  /** `lines` may stand in front of the framer, and pass on only some lines. */
  constructor(framer: Framer, lines: LineSink = framer) {
    this.#framer = framer;
    this.#cutter = new LineCutter(lines, SMALL_LINE_BYTES);
  }

  get isBetweenRecords(): boolean {
    return this.#cutter.isBetweenLines && this.#framer.isBetweenRecords;
  }

  write(input: Buffer | Damage): void {
    if (Buffer.isBuffer(input)) return this.#cutter.write(input);
    this.#cutter.finish();
    this.#framer.breakOff(input);
  }

  finish(): void {
    this.#cutter.finish();
    this.#framer.finish();
  }

  state(): FramingState {
    return { ...this.#framer.state(), partial: this.#cutter.state() || undefined };
  }
}
