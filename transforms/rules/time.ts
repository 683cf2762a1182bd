import { asNumber } from '../json-fields.js';

export const DAY_MS = 86_400_000;

/** An event's time: its ISO text, or in a reader that only counts, epoch milliseconds. */
export type Time = string | number;

/** Times are kept within years of four digits. */
const END_OF_TIME = Date.UTC(10_000, 0, 1);

/** As milliseconds this is in 1973, as seconds in 5138: a smaller number is taken as seconds. */
const SECONDS_BELOW = 1e11;

const ISO_TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(Z|[+-]\d\d:?\d\d)?$/;

/** What `isoTime` writes, less the days that some months lack: `Date` would roll those over. */
const USUAL_TIME = /^\d{4}-\d\d-(?:[01]\d|2[0-8])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z$/;

const ZERO = 0x30;
const MAX_DAY_NAMES = 4096;

const dayNames = new Map<number, string>();

/** The times last read and last written in their usual form. Each stage reads those of an event again. */
const lastRead = { time: Number.NaN, text: '' };
const lastWritten = { time: Number.NaN, text: '' };

/** Epoch milliseconds from an ISO string or an epoch number. A time with no zone is UTC, on any machine. */
export function readTime(value: unknown): number | undefined {
  let time = Number.NaN;
  if (typeof value === 'number') {
    time = fromEpoch(value);
  } else if (typeof value === 'string') {
    time = value === lastRead.text ? lastRead.time : value === lastWritten.text ? lastWritten.time : parseTime(value);
  }
  return time > 0 && time < END_OF_TIME ? time : undefined;
}

export function timeOf(time: Time | undefined): number | undefined {
  return typeof time === 'number' || time === undefined ? time : readTime(time);
}

function parseTime(text: string): number {
  if (USUAL_TIME.test(text)) {
    // `Date.parse` is slow too, and neighbouring times share their day.
    const isSameDay = lastRead.time > 0 && text.slice(0, 10) === lastRead.text.slice(0, 10);
    lastRead.time = isSameDay ? lastRead.time - (lastRead.time % DAY_MS) + sinceMidnight(text) : Date.parse(text);
    lastRead.text = text;
    return lastRead.time;
  }
  const match = ISO_TIME.exec(text);
  return match ? Date.parse(match[1] ? text : `${text}Z`) : fromEpoch(asNumber(text) ?? Number.NaN);
}

function fromEpoch(number: number): number {
  return Math.floor(number < SECONDS_BELOW ? number * 1000 : number);
}

function sinceMidnight(text: string): number {
  const seconds = (twoDigits(text, 11) * 60 + twoDigits(text, 14)) * 60 + twoDigits(text, 17);
  return seconds * 1000 + twoDigits(text, 20) * 10 + text.charCodeAt(22) - ZERO;
}

function twoDigits(text: string, at: number): number {
  return (text.charCodeAt(at) - ZERO) * 10 + text.charCodeAt(at + 1) - ZERO;
}

/** Equals `Date#toISOString`, which is slow enough to show in a profile. */
export function isoTime(time: number): string;
export function isoTime(time: number | undefined): string | undefined;
export function isoTime(time: number | undefined): string | undefined {
  if (time === undefined) return undefined;
  if (time === lastRead.time) return lastRead.text;
  lastWritten.time = Math.floor(time);
  return (lastWritten.text = formatTime(time));
}

function formatTime(time: number): string {
  const day = Math.floor(time / DAY_MS);
  const ms = (time - day * DAY_MS) | 0;
  const hour = (ms / 3_600_000) | 0;
  const minute = ((ms / 60_000) | 0) % 60;
  const second = ((ms / 1000) | 0) % 60;
  // oxfmt-ignore
  return dayName(day) + String.fromCharCode(
    0x54, ZERO + hour / 10, ZERO + hour % 10, 0x3a, ZERO + minute / 10, ZERO + minute % 10,
    0x3a, ZERO + second / 10, ZERO + second % 10, 0x2e, ZERO + (ms / 100) % 10, ZERO + (ms / 10) % 10, ZERO + ms % 10, 0x5a,
  );
}

/** Such as `2026-01-05`, from the days since 1970-01-01. */
export function dayName(day: number): string {
  let name = dayNames.get(day);
  if (name === undefined) {
    if (dayNames.size === MAX_DAY_NAMES) dayNames.clear();
    dayNames.set(day, (name = new Date(day * DAY_MS).toISOString().slice(0, 10)));
  }
  return name;
}
