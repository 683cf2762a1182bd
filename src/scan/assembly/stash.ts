// Swaps long strings in valid JSON for tickets, and back. ../stash.ts is the other side of this file.
import { BACKSLASH, QUOTE, skipString } from './strings';
import { COLON } from './values';
import { findWord, WORD_COUNT } from './words';

/** Eight bytes that no input holds, which JavaScript chooses. */
export const MARK = memory.data(8, 8);

/** The mark, then a position in the stash as eight letters. A length and the string's text stand there. */
const TICKET_BYTES: usize = 16;
const LETTER_A: u32 = 0x61;
/** A shorter string is cheaper to parse. */
const MIN_LENGTH: usize = 48;

const IS_STASHED = memory.data(<i32>WORD_COUNT);

/** Where the next string goes. JavaScript resets it, and sees to the room. */
export const STASH_END = memory.data(4, 4);

export function stashKey(key: usize, length: usize): void {
  store<u8>(IS_STASHED + findWord(key, length, true), 1);
}

/** Copies a line to `out`, with tickets for the long strings under the chosen keys. Returns the end of the copy. */
export function stashStrings(start: usize, end: usize, out: usize): usize {
  let copied = start;
  for (let at = start; at < end;) {
    if (load<u8>(at++) !== QUOTE) continue;
    const key = at;
    at = inline.always(skipString(key));
    if (load<u8>(at) !== COLON || load<u8>(at, 1) !== QUOTE) continue;
    const text = at + 2;
    at = inline.always(skipString(text));
    if (at - text <= MIN_LENGTH || !isStashed(key, text - 3) || mayBeRespelled(text, at - 1)) continue;
    out = copy(out, copied, text);
    writeTicket(out, text, at - 1);
    out += TICKET_BYTES;
    copied = at - 1;
  }
  return copy(out, copied, end);
}

/** Copies JSON to `out`, with each ticket's string in its place. Returns the end of the copy, or 0 past the limit. */
export function restoreStrings(start: usize, end: usize, out: usize, limit: usize): usize {
  for (let at = start; at < end;) {
    const ticket = nextTicket(at, end);
    const entry: usize = ticket < end ? readPosition(ticket + 8) : 0;
    const length: usize = ticket < end ? <usize>load<u32>(entry) : 0;
    if (out + (ticket - at) + length > limit) return 0;
    out = copy(copy(out, at, ticket), entry + 4, entry + 4 + length);
    at = ticket + TICKET_BYTES;
  }
  return out;
}

function isStashed(key: usize, end: usize): bool {
  const word = findWord(key, end - key, false);
  return word >= 0 && load<u8>(IS_STASHED + word) !== 0;
}

/** `JSON.stringify` writes a string as it was stored, unless that was with `\/` or `\u`. */
function mayBeRespelled(start: usize, end: usize): bool {
  const backslashes = v128.load8_splat(RESPELLED);
  const slashes = v128.load8_splat(RESPELLED, 1);
  const letters = v128.load8_splat(RESPELLED, 2);
  for (let at = start; at < end; at += 16) {
    const next = v128.load(at, 1);
    const isKind = v128.or(i8x16.eq(next, slashes), i8x16.eq(next, letters));
    if (v128.any_true(v128.and(i8x16.eq(v128.load(at), backslashes), isKind))) return true;
  }
  return false;
}

const RESPELLED = memory.data<u8>([<u8>BACKSLASH, 0x2f, 0x75]);

function writeTicket(ticket: usize, start: usize, end: usize): void {
  const entry = load<u32>(STASH_END);
  store<u32>(entry, <u32>(end - start));
  store<u32>(STASH_END, <u32>copy(entry + 4, start, end));
  store<u64>(ticket, load<u64>(MARK));
  for (let digit: u32 = 0; digit < 8; digit++) store<u8>(ticket + digit, LETTER_A + ((entry >> (digit * 4)) & 15), 8);
}

function readPosition(letters: usize): usize {
  let position: u32 = 0;
  for (let digit: u32 = 0; digit < 8; digit++) position |= (<u32>load<u8>(letters + digit) - LETTER_A) << (digit * 4);
  return position;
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
