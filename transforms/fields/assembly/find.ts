import { BACKSLASH } from './strings';

/**
 * The first place where the needle may stand, or 0. That is where it does stand, compared with bit 0x20 set, which
 * ignores the case of ASCII letters; where a `\u` escape could spell it; and where a byte of 0x1f, 0xfd or more shows
 * that the text may be compressed or UTF-16. One pass finds all three. The needle must have bit 0x20 set.
 */
export function findNeedle(start: usize, end: usize, needle: usize, length: usize): usize {
  // Splats of loaded bytes, since V8 would build a literal anew on every round.
  const fold = v128.load8_splat(MARKS);
  const backslash = v128.load8_splat(MARKS, 1);
  const letterU = v128.load8_splat(MARKS, 2);
  const gzip = v128.load8_splat(MARKS, 3);
  const notUtf8 = v128.load8_splat(MARKS, 4);
  const first = v128.load8_splat(needle);
  const last = v128.load8_splat(needle + length - 1);
  for (let at = start; at < end; at += 16) {
    const bytes = v128.load(at);
    const hasEnds = v128.and(
      i8x16.eq(v128.or(bytes, fold), first),
      i8x16.eq(v128.or(v128.load(at + length - 1), fold), last),
    );
    const isEscape = v128.and(i8x16.eq(bytes, backslash), i8x16.eq(v128.load(at, 1), letterU));
    const isForeign = v128.or(i8x16.eq(bytes, gzip), i8x16.eq(i8x16.max_u(bytes, notUtf8), bytes));
    const isSure = v128.or(isEscape, isForeign);
    for (let found = i8x16.bitmask(v128.or(hasEnds, isSure)); found !== 0; found &= found - 1) {
      const place = at + ctz(found);
      if (place >= end) return 0;
      if ((i8x16.bitmask(isSure) >> ctz(found)) & 1 || (place + length <= end && matches(place, needle, length)))
        return place;
    }
  }
  return 0;
}

const MARKS = memory.data<u8>([0x20, <u8>BACKSLASH, 0x75, 0x1f, 0xfd]);

function matches(at: usize, needle: usize, length: usize): bool {
  for (let offset: usize = 1; offset < length; offset++) {
    if ((load<u8>(at + offset) | 0x20) !== load<u8>(needle + offset)) return false;
  }
  return true;
}
