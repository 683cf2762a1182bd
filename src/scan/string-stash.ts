// Most of a transcript is text that no rule reads. The stash keeps it out of `JSON.parse` and `JSON.stringify`: a short
// ticket goes through the reader in its place. It serves the CLI's pipe and the extracts, and never a stage or a format
// of a user's: none of those may see a ticket.
import { isUtf8 } from 'node:buffer';
import type { Decoder } from '../../transforms/formats/decoder.js';
import { openClawFormat } from '../../transforms/formats/openclaw/index.js';
import { hasUnreadText, UNREAD_KEYS } from '../../transforms/formats/openclaw/unread-text.js';
import type { Framer } from '../../transforms/input/framer.js';
import { NEWLINE, type LineSink } from '../../transforms/input/line-cutter.js';
import { parseRecord } from '../../transforms/input/parse-line.js';
import type { JsonObject } from '../../transforms/json-fields.js';
import { MIB } from '../../transforms/limits.js';
import type { Texts } from '../../transforms/rules/texts.js';
import { growTo, instantiate, nextPage, PAGE_BYTES, type Constants, type Instance } from './wasm.js';

interface Exports extends Instance, Constants<'MARK' | 'NEXT_LINE'> {
  stashKey(key: number, length: number): void;
  stashStrings(start: number, out: number): number;
  restoreStrings(start: number, end: number, out: number, limit: number, isJson: boolean): number;
}

/** Of each of three areas: the lines, text with tickets, and text without. */
const AREA_BYTES = 2 * MIB;

export class StringStash implements Texts {
  readonly #wasm = instantiate<Exports>();
  readonly #lines = nextPage(this.#wasm.FREE_MEMORY.value);
  readonly #ticketed = this.#lines + AREA_BYTES;
  readonly #restored = this.#ticketed + AREA_BYTES;
  readonly #bytes: Buffer;
  readonly #nextLine: Int32Array;
  /** DEL, which JSON does not escape and text seldom holds, then characters that no input can foresee. */
  readonly #mark = `\x7f${Math.floor(Math.random() * 36 ** 7)
    .toString(36)
    .padStart(7, '0')}`;
  readonly #ticket = new RegExp(`${this.#mark}[a-p]{12}`, 'g');
  #linesEnd = this.#lines;

  constructor() {
    const wasm = this.#wasm;
    growTo(wasm, this.#restored + AREA_BYTES + PAGE_BYTES);
    this.#bytes = Buffer.from(wasm.memory.buffer);
    this.#nextLine = new Int32Array(wasm.memory.buffer, wasm.NEXT_LINE.value, 1);
    this.#bytes.write(this.#mark, wasm.MARK.value);
    for (const key of UNREAD_KEYS) wasm.stashKey(this.#lines, this.#bytes.write(key, this.#lines));
  }

  /** Stands in front of a framer. Its tickets are good until `clear`. */
  readonly shortCut = (framer: Framer, decoder: Decoder): LineSink => ({
    lines: (lines) => this.#read(lines, framer, decoder),
    longLine: (piece) => framer.longLine(piece),
  });

  /** Makes room, once the events so far have been dealt with. */
  clear(): void {
    this.#linesEnd = this.#lines;
  }

  bytesOf(text: string): Buffer {
    return this.#restore(text, false);
  }

  bytesOfJson(json: string): Buffer {
    return this.#restore(json, true);
  }

  holdsTicket(text: string): boolean {
    return text.includes(this.#mark);
  }

  #read(lines: Buffer, framer: Framer, decoder: Decoder): void {
    // Decoding would replace what is not UTF-8.
    if (this.#linesEnd + lines.length > this.#ticketed || !isUtf8(lines)) return framer.lines(lines);
    let start = this.#linesEnd;
    this.#bytes.set(lines, start);
    this.#linesEnd += lines.length;
    while (start < this.#linesEnd) {
      const record = framer.isBetweenRecords && decoder.current === openClawFormat && this.#recordAt(start);
      const end = record ? this.#nextLine[0]! : this.#bytes.indexOf(NEWLINE, start) + 1;
      if (record) {
        framer.skipLines(1);
        decoder.record(record, framer.line);
      } else {
        framer.lines(this.#bytes.subarray(start, end));
      }
      start = end;
    }
  }

  /** Undefined for a line that has to be read as it is. */
  #recordAt(start: number): JsonObject | undefined {
    const end = this.#wasm.stashStrings(start, this.#ticketed);
    const record = end === 0 ? undefined : parseRecord(this.#bytes.toString('utf8', this.#ticketed, end));
    const hasTickets = end - this.#ticketed < this.#nextLine[0]! - start - 1;
    return record && (!hasTickets || hasUnreadText(record)) ? record : undefined;
  }

  #restore(text: string, isJson: boolean): Buffer {
    if (text.length * 3 < AREA_BYTES) {
      const end = this.#ticketed + this.#bytes.write(text, this.#ticketed);
      const limit = this.#restored + AREA_BYTES;
      const restoredEnd = this.#wasm.restoreStrings(this.#ticketed, end, this.#restored, limit, isJson);
      if (restoredEnd !== 0) return this.#bytes.subarray(this.#restored, restoredEnd);
    }
    // Too much for the memory at once, so one ticket at a time.
    return Buffer.from(text.replace(this.#ticket, (ticket) => this.#restore(ticket, isJson).toString()));
  }
}
