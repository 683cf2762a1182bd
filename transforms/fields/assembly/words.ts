// A dictionary of short values that recur, such as roles and models, so that JavaScript decodes each of them once.
// A new word takes the place of an old one, and a new serial number says so.

// An entry is a word's bytes padded with zeros, and then these.
const MAX_LENGTH: usize = 120;
/** Plus one, so that a free entry is no empty word. */
const LENGTH: usize = 120;
const SERIAL: usize = 124;

const ENTRY_BYTES: usize = 128;
const ENTRIES = memory.data((<i32>ENTRY_BYTES) << 11, 64);

// oxlint-disable-next-line no-loss-of-precision -- a u64
export const GOLDEN_RATIO: u64 = 0x9e3779b97f4a7c15;

let serial: u32 = 0;

/** The word's place, from 0 to 2047, or -1 if it is too long. */
export function findWord(at: usize, length: usize): i32 {
  if (length > MAX_LENGTH) return -1;
  const head = upTo8(at, length);
  const word = <i32>(((inline.always(mixEnds(at, length)) + length) * GOLDEN_RATIO) >> 53);
  const entry = ENTRIES + <usize>word * ENTRY_BYTES;
  const isSameStart = <usize>load<u32>(entry, LENGTH) === length + 1 && load<u64>(entry) === head;
  if (isSameStart && inline.always(hasBytes(entry, at, length))) return word;
  memory.fill(entry, 0, MAX_LENGTH);
  memory.copy(entry, at, length);
  store<u32>(entry, <u32>length + 1, LENGTH);
  store<u32>(entry, ++serial, SERIAL);
  return word;
}

export function serialOf(word: i32): f64 {
  return <f64>load<u32>(ENTRIES + <usize>word * ENTRY_BYTES, SERIAL);
}

/** Whether an entry that is padded with zeros has these bytes, past their first eight. */
export function hasBytes(entry: usize, at: usize, length: usize): bool {
  for (let offset: usize = 8; offset < length; offset += 8) {
    if (load<u64>(entry + offset) !== upTo8(at + offset, length - offset)) return false;
  }
  return true;
}

/** The first and the last eight bytes in one number, which tells most short texts apart. */
export function mixEnds(at: usize, length: usize): u64 {
  return upTo8(at, length) + rotl<u64>(length > 8 ? load<u64>(at + length - 8) : 0, 29);
}

/** Eight bytes, with those past the length as zeros. */
export function upTo8(at: usize, length: usize): u64 {
  return load<u64>(at) & select<u64>(<u64>-1, ((<u64>1) << (<u64>length * 8)) - 1, length >= 8);
}
