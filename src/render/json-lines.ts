import { scanner } from '../../transforms/fields/scanner.js';
import { Span } from '../../transforms/fields/span.js';
import { MIB } from '../../transforms/limits.js';

const [NEWLINE, QUOTE, COMMA, BACKSLASH] = [0x0a, 0x22, 0x2c, 0x5c];
const [OPEN_BRACKET, CLOSE_BRACKET, OPEN_BRACE, CLOSE_BRACE] = [0x5b, 0x5d, 0x7b, 0x7d];
/** Up to this length a loop copies faster than a call into Node. */
const SHORT_BYTES = 64;
/** More than any number, key or short text takes. */
const SPARE_BYTES = 256;

/** Writes what `JSON.stringify` would, a value a line. A span is copied as it is, so its text is never built. */
export class JsonLines {
  #bytes = Buffer.allocUnsafe(MIB);
  #length = 0;

  add(value: object): void {
    this.#value(value);
    this.#byte(NEWLINE);
  }

  /** The lines added since the last time. They last until the next is added. */
  take(): Buffer {
    const lines = this.#bytes.subarray(0, this.#length);
    this.#length = 0;
    return lines;
  }

  #value(value: unknown): void {
    if (typeof value === 'string') this.#string(value);
    else if (typeof value === 'boolean' || Number.isFinite(value)) this.#ascii(String(value));
    else if (value instanceof Span && value.isRaw && !value.isEmbedded) this.#span(value);
    else if (Array.isArray(value)) this.#array(value);
    else if ((value as object | undefined)?.constructor === Object && !('toJSON' in (value as object)))
      this.#object(value as Record<string, unknown>);
    else this.#json(JSON.stringify(value) ?? 'null');
  }

  #array(items: unknown[]): void {
    this.#byte(OPEN_BRACKET);
    for (let at = 0; at < items.length; at++) {
      if (at > 0) this.#byte(COMMA);
      this.#value(items[at]);
    }
    this.#byte(CLOSE_BRACKET);
  }

  #object(fields: Record<string, unknown>): void {
    let before = OPEN_BRACE;
    for (const key in fields) {
      const value = fields[key];
      if (value === undefined || typeof value === 'function') continue;
      this.#byte(before);
      this.#string(key);
      this.#byte(0x3a);
      this.#value(value);
      before = COMMA;
    }
    if (before === OPEN_BRACE) this.#byte(before);
    this.#byte(CLOSE_BRACE);
  }

  #string(text: string): void {
    if (text.length > SHORT_BYTES) return this.#json(JSON.stringify(text));
    const bytes = this.#reserve(SPARE_BYTES);
    let end = this.#length;
    bytes[end++] = QUOTE;
    for (let at = 0; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code < 0x20 || code > 0x7e || code === QUOTE || code === BACKSLASH) return this.#json(JSON.stringify(text));
      bytes[end++] = code;
    }
    bytes[end++] = QUOTE;
    this.#length = end;
  }

  #span({ start, end }: Span): void {
    const source = scanner().bytes;
    const bytes = this.#reserve(end - start);
    if (end - start > SHORT_BYTES) source.copy(bytes, this.#length, start, end);
    else for (let from = start, to = this.#length; from < end;) bytes[to++] = source[from++]!;
    this.#length += end - start;
  }

  #ascii(text: string): void {
    const bytes = this.#reserve(SPARE_BYTES);
    for (let at = 0; at < text.length; at++) bytes[this.#length++] = text.charCodeAt(at);
  }

  #json(json: string): void {
    this.#length += this.#reserve(json.length < MIB ? json.length * 3 : Buffer.byteLength(json)).write(
      json,
      this.#length,
    );
  }

  #byte(byte: number): void {
    this.#reserve(1)[this.#length++] = byte;
  }

  #reserve(more: number): Buffer {
    if (this.#length + more > this.#bytes.length) {
      const full = this.#bytes;
      full.copy((this.#bytes = Buffer.allocUnsafe(Math.ceil((this.#length + more) * 1.25))), 0, 0, this.#length);
    }
    return this.#bytes;
  }
}
