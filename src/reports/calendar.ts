import { DAY_MS, dayName } from '../../transforms/rules/time.js';
import { daysNamed, mondayOf } from './time-words.js';

const HOUR_MS = 3_600_000;

const SPAN_MS: Record<string, number> = { m: 60_000, h: HOUR_MS, d: DAY_MS, w: 7 * DAY_MS };
const SPAN = /^(?:last |past )?(\d{1,6}) ?([mhdw]|(?:min|minute|hour|day|week)s?)(?: ago)?$/;
const CLOCK = /^(?:(.+?)(?: at |[t ]))?([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?$/;
const DATE = /^(\d{4})-(\d\d)(?:-(\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)\s*(Z|[+-]\d\d:?\d\d)?)?)?$/;

/** Days and clock times in one time zone, across its clock changes. */
export class Calendar {
  readonly #zone: Intl.DateTimeFormat | undefined;
  /** By UTC day; NaN for a day on which the clocks change. Asking for an offset is slow. */
  readonly #offsets = new Map<number, number>();

  /** `timezone` is an IANA name; by default, the machine's zone. */
  constructor(timezone?: string) {
    if (timezone === undefined) return;
    try {
      this.#zone = new Intl.DateTimeFormat('en-US', { timeZone: timezone, timeZoneName: 'longOffset' });
    } catch {
      throw new RangeError(`Unknown time zone "${timezone}". Use a name such as Europe/Berlin or UTC.`);
    }
  }

  /** Days since 1970-01-01 on the local calendar. */
  dayNumber(time: number): number {
    return Math.floor(this.#wallTime(time) / DAY_MS);
  }

  /** Hours since 1970-01-01 00:00 on the local clock. An hour that the clocks repeat has one number. */
  hourNumber(time: number): number {
    return Math.floor(this.#wallTime(time) / HOUR_MS);
  }

  /** The hour on the local clock that the time lies in. */
  sameHourAround(time: number): { start: number; end: number } {
    const start = time - (this.#wallTime(time) % HOUR_MS);
    return { start, end: start + HOUR_MS };
  }

  /** The day, the week from Monday, or the month that the time lies in. */
  periodAround(time: number, period: 'day' | 'week' | 'month'): { start: number; end: number } {
    const day = this.dayNumber(time);
    if (period === 'month') return this.parse(dayName(day).slice(0, 7));
    const [first, days] = period === 'week' ? [mondayOf(day), 7] : [day, 1];
    return this.#period(first * DAY_MS, (first + days) * DAY_MS);
  }

  /** Some span around the time, up to but without `end`, that is all on its day. */
  sameDayAround(time: number): { start: number; end: number } {
    const utcMidnight = time - (time % DAY_MS);
    const midnight = time - (this.#wallTime(time) % DAY_MS);
    if (Number.isNaN(this.#offsets.get(utcMidnight / DAY_MS))) return { start: time, end: time + 1 };
    return { start: Math.max(midnight, utcMidnight), end: Math.min(midnight, utcMidnight) + DAY_MS };
  }

  /** Such as `2026-01-05 09:30:00`. */
  format(time: number): string {
    return new Date(this.#wallTime(time)).toISOString().slice(0, 19).replace('T', ' ');
  }

  /**
   * The period that a user's text names: a month, a date, a time, words such as `last week`, or a span such as `7d` back
   * from `now`. `end` is not part of it. A time of day alone is the last such time: at 08:00, `22:00` is last night.
   */
  parse(text: string, now = Date.now()): { start: number; end: number } {
    const words = wordsOf(text);
    if (words === 'now') return instant(now);
    const today = this.dayNumber(now);
    const days = daysNamed(words, today);
    if (days) return this.#period(days.start * DAY_MS, days.end * DAY_MS);
    const [, dayWords, hour, minute, second = 0] = CLOCK.exec(words) ?? [];
    const namedDay = dayWords === undefined ? today : daysNamed(dayWords, today)?.start;
    if (hour && namedDay !== undefined) {
      const sinceMidnight = ((Number(hour) * 60 + Number(minute)) * 60 + Number(second)) * 1000;
      const on = (day: number): number => this.#fromWallTime(day * DAY_MS + sinceMidnight);
      return instant(on(!dayWords && on(today) > now ? today - 1 : namedDay));
    }
    const [, amount, unit] = SPAN.exec(words) ?? [];
    // Elsewhere 1M is often a month.
    if (unit && !/\d\s*M\b/.test(text)) return instant(now - Number(amount) * SPAN_MS[unit[0]!]!);

    const [, year, month, day, clock, zone] = DATE.exec(text) ?? [];
    const date = `${year}-${month}-${day ?? '01'}`;
    const wall = Date.parse(`${date}T${clock ?? '00:00'}${zone ?? 'Z'}`);
    if (Number.isNaN(wall) || dayName(Date.parse(date) / DAY_MS) !== date) {
      throw new RangeError(
        `"${text}" is not a time. Use 2026-01-05, 2026-01-05T09:30, 2026-01, 22:00, yesterday, monday, month, "last week" or 7d.`,
      );
    }
    if (clock) return instant(zone ? wall : this.#fromWallTime(wall));
    return this.#period(wall, day ? wall + DAY_MS : Date.UTC(Number(year), Number(month)));
  }

  #period(wallStart: number, wallEnd: number): { start: number; end: number } {
    return { start: this.#fromWallTime(wallStart), end: this.#fromWallTime(wallEnd) };
  }

  /** The first moment at which the local clock shows this time, or has skipped it. */
  #fromWallTime(wall: number): number {
    const candidates = [wall - this.#offsetAt(wall - DAY_MS), wall - this.#offsetAt(wall + DAY_MS)];
    return Math.min(...candidates.filter((time) => this.#wallTime(time) >= wall));
  }

  #wallTime(time: number): number {
    const day = Math.floor(time / DAY_MS);
    let offset = this.#offsets.get(day);
    if (offset === undefined) {
      offset = this.#offsetAt(day * DAY_MS);
      if (offset !== this.#offsetAt((day + 1) * DAY_MS - 1)) offset = Number.NaN;
      this.#offsets.set(day, offset);
    }
    return time + (Number.isNaN(offset) ? this.#offsetAt(time) : offset);
  }

  #offsetAt(time: number): number {
    if (!this.#zone) return -new Date(time).getTimezoneOffset() * 60_000;
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d\d):(\d\d)/.exec(this.#zone.format(time)) ?? [];
    return (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
  }
}

/** Whether the text names a whole week, month or year that is over. */
export function isPastPeriod(text: string): boolean {
  return /^(?:last|previous) (?:week|month|year)$/.test(wordsOf(text));
}

/** `Last-Week` needs no quotes in a shell. */
function wordsOf(text: string): string {
  return text
    .trim()
    .toLowerCase()
    .replace(/\s+|(?<=\w)[_.-](?=[a-z])/g, ' ')
    .replace(/^(?:an?|one) /, '1 ');
}

function instant(time: number): { start: number; end: number } {
  return { start: time, end: time };
}
