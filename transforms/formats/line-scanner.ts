import { isUtf8 } from 'node:buffer';
import { scannedShape } from '../fields/scanned.js';
import { scanner } from '../fields/scanner.js';
import { Span } from '../fields/span.js';
import type { Framer } from '../input/framer.js';
import { NEWLINE, type LineSink } from '../input/line-cutter.js';
import type { JsonObject } from '../json-fields.js';
import type { Decoder, Scanning } from './decoder.js';

/**
 * Gives the decoder each line's fields straight from its bytes. Any line that is not one valid record of the current
 * format goes to the framer, and is parsed.
 */
export class LineScanner implements LineSink {
  readonly #framer: Framer;
  readonly #decoder: Decoder;
  readonly #scanning: Scanning;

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
      start = this.#scan(start, end);
      const blank = start;
      while (start < end && bytes[start] === NEWLINE) start++;
      if (start > blank) this.#framer.skipLines(start - blank);
      else if (start < end) this.#framer.lines(bytes.subarray(start, (start = bytes.indexOf(NEWLINE, start) + 1)));
    }
  }

  longLine(piece: Buffer): void {
    this.#framer.longLine(piece);
  }

  /** Takes lines for as long as it can, and returns where it stopped. */
  #scan(start: number, end: number): number {
    const [decoder, framer] = [this.#decoder, this.#framer];
    const { current: format, onInput } = decoder;
    if (!format?.fields || !framer.isBetweenRecords) return start;
    const { id, project } = scannedShape(format.fields, format.isLazy ? this.#scanning : 'values');
    const { wasm } = scanner();
    const { entriesKey } = format;
    const core = decoder.coreOf(format);
    let { line } = framer;
    for (let next; start < end && (next = wasm.scanLine(start, id)) !== 0; start = next) {
      const fields = project(0);
      try {
        if (!format.recognizes(fields, true)) break;
      } catch {
        // The decoder asks again of the parsed line, and reports it.
        break;
      }
      if (entriesKey !== undefined && (fields as JsonObject)[entriesKey] !== undefined) break;
      decoder.line = ++line;
      onInput?.({ record: new Span(start, next, false) });
      core.write(fields);
    }
    framer.skipLines(line - framer.line);
    return start;
  }
}
