// The declared keys of every shape, in one open-addressed table.
import { GOLDEN_RATIO, hasBytes, upTo8 } from './words';

// An entry is the key padded with zeros, and then these.
const MAX_LENGTH: usize = 48;
/** The shape and the key's length; 0 in a free entry. */
const OWNER: usize = 48;
export const CHILD: usize = 52;
export const SLOT: usize = 56;
export const ACTION: usize = 57;

const ENTRY_BYTES: usize = 64;
const ENTRY_COUNT: usize = 1 << 13;
const ENTRIES = memory.data(<i32>(ENTRY_COUNT * ENTRY_BYTES), 64);

let declared: usize = 0;

/** False where the key is too long, or the table half full. */
export function declareKey(shape: u32, key: usize, length: usize, slot: u8, action: u8, child: u32): bool {
  if (length > MAX_LENGTH || ++declared > ENTRY_COUNT / 2) return false;
  const owner = ownerOf(shape, length);
  let place = placeOf(owner, upTo8(key, length));
  while (load<u32>(ENTRIES + place * ENTRY_BYTES, OWNER) !== 0) place = (place + 1) & (ENTRY_COUNT - 1);
  const entry = ENTRIES + place * ENTRY_BYTES;
  memory.copy(entry, key, length);
  store<u32>(entry, owner, OWNER);
  store<u32>(entry, child, CHILD);
  store<u8>(entry, slot, SLOT);
  store<u8>(entry, action, ACTION);
  return true;
}

/** Its entry, or 0. */
export function findKey(shape: u32, key: usize, length: usize): usize {
  if (length > MAX_LENGTH) return 0;
  const owner = ownerOf(shape, length);
  const head = upTo8(key, length);
  let place = placeOf(owner, head);
  while (true) {
    const entry = ENTRIES + place * ENTRY_BYTES;
    const stored = load<u32>(entry, OWNER);
    if (stored === 0) return 0;
    if (stored === owner && load<u64>(entry) === head && inline.always(hasBytes(entry, key, length))) return entry;
    place = (place + 1) & (ENTRY_COUNT - 1);
  }
}

function ownerOf(shape: u32, length: usize): u32 {
  return (shape << 6) | <u32>length;
}

function placeOf(owner: u32, head: u64): usize {
  return <usize>(((head ^ ((<u64>owner) << 20)) * GOLDEN_RATIO) >> 51);
}
