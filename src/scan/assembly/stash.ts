// Swaps long strings in JSON for tickets, and back. ../string-stash.ts is the other side of this file.
import { BACKSLASH, ODD_ESCAPE, QUOTE, skipString } from './strings';
import { COLON } from './values';
import { findWord, WORD_COUNT } from './words';

/** Eight bytes that no input holds, which JavaScript chooses. */
export const MARK = memory.data(8, 8);

/** Just after the newline of the last line that was read. */
export const NEXT_LINE = memory.data(4, 4);

/** The mark, then the string's position and its length, as six letters each. */
const TICKET_BYTES: usize = 20;
const LETTER_A: u32 = 0x61;
const NEWLINE: u32 = 0x0a;
/** A shorter string is cheaper to parse. */
const MIN_LENGTH: usize = 48;

const IS_STASHED = memory.data(<i32>WORD_COUNT);

export function stashKey(key: usize, length: usize): void {
  store<u8>(IS_STASHED + findWord(key, length, true), 1);
}

/**
 * Copies a line to `out`, with tickets for the long strings under the chosen keys, and returns the end of the copy. It
 * validates only strings, so the copy is JSON exactly if the line is. Returns 0 for a line with a string that is not.
 */
export function stashStrings(at: usize, out: usize): usize {
  let copied = at;
  while (load<u8>(at) !== NEWLINE) {
    if (load<u8>(at++) !== QUOTE) continue;
    const key = at;
    if ((at = inline.always(skipString(key))) === 0) return 0;
    if (load<u8>(at) !== COLON || load<u8>(at, 1) !== QUOTE) continue;
    const text = at + 2;
    store<u8>(ODD_ESCAPE, 0);
    if ((at = inline.always(skipString(text))) === 0) return 0;
    if (at - text <= MIN_LENGTH || load<u8>(ODD_ESCAPE) !== 0 || !isStashed(key, text - 3)) continue;
    out = copy(out, copied, text);
    copied = at - 1;
    store<u64>(out, load<u64>(MARK));
    writeLetters(out + 8, <u32>text);
    writeLetters(out + 14, <u32>(copied - text));
    out += TICKET_BYTES;
  }
  store<u32>(NEXT_LINE, <u32>at + 1);
  return copy(out, copied, at);
}

/**
 * Copies text to `out`, with each ticket's string in its place: as JSON spells it, or else without its escapes. Returns
 * the end of the copy, or 0 past the limit.
 */
export function restoreStrings(start: usize, end: usize, out: usize, limit: usize, isJson: bool): usize {
  for (let at = start; at < end;) {
    const ticket = nextTicket(at, end);
    const text: usize = ticket < end ? readLetters(ticket + 8) : 0;
    const length: usize = ticket < end ? readLetters(ticket + 14) : 0;
    if (out + (ticket - at) + length > limit) return 0;
    out = copy(out, at, ticket);
    out = isJson ? copy(out, text, text + length) : copyUnescaped(out, text, text + length);
    at = ticket + TICKET_BYTES;
  }
  return out;
}

function isStashed(key: usize, end: usize): bool {
  const word = findWord(key, end - key, false);
  return word >= 0 && load<u8>(IS_STASHED + word) !== 0;
}

/** Of a string with no odd escape. It writes up to 16 bytes past the copy's end. */
function copyUnescaped(out: usize, at: usize, end: usize): usize {
  const backslashes = i8x16.splat(<i8>BACKSLASH);
  while (true) {
    const bytes = v128.load(at);
    v128.store(out, bytes);
    const plain = <usize>ctz(i8x16.bitmask(i8x16.eq(bytes, backslashes)) | 0x10000);
    if (at + plain >= end) return out + (end - at);
    at += plain;
    out += plain;
    if (plain === 16) continue;
    const letter: u32 = load<u8>(at, 1);
    if (letter === 0x75) {
      const digit: u32 = load<u8>(at, 5);
      store<u8>(out++, 0x10 + (digit & 15) + (digit >> 6) * 9);
      at += 6;
    } else {
      store<u8>(out++, letter > BACKSLASH ? load<u8>(CONTROLS + ((letter >> 1) & 15)) : letter);
      at += 2;
    }
  }
}

/** What `b`, `f`, `n`, `r` and `t` stand for, each at half its place in the alphabet. */
const CONTROLS = memory.data<u8>([0, 0x08, 0, 0x0c, 0, 0, 0, 0x0a, 0, 0x0d, 0x09]);

function writeLetters(letters: usize, value: u32): void {
  for (let digit: u32 = 0; digit < 6; digit++) store<u8>(letters + digit, LETTER_A + ((value >> (digit * 4)) & 15));
}

function readLetters(letters: usize): usize {
  let value: u32 = 0;
  for (let digit: u32 = 0; digit < 6; digit++) value |= (<u32>load<u8>(letters + digit) - LETTER_A) << (digit * 4);
  return value;
}

/** `end` if there is none. */
function nextTicket(start: usize, end: usize): usize {
  const first = v128.load8_splat(MARK);
  for (let at = start; at < end; at += 16) {
    for (let found = i8x16.bitmask(i8x16.eq(v128.load(at), first)); found !== 0; found &= found - 1) {
      const place = at + ctz(found);
      if (place + TICKET_BYTES <= end && load<u64>(place) === load<u64>(MARK)) return place;
    }
  }
  return end;
}

function copy(out: usize, start: usize, end: usize): usize {
  memory.copy(out, start, end - start);
  return out + (end - start);
}
