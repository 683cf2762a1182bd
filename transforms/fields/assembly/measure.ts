// Hashes and sizes of values, taken from their JSON. ../measure.ts is the other side of this file.
import { BACKSLASH, nonCanonicalCount, QUOTE } from './strings';
import { CLOSE_BRACE, COMMA, OPEN_BRACE, openObject, skipKey, skipValue } from './values';
import { GOLDEN_RATIO, upTo8 } from './words';

const BAR: u32 = 0x7c;
const LETTER_U: u32 = 0x75;

/** What `hashText` gives for an id. NaN unless it is in ASCII, with no escape and no bar. */
export function hashId(start: usize, end: usize): f64 {
  let low: u32 = 0x811c9dc5;
  let high: u32 = 0x27d4eb2f;
  let isOther = false;
  for (let at = start; at < end; at++) {
    const code: u32 = load<u8>(at);
    // A backslash is a bar without its bit 0x20.
    isOther = bool(u32(isOther) | u32((code | 0x20) === BAR) | (code >> 7));
    low = (low ^ code) * 0x9e3779b1;
    low ^= low >> 15;
    high = (high ^ code) * 0x85ebca77;
    high ^= high >> 13;
  }
  return isOther ? NaN : <f64>(((high ^ low) * 0xc2b2ae3d) >> 11) * 4294967296 + <f64>low;
}

/** 48 bits, of the length and of no more bytes than the limit. Four lanes keep the multiplier busy. */
export function hashBytes(at: usize, length: usize, limit: usize): f64 {
  const end = at + min(length, limit);
  let a = <u64>length;
  let b: u64 = 1;
  let c: u64 = 2;
  let d: u64 = 3;
  for (; at + 32 <= end; at += 32) {
    a = mix(a, load<u64>(at));
    b = mix(b, load<u64>(at, 8));
    c = mix(c, load<u64>(at, 16));
    d = mix(d, load<u64>(at, 24));
  }
  for (; at < end; at += 8) a = mix(a, upTo8(at, end - at));
  return <f64>(<i64>((mix(mix(mix(a, b), c), d) * GOLDEN_RATIO) >> 16));
}

function mix(hash: u64, word: u64): u64 {
  return rotl<u64>((hash ^ word) * GOLDEN_RATIO, 31);
}

/** The hashes of an object's members, combined in any order. NaN unless it is valid, and spelled in the usual way. */
export function hashMembers(at: usize, end: usize, limit: usize): f64 {
  if (load<u8>(at) !== OPEN_BRACE) return NaN;
  if (end - at === 2) return load<u8>(at, 1) === CLOSE_BRACE ? 0 : NaN;
  const countBefore = nonCanonicalCount;
  let sum: i64 = 0;
  openObject(0);
  do {
    const member = ++at;
    if ((at = skipKey(at, 0)) === 0 || (at = skipValue(at)) === 0) return NaN;
    sum += <i64>hashBytes(member, at - member, limit);
  } while (load<u8>(at) === COMMA);
  const isWhole = load<u8>(at) === CLOSE_BRACE && at + 1 === end && nonCanonicalCount === countBefore;
  return isWhole ? <f64>(sum & 0xffffffffffff) : NaN;
}

/** The same for an object that is stored in a string, whose text is copied to `scratch`. */
export function hashEmbedded(start: usize, end: usize, scratch: usize, limit: usize): f64 {
  const copyEnd = copyUnescaped(scratch, start + 1, end - 1);
  store<u8>(copyEnd, 0x0a);
  return hashMembers(scratch, copyEnd, limit);
}

/** The bytes of a string's text once its escapes are undone. It has no non-canonical escape. */
export function textSize(at: usize, end: usize): usize {
  const backslashes = v128.load8_splat(MARKS);
  const letters = v128.load8_splat(MARKS, 1);
  let size = end - at;
  while (at < end) {
    const isBackslash = i8x16.eq(v128.load(at), backslashes);
    const next = v128.load(at, 1);
    const inText = end - at < 16 ? (1 << (<i32>(end - at))) - 1 : -1;
    const escapes = i8x16.bitmask(isBackslash) & inText;
    const longer = i8x16.bitmask(v128.or(i8x16.eq(next, backslashes), i8x16.eq(next, letters))) & escapes;
    if (longer === 0) {
      size -= popcnt(escapes);
      at += 16;
    } else {
      // The first that is followed by a backslash or a `u` begins an escape, since none before it hides the next.
      size -= popcnt(escapes & (longer ^ (longer - 1)));
      at += ctz(longer) + 2;
      if (load<u8>(at - 1) === LETTER_U) size -= 4;
    }
  }
  return size;
}

const MARKS = memory.data<u8>([<u8>BACKSLASH, <u8>LETTER_U]);

/** Of a string with no non-canonical escape. It writes up to 16 bytes past the copy's end. */
function copyUnescaped(out: usize, at: usize, end: usize): usize {
  const backslashes = v128.load8_splat(MARKS);
  while (true) {
    const bytes = v128.load(at);
    v128.store(out, bytes);
    const plain = <usize>ctz(i8x16.bitmask(i8x16.eq(bytes, backslashes)) | 0x10000);
    if (at + plain >= end) return out + (end - at);
    at += plain;
    out += plain;
    if (plain === 16) continue;
    const letter: u32 = load<u8>(at, 1);
    if (letter === LETTER_U) {
      const digit: u32 = load<u8>(at, 5);
      store<u8>(out++, 0x10 + (digit & 15) + (digit >> 6) * 9);
      at += 6;
    } else {
      store<u8>(out++, letter === QUOTE || letter === BACKSLASH ? letter : load<u8>(CONTROLS + ((letter >> 1) & 15)));
      at += 2;
    }
  }
}

/** What `b`, `f`, `n`, `r` and `t` stand for, each at half its place in the alphabet. */
const CONTROLS = memory.data<u8>([0, 0x08, 0, 0x0c, 0, 0, 0, 0x0a, 0, 0x0d, 0x09]);
