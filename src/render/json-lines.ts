import { scanner } from '../../transforms/fields/scanner.js';
import { Span } from '../../transforms/fields/span.js';
import { MIB } from '../../transforms/limits.js';

const [NEWLINE, QUOTE, COMMA, BACKSLASH] = [0x0a, 0x22, 0x2c, 0x5c];
const [OPEN_BRACKET, CLOSE_BRACKET, OPEN_BRACE, CLOSE_BRACE] = [0x5b, 0x5d, 0x7b, 0x7d];
/** Up to this length a loop copies faster than a call into Node. */
const SHORT_BYTES = 64;
/** There is always this much room, which is more than a short key and a short value take together. */
const SPARE_BYTES = 1024;
const MAX_KNOWN_KEYS = 4096;

/** A key with its quotes and colon, four bytes to a word. */
interface Key {
  length: number;
  words: Int32Array;
}

/** Writes what `JSON.stringify` would, a value a line. A span is copied as it is, so its text is never built. */
export class JsonLines {
  readonly #keys = new Map<string, Key>();
  readonly #source = scanner().bytes.buffer;
  #bytes = Buffer.allocUnsafeSlow(MIB);
  #view = new DataView(this.#bytes.buffer);
  #length = 0;

  add(value: object): void {
    const end = this.#value(value, this.#length);
    this.#bytes[end] = NEWLINE;
    this.#length = end + 1;
  }

  /** The lines added since the last time. They last until the next is added. */
  take(): Buffer {
    const lines = this.#bytes.subarray(0, this.#length);
    this.#length = 0;
    return lines;
  }

  /** This and those below write at a position, and return the next. */
  #value(value: unknown, at: number): number {
    this.#reserve(at);
    if (typeof value === 'string') return this.#string(value, at);
    if (typeof value === 'boolean') return this.#ascii(value ? 'true' : 'false', at);
    if (typeof value === 'number' && Number.isFinite(value)) return this.#ascii(value.toString(), at);
    if (value instanceof Span && value.isRaw && !value.isEmbedded) return this.#span(value, at);
    if (Array.isArray(value)) return this.#array(value, at);
    if (isPlain(value)) return this.#object(value, at);
    return this.#json(JSON.stringify(value) ?? 'null', at);
  }

  #array(items: unknown[], at: number): number {
    this.#bytes[at++] = OPEN_BRACKET;
    for (let item = 0; item < items.length; item++) {
      if (item > 0) this.#bytes[at++] = COMMA;
      at = this.#value(items[item], at);
    }
    return this.#close(CLOSE_BRACKET, at);
  }

  #object(fields: Record<string, unknown>, start: number): number {
    let at = start;
    for (const key in fields) {
      const value = fields[key];
      if (value === undefined || typeof value === 'function') continue;
      this.#bytes[at] = COMMA;
      at = this.#value(value, this.#key(key, at + 1));
    }
    this.#bytes[start] = OPEN_BRACE;
    return this.#close(CLOSE_BRACE, Math.max(at, start + 1));
  }

  #close(bracket: number, at: number): number {
    this.#reserve(at);
    this.#bytes[at] = bracket;
    return at + 1;
  }

  #key(name: string, at: number): number {
    const key = this.#keys.get(name);
    if (!key) return this.#newKey(name, at);
    const { words } = key;
    for (let word = 0; word < words.length; word++) this.#view.setInt32(at + word * 4, words[word]!, true);
    return at + key.length;
  }

  #newKey(name: string, at: number): number {
    const length = this.#json(`${JSON.stringify(name)}:`, at) - at;
    if (length <= SHORT_BYTES && this.#keys.size < MAX_KNOWN_KEYS) {
      const words = new Int32Array(Math.ceil(length / 4)).map((_, word) => this.#view.getInt32(at + word * 4, true));
      this.#keys.set(name, { length, words });
    }
    return at + length;
  }

  #string(text: string, start: number): number {
    const { length } = text;
    if (length > SHORT_BYTES) return this.#json(JSON.stringify(text), start);
    const bytes = this.#bytes;
    let at = start;
    bytes[at++] = QUOTE;
    for (let from = 0; from < length; from++) {
      const code = codeAt(text, from);
      if (code < 0x20 || code > 0x7e || code === QUOTE || code === BACKSLASH)
        return this.#json(JSON.stringify(text), start);
      bytes[at++] = code;
    }
    bytes[at] = QUOTE;
    return at + 1;
  }

  #span({ start, end }: Span, at: number): number {
    const source = scanner().bytes;
    this.#reserve(at + end - start);
    const bytes = this.#bytes;
    if (end - start > SHORT_BYTES) bytes.set(new Uint8Array(this.#source, start, end - start), at);
    else for (let from = start, to = at; from < end;) bytes[to++] = source[from++]!;
    return at + end - start;
  }

  #ascii(text: string, at: number): number {
    const { length } = text;
    for (let from = 0; from < length; from++) this.#bytes[at + from] = codeAt(text, from);
    return at + length;
  }

  #json(json: string, at: number): number {
    this.#reserve(at + (json.length < MIB ? json.length * 3 : Buffer.byteLength(json)));
    return at + this.#bytes.write(json, at);
  }

  #reserve(end: number): void {
    if (end + SPARE_BYTES > this.#bytes.length) this.#grow(end + SPARE_BYTES);
  }

  #grow(length: number): void {
    const full = this.#bytes;
    this.#bytes = Buffer.allocUnsafeSlow(Math.ceil(length * 1.25));
    full.copy(this.#bytes);
    this.#view = new DataView(this.#bytes.buffer);
  }
}

/** Strings come in so many inner layouts that looking the method up on each would be the larger part of the work. */
function codeAt(text: string, at: number): number {
  return String.prototype.charCodeAt.call(text, at);
}

function isPlain(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value?.constructor === Object && !('toJSON' in value);
}
