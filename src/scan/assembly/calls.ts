// Arithmetic over rows of model calls, laid out as ../tables/call-rows.ts says. ../call-math.ts calls it.

export const FREE_MEMORY = __heap_base;

// oxlint-disable-next-line no-loss-of-precision -- a u64
const GOLDEN_RATIO: u64 = 0x9e3779b97f4a7c15;

const ROW_BYTES: usize = 112;
const COST: usize = 40;
const TAG: usize = 48;
const KIND: usize = 56;
const CALL_TIME: usize = 64;

const RESPONSE: usize = 72;

const CALL: f64 = -1;
const SIDE_CALL: f64 = -4;
const UNMETERED: f64 = -3;

// A sum is laid out as ../tables/call-sums.ts says.
const SUM_BYTES: usize = 104;
const END: usize = 8;
const SUM_TAG: usize = 16;
const FIRST: usize = 24;
const LAST: usize = 32;
const TOTALS: usize = 40;

const MAX_SUMS: usize = 64;
export const SUMS = memory.data(<i32>(MAX_SUMS * SUM_BYTES), 8);
let sumsEnd: usize = SUMS;

/**
 * Adds up rows into `SUMS`, one for each tag, for as long as they lie in the period. `number` is that of the first row
 * in its table. Returns how many rows that was.
 */
export function sumByTag(start: usize, end: usize, number: f64, startTime: f64, endTime: f64): u32 {
  sumsEnd = SUMS;
  let row = start;
  do {
    const time = load<f64>(row);
    const kind = load<f64>(row, KIND);
    const isCall = kind < 0 && kind !== UNMETERED;
    const cost = load<f64>(row, COST);
    const sum = sumOf(load<f64>(row, TAG), number++, time);
    store<f64>(sum, number, END);
    store<f64>(sum, min(time, load<f64>(sum, FIRST)), FIRST);
    store<f64>(sum, max(time, load<f64>(sum, LAST)), LAST);
    addTo(sum, 0, f64(isCall));
    for (let count: usize = 1; count <= 4; count++) addTo(sum, count, load<f64>(row + count * 8));
    addTo(sum, 5, max(cost, 0));
    addTo(sum, 6, f64(isCall && cost < 0));
    addTo(sum, 7, f64(kind === UNMETERED));
    row += ROW_BYTES;
  } while (row < end && sumCount() < MAX_SUMS && load<f64>(row) >= startTime && load<f64>(row) < endTime);
  return <u32>((row - start) / ROW_BYTES);
}

export function sumCount(): usize {
  return (sumsEnd - SUMS) / SUM_BYTES;
}

/** Begins it at this row, if the tag is new. */
function sumOf(tag: f64, number: f64, time: f64): usize {
  for (let sum = SUMS; sum < sumsEnd; sum += SUM_BYTES) if (load<f64>(sum, SUM_TAG) === tag) return sum;
  const sum = sumsEnd;
  sumsEnd += SUM_BYTES;
  memory.fill(sum, 0, SUM_BYTES);
  store<f64>(sum, number);
  store<f64>(sum, tag, SUM_TAG);
  store<f64>(sum, time, FIRST);
  return sum;
}

function addTo(sum: usize, total: usize, amount: f64): void {
  store<f64>(sum + total * 8, load<f64>(sum + total * 8, TOTALS) + amount, TOTALS);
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
 * `mask + 1` zeroed words, open-addressed, each a hash whose lowest bit marks one that was seen twice.
 */
export function findRepeats(hashes: usize, count: u32, table: usize, mask: u32): u32 {
  for (let place: u32 = 0; place < count; place++) {
    const given = load<u32>(hashes + place * 4);
    const hash = max<u32>(given & ~1, 2);
    let slot = (hash >> 1) & mask;
    let other: u32;
    while ((other = load<u32>(table + slot * 4)) !== 0 && (other & ~1) !== hash) slot = (slot + 1) & mask;
    store<u32>(table + slot * 4, hash | u32(other !== 0) | u32(given === 0));
    store<u32>(hashes + place * 4, slot);
  }
  let found: u32 = 0;
  for (let place: u32 = 0; place < count; place++)
    if (load<u32>(table + load<u32>(hashes + place * 4) * 4) & 1) store<u32>(hashes + found++ * 4, place);
  return found;
}
