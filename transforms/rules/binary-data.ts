// Images and documents are given only on request. This finds them in stored JSON that an event passes on whole.
import { needleOf } from '../fields/scanner.js';
import { mayHold, valueOf } from '../fields/span.js';
import { base64Digits, decodedSize } from '../input/record-builder.js';
import { isObject, type JsonObject } from '../json-fields.js';

const BINARY_KEYS = new Set(['base64', 'base64Data', 'blob', 'image_data']);
const BINARY_TYPES = new Set<unknown>(['base64', 'image', 'audio']);
const BASE64 = /^[\w+/=\r\n-]+$/;
const DATA_URL = /^data:[\w/+.-]+;base64,/;

/** JSON that has none of these has no such data. */
const HINTS = ['base64', 'data"', 'blob"'].map(needleOf);

/** A field of base64 gives way to its `size` in bytes, and a data URL is cut after its head. The rest is not copied. */
export function withoutBinaryData(stored: unknown): unknown {
  if (!HINTS.some((hint) => mayHold(stored, hint))) return stored;
  const value = valueOf(stored);
  const stripped = strip(value);
  return stripped === value ? stored : stripped;
}

function strip(value: unknown): unknown {
  if (typeof value === 'string') return (value.startsWith('data:') && DATA_URL.exec(value)?.[0]) || value;
  if (Array.isArray(value)) {
    const items = value.map(strip);
    return items.some((item, at) => item !== value[at]) ? items : value;
  }
  if (!isObject(value)) return value;
  let copy: JsonObject | undefined;
  for (const key in value) {
    const field = value[key];
    if (typeof field === 'string' && holdsBinary(value, key) && BASE64.test(field)) {
      delete (copy ??= { ...value })[key];
      copy.size ??= decodedSize(base64Digits(field));
    } else {
      const stripped = strip(field);
      if (stripped !== field) (copy ??= { ...value })[key] = stripped;
    }
  }
  return copy ?? value;
}

function holdsBinary({ type, mimeType }: JsonObject, key: string): boolean {
  return key === 'data' ? BINARY_TYPES.has(type) || mimeType !== undefined : BINARY_KEYS.has(key);
}
