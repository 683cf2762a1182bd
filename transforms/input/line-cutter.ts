import { MIB } from '../limits.js';

export const NEWLINE = 0x0a;

export interface LineSink {
  /** One or more whole lines, each with its newline. The bytes are valid only during the call. */
  lines(bytes: Buffer): void;
  /** The next piece of a line past the limit. Its last piece ends with the newline. */
  longLine(piece: Buffer): void;
}

const LINE_END = Buffer.from('\n');

/** Cuts bytes at newlines, in time linear in the length of a line: pieces are held as a list and joined once. */
export class LineCutter {
  readonly #sink: LineSink;
  readonly #limit: number;
  #pieces: Buffer[] = [];
  #held = 0;
  #isInLongLine = false;

  constructor(sink: LineSink, limit: number) {
    this.#sink = sink;
    this.#limit = limit;
  }

  get isBetweenLines(): boolean {
    return this.#held === 0 && !this.#isInLongLine;
  }

  write(chunk: Buffer): void {
    // Only a line that is held can then pass the limit, however the input is chunked.
    const step = Math.min(MIB, this.#limit);
    if (chunk.length <= step) return this.#cut(chunk);
    for (let at = 0; at < chunk.length; at += step) this.#cut(chunk.subarray(at, at + step));
  }

  /** Ends a last line that has no newline. */
  finish(): void {
    if (!this.isBetweenLines) this.#continueLine(LINE_END, true);
  }

  /** The unfinished line, in base64. */
  state(): string {
    if (this.#isInLongLine) throw new Error('Cannot take a checkpoint inside an oversized line. Cut at a line end.');
    return Buffer.concat(this.#pieces).toString('base64');
  }

  #cut(chunk: Buffer): void {
    const end = chunk.lastIndexOf(NEWLINE) + 1;
    let start = 0;
    if (end > 0 && !this.isBetweenLines) {
      start = chunk.indexOf(NEWLINE) + 1;
      this.#continueLine(chunk.subarray(0, start), true);
    }
    if (end > start) this.#sink.lines(end - start === chunk.length ? chunk : chunk.subarray(start, end));
    // A copy, since callers may read into the same buffer again.
    if (end < chunk.length) this.#continueLine(Buffer.from(chunk.subarray(end)), false);
  }

  #continueLine(piece: Buffer, isLast: boolean): void {
    this.#pieces.push(piece);
    this.#held += piece.length;
    const isLong = this.#isInLongLine || this.#held - (isLast ? 1 : 0) > this.#limit;
    if (!isLong && !isLast) return;
    const pieces = this.#pieces;
    this.#pieces = [];
    this.#held = 0;
    this.#isInLongLine = !isLast;
    if (isLong) for (const held of pieces) this.#sink.longLine(held);
    else this.#sink.lines(Buffer.concat(pieces));
  }
}
