// Rules out stored bytes that cannot contain a literal. It has false positives, but no false negatives.
import { needleOf, Scanner, type Needle } from '../../transforms/fields/scanner.js';
import { NEWLINE } from '../../transforms/input/line-cutter.js';
import { encodingOf, type Damage } from '../../transforms/input/to-utf8.js';
import { MIB } from '../../transforms/limits.js';

import { OpenFile } from '../sources/file/open-file.js';
import { readWhole } from '../sources/read-source.js';
import { plainFileOf, type Source } from '../sources/source.js';
import { DatabasePool } from '../sources/sqlite/database-pool.js';
import { escapeRegex } from './pattern.js';

/** JSON has short escapes for some of these, and U+FFFD stands for any invalid byte. The rest have only `\uXXXX`. */
// oxlint-disable-next-line no-control-regex
const SPELLED_OTHERWISE = /["\\/\0-\x1f\ufffd\p{Surrogate}]/u;
/** In characters. More would hardly reject more. */
const MAX_PIECE = 24;
/** Windows of a file overlap by the longest needle. */
const OVERLAP_BYTES = MAX_PIECE * 4;
/** No later character has a case. */
const LAST_CASED = 0x1e9ff;
/** In JSON that is stored in a string, the characters of an escape can be escaped in turn. */
const ESCAPE_CHARACTERS = '\\u0123456789abcdefABCDEF';

/** The only such characters: the Kelvin sign and the long s. Knowing them saves a look through all of Unicode. */
const FOLDED_TO_ASCII: Record<string, string> = { '\u212a': 'k', '\u017f': 's' };

const BACKSLASH = 0x5c;

let characters: string | undefined;

/** More alternatives than this are not worth a pass each. */
const MAX_PIECES = 8;

interface Piece {
  needle: Needle;
  /** The other cases of its letters that the needle does not cover: `É` for `é`, and even `ſ` for `s`. */
  otherCases: Buffer[];
  codeUnits: Set<number>;
}

/** Looks for one piece of each literal: as it is, with a letter in another case, or with a character escaped. */
export class Prefilter {
  /** Its own, since a scan may be using the shared one's window. */
  readonly #scanner = new Scanner();
  readonly #pieces: Piece[];

  /** For text that holds any of the literals. Undefined where no part of one is sure to be stored as it is. */
  static of(literals: string[], ignoresCase: boolean): Prefilter | undefined {
    const pieces = literals.map((literal) =>
      literal.split(SPELLED_OTHERWISE).reduce((best, next) => (next.length > best.length ? next : best)),
    );
    return pieces.includes('') || pieces.length > MAX_PIECES ? undefined : new Prefilter(pieces, ignoresCase);
  }

  private constructor(pieces: string[], ignoresCase: boolean) {
    this.#pieces = pieces.map((text) => {
      const piece = Array.from(text).slice(0, MAX_PIECE);
      const others = ignoresCase ? otherCasesOf(piece) : [];
      const spelling = [...piece, ...others, ...piece.flatMap(asciiCases), ESCAPE_CHARACTERS].join('');
      return {
        needle: needleOf(piece.join('')),
        otherCases: others.map((other) => Buffer.from(other)),
        codeUnits: new Set(spelling.split('').map((unit) => unit.charCodeAt(0))),
      };
    });
  }

  /** Whether these bytes of UTF-8, no more than a small line's, may hold a match. */
  passes(bytes: Buffer): boolean {
    const scanner = this.#scanner;
    scanner.clear();
    const start = scanner.place(bytes);
    const end = start + bytes.length;
    return this.#pieces.some(({ needle, otherCases, codeUnits }) => {
      for (let at = start; (at = scanner.find(needle, at, end)) !== 0; at++) {
        // The piece holds no backslash, so this is either an escape or reason enough.
        if (scanner.bytes[at] !== BACKSLASH) return true;
        if (codeUnits.has(Number.parseInt(scanner.bytes.toString('latin1', at + 2, at + 6), 16))) return true;
      }
      return otherCases.some((other) => bytes.includes(other));
    });
  }

  /** The same for a source that was listed with this size. For a file it answers at once. */
  passesSource(source: Source, size: number, pool: DatabasePool): boolean | Promise<boolean> {
    const file = plainFileOf(source);
    return file ? this.#passesFile(file, size) : this.#passesAny(readWhole(source, pool, this.#scanner.window));
  }

  /** The file is read straight into the scanner's memory. One that is not plain UTF-8 passes. */
  #passesFile(path: string, size: number): boolean {
    const { window } = this.#scanner;
    const file = new OpenFile(path);
    try {
      for (let at = 0; ;) {
        const bytes = file.read(at, Math.min(size, at + window.length), window);
        if ((at === 0 && encodingOf(bytes)) || this.passes(bytes)) return true;
        if (at + bytes.length >= size || bytes.length <= OVERLAP_BYTES) return false;
        at += bytes.length - OVERLAP_BYTES;
      }
    } finally {
      file.close();
    }
  }

  async #passesAny(inputs: AsyncIterable<Buffer | Damage>): Promise<boolean> {
    let before: Buffer | undefined;
    for await (const input of inputs) {
      if (!Buffer.isBuffer(input)) continue;
      if (before && this.passes(Buffer.concat([before, input.subarray(0, OVERLAP_BYTES)]))) return true;
      for (let at = 0; at < input.length; at += MIB)
        if (this.passes(input.subarray(at, at + MIB + OVERLAP_BYTES))) return true;
      before =
        input.at(-1) === NEWLINE
          ? undefined
          : Buffer.concat([before ?? input.subarray(0, 0), input.subarray(-OVERLAP_BYTES)]).subarray(-OVERLAP_BYTES);
    }
    return false;
  }
}

/** Asks the engine that will do the matching, so that the two cannot disagree. */
function otherCasesOf(piece: string[]): string[] {
  const letters = new Set(piece);
  if (/^[ -~]*$/.test(piece.join('')))
    return Object.keys(FOLDED_TO_ASCII).filter((other) =>
      piece.some((letter) => letter.toLowerCase() === FOLDED_TO_ASCII[other]),
    );
  const cased =
    (characters ??= allCharacters()).match(new RegExp([...letters].map(escapeRegex).join('|'), 'giu')) ?? [];
  const others = [...letters].flatMap((letter) => {
    const same = new RegExp(escapeRegex(letter), 'iu');
    return cased.filter((other) => same.test(other) && other !== letter && !asciiCases(letter).includes(other));
  });
  return [...new Set(others)];
}

function asciiCases(letter: string): string[] {
  return /[A-Za-z]/.test(letter) ? [letter.toLowerCase(), letter.toUpperCase()] : [];
}

function allCharacters(): string {
  const units = new Uint16Array(2 * LAST_CASED);
  let length = 0;
  for (let code = 0; code <= LAST_CASED; code++) {
    if (code > 0xffff) units[length++] = 0xd7c0 + (code >> 10);
    units[length++] = code > 0xffff ? 0xdc00 + (code & 0x3ff) : code;
  }
  return Buffer.from(units.buffer, 0, length * 2).toString('utf16le');
}
