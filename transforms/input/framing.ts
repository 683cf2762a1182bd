import { SMALL_LINE_BYTES } from '../limits.js';
import { Framer, type FramerState } from './framer.js';
import { LineCutter, type LineSink } from './line-cutter.js';
import type { Damage } from './to-utf8.js';

export interface FramingState extends FramerState {
  /** An unfinished line, in base64. */
  partial?: string | undefined;
}

/** From UTF-8 in any chunks to the text of records. */
export class Framing {
  readonly #framer: Framer;
  readonly #cutter: LineCutter;

  /** `lines` may stand in front of the framer, and pass on only some lines. `partial` is from a stored state. */
  constructor(framer: Framer, lines: LineSink = framer, partial?: string) {
    this.#framer = framer;
    this.#cutter = new LineCutter(lines, SMALL_LINE_BYTES);
    if (partial) this.write(Buffer.from(partial, 'base64'));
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
