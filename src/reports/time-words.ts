// Days and periods in words, such as `monday`, `last week` and `3 days ago`. Days count from 1970-01-01.
import { DAY_MS } from '../../transforms/rules/time.js';

/** `end` is not part of it. */
export interface Days {
  start: number;
  end: number;
}

const WEEKDAYS = 'monday tuesday wednesday thursday friday saturday sunday'.split(' ');
const MONTHS = 'january february march april may june july august september october november december'.split(' ');

const NAMED = /^(?:(this|last|previous) )?([a-z]{3,})(?: (\d{4}))?$/;
const AGO = /^(\d{1,4}) ?(d|w|day|week|month|year)s? ago$/;

/** Day 0 was a Thursday. */
export function mondayOf(day: number): number {
  return day - ((day + 3) % 7);
}

/** `words` are in lower case. A weekday or a month's name is the latest one; after `last`, the latest that is over. */
export function daysNamed(words: string, today: number): Days | undefined {
  if (words === 'today' || words === 'yesterday') return oneDay(words === 'today' ? today : today - 1);
  const date = new Date(today * DAY_MS);
  const [year, month] = [date.getUTCFullYear(), date.getUTCMonth()];
  const months = (first: number, count = 1, inYear = year): Days => ({
    start: Date.UTC(inYear, first) / DAY_MS,
    end: Date.UTC(inYear, first + count) / DAY_MS,
  });

  const [, amount, unit] = AGO.exec(words) ?? [];
  if (unit === 'month' || unit === 'year') {
    const { start, end } = months(month - Number(amount) * (unit === 'year' ? 12 : 1));
    return oneDay(Math.min(start + date.getUTCDate(), end) - 1);
  }
  if (unit) return oneDay(today - Number(amount) * (unit.startsWith('w') ? 7 : 1));

  const [, which, name, namedYear] = NAMED.exec(words) ?? [];
  if (name === undefined) return undefined;
  const back = which === undefined || which === 'this' ? 0 : 1;
  const [weekday, namedMonth] = [indexIn(WEEKDAYS, name), indexIn(MONTHS, name)];
  if (namedYear) return namedMonth >= 0 && !which ? months(namedMonth, 1, Number(namedYear)) : undefined;
  if (name === 'week') return { start: mondayOf(today) - 7 * back, end: mondayOf(today) + 7 - 7 * back };
  if (name === 'month') return months(month - back);
  if (name === 'year') return months(-12 * back, 12);
  if (weekday >= 0) {
    const day = mondayOf(today) + weekday;
    return oneDay(which !== 'this' && day > today - back ? day - 7 : day);
  }
  if (namedMonth >= 0) return months(which !== 'this' && namedMonth > month - back ? namedMonth - 12 : namedMonth);
  return undefined;
}

function indexIn(names: string[], start: string): number {
  return names.findIndex((name) => name.startsWith(start));
}

function oneDay(day: number): Days {
  return { start: day, end: day + 1 };
}
