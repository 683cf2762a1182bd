import { asText, isObject, type JsonObject } from '../json-fields.js';
import type { HomeFinder } from './homes.js';
import { findSecrets, isSecretNumber, type Text } from './secrets.js';
import { MASK, merged, type Span } from './values.js';

const NAMES_NEXT_ITEM = /^(?:--\w[\w.-]*|x-[\w-]+|api-key|(?:proxy-)?authorization|(?:set-)?cookie)$/i;

/** Masks the secrets in JSON values, and counts them. Given `homes`, it masks what that finds too. */
export class Redactor {
  masked = 0;
  readonly #homes: HomeFinder | undefined;

  constructor(homes?: HomeFinder) {
    this.#homes = homes;
  }

  /** A copy with every string masked, keys included. */
  redact<Value>(value: Value): Value {
    // A secret can span strings, so all are read before any is masked.
    const texts: Text[] = [];
    const copy = mapTexts(value, undefined, (text, name) => (texts.push({ text, name }), text));
    const secrets = findSecrets(texts);
    this.masked += secrets.reduce((sum, spans) => sum + spans.length, 0);
    const spans = this.#homes?.find(texts).map((homes, at) => merged([...secrets[at]!, ...homes])) ?? secrets;
    if (spans.every(({ length }) => length === 0)) return copy as Value;
    let at = 0;
    return mapTexts(value, undefined, (text) => maskRange(text, spans[at++]!, 0, text.length)) as Value;
  }
}

function mapTexts(value: unknown, name: string | undefined, map: (text: string, name?: string) => string): unknown {
  if (typeof value === 'string') return map(value, name);
  if (typeof value === 'number' && isSecretNumber(value, name ?? '')) return map(String(value), name);
  if (Array.isArray(value)) return value.map((item, at) => mapTexts(item, nameOfItem(value, at, name), map));
  if (!isObject(value)) return value;
  const keys = Object.keys(value);
  // Keys go first, and not between the values, which may be a program and its arguments.
  const mapped = keys.map((key) => map(key, 'keys'));
  return Object.fromEntries(
    keys.map((key, at) => [
      mapped[at],
      // Base64 can look like a key by chance, and a mask would break the image.
      isImageData(value, key) ? value[key] : mapTexts(value[key], nameOfField(value, key), map),
    ]),
  );
}

/** The text from `start` to `end`, with a mask for each secret that reaches into it. */
export function maskRange(text: string, secrets: Span[], start: number, end: number): string {
  let masked = '';
  let at = start;
  for (const secret of secrets) {
    if (secret.end <= start || secret.start >= end) continue;
    masked += text.slice(at, secret.start) + (secret.mask ?? MASK);
    at = secret.end;
  }
  return masked + text.slice(at, end);
}

/** What a field is called: in `{name: 'API_KEY', value}`, that is in another field. */
export function nameOfField(object: JsonObject, key: string): string {
  return key === 'value' ? (asText(object.name) ?? asText(object.key) ?? key) : key;
}

/** What an item is called: in a list of arguments or of headers, by the flag or the header before it. */
export function nameOfItem(items: unknown[], at: number, listName: string | undefined): string | undefined {
  const before = items[at - 1];
  return typeof before === 'string' && NAMES_NEXT_ITEM.test(before) ? before : listName;
}

export function isImageData(object: JsonObject, key: string): boolean {
  const { type, data } = object;
  return key === 'data' && (type === 'image' || type === 'base64') && /^[A-Za-z\d+/=\s]*$/.test(asText(data) ?? '.');
}
