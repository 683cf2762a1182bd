// Skipping and validating any JSON value. Every function returns 0 for input that is not valid.
import { noteNonCanonical, QUOTE, skipString } from './strings';
import { GOLDEN_RATIO, mixEnds } from './words';

export const OPEN_BRACE: u32 = 0x7b;
export const CLOSE_BRACE: u32 = 0x7d;
export const COMMA: u32 = 0x2c;
export const COLON: u32 = 0x3a;
export const OPEN_BRACKET: u32 = 0x5b;
export const CLOSE_BRACKET: u32 = 0x5d;

// Four bytes of each word, read as a little-endian number.
const TRUE: u32 = 0x65757274;
const NULL: u32 = 0x6c6c756e;
const FALS: u32 = 0x736c6166;

/** A newline is not skipped: it ends the record. */
export function skipSpace(at: usize): usize {
  return load<u8>(at) > 0x20 ? at : skipSomeSpace(at);
}

function skipSomeSpace(at: usize): usize {
  for (let byte = load<u8>(at); byte === 0x20 || byte === 0x09 || byte === 0x0d; byte = load<u8>(++at))
    noteNonCanonical();
  return at;
}

/** JavaScript puts the keys that are numbers first. */
export function noteKey(key: usize): void {
  if (<u32>load<u8>(key) - 0x30 <= 9) noteNonCanonical();
}

/** Also gives up past 62 levels, and leaves the limit on nesting to the decoder. */
export function skipValue(at: usize): usize {
  // Below a marker bit, one bit for each open container: 1 for an object, 0 for an array.
  let open: u64 = 1;
  while (true) {
    at = skipSpace(at);
    const first: u32 = load<u8>(at);
    if (first === QUOTE) {
      at = inline.always(skipString(at + 1));
    } else if (first === OPEN_BRACE || first === OPEN_BRACKET) {
      at = skipSpace(at + 1);
      // In ASCII each closer stands two after its opener.
      if (<u32>load<u8>(at) !== first + 2) {
        if (open >> 62 !== 0) return 0;
        open = (open << 1) | u64(first === OPEN_BRACE);
        if (first === OPEN_BRACE && (at = skipKey(at, openObject(depthOf(open)))) === 0) return 0;
        continue;
      }
      at++;
    } else {
      at = skipLiteral(at);
    }
    if (at === 0) return 0;

    while (true) {
      if (open === 1) return at;
      at = skipSpace(at);
      const next: u32 = load<u8>(at++);
      if (next === COMMA) break;
      if (next !== (open & 1 ? CLOSE_BRACE : CLOSE_BRACKET)) return 0;
      open >>= 1;
    }
    if (open & 1 && (at = skipKey(skipSpace(at), depthOf(open))) === 0) return 0;
  }
}

function depthOf(open: u64): usize {
  return <usize>(63 - clz(open));
}

/** Objects are numbered as they open. This has the number of the one that is open at each depth. */
const OBJECTS = memory.data(64 * 8, 8);
/** By a key's hash, how many objects had opened when it was last seen. */
const LAST_SEEN = memory.data(1024 * 8, 8);
let objects: u64 = 0;

/** Returns the depth. `skipValue` counts from 1, which leaves 0 to its caller. */
export function openObject(depth: usize): usize {
  store<u64>(OBJECTS + depth * 8, ++objects);
  return depth;
}

/** Of a repeated key JavaScript keeps only the last value. A key that is wrongly taken for one only costs a parse. */
function noteRepeat(key: usize, length: usize, depth: usize): void {
  const hash = inline.always(mixEnds(key, length)) * GOLDEN_RATIO;
  const seen = LAST_SEEN + <usize>(hash >> 54) * 8;
  if (load<u64>(seen) >= load<u64>(OBJECTS + depth * 8)) noteNonCanonical();
  store<u64>(seen, objects);
}

export function skipKey(key: usize, depth: usize): usize {
  noteKey(key + 1);
  let at: usize;
  if (load<u8>(key) !== QUOTE || (at = inline.always(skipString(key + 1))) === 0) return 0;
  noteRepeat(key, at - key, depth);
  at = skipSpace(at);
  return load<u8>(at) === COLON ? at + 1 : 0;
}

function skipLiteral(at: usize): usize {
  const word = load<u32>(at);
  if (word === TRUE || word === NULL) return at + 4;
  if (word === FALS) return load<u8>(at, 4) === 0x65 ? at + 5 : 0;
  return skipNumber(at);
}

function skipNumber(start: usize): usize {
  let at = load<u8>(start) === 0x2d ? start + 1 : start;
  const isBelowOne = load<u8>(at) === 0x30;
  if ((at = isBelowOne ? at + 1 : skipDigits(at)) === 0) return 0;
  const next: u32 = load<u8>(at);
  if (next === 0x2e || (next | 0x20) === 0x65 || at - start > 15 || (isBelowOne && at - start > 1)) noteNonCanonical();
  if (next === 0x2e) at = skipDigits(at + 1);
  if (at === 0 || (load<u8>(at) | 0x20) !== 0x65) return at;
  const sign = load<u8>(++at);
  return skipDigits(sign === 0x2b || sign === 0x2d ? at + 1 : at);
}

/** One digit or more. */
function skipDigits(start: usize): usize {
  let at = start;
  while (<u32>load<u8>(at) - 0x30 <= 9) at++;
  return at === start ? 0 : at;
}
