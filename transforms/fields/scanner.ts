// The JavaScript side of assembly/: its functions, and the memory that holds the input.
import base64 from '#generated/scanner';
import { MIB, PIECE_BYTES, SMALL_LINE_BYTES } from '../limits.js';
import { growTo, instantiate, nextPage, type Constants, type Instance } from '../wasm.js';

type Slots = 'SLOT_COUNT' | 'KINDS' | 'IS_NON_CANONICAL' | 'STARTS' | 'ENDS' | 'LINKS' | 'NUMBERS';

/** assembly/ says what each does. */
interface Exports extends Instance, Constants<Slots> {
  declareKey(shape: number, key: number, length: number, slot: number, action: number, child: number): boolean;
  scan(at: number, shape: number): number;
  scanLine(at: number, shape: number): number;
  hashId(start: number, end: number): number;
  hashBytes(at: number, length: number, limit: number): number;
  hashMembers(start: number, end: number, limit: number): number;
  hashEmbedded(start: number, end: number, scratch: number, limit: number): number;
  textSize(start: number, end: number): number;
  findNeedle(start: number, end: number, needle: number, length: number): number;
}

export const SCRATCH_BYTES = MIB;
/** The longest line that is scanned, and what one write can bring with it. */
const COPIES_BYTES = SMALL_LINE_BYTES + 2 * MIB;
/** Vectors are loaded from a little past the input. */
const PADDING_BYTES = 1024;

export class Scanner {
  readonly wasm = instantiate<Exports>(base64);
  /** All of its memory. Positions are offsets into this. */
  readonly bytes: Buffer;
  /** What is read into this is scanned without a copy. */
  readonly window: Buffer;
  /** For a value that is needed only during one call. */
  readonly scratch = nextPage(this.wasm.FREE_MEMORY.value);
  /** Spans of an earlier one point at bytes that are gone. */
  generation = 0;
  readonly #copies: number;
  #copiesEnd: number;

  constructor() {
    const window = this.scratch + SCRATCH_BYTES + PADDING_BYTES;
    this.#copies = this.#copiesEnd = window + PIECE_BYTES + PADDING_BYTES;
    growTo(this.wasm, this.#copies + COPIES_BYTES + PADDING_BYTES);
    this.bytes = Buffer.from(this.wasm.memory.buffer);
    this.window = this.bytes.subarray(window, window + PIECE_BYTES);
  }

  /** Gives up the input so far. */
  clear(): void {
    this.generation++;
    this.#copiesEnd = this.#copies;
  }

  /** Where the input is in this memory, copying it there if need be. 0 if there is no room. */
  place(input: Buffer): number {
    if (input.buffer === this.bytes.buffer) return input.byteOffset;
    const start = this.reserve(input.length);
    if (start !== 0) this.bytes.set(input, start);
    return start;
  }

  /** Room for so many bytes, until the next `clear`. 0 if there is none. */
  reserve(length: number): number {
    const start = this.#copiesEnd;
    if (start + length > this.#copies + COPIES_BYTES) return 0;
    this.#copiesEnd += length;
    return start;
  }

  /**
   * The first position where the text may stand, or 0: in any case of its ASCII letters, behind a `\u` escape, or in
   * bytes that are not UTF-8.
   */
  find(needle: Needle, start: number, end: number): number {
    for (let at = 0; at < needle.length; at++) this.bytes[this.scratch + at] = needle[at]!;
    return this.wasm.findNeedle(start, end, this.scratch, needle.length);
  }
}

export type Needle = Uint8Array;

export function needleOf(text: string): Needle {
  return Buffer.from(text).map((byte) => byte | 0x20);
}

/** The one that this thread's readers take turns with. Whoever holds a span knows that it has been made. */
export let shared: Scanner;

export function scanner(): Scanner {
  return (shared ??= new Scanner());
}
