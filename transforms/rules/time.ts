export const DAY_MS = 86_400_000;

/** Times are kept within years of four digits. */
const END_OF_TIME = Date.UTC(10_000, 0, 1);

/** As milliseconds this is in 1973, as seconds in 5138: a smaller number is taken as seconds. */
const SECONDS_BELOW = 1e11;

const ISO_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(Z|[+-]\d\d:?\d\d)?$/;

const USUAL_TIME = /^.{11}(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z$/;
const TWO_DIGITS = Array.from({ length: 100 }, (_, number) => String(number).padStart(2, '0'));

/** Epoch milliseconds from an ISO string or an epoch number. A time with no zone is UTC, on any machine. */
export function readTime(value: unknown): number | undefined {
  let time = Number.NaN;
  if (typeof value === 'number') {
    time = Math.floor(value < SECONDS_BELOW ? value * 1000 : value);
  } else if (typeof value === 'string') {
    time = timeOnLastDay(value) ?? parseTime(value);
  }
  return time > 0 && time < END_OF_TIME ? time : undefined;
}

function parseTime(text: string): number {
  const match = ISO_TIME.exec(text);
  return match ? Date.parse(match[1] ? text : `${text}Z`) : Number.NaN;
}

/** Whether `readTime` gives this number as it is. */
export function isPlainTime(time: number): boolean {
  return time >= SECONDS_BELOW && time < END_OF_TIME && Math.floor(time) === time;
}

/** `Date` is slow enough to show in a profile, and neighbouring times share their day. */
let lastDay = { start: 0, text: '1970-01-01T' };

/** Equals `Date#toISOString`. */
export function isoTime(time: number): string;
export function isoTime(time: number | undefined): string | undefined;
export function isoTime(time: number | undefined): string | undefined {
  if (time === undefined) return undefined;
  if (time < lastDay.start || time >= lastDay.start + DAY_MS) {
    lastDay = { start: Math.floor(time / DAY_MS) * DAY_MS, text: new Date(time).toISOString().slice(0, 11) };
  }
  const ms = time - lastDay.start;
  const clock = `${TWO_DIGITS[(ms / 3_600_000) | 0]}:${TWO_DIGITS[((ms / 60_000) | 0) % 60]}:${TWO_DIGITS[((ms / 1000) | 0) % 60]}`;
  return `${lastDay.text}${clock}.${TWO_DIGITS[((ms / 10) | 0) % 100]}${ms % 10}Z`;
}

/** The reverse, for a time on the day last written. */
function timeOnLastDay(text: string): number | undefined {
  if (!text.startsWith(lastDay.text) || !USUAL_TIME.test(text)) return undefined;
  const seconds = (twoDigits(text, 11) * 60 + twoDigits(text, 14)) * 60 + twoDigits(text, 17);
  return lastDay.start + seconds * 1000 + twoDigits(text, 20) * 10 + text.charCodeAt(22) - 0x30;
}

function twoDigits(text: string, at: number): number {
  return (text.charCodeAt(at) - 0x30) * 10 + text.charCodeAt(at + 1) - 0x30;
}
