// The scanner, in AssemblyScript. It validates JSON and notes where the declared fields are. It knows nothing of what
// they mean. ../scanner.ts is the other side of this file, and ../scanned.ts reads the slots.
//
// Each declared object that is found gets a row of slots: the first for the object itself, then one for each field.
import { ACTION, CHILD, findKey, SLOT } from './keys';
import { hashId } from './measure';
import { toEpochTime, toNumber, toTime } from './numbers';
import { firstSpecial, nonCanonicalCount, QUOTE, skipEscapedText, skipString } from './strings';
import {
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  noteKey,
  OPEN_BRACE,
  OPEN_BRACKET,
  skipSpace,
  skipValue,
} from './values';
import { findWord, serialOf } from './words';

export { findNeedle } from './find';
export { declareKey } from './keys';
export { hashBytes, hashEmbedded, hashId, hashMembers, textSize } from './measure';

export const FREE_MEMORY = __heap_base;

/** A line that needs more is left to `JSON.parse`. */
export const SLOT_COUNT: u32 = 1 << 16;
export const KINDS = memory.data(<i32>SLOT_COUNT + 16, 16);
/** Whether `JSON.stringify` might spell the value otherwise. */
export const IS_NON_CANONICAL = memory.data(<i32>SLOT_COUNT);
export const STARTS = memory.data(<i32>SLOT_COUNT * 4, 16);
export const ENDS = memory.data(<i32>SLOT_COUNT * 4, 16);
/** A word's place in the dictionary, an object's row, a list's first row, or an item's next. */
export const LINKS = memory.data(<i32>SLOT_COUNT * 4, 16);
/** A number's or a time's value, an id's hash, or a word's serial number. */
export const NUMBERS = memory.data(<i32>SLOT_COUNT * 8, 16);

// What a slot holds, where it is not 0 for absent.
const NULL: u8 = 1;
const FALSE: u8 = 2;
const TRUE: u8 = 3;
const NUMBER: u8 = 4;
const EMPTY_STRING: u8 = 5;
const STRING: u8 = 6;
const ARRAY: u8 = 7;
const OBJECT: u8 = 8;

// What to do with a field's value, besides noting where it is.
const AS_WORD: u8 = 1;
const AS_ID: u8 = 2;
const AS_TIME: u8 = 3;
const AS_OBJECT: u8 = 4;
const AS_LIST: u8 = 5;

let nextSlot: u32 = 0;

/** Scans one value into the row at slot 0. Returns its end, or 0 to leave it to `JSON.parse`. */
export function scan(at: usize, shape: u32): usize {
  nextSlot = 0;
  return scanRow(at, shape, newRow(shape));
}

/** The same for a line that is one object, and nothing else. Returns where the next line begins. */
export function scanLine(at: usize, shape: u32): usize {
  if (load<u8>(at) !== OPEN_BRACE || (at = scan(at, shape)) === 0) return 0;
  if (load<u8>(at) === 0x0d) at++;
  return load<u8>(at) === 0x0a ? at + 1 : 0;
}

/** A shape's number has its width in the low byte. */
function newRow(shape: u32): u32 {
  const row = nextSlot;
  nextSlot += shape & 0xff;
  if (nextSlot > SLOT_COUNT) return row;
  for (let slot = row; slot < nextSlot; slot += 16) v128.store(KINDS + slot, i8x16.splat(0));
  store<u32>(LINKS + row * 4, 0);
  return row;
}

function scanRow(start: usize, shape: u32, row: u32): usize {
  if (nextSlot > SLOT_COUNT) return 0;
  if (load<u8>(start) !== OPEN_BRACE) return scanValue(start, row);
  const countBefore = nonCanonicalCount;
  let at = skipSpace(start + 1);
  while (load<u8>(at) === QUOTE) {
    const key = at + 1;
    at = inline.always(firstSpecial(key));
    // An escape could spell any key.
    if (load<u8>(at) !== QUOTE) return 0;
    noteKey(key);
    const field = inline.always(findKey(shape, key, at - key));
    at = skipSpace(at + 1);
    if (load<u8>(at) !== COLON) return 0;
    at = skipSpace(at + 1);
    if (field !== 0) at = scanField(at, field, row + load<u8>(field, SLOT));
    else at = load<u8>(at) === QUOTE ? inline.always(skipString(at + 1)) : skipValue(at);
    if (at === 0) return 0;
    at = skipSpace(at);
    if (load<u8>(at) !== COMMA) break;
    at = skipSpace(at + 1);
    if (load<u8>(at) !== QUOTE) return 0;
  }
  return load<u8>(at) === CLOSE_BRACE ? fill(row, OBJECT, start, at + 1, countBefore) : 0;
}

