import { isUtf8 } from 'node:buffer';
import { scannedShape, type ScannedShape } from '../fields/scanned.js';
import { scanner } from '../fields/scanner.js';
import { Span } from '../fields/span.js';
import type { Framer } from '../input/framer.js';
import { NEWLINE, type LineSink } from '../input/line-cutter.js';
import type { Decoder, Scanning } from './decoder.js';
import type { AnyFormat } from './format.js';

const OPEN_BRACE = 0x7b;
const CARRIAGE_RETURN = 0x0d;

/**
 * Gives the decoder each line's fields straight from its bytes. Any line that is not one valid record of the current
 * format goes to the framer, and is parsed.
 */
export class LineScanner implements LineSink {
  readonly #framer: Framer;
  readonly #decoder: Decoder;
  readonly #scanning: Scanning;
  #format: AnyFormat | undefined;
  #shape: ScannedShape | undefined;

  constructor(framer: Framer, decoder: Decoder, scanning: Scanning) {
    this.#framer = framer;
    this.#decoder = decoder;
    this.#scanning = scanning;
  }

  lines(lines: Buffer): void {
    const { bytes } = scanner();
    // Decoding replaces what is not UTF-8, which a span would keep.
    let start = isUtf8(lines) ? scanner().place(lines) : 0;
    if (start === 0) return this.#framer.lines(lines);
    for (const end = start + lines.length; start < end;) {
      let next = this.#scan(bytes, start);
      if (next === 0) this.#framer.lines(bytes.subarray(start, (next = bytes.indexOf(NEWLINE, start) + 1)));
      start = next;
    }
  }

  longLine(piece: Buffer): void {
    this.#framer.longLine(piece);
  }

  /** Returns where the next line begins, or 0 if it has left this one alone. */
  #scan(bytes: Buffer, start: number): number {
    const decoder = this.#decoder;
    const format = decoder.current;
    if (format !== this.#format) {
      this.#format = format;
      this.#shape = format?.fields && scannedShape(format.fields, format.isLazy ? this.#scanning : 'values');
    }
    if (!this.#shape || bytes[start] !== OPEN_BRACE || !this.#framer.isBetweenRecords) return 0;

    const end = scanner().wasm.scan(start, this.#shape.id);
    const newline = bytes[end] === CARRIAGE_RETURN ? end + 1 : end;
    if (end === 0 || bytes[newline] !== NEWLINE) return 0;
    const fields = this.#shape.project(0);
    if (!format!.recognizes(fields, true)) return 0;

    this.#framer.skipLines(1);
    decoder.onInput?.({ record: new Span(start, end, false, scanner().generation) });
    decoder.fields(fields, format!, this.#framer.line);
    return newline + 1;
  }
}
