// Converting valid JSON text to numbers. Each function gives NaN where it cannot be exact, and JavaScript takes over.

const MAX_SAFE_INTEGER: u64 = (1 << 53) - 1;
const MAX_DIGITS: u64 = 100_000_000_000_000_000;
/** Five to this power is below 2^52. */
const MAX_DECIMALS = 22;
const POWERS_OF_TEN = memory.data((MAX_DECIMALS + 1) * 8, 8);
for (let at = 0, power: f64 = 1; at <= MAX_DECIMALS; at++, power *= 10) store<f64>(POWERS_OF_TEN + at * 8, power);
const ISO_TIME_LENGTH: usize = 24;

/** A number with no sign or exponent, up to 2^53. */
export function toNumber(start: usize, end: usize): f64 {
  let digits: u64 = 0;
  let decimals = 0;
  for (let at = start; at < end; at++) {
    const digit = <u32>load<u8>(at) - 0x30;
    if (digit <= 9 && digits < MAX_DIGITS) digits = digits * 10 + digit;
    else if (load<u8>(at) === 0x2e) decimals = <i32>(end - at) - 1;
    else return NaN;
  }
  if (decimals === 0 || digits === 0) return digits > MAX_SAFE_INTEGER ? NaN : <f64>(<i64>digits);
  if (decimals > MAX_DECIMALS) return NaN;
  // Both are exact as floats, so their quotient is rounded only once.
  if (digits <= MAX_SAFE_INTEGER) return <f64>(<i64>digits) / load<f64>(POWERS_OF_TEN + decimals * 8);
  const value = shiftPoint(digits, decimals);
  return value > <f64>MAX_SAFE_INTEGER ? NaN : value;
}

/**
 * `digits / 10^decimals`, correctly rounded. It divides by the power of five in integers until the quotient has more
 * bits than a float, and keeps a last bit for any remainder, so that the conversion rounds only once.
 */
function shiftPoint(digits: u64, decimals: i32): f64 {
  let divisor: u64 = 1;
  for (let power = 0; power < decimals; power++) divisor *= 5;
  let quotient = digits / divisor;
  let remainder = digits % divisor;
  let halvings = <u64>decimals;
  while (quotient >> 55 === 0) {
    const step = min(clz(quotient), clz(divisor)) - 1;
    quotient = (quotient << step) | ((remainder << step) / divisor);
    remainder = (remainder << step) % divisor;
    halvings += step;
  }
  return <f64>(<i64>(quotient | u64(remainder !== 0))) * reinterpret<f64>((1023 - halvings) << 52);
}

/** Epoch milliseconds of exactly `2026-01-05T09:00:00.000Z`, in this century. */
export function toTime(at: usize, length: usize): f64 {
  if (length !== ISO_TIME_LENGTH || !hasIsoShape(at)) return NaN;
  const year = twoDigits(at + 2);
  const month = twoDigits(at + 5);
  const day = twoDigits(at + 8);
  const hour = twoDigits(at + 11);
  const minute = twoDigits(at + 14);
  const second = twoDigits(at + 17);
  if (month < 1 || month > 12 || day < 1 || day > daysIn(month) || hour > 23 || minute > 59 || second > 59) return NaN;
  const millisecond = twoDigits(at + 20) * 10 + <i32>load<u8>(at, 22) - 0x30;
  return (
    <f64>daysSinceEpoch(2000 + year, month, day) * 86400000 +
    <f64>(((hour * 60 + minute) * 60 + second) * 1000 + millisecond)
  );
}

/** A number that is plainly epoch milliseconds, as it is. */
export function toEpochTime(number: f64): f64 {
  return number >= 1e12 && number < 1e13 && floor(number) === number ? number : NaN;
}

/** Compares two overlapping vectors with the least and greatest that each byte may be. */
function hasIsoShape(at: usize): bool {
  const head = v128.load(at);
  const tail = v128.load(at, 8);
  // `2000-00-00T00:00` to `2099-99-99T99:99`, then `00T00:00:00.000Z` to `99T99:99:99.999Z`.
  const leastHead = i8x16(50, 48, 48, 48, 45, 48, 48, 45, 48, 48, 84, 48, 48, 58, 48, 48);
  const mostHead = i8x16(50, 48, 57, 57, 45, 57, 57, 45, 57, 57, 84, 57, 57, 58, 57, 57);
  const leastTail = i8x16(48, 48, 84, 48, 48, 58, 48, 48, 58, 48, 48, 46, 48, 48, 48, 90);
  const mostTail = i8x16(57, 57, 84, 57, 57, 58, 57, 57, 58, 57, 57, 46, 57, 57, 57, 90);
  const isBelow = v128.or(i8x16.lt_s(head, leastHead), i8x16.lt_s(tail, leastTail));
  const isAbove = v128.or(i8x16.gt_s(head, mostHead), i8x16.gt_s(tail, mostTail));
  return !v128.any_true(v128.or(isBelow, isAbove));
}

function twoDigits(at: usize): i32 {
  return (<i32>load<u8>(at) - 0x30) * 10 + <i32>load<u8>(at, 1) - 0x30;
}

/** A leap day is left to JavaScript. */
function daysIn(month: i32): i32 {
  return month === 2 ? 28 : 30 + ((month + (month >> 3)) & 1);
}

/** Counts years from March, so that the leap day comes last. */
function daysSinceEpoch(year: i32, month: i32, day: i32): i32 {
  const years = year - i32(month <= 2);
  const dayOfYear = (153 * ((month + 9) % 12) + 2) / 5 + day - 1;
  return years * 365 + years / 4 - years / 100 + years / 400 + dayOfYear - 719468;
}