/** Of a repeated key the last counts, since it overwrites the slot. */
function scanField(at: usize, field: usize, slot: u32): usize {
  const action = load<u8>(field, ACTION);
  if (action === AS_WORD && load<u8>(at) === QUOTE) return scanWord(at, slot);
  if (action < AS_OBJECT) {
    const end = scanValue(at, slot);
    if (action >= AS_ID && end !== 0) store<f64>(NUMBERS + slot * 8, measure(action, at, end, slot));
    return end;
  }
  const shape = load<u32>(field, CHILD);
  if (action === AS_LIST && load<u8>(at) === OPEN_BRACKET) return scanItems(at, shape, slot);
  const row = newRow(shape);
  store<u8>(KINDS + slot, OBJECT);
  store<u32>(LINKS + slot * 4, row);
  return scanRow(at, shape, row);
}

function measure(action: u8, start: usize, end: usize, slot: u32): f64 {
  const kind = load<u8>(KINDS + slot);
  if (kind === STRING) return action === AS_TIME ? toTime(start + 1, end - start - 2) : hashId(start + 1, end - 1);
  return kind === NUMBER ? toEpochTime(load<f64>(NUMBERS + slot * 8)) : NaN;
}

function scanItems(at: usize, shape: u32, slot: u32): usize {
  store<u8>(KINDS + slot, ARRAY);
  store<u32>(LINKS + slot * 4, 0);
  at = skipSpace(at + 1);
  if (load<u8>(at) === CLOSE_BRACKET) return at + 1;
  for (let last = slot; ; at = skipSpace(at + 1)) {
    const row = newRow(shape);
    store<u32>(LINKS + last * 4, row);
    last = row;
    if ((at = scanRow(at, shape, row)) === 0) return 0;
    at = skipSpace(at);
    if (load<u8>(at) !== COMMA) break;
  }
  return load<u8>(at) === CLOSE_BRACKET ? at + 1 : 0;
}

function scanWord(start: usize, slot: u32): usize {
  const stop = inline.always(firstSpecial(start + 1));
  const isPlain = load<u8>(stop) === QUOTE;
  const word = isPlain ? findWord(start + 1, stop - start - 1) : -1;
  store<i32>(LINKS + slot * 4, word);
  if (word >= 0) store<f64>(NUMBERS + slot * 8, serialOf(word));
  return fill(slot, STRING, start, isPlain ? stop + 1 : skipEscapedText(stop), nonCanonicalCount);
}

function scanValue(start: usize, slot: u32): usize {
  const countBefore = nonCanonicalCount;
  const first: u32 = load<u8>(start);
  if (first === QUOTE) {
    const stop = inline.always(skipString(start + 1));
    return fill(slot, stop === start + 2 ? EMPTY_STRING : STRING, start, stop, countBefore);
  }
  const end = skipValue(start);
  if (end === 0) return 0;
  if (first <= 0x39) store<f64>(NUMBERS + slot * 8, toNumber(start, end));
  return fill(slot, kindOf(first), start, end, countBefore);
}

/** By the first byte of a valid value that is no string. */
function kindOf(first: u32): u8 {
  if (first <= 0x39) return NUMBER;
  if (first === OPEN_BRACE) return OBJECT;
  if (first === OPEN_BRACKET) return ARRAY;
  return first === 0x6e ? NULL : first === 0x74 ? TRUE : FALSE;
}

function fill(slot: u32, kind: u8, start: usize, end: usize, countBefore: u32): usize {
  store<u8>(KINDS + slot, kind);
  store<u8>(IS_NON_CANONICAL + slot, u8(nonCanonicalCount !== countBefore));
  store<u32>(STARTS + slot * 4, <u32>start);
  store<u32>(ENDS + slot * 4, <u32>end);
  return end;
}
