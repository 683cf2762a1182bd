import { DAY_MS, dayName } from '../../transforms/rules/time.js';

const HOUR_MS = 3_600_000;

const SPAN_MS: Record<string, number> = { m: 60_000, h: HOUR_MS, d: DAY_MS, w: 7 * DAY_MS };
const SPAN = /^(\d{1,6})\s*([mhdw])$/;
const CLOCK = /^(?:(today|yesterday)[T ]\s*)?([01]?\d|2[0-3]):([0-5]\d)(?::([0-5]\d))?$/;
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
   * The period that a user's text names: a month, a date, a time, `today`, `yesterday`, or a span such as `7d` back
   * from `now`. `end` is not part of it. A time of day alone is the last such time: at 08:00, `22:00` is last night.
   */
  parse(text: string, now = Date.now()): { start: number; end: number } {
    const daysAgo = ['today', 'yesterday'].indexOf(text);
    if (daysAgo >= 0) {
      const midnight = (this.dayNumber(now) - daysAgo) * DAY_MS;
      return this.#period(midnight, midnight + DAY_MS);
    }
    const [, dayWord, hour, minute, second = 0] = CLOCK.exec(text) ?? [];
    if (hour) {
      const sinceMidnight = ((Number(hour) * 60 + Number(minute)) * 60 + Number(second)) * 1000;
      const on = (daysBack: number): number =>
        this.#fromWallTime((this.dayNumber(now) - daysBack) * DAY_MS + sinceMidnight);
      return instant(on(dayWord === 'yesterday' || (!dayWord && on(0) > now) ? 1 : 0));
    }
    const [, amount, unit] = SPAN.exec(text) ?? [];
    if (unit) return instant(now - Number(amount) * SPAN_MS[unit]!);

    const [, year, month, day, clock, zone] = DATE.exec(text) ?? [];
    const date = `${year}-${month}-${day ?? '01'}`;
    const wall = Date.parse(`${date}T${clock ?? '00:00'}${zone ?? 'Z'}`);
    if (Number.isNaN(wall) || dayName(Date.parse(date) / DAY_MS) !== date) {
      throw new RangeError(
        `"${text}" is not a time. Use 2026-01-05, 2026-01-05T09:30, 2026-01, 22:00, yesterday or 7d.`,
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

/** Day 0 was a Thursday. */
export function mondayOf(day: number): number {
  return day - ((day + 3) % 7);
}

function instant(time: number): { start: number; end: number } {
  return { start: time, end: time };
}
