export const DAY_MS = 86_400_000;

/** Times are kept within years of four digits. */
const END_OF_TIME = Date.UTC(10_000, 0, 1);

/** As milliseconds this is in 1973, as seconds in 5138: a smaller number is taken as seconds. */
const SECONDS_BELOW = 1e11;

const ISO_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(Z|[+-]\d\d:?\d\d)?$/;

/** Epoch milliseconds from an ISO string or an epoch number. A time with no zone is UTC, on any machine. */
export function readTime(value: unknown): number | undefined {
  let time = Number.NaN;
  if (typeof value === 'number') {
    time = Math.floor(value < SECONDS_BELOW ? value * 1000 : value);
  } else if (typeof value === 'string') {
    const match = ISO_TIME.exec(value);
    if (match) time = Date.parse(match[1] ? value : `${value}Z`);
  }
  return time > 0 && time < END_OF_TIME ? time : undefined;
}

/** Whether `readTime` gives this number as it is. */
export function isPlainTime(time: number): boolean {
  return time >= SECONDS_BELOW && time < END_OF_TIME && Math.floor(time) === time;
}

let lastMinute = Number.NaN;
let lastMinuteText = '';

/** Equals `Date#toISOString`, which is slow enough to show in a profile; neighbouring times share a minute. */
export function isoTime(time: number): string;
export function isoTime(time: number | undefined): string | undefined;
export function isoTime(time: number | undefined): string | undefined {
  if (time === undefined) return undefined;
  const withinMinute = time % 60_000;
  if (time - withinMinute !== lastMinute) {
    lastMinute = time - withinMinute;
    lastMinuteText = new Date(lastMinute).toISOString().slice(0, 17);
  }
  const digits = String(100_000 + withinMinute);
  return `${lastMinuteText}${digits.slice(1, 3)}.${digits.slice(3)}Z`;
}
