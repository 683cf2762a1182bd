// A value that is still only bytes in the scanner's memory. The functions here take either a span or the value itself,
// and give the same answer for both, so no decoder or rule has to know which it holds.
import { isObject } from '../json-fields.js';
import { parseEmbedded } from '../input/parse-embedded.js';
import { hashText } from '../rules/hash.js';

import { shared, type Needle } from './scanner.js';

/** A span is never empty, so `a || b` means what it does for strings. */
export type Text = string | Span;

const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const OPEN_BRACE = 0x7b;
const LONGEST_ESCAPE = 6;

/** Of a string, an array or an object. It lasts until a reader next takes input, unless it is retained. */
export class Span {
  // Declared only, since initialisers would be one more call for each of millions.
  /** @internal */
  declare start: number;
  /** @internal */
  declare end: number;
  /** @internal Its bytes are what `JSON.stringify` would write. */
  declare readonly isUsual: boolean;
  /** @internal */
  declare generation: number;
  /** @internal What `hashText` gives, for an id of plain ASCII with no bar in it. NaN for any other. */
  declare key: number | undefined;
  /** @internal It is a string that may hold the JSON of an object, and then stands for that object. */
  declare isEmbedded: boolean;
  /** @internal Once it is built. */
  declare built: unknown;
  /** @internal Once it is retained: its bytes, one to a character. */
  declare kept: string | undefined;

  /** @internal */
  constructor(start: number, end: number, isUsual: boolean, key?: number) {
    this.start = start;
    this.end = end;
    this.isUsual = isUsual;
    this.generation = shared.generation;
    this.key = key;
    this.isEmbedded = false;
    this.built = undefined;
    this.kept = undefined;
  }

  /** @internal Whether `start` and `end` can be used, as they can even after it was retained, if there is room to put it back. */
  get isAtHand(): boolean {
    return this.generation === shared.generation || putBack(this);
  }

  /** @internal The same, and it `isUsual`. */
  get isRaw(): boolean {
    return this.isUsual && (this.generation === shared.generation || putBack(this));
  }

  toJSON(): unknown {
    if (this.built !== undefined) return this.built;
    const json = this.isAtHand
      ? shared.bytes.toString('utf8', this.start, this.end)
      : Buffer.from(this.kept!, 'latin1').toString();
    // Parsing would intern a short string, which costs more than all the rest.
    const value: unknown = json.charCodeAt(0) === QUOTE && !json.includes('\\') ? json.slice(1, -1) : JSON.parse(json);
    return (this.built = this.isEmbedded ? parseEmbedded(value as string) : value);
  }
}

function putBack(span: Span): boolean {
  if (span.kept === undefined) throw new Error('A span outlived its bytes. Whatever held it must retain it.');
  const start = shared.reserve(span.kept.length);
  if (start === 0) return false;
  span.start = start;
  span.end = start + shared.bytes.write(span.kept, start, 'latin1');
  span.generation = shared.generation;
  return true;
}

export function valueOf(value: unknown): unknown {
  return value instanceof Span ? value.toJSON() : value;
}

export function stringOf(text: Text): string;
export function stringOf(text: Text | undefined): string | undefined;
export function stringOf(text: Text | undefined): string | undefined {
  return typeof text === 'object' ? (text.toJSON() as string) : text;
}

export function isText(value: unknown): value is Text {
  if (!(value instanceof Span)) return typeof value === 'string';
  return value.isEmbedded || !value.isAtHand ? typeof value.toJSON() === 'string' : shared.bytes[value.start] === QUOTE;
}

export function isJsonObject(value: unknown): boolean {
  if (!(value instanceof Span)) return isObject(value);
  return value.isEmbedded || !value.isAtHand ? isObject(value.toJSON()) : shared.bytes[value.start] === OPEN_BRACE;
}

/** A text that may hold the JSON of an object, as that object. */
export function embedded(text: Text): unknown {
  if (typeof text === 'string' || text.built !== undefined) return parseEmbedded(stringOf(text));
  text.isEmbedded = true;
  return text;
}

/** What `hashText` gives. */
export function keyOf(text: Text): number {
  return (typeof text === 'object' && (text.key ?? plainKeyOf(text))) || hashText(stringOf(text));
}

function plainKeyOf(span: Span): number {
  return (span.key = span.isRaw ? shared.wasm.hashId(span.start + 1, span.end - 1) : Number.NaN);
}

export function isSameText(a: Text | null | undefined, b: Text | null | undefined): boolean {
  return a === b || (!!a && !!b && (typeof a === 'object' || typeof b === 'object') && keyOf(a) === keyOf(b));
}

