// Arithmetic over rows of model calls, laid out as ../call-rows.ts says. ../call-math.ts is the other side of this file.

export const FREE_MEMORY = __heap_base;

// oxlint-disable-next-line no-loss-of-precision -- a u64
const GOLDEN_RATIO: u64 = 0x9e3779b97f4a7c15;

const ROW_BYTES: usize = 104;
const COST: usize = 40;
const TAG: usize = 48;
const KIND: usize = 56;
const CALL_TIME: usize = 64;

const RESPONSE: usize = 72;

const CALL: f64 = -1;
const SIDE_CALL: f64 = -4;
const UNMETERED: f64 = -3;

/** Calls, the four counts, cost, unpriced calls and unmetered ones. */
export const SUMS = memory.data(8 * 8, 8);

/** Adds up rows into `SUMS` for as long as they have one tag and lie in the period. Returns how many that was. */
export function sumRun(start: usize, end: usize, startTime: f64, endTime: f64): u32 {
  memory.fill(SUMS, 0, 8 * 8);
  let row = start;
  do {
    const kind = load<f64>(row, KIND);
    const isCall = kind < 0 && kind !== UNMETERED;
    const cost = load<f64>(row, COST);
    addToSum(0, f64(isCall));
    for (let count: usize = 1; count <= 4; count++) addToSum(count, load<f64>(row + count * 8));
    addToSum(5, max(cost, 0));
    addToSum(6, f64(isCall && cost < 0));
    addToSum(7, f64(kind === UNMETERED));
    row += ROW_BYTES;
  } while (
    row < end &&
    load<f64>(row, TAG) === load<f64>(start, TAG) &&
    load<f64>(row) >= startTime &&
    load<f64>(row) < endTime
  );
  return <u32>((row - start) / ROW_BYTES);
}

function addToSum(sum: usize, amount: f64): void {
  store<f64>(SUMS + sum * 8, load<f64>(SUMS + sum * 8) + amount);
}

/** Writes a hash of each call's time and counts, and 0 for any other kind of row; and one of its response's id. */
export function hashCalls(start: usize, end: usize, hashes: usize, responses: usize): void {
  for (let row = start; row < end; row += ROW_BYTES, hashes += 4, responses += 4) {
    let hash = <u64>(<i64>load<f64>(row, CALL_TIME)) * GOLDEN_RATIO;
    for (let at: usize = 8; at < COST; at += 8)
      hash = (rotl<u64>(hash, 29) ^ <u64>(<i64>load<f64>(row + at))) * GOLDEN_RATIO;
    const kind = load<f64>(row, KIND);
    store<u32>(hashes, kind === CALL || kind === SIDE_CALL ? max<u32>(1, <u32>(hash >> 32)) : 0);
    store<u32>(responses, <u32>(<i64>load<f64>(row, RESPONSE)));
  }
}

/**
 * Replaces the hashes with the places of those that are 0 or occur twice, and returns how many there are. The table is
 * `mask + 1` zeroed words, open-addressed. A hash is kept without its lowest bit, which marks one that was seen twice.
 */
export function findRepeats(hashes: usize, count: u32, table: usize, mask: u32): u32 {
  for (let place: u32 = 0; place < count; place++) {
    const hash = load<u32>(hashes + place * 4) & ~1;
    const slot = slotOf(hash, table, mask);
    store<u32>(slot, hash | u32(load<u32>(slot) !== 0));
  }
  let found: u32 = 0;
  for (let place: u32 = 0; place < count; place++) {
    const hash = load<u32>(hashes + place * 4) & ~1;
    if (hash === 0 || load<u32>(slotOf(hash, table, mask)) & 1) store<u32>(hashes + found++ * 4, place);
  }
  return found;
}

function slotOf(hash: u32, table: usize, mask: u32): usize {
  let index = (hash >> 1) & mask;
  while (true) {
    const held = load<u32>(table + index * 4) & ~1;
    if (held === 0 || held === hash) return table + index * 4;
    index = (index + 1) & mask;
  }
}
