// Cuts a report to a size that a model can take. Totals stay whole, and `more` says how to get each thing left out.
import { isObject, type JsonObject } from '../../transforms/json-fields.js';

/** Claude Code warns past 10,000 tokens, at about 3 bytes each. Bytes follow tokens in any script; characters do not. */
const MAX_BYTES = 24_000;
const MAX_ITEM_BYTES = 6000;
/** For each list but the one being paged: on the first page, and on later ones. */
const SIDE_LIST_BYTES = { first: 1600, later: 400 };
/** Room for one entry of `more`. */
const NOTE_BYTES = 160;

export const MAX_ITEMS = 300;

/** Where in a report a page starts. */
export interface Position {
  /** A list, such as `changes.models`, or one of its items, such as `events.12`. */
  part: string;
  /** In a list's items, or in the characters of an item's JSON. */
  offset: number;
}

interface More {
  /** What was left out, in words. */
  omitted: string;
  /** The arguments to add to the same call. */
  next: Position & { limit?: number };
}

export interface MainList {
  name: string;
  /** It may go on past what the report holds. */
  isCapped?: boolean;
  /** Where the call's own `limit` ends it. */
  end?: number | undefined;
}

export function pageOf(report: JsonObject, main: MainList, { part, offset }: Position): JsonObject {
  const lists = listsIn(report);
  const { list, index } = splitPart(part);
  const items = lists.get(list);
  if (!items) throw new RangeError(`There is no part "${part}". Use: ${[...lists.keys()].join(', ')}.`);
  if (index !== undefined) return pieceOf(items[index], { part, offset });
  if (offset > items.length) throw new RangeError(`offset ${offset} is past the end: ${list} has ${items.length}.`);

  const more: More[] = [];
  const shown = new Map<string, unknown[]>();
  const build = (): JsonObject => ({ ...withLists(report, shown), ...(more.length > 0 && { more }) });

  function noteRest(name: string, end: number): void {
    const { length } = lists.get(name)!;
    const count = name === main.name && main.isCapped ? 'More' : `${length - end} more, of ${length},`;
    const rest = name === main.name && main.end !== undefined ? { limit: main.end - end } : {};
    if (end < length) more.unshift({ omitted: `${count} in ${name}`, next: { part: name, offset: end, ...rest } });
  }

  const sideBytes = list === main.name && offset === 0 ? SIDE_LIST_BYTES.first : SIDE_LIST_BYTES.later;
  for (const [name, side] of lists) {
    if (name === list) continue;
    let room = sideBytes;
    const end = side.findIndex((item) => (room -= sizeOf(item)) < 0);
    shown.set(name, end < 0 ? side : side.slice(0, end));
    noteRest(name, shown.get(name)!.length);
  }

  const page: unknown[] = [];
  shown.set(list, page);
  let room = MAX_BYTES - sizeOf(build()) - NOTE_BYTES;
  for (const item of items.slice(offset, offset + MAX_ITEMS)) {
    const fitted = shorten(item);
    room -= sizeOf(fitted) + (fitted === item ? 0 : NOTE_BYTES);
    if (room < 0 && page.length > 0) break;
    const name = `${list}.${offset + page.length}`;
    if (fitted !== item) more.push({ omitted: `The long values in ${name}`, next: { part: name, offset: 0 } });
    page.push(fitted);
  }
  noteRest(list, offset + page.length);
  return build();
}

export function fitsWhole(report: JsonObject, main: string): boolean {
  return (report[main] as unknown[]).length <= MAX_ITEMS && sizeOf(report) <= MAX_BYTES;
}

/** The first item of the main list that a page needs. */
export function firstItemOf({ part, offset }: Position, main: string): number {
  const { list, index } = splitPart(part);
  return list === main ? (index ?? offset) : 0;
}

export function clip(text: string, length: number): string {
  return text.length <= length ? text : `${sliceWhole(text, 0, length)}… [${text.length} characters in all]`;
}

function splitPart(part: string): { list: string; index?: number } {
  const [, list, index] = /^(.+)\.(\d+)$/.exec(part) ?? [];
  return list === undefined ? { list: part } : { list, index: Number(index) };
}

/** One item whole, as pieces of its JSON that are to be joined. */
function pieceOf(item: unknown, { part, offset }: Position): JsonObject {
  if (item === undefined) throw new RangeError(`There is no item ${part}. Give a part that \`more\` names.`);
  const whole = JSON.stringify(item);
  if (offset > whole.length) throw new RangeError(`offset ${offset} is past the end: ${part} has ${whole.length}.`);
  let json = sliceWhole(whole, offset, offset + MAX_BYTES);
  while (sizeOf(json) > MAX_BYTES - 2 * NOTE_BYTES) json = sliceWhole(json, 0, Math.floor(json.length * 0.9));
  const end = offset + json.length;
  const rest: More = { omitted: `${whole.length - end} more characters`, next: { part, offset: end } };
  return { part, offset, json, ...(end < whole.length && { more: [rest] }) };
}

/** By their paths, in which only the report's own field names occur. */
function listsIn(object: JsonObject, prefix = ''): Map<string, unknown[]> {
  return new Map(
    Object.entries(object).flatMap(([key, value]): [string, unknown[]][] => {
      if (Array.isArray(value)) return [[prefix + key, value]];
      return isObject(value) ? [...listsIn(value, `${prefix}${key}.`)] : [];
    }),
  );
}

function withLists(object: JsonObject, lists: Map<string, unknown[]>, prefix = ''): JsonObject {
  return Object.fromEntries(
    Object.entries(object).map(([key, value]) => [
      key,
      isObject(value) ? withLists(value, lists, `${prefix}${key}.`) : (lists.get(prefix + key) ?? abridge(value, 500)),
    ]),
  );
}

/** The item itself if it is small enough. */
function shorten(item: unknown): unknown {
  let fitted = item;
  for (let length = MAX_ITEM_BYTES / 2; sizeOf(fitted) > MAX_ITEM_BYTES; length >>= 1) fitted = abridge(item, length);
  return fitted;
}

/** With no text, list or object longer than `length`. */
function abridge(value: unknown, length: number): unknown {
  if (typeof value === 'string') return clip(value, length);
  if (Array.isArray(value)) return value.slice(0, length).map((item) => abridge(item, length));
  if (!isObject(value)) return value;
  const entries = Object.entries(value).slice(0, length);
  return Object.fromEntries(entries.map(([key, field]) => [key, abridge(field, length)]));
}

/** Never ends between the halves of a surrogate pair, which the API refuses. */
function sliceWhole(text: string, start: number, end: number): string {
  return text.slice(start, (text.codePointAt(end - 1) ?? 0) > 0xffff ? end - 1 : end);
}

/** With the comma after it. */
function sizeOf(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value)) + 1;
}