/** Its first characters. */
export function startOf(text: Text, length: number): string {
  if (typeof text === 'string' || !text.isRaw || text.built !== undefined) return stringOf(text).slice(0, length);
  const { bytes } = shared;
  const { start, end } = text;
  // Enough for most text, and then for any.
  for (let taken = length + (length >> 2) + LONGEST_ESCAPE; ; taken *= 4) {
    let cut = start + 1 + taken;
    while (cut < end && !isBetweenCharacters(bytes, cut)) cut++;
    if (cut >= end - 1) return stringOf(text).slice(0, length);
    const part = JSON.parse(`${bytes.toString('utf8', start, cut)}"`) as string;
    if (part.length >= length) return part.slice(0, length);
  }
}

/** Its last characters. */
export function endOf(text: Text, length: number): string {
  if (typeof text === 'string' || !text.isRaw || text.built !== undefined) return stringOf(text).slice(-length);
  const { bytes } = shared;
  const { start, end } = text;
  for (let taken = length + (length >> 2) + LONGEST_ESCAPE; ; taken *= 4) {
    let cut = end - 1 - taken;
    while (cut > start && !isBetweenCharacters(bytes, cut)) cut--;
    if (cut <= start + 1) return stringOf(text).slice(-length);
    const part = JSON.parse(`"${bytes.toString('utf8', cut, end)}`) as string;
    if (part.length >= length) return part.slice(-length);
  }
}

/** The text between a prefix and a suffix that it is known to have. A span's bytes are copied, and stay unbuilt. */
export function between(text: Text, prefix: string, suffix: string): Text {
  if (typeof text === 'object' && text.isRaw) {
    const [from, to] = [text.start + jsonBytesOf(prefix), text.end - jsonBytesOf(suffix)];
    const start = to - from > 2 ? shared.reserve(to - from) : 0;
    if (start !== 0) {
      const { bytes } = shared;
      const end = start + to - from;
      bytes.copyWithin(start, from, to);
      bytes[start] = bytes[end - 1] = QUOTE;
      return new Span(start, end, true);
    }
  }
  const whole = stringOf(text);
  return whole.slice(prefix.length, whole.length - suffix.length);
}

function jsonBytesOf(text: string): number {
  return text === '' ? 0 : Buffer.byteLength(JSON.stringify(text)) - 2;
}

function isBetweenCharacters(bytes: Buffer, at: number): boolean {
  for (let back = 1; back < LONGEST_ESCAPE; back++) if (bytes[at - back] === BACKSLASH) return false;
  return (bytes[at]! & 0xc0) !== 0x80;
}

/** Its first byte, or its first character's code. They are the same for plain ASCII. */
export function firstCodeOf(text: Text): number {
  return typeof text === 'object' && text.isRaw ? shared.bytes[text.start + 1]! : stringOf(text).charCodeAt(0);
}

/** The text, at least where it begins with white space or one of the marks. It may otherwise be left unbuilt, as ''. */
export function ifMarked(text: Text, marks: string): string {
  if (typeof text === 'string' || !text.isRaw) return stringOf(text);
  const first = shared.bytes[text.start + 1]!;
  const isPlain = first > 0x20 && first < 0x80 && first !== BACKSLASH && !marks.includes(String.fromCharCode(first));
  return isPlain ? '' : stringOf(text);
}

/** For a prefix of plain ASCII. */
export function startsWith(text: Text, prefix: string): boolean {
  if (typeof text === 'string' || !text.isRaw) return stringOf(text).startsWith(prefix);
  const { bytes } = shared;
  const { start } = text;
  for (let at = 0; at < prefix.length; at++) if (bytes[start + 1 + at] !== prefix.charCodeAt(at)) return false;
  return true;
}

/** False only where the value cannot hold the needle's text. It is a cheap test before the value is built. */
export function mayHold(value: unknown, needle: Needle): boolean {
  return !(value instanceof Span && value.isRaw) || shared.find(needle, value.start, value.end) !== 0;
}

/** Copies the bytes of every span in a value that is kept, so that it outlasts the input. */
export function retain(value: unknown): void {
  if (value instanceof Span) {
    if (value.kept !== undefined || !value.isAtHand) return;
    value.kept = shared.bytes.toString('latin1', value.start, value.end);
    // The next piece may be read over its bytes before any reader is told.
    value.generation = -1;
  } else if (typeof value === 'object' && value !== null) {
    for (const inner of Array.isArray(value) ? value : Object.values(value))
      if (typeof inner === 'object') retain(inner);
  }
}
