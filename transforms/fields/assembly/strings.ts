// Skipping and validating JSON strings, 16 bytes at a time. Every function returns 0 for input that is not valid.
// A newline is never valid in a string and always ends the input, so no loop needs a bound.

export const QUOTE: u32 = 0x22;
export const BACKSLASH: u32 = 0x5c;

// The constant vectors are loaded from memory: V8 would build a literal anew on every round of a loop.
const VECTORS = memory.data(80, 16);
v128.store(VECTORS, i8x16.splat(<i8>QUOTE));
v128.store(VECTORS, i8x16.splat(<i8>BACKSLASH), 16);
v128.store(VECTORS, i8x16.splat(0x1f), 32);
v128.store(VECTORS, i8x16.splat(0x0f), 48);
// The common escapes `r`, `t` and `n`, each in the lane of its low four bits. No byte equals the other lanes.
v128.store(VECTORS, i8x16(1, 0, 0x72, 0, 0x74, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x6e, 0), 64);

/** Counts the escapes, spaces, keys and numbers passed that `JSON.stringify` might have written otherwise. */
export let nonCanonicalCount: u32 = 0;

export function noteNonCanonical(): void {
  nonCanonicalCount++;
}

/** The first quote, backslash or control character from `at` on. */
export function firstSpecial(at: usize): usize {
  while (true) {
    const bytes = v128.load(at);
    const isMark = v128.or(i8x16.eq(bytes, v128.load(VECTORS)), i8x16.eq(bytes, v128.load(VECTORS, 16)));
    const found = i8x16.bitmask(v128.or(isMark, isAtMost(bytes, v128.load(VECTORS, 32))));
    if (found !== 0) return at + ctz(found);
    at += 16;
  }
}

/** From just inside a string to just after it. */
export function skipString(at: usize): usize {
  at = firstSpecial(at);
  return load<u8>(at) === QUOTE ? at + 1 : skipEscapedText(at);
}

/**
 * Tool output has an escape every few dozen bytes, and stopping at each would cost a mispredicted branch. So the
 * common escapes are checked in the vectors, by comparing each byte with the one before it.
 */
export function skipEscapedText(at: usize): usize {
  const quotes = v128.load(VECTORS);
  const backslashes = v128.load(VECTORS, 16);
  const lastControl = v128.load(VECTORS, 32);
  const lowBits = v128.load(VECTORS, 48);
  const escapes = v128.load(VECTORS, 64);
  while (true) {
    // One byte on its own, since the byte before it may be a backslash that was itself escaped.
    const byte: u32 = load<u8>(at);
    if (byte === QUOTE) return at + 1;
    if (byte < 0x20) return 0;
    if (byte === BACKSLASH) {
      at = skipEscape(at + 1);
      if (at === 0) return 0;
      if (load<u8>(at - 1) === BACKSLASH) continue;
    } else {
      at++;
    }

    while (true) {
      const first = stopsIn(at, quotes, backslashes, lastControl, lowBits, escapes);
      const second = stopsIn(at + 16, quotes, backslashes, lastControl, lowBits, escapes);
      if (v128.any_true(v128.or(first, second))) {
        at += ctz(i8x16.bitmask(first) | (i8x16.bitmask(second) << 16));
        break;
      }
      at += 32;
    }
    if (load<u8>(at - 1) === BACKSLASH) at--;
  }
}

/** Marks a closing quote, a control character, and any escaped byte but a quote or a common escape. */
function stopsIn(at: usize, quotes: v128, backslashes: v128, lastControl: v128, lowBits: v128, escapes: v128): v128 {
  const bytes = v128.load(at);
  const isEscaped = i8x16.eq(v128.load(at - 1), backslashes);
  const isQuote = i8x16.eq(bytes, quotes);
  const isCommon = i8x16.eq(bytes, i8x16.swizzle(escapes, v128.and(bytes, lowBits)));
  return v128.or(v128.andnot(v128.xor(isEscaped, isQuote), isCommon), isAtMost(bytes, lastControl));
}

function isAtMost(bytes: v128, limit: v128): v128 {
  return i8x16.eq(i8x16.min_u(bytes, limit), bytes);
}

/** `u001`, as a little-endian number. With a small letter or a digit it is a control, such as begins a colour code. */
const U001: u32 = 0x31303075;

/** From just after a backslash to just after its escape. */
function skipEscape(at: usize): usize {
  const byte: u32 = load<u8>(at);
  if (byte === 0x6e || byte === QUOTE || byte === BACKSLASH || byte === 0x74 || byte === 0x72) return at + 1;
  if (byte === 0x62 || byte === 0x66) return at + 1;
  if (load<u32>(at) !== U001 || <u32>load<u8>(at, 4) - 0x41 < 6) nonCanonicalCount++;
  if (byte === 0x2f) return at + 1;
  if (byte !== 0x75) return 0;
  for (let digit: usize = 1; digit <= 4; digit++) {
    const hex: u32 = load<u8>(at + digit);
    if (hex - 0x30 > 9 && (hex | 0x20) - 0x61 > 5) return 0;
  }
  return at + 5;
}
