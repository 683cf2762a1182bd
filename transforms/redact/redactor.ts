import { asText, isObject, type JsonObject } from '../json-fields.js';
import { findSecrets, isSecretNumber, MASK, type Span } from './secrets.js';

const NAMES_NEXT_ITEM = /^--|^(?:x-[\w-]+|api-key|(?:proxy-)?authorization|(?:set-)?cookie)$/i;

/** Masks the secrets in JSON values, and counts them. */
export class Redactor {
  masked = 0;

  /** A copy with every string masked, keys included. */
  redact<Value>(value: Value): Value {
    return this.#walk(value, undefined) as Value;
  }

  #walk(value: unknown, name: string | undefined): unknown {
    if (typeof value === 'string') return this.#text(value, name);
    if (typeof value === 'number' && isSecretNumber(value, name ?? '')) return this.#text(String(value), name);
    if (Array.isArray(value)) return value.map((item, at) => this.#walk(item, nameOfItem(value, at, name)));
    if (!isObject(value)) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, field]) => [
        this.#text(key, undefined),
        // Base64 can look like a key by chance, and a mask would break the image.
        isImageData(value, key) ? field : this.#walk(field, nameOfField(value, key)),
      ]),
    );
  }

  #text(text: string, name: string | undefined): string {
    const secrets = findSecrets(text, name);
    this.masked += secrets.length;
    return maskRange(text, secrets, 0, text.length);
  }
}

/** The text from `start` to `end`, with a mask for each secret that reaches into it. */
export function maskRange(text: string, secrets: Span[], start: number, end: number): string {
  let masked = '';
  let at = start;
  for (const secret of secrets) {
    if (secret.end <= start || secret.start >= end) continue;
    masked += text.slice(at, secret.start) + MASK;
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
