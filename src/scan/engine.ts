// The JavaScript side of assembly/index.ts: its memory, and the rows that it writes.
import { SMALL_LINE_BYTES } from '../../transforms/limits.js';
import { PIECE_BYTES } from '../sources/file/open-file.js';
import { growTo, instantiate, nextPage, PAGE_BYTES, type Constants, type Instance } from './wasm.js';

export type Action = 'TAKE' | 'TAKE_TIME' | 'TAKE_HASH' | 'ENTER' | 'DECLINE';

interface Exports extends Instance, Constants<'ROWS' | 'ROOT' | Action> {
  watchKey(parent: number, key: number, length: number, action: number, slot: number): void;
  scanLines(start: number, end: number): number;
  findNeedle(start: number, end: number, needle: number, length: number): number;
}

/** Text to look for, prepared by `Engine#needle`. */
export interface Needle {
  start: number;
  length: number;
}

/** One piece of a file. */
const WINDOW_BYTES = PIECE_BYTES;
const NEEDLES_BYTES = PAGE_BYTES;
/** Vectors are loaded from a little past the input. */
const PADDING_BYTES = 1024;

// The layout of a row, in bytes. Each slot's value is the 8 bytes at 8 times its number: 0 where it is absent.
export const SLOT_COUNT = 24;
export const ROW_BYTES = SLOT_COUNT * 10 + 8;
export const LINE_END = SLOT_COUNT * 10;
const SHAPE = LINE_END + 4;
const KINDS = SLOT_COUNT * 8;

const NOT_VALID = -2;

// The kinds of value in a slot.
const ABSENT = 0;
const NUMBER = 1;
const OBJECT = 2;
const SPAN = 3;
const FIRST_WORD = 4;

/** `More` are the other exports that its user calls. */
export class Engine<More = unknown> {
  /** All of the scanner's memory. Positions are offsets into this. */
  readonly bytes: Buffer;
  readonly integers: Int32Array;
  readonly floats: Float64Array;
  /** What is read into this is scanned without a copy. It is shared, so use it without awaiting. */
  readonly window: Buffer;
  readonly firstRow: number;
  /** Where the memory that its user asked for begins. */
  readonly spare: number;
  readonly wasm: Exports & More;
  readonly #shorts: Uint16Array;
  readonly #copies: number;
  readonly #words: (string | undefined)[] = [];
  #nextNeedle: number;

  constructor(spareBytes = 0) {
    const wasm = (this.wasm = instantiate<Exports & More>());
    this.#nextNeedle = wasm.FREE_MEMORY.value;
    const windowStart = nextPage(this.#nextNeedle + NEEDLES_BYTES);
    this.#copies = windowStart + WINDOW_BYTES + PADDING_BYTES;
    this.spare = this.#copies + SMALL_LINE_BYTES + PADDING_BYTES;
    growTo(wasm, this.spare + spareBytes + PADDING_BYTES);
    this.bytes = Buffer.from(wasm.memory.buffer);
    this.integers = new Int32Array(wasm.memory.buffer);
    this.#shorts = new Uint16Array(wasm.memory.buffer);
    this.floats = new Float64Array(wasm.memory.buffer);
    this.window = this.bytes.subarray(windowStart, windowStart + WINDOW_BYTES);
    this.firstRow = wasm.ROWS.value;
  }

  /** Asks for a key of the object in the slot `parent`, or of the line itself. */
  watchKey(parent: number | undefined, key: string, action: Action, slot = 0): void {
    const length = this.bytes.write(key, this.#copies);
    this.wasm.watchKey(parent ?? this.wasm.ROOT.value, this.#copies, length, this.wasm[action].value, slot);
  }

  /** Where these bytes are in the scanner's memory, copying them there if need be. */
  place(bytes: Buffer): number {
    if (bytes.buffer === this.bytes.buffer) return bytes.byteOffset;
    this.bytes.set(bytes, this.#copies);
    return this.#copies;
  }

  /** Scans whole lines until they or the rows run out. Returns how many rows it wrote. */
  scanLines(start: number, end: number): number {
    return this.wasm.scanLines(start, end);
  }

  /** Just after the row's newline. */
  lineEnd(row: number): number {
    return this.integers[(row + LINE_END) >> 2]!;
  }

  /** Whether the line is a valid JSON object, and its slots hold what `JSON.parse` would give. */
  isValidJson(row: number): boolean {
    return this.shapeOf(row) !== NOT_VALID;
  }

  /** Rows have one shape if they differ only in their numbers and spans. Negative for a row that has none. */
  shapeOf(row: number): number {
    return this.integers[(row + SHAPE) >> 2]!;
  }

  holdsObject(row: number, slot: number): boolean {
    return this.#kind(row, slot) === OBJECT;
  }

  holdsValue(row: number, slot: number): boolean {
    return this.#kind(row, slot) !== ABSENT;
  }

  /** The length of a word or a span. */
  bytesOf(row: number, slot: number): number {
    const at = (row >> 2) + slot * 2;
    return this.#kind(row, slot) >= SPAN ? this.integers[at + 1]! - this.integers[at]! : 0;
  }

  holdsNumber(row: number, slot: number): boolean {
    return this.#kind(row, slot) === NUMBER;
  }

  /** Whether the slot's value is the same in every row of this shape. */
  isFixedByShape(row: number, slot: number): boolean {
    return this.#kind(row, slot) !== NUMBER && this.#kind(row, slot) !== SPAN;
  }

  value(row: number, slot: number): unknown {
    const kind = this.#kind(row, slot);
    if (kind === NUMBER) return this.floats[(row >> 3) + slot];
    if (kind === ABSENT || kind === OBJECT) return undefined;
    return kind === SPAN
      ? JSON.parse(this.#text(row, slot))
      : (this.#words[kind - FIRST_WORD] ??= this.#text(row, slot));
  }

  needle(text: string): Needle {
    const folded = Buffer.from(text).map((byte) => byte | 0x20);
    const start = this.#nextNeedle;
    if (start + folded.length > this.window.byteOffset) throw new RangeError('The text to find is too long.');
    this.bytes.set(folded, start);
    this.#nextNeedle += folded.length;
    return { start, length: folded.length };
  }

  /**
   * The first position where the needle may stand, or 0: in any case of its ASCII letters, behind a `\u` escape, or
   * in bytes that are not UTF-8.
   */
  find(needle: Needle, start: number, end: number): number {
    return this.wasm.findNeedle(start, end, needle.start, needle.length);
  }

  #kind(row: number, slot: number): number {
    return this.#shorts[((row + KINDS) >> 1) + slot]!;
  }

  #text(row: number, slot: number): string {
    const at = (row >> 2) + slot * 2;
    return this.bytes.toString('utf8', this.integers[at], this.integers[at + 1]);
  }
}
