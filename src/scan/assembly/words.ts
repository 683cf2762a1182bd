// A dictionary of short strings. Keys are looked up in it, and values that recur, such as roles and models, are
// added to it, so that JavaScript decodes each of them once. So are the shapes of rows.

export const WORD_COUNT: u32 = 1024;

/** An entry is a word's bytes padded with zeros, then its length plus one. */
const ENTRY_BYTES: usize = 128;
const MAX_LENGTH: usize = ENTRY_BYTES - 16;
const MAX_PROBES = 8;
// oxlint-disable-next-line no-loss-of-precision -- a u64
export const GOLDEN_RATIO: u64 = 0x9e3779b97f4a7c15;
const ENTRIES = memory.data(<i32>(<usize>WORD_COUNT * ENTRY_BYTES), 16);

/** The word's number, or -1 if it is not there and is not to be, or cannot be, added. */
export function findWord(at: usize, length: usize, adds: bool): i32 {
  if (length > MAX_LENGTH) return -1;
  const head = upTo8(at, length);
  let hash = head * GOLDEN_RATIO;
  for (let offset: usize = 8; offset < length; offset += 8) {
    hash = (rotl<u64>(hash, 29) + upTo8(at + offset, length - offset)) * GOLDEN_RATIO;
  }
  let word = <u32>(hash >> 54);
  for (let probe = 0; probe < MAX_PROBES; probe++) {
    const entry = ENTRIES + <usize>word * ENTRY_BYTES;
    const stored = <usize>load<u32>(entry, MAX_LENGTH + 8);
    if (stored === 0) return adds ? addWord(word, at, length) : -1;
    if (stored === length + 1 && load<u64>(entry) === head && (length <= 8 || hasSameRest(entry, at, length)))
      return word;
    word = (word + 1) & (WORD_COUNT - 1);
  }
  return -1;
}

function addWord(word: u32, at: usize, length: usize): i32 {
  memory.copy(ENTRIES + <usize>word * ENTRY_BYTES, at, length);
  store<u32>(ENTRIES + <usize>word * ENTRY_BYTES, <u32>length + 1, MAX_LENGTH + 8);
  return word;
}

function hasSameRest(entry: usize, at: usize, length: usize): bool {
  for (let offset: usize = 8; offset < length; offset += 8) {
    if (load<u64>(entry + offset) !== upTo8(at + offset, length - offset)) return false;
  }
  return true;
}

/** Eight bytes, with those past the length as zeros. */
function upTo8(at: usize, length: usize): u64 {
  return load<u64>(at) & select<u64>(<u64>-1, ((<u64>1) << (<u64>length * 8)) - 1, length >= 8);
}
