// Most of a transcript is text that no rule reads, and that JSON events repeat byte for byte. The stash keeps it out
// of `JSON.parse` and `JSON.stringify`: a short ticket goes through the reader in its place. The pipe takes a third
// less time with it. Only the CLI uses it, and only with no stage or format of a user's: none may ever see a ticket.
import { isUtf8 } from 'node:buffer';
import { Decoder } from '../../transforms/formats/decoder.js';
import { openClawFormat } from '../../transforms/formats/openclaw/index.js';
import { UNREAD_KEYS, UNREAD_ROLES } from '../../transforms/formats/openclaw/unread-text.js';
import type { Framer } from '../../transforms/input/framer.js';
import type { LineSink } from '../../transforms/input/line-cutter.js';
import { MIB } from '../../transforms/limits.js';
import { Engine } from './engine.js';
import { LineScanner } from './line-scanner.js';
import type { Constants } from './wasm.js';

interface Exports extends Constants<'MARK' | 'STASH_END'> {
  stashKey(key: number, length: number): void;
  stashStrings(start: number, end: number, out: number): number;
  restoreStrings(start: number, end: number, out: number, limit: number): number;
}

const TYPE = 0;
const MESSAGE = 1;
const ROLE = 2;

/** Of each of three areas: the stash, the JSON with tickets, and the JSON without. */
const AREA_BYTES = 2 * MIB;

export class StringStash {
  readonly #engine = new Engine<Exports>(3 * AREA_BYTES);
  readonly #stash = this.#engine.spare;
  readonly #ticketed = this.#stash + AREA_BYTES;
  readonly #restored = this.#ticketed + AREA_BYTES;
  readonly #stashEnd = this.#engine.wasm.STASH_END.value >> 2;
  readonly #ticket: RegExp;

  constructor() {
    const engine = this.#engine;
    engine.watchKey(undefined, 'type', 'TAKE', TYPE);
    engine.watchKey(undefined, 'message', 'ENTER', MESSAGE);
    engine.watchKey(MESSAGE, 'role', 'TAKE', ROLE);
    for (const key of UNREAD_KEYS) engine.wasm.stashKey(engine.place(Buffer.from(key)), key.length);
    // DEL, which JSON does not escape and text seldom holds, then characters that no input can foresee.
    const mark = `\x7f${Math.floor(Math.random() * 36 ** 7)
      .toString(36)
      .padStart(7, '0')}`;
    engine.bytes.write(mark, engine.wasm.MARK.value);
    this.#ticket = new RegExp(`${mark}[a-p]{8}`, 'g');
    engine.integers[this.#stashEnd] = this.#stash;
  }

  /** Stands in front of a framer. Every event of the lines so far must then go through `restore`, or nowhere. */
  readonly shortCut = (framer: Framer, decoder: Decoder): LineSink => {
    const take = (row: number, _lastRow: number, start: number): number => {
      const text = decoder.current === openClawFormat ? this.#withTickets(row, start) : undefined;
      if (text !== undefined) decoder.text(text, framer.line + 1);
      return Number(text !== undefined);
    };
    const scanner = new LineScanner(this.#engine, { take }, framer);
    return {
      // Decoding would replace what is not UTF-8.
      lines: (bytes) => (isUtf8(bytes) ? scanner : framer).lines(bytes),
      longLine: (piece) => framer.longLine(piece),
    };
  };

  /** Puts the strings back into the JSON of a batch of events, and forgets them. The bytes last until the next call. */
  restore(json: string): Buffer | string {
    const { bytes, integers, wasm } = this.#engine;
    integers[this.#stashEnd] = this.#stash;
    if (json.length * 3 < AREA_BYTES) {
      const end = this.#ticketed + bytes.write(json, this.#ticketed);
      const restoredEnd = wasm.restoreStrings(this.#ticketed, end, this.#restored, this.#restored + AREA_BYTES);
      if (restoredEnd !== 0) return bytes.subarray(this.#restored, restoredEnd);
    }
    // Too much for the memory at once, so one ticket at a time.
    return json.replace(this.#ticket, (ticket) => this.restore(ticket).toString());
  }

  /** Undefined for a line that has to be read as it is. */
  #withTickets(row: number, start: number): string | undefined {
    const engine = this.#engine;
    const end = engine.lineEnd(row) - 1;
    const hasRoom = engine.integers[this.#stashEnd]! + end - start < this.#ticketed;
    if (!hasRoom || engine.value(row, TYPE) !== 'message' || !UNREAD_ROLES.has(engine.value(row, ROLE)))
      return undefined;
    return engine.bytes.toString('utf8', this.#ticketed, engine.wasm.stashStrings(start, end, this.#ticketed));
  }
}
