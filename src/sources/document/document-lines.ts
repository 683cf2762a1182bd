import { isDocument } from '../../../transforms/formats/decoder.js';
import { Framer } from '../../../transforms/input/framer.js';
import { Framing } from '../../../transforms/input/framing.js';
import { NEWLINE, type LineSink } from '../../../transforms/input/line-cutter.js';
import { noticeLine } from '../../../transforms/input/notice.js';
import type { Damage } from '../../../transforms/input/to-utf8.js';
import { tryParse } from '../../../transforms/json-fields.js';

const SPACE = 0x20;
const COMMA = 0x2c;
const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;

/** From a document's bytes to JSON lines. Blank lines keep each record on the line that it began on. */
export class DocumentLines implements LineSink {
  readonly #framer: Framer;
  readonly #framing: Framing;
  #output: Buffer[] = [];
  #linesGiven = 0;
  #notices = 0;

  constructor() {
    this.#framer = new Framer(
      {
        isDocument,
        text: (text, line) => this.#give(Buffer.from(`${text}\n`), line),
        report: (code, line, message) => {
          this.#notices++;
          this.#give(Buffer.from(`${noticeLine({ code, message })}\n`), line);
        },
      },
      true,
    );
    this.#framing = new Framing(this.#framer, this);
  }

  /** Returns the lines that this input completes. It mutates the input. */
  write(input: Buffer | Damage): Buffer {
    this.#framing.write(input);
    return this.#take();
  }

  finish(): { lines: Buffer; isDamaged: boolean } {
    const notices = this.#notices;
    this.#framing.finish();
    return { lines: this.#take(), isDamaged: this.#notices > notices };
  }

  lines(bytes: Buffer): void {
    for (let start = 0; start < bytes.length;) {
      const end = this.#framer.isBetweenEntries ? this.#joinEntry(bytes, start) : start;
      if (end > start) start = end;
      else this.#frame(bytes.subarray(start, (start = bytes.indexOf(NEWLINE, start) + 1)));
    }
  }

  longLine(piece: Buffer): void {
    this.#framer.longLine(piece);
  }

  /** The framer passes a one-line document on unread. A damaged one must be taken apart, for its good entries. */
  #frame(line: Buffer): void {
    const isOneLine = this.#framer.line === 0 && line[0] === OPEN_BRACE && line.at(-2) === CLOSE_BRACE;
    if (isOneLine && tryParse(line.toString()) === undefined) this.#framer.longLine(line);
    else this.#framer.lines(line);
  }

  /**
   * An entry that is indented as `JSON.stringify` does it needs no parsing to become one line, and the decoder validates
   * it. Returns where it ends, or `start` to leave it to the framer.
   */
  #joinEntry(bytes: Buffer, start: number): number {
    let brace = start;
    while (bytes[brace] === SPACE) brace++;
    if (bytes[brace] !== OPEN_BRACE || bytes[brace + 1] !== NEWLINE) return start;
    const indent = brace - start;
    const newlines = [brace + 1];
    let margin = brace + 2 + indent;
    for (; bytes[margin] === SPACE; margin = newlines.at(-1)! + 1 + indent) {
      const next = bytes.indexOf(NEWLINE, margin - indent);
      if (next < margin) return start;
      newlines.push(next);
    }
    const end = margin + (bytes[margin + 1] === COMMA ? 2 : 1);
    if (bytes[margin] !== CLOSE_BRACE || bytes[end] !== NEWLINE || bytes.indexOf(NEWLINE, margin - indent) < end)
      return start;

    for (const at of newlines) bytes[at] = SPACE;
    bytes[margin + 1] = NEWLINE;
    this.#give(bytes.subarray(brace, margin + 2), this.#framer.line + 1);
    this.#framer.skipLines(newlines.length + 1);
    return end + 1;
  }

  #give(record: Buffer, line: number): void {
    const blank = Math.max(0, line - 1 - this.#linesGiven);
    if (blank > 0) this.#output.push(Buffer.allocUnsafe(blank).fill(NEWLINE));
    this.#output.push(record);
    this.#linesGiven += blank + 1;
  }

  #take(): Buffer {
    return Buffer.concat(this.#output.splice(0));
  }
}
