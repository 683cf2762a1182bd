/**
 * Where the needle first stands in the bytes, or 0. Both are compared with bit 0x20 set, which ignores the case of
 * ASCII letters and confuses a few other bytes: a hit is only a candidate. The needle must have that bit set.
 */
export function findFolded(start: usize, end: usize, needle: usize, length: usize): usize {
  const fold = i8x16.splat(<i8>(load<u8>(needle) & 0x20));
  const first = v128.load8_splat(needle);
  const last = v128.load8_splat(needle + length - 1);
  for (let at = start; at + length <= end; at += 16) {
    const isFirst = i8x16.eq(v128.or(v128.load(at), fold), first);
    const isLast = i8x16.eq(v128.or(v128.load(at + length - 1), fold), last);
    for (let found = i8x16.bitmask(v128.and(isFirst, isLast)); found !== 0; found &= found - 1) {
      const candidate = at + ctz(found);
      if (candidate + length <= end && matches(candidate, needle, length)) return candidate;
    }
  }
  return 0;
}

function matches(at: usize, needle: usize, length: usize): bool {
  for (let offset: usize = 1; offset < length; offset++) {
    if ((load<u8>(at + offset) | 0x20) !== load<u8>(needle + offset)) return false;
  }
  return true;
}
