// The scanner, in AssemblyScript. It validates each line as JSON and writes one row for it, holding the values of the
// keys that JavaScript asked for. It knows nothing of what they mean. ../engine.ts is the other side of this file.
import { toHash, toNumber, toTime } from './numbers';
import { BACKSLASH, firstSpecial, QUOTE, skipEscapedText, skipString } from './strings';
import { CLOSE_BRACE, COLON, COMMA, OPEN_BRACE, skipSpace, skipValue } from './values';
import { findWord, WORD_COUNT } from './words';

export { findRepeats, hashCalls, sumRun, SUMS } from './calls';
export { findNeedle } from './find';
export { MARK, NEXT_LINE, restoreStrings, stashKey, stashStrings } from './stash';

const NEWLINE: u32 = 0x0a;
const SLOT_COUNT: u32 = 24;

// A row has 8 bytes of value for each slot, 2 bytes of kind for each slot, the line's end, and its shape.
const KINDS: usize = SLOT_COUNT * 8;
const LINE_END: usize = KINDS + SLOT_COUNT * 2;
/** Rows have one shape if they differ only in their numbers and spans. */
const SHAPE: usize = LINE_END + 4;
const ROW_BYTES: usize = SHAPE + 4;

// Besides a shape's number. The dictionary gives -1 when it is full.
const NOT_VALID = -2;

const MAX_ROWS: u32 = 256;
export const ROWS = memory.data(<i32>(<usize>MAX_ROWS * ROW_BYTES), 16);

/** Where JavaScript may lay out its input. */
export const FREE_MEMORY = __heap_base;

// What a slot holds, where it is not 0 for absent.
const NUMBER = 1;
/** An object whose own keys were looked at. */
const OBJECT = 2;
/** The start and end of a value, for JavaScript to parse. */
const SPAN = 3;
/** Plus the word's number. The value is the start and end of its text. */
const FIRST_WORD = 4;

// What to do with the value of a key, where it is not 0 for skipping it.
export const TAKE: u8 = 1;
/** The same, but an ISO time becomes a number. */
export const TAKE_TIME: u8 = 2;
export const ENTER: u8 = 3;
/** The key's presence leaves the line to the decoder. */
export const DECLINE: u8 = 4;
/** A text becomes the number that `hashText` gives for it. */
export const TAKE_HASH: u8 = 5;

/** An action and a slot for each word, in the object of each slot. The root object comes after the last. */
const FIELDS = memory.data(<i32>((SLOT_COUNT + 1) * WORD_COUNT * 2));
export const ROOT = SLOT_COUNT;

export function watchKey(parent: u32, key: usize, length: usize, action: u8, slot: u8): void {
  const word = findWord(key, length, true);
  if (word < 0) unreachable();
  store<u8>(fieldOf(parent, word), action);
  store<u8>(fieldOf(parent, word), slot, 1);
}

/** Scans whole lines until they or the rows run out. Returns how many rows it wrote. */
export function scanLines(start: usize, end: usize): u32 {
  let count: u32 = 0;
  for (let at = start; at < end && count < MAX_ROWS; count++) {
    const row = ROWS + <usize>count * ROW_BYTES;
    for (let offset: usize = 0; offset < LINE_END; offset += 16) v128.store(row + offset, i8x16.splat(0));
    let after = load<u8>(at) === OPEN_BRACE ? scanObject(at, ROOT, row) : 0;
    if (after !== 0) after = skipSpace(after);
    const isValidJson = after !== 0 && load<u8>(after) === NEWLINE;
    at = (isValidJson ? after : nextNewline(at)) + 1;
    store<u32>(row, <u32>at, LINE_END);
    store<i32>(row, isValidJson ? findWord(row + KINDS, SLOT_COUNT * 2, true) : NOT_VALID, SHAPE);
  }
  return count;
}

/** From an opening brace to just after its partner; 0 to leave the line to the decoder. */
function scanObject(at: usize, parent: u32, row: usize): usize {
  at = skipSpace(at + 1);
  if (load<u8>(at) === CLOSE_BRACE) return at + 1;
  while (true) {
    if (load<u8>(at) !== QUOTE) return 0;
    const key = at + 1;
    at = firstSpecial(key);
    // An escape could spell any key.
    if (load<u8>(at) !== QUOTE) return 0;
    const word = inline.always(findWord(key, at - key, false));
    at = skipSpace(at + 1);
    if (load<u8>(at) !== COLON) return 0;

    const isWatched = word >= 0 && load<u8>(fieldOf(parent, word)) !== 0;
    at = isWatched ? scanValue(skipSpace(at + 1), fieldOf(parent, word), row) : skipUnwatched(at + 1);
    if (at === 0) return 0;
    at = skipSpace(at);
    if (load<u8>(at) !== COMMA) return load<u8>(at) === CLOSE_BRACE ? at + 1 : 0;
    at = skipSpace(at + 1);
  }
}

/** Most are short strings, which are not worth a call. */
function skipUnwatched(at: usize): usize {
  return load<u8>(at) === QUOTE ? inline.always(skipString(at + 1)) : skipValue(at);
}

function scanValue(start: usize, field: usize, row: usize): usize {
  const action = load<u8>(field);
  const slot: u32 = load<u8>(field, 1);
  // Of a repeated key the last counts, which would mean undoing the first.
  if (action === DECLINE || load<u16>(row + slot * 2, KINDS) !== 0) return 0;
  const first: u32 = load<u8>(start);
  if (action === ENTER && first === OPEN_BRACE) {
    store<u16>(row + slot * 2, OBJECT, KINDS);
    return scanObject(start, slot, row);
  }
  if (first === QUOTE) return scanString(start, action, row, slot);
  const end = skipValue(start);
  if (end !== 0) storeNumber(row, slot, action === TAKE_HASH ? NaN : toNumber(start, end), start, end);
  return end;
}

function scanString(start: usize, action: u8, row: usize, slot: u32): usize {
  const text = start + 1;
  const stop = firstSpecial(text);
  if (load<u8>(stop) !== QUOTE) {
    const end = load<u8>(stop) === BACKSLASH ? skipEscapedText(stop) : 0;
    storePair(row, slot, SPAN, start, end);
    return end;
  }
  if (action === TAKE_TIME || action === TAKE_HASH) {
    storeNumber(row, slot, action === TAKE_TIME ? toTime(text, stop - text) : toHash(text, stop), start, stop + 1);
  } else {
    const word = findWord(text, stop - text, true);
    if (word < 0) storePair(row, slot, SPAN, start, stop + 1);
    else storePair(row, slot, FIRST_WORD + word, text, stop);
  }
  return stop + 1;
}

function storeNumber(row: usize, slot: u32, value: f64, start: usize, end: usize): void {
  if (isNaN(value)) return storePair(row, slot, SPAN, start, end);
  store<u16>(row + slot * 2, NUMBER, KINDS);
  store<f64>(row + slot * 8, value);
}

function storePair(row: usize, slot: u32, kind: i32, first: usize, second: usize): void {
  store<u16>(row + slot * 2, kind, KINDS);
  store<u32>(row + slot * 8, <u32>first);
  store<u32>(row + slot * 8, <u32>second, 4);
}

function fieldOf(parent: u32, word: i32): usize {
  return FIELDS + (parent * WORD_COUNT + word) * 2;
}

function nextNewline(at: usize): usize {
  while (true) {
    const found = i8x16.bitmask(i8x16.eq(v128.load(at), i8x16.splat(<i8>NEWLINE)));
    if (found !== 0) return at + ctz(found);
    at += 16;
  }
}
