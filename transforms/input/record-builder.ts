import { getHeapStatistics } from 'node:v8';
import { Assembler } from 'stream-json/core/assembler.js';
import { jsonParser, type Token } from 'stream-json/core/parser.js';
import type { DiagnosticCode } from '../diagnostics.js';
import { asObject, messageOf, type JsonObject } from '../json-fields.js';
import { MAX_DEPTH, MAX_RECORD_BYTES, MIB } from '../limits.js';

/** Takes the place of the `data` that an image block lost on the way in: its length in bytes, once decoded. */
export const IMAGE_SIZE_KEY = 'clawparse.size';

export const TOO_DEEP = `The record is nested more than ${MAX_DEPTH} deep, and was skipped.`;
export const TOO_LARGE = `The record is larger than ${MAX_RECORD_BYTES / MIB} MiB, and was skipped.`;

/** Roughly what a value costs on the heap, besides its text. */
const VALUE_BYTES = 32;

export class RecordError extends Error {
  readonly code: DiagnosticCode;

  constructor(code: DiagnosticCode, message: string) {
    super(message);
    this.code = code;
  }
}

/** Builds one record from pieces of its text, for records that are not one small line. */
export class RecordBuilder {
  readonly #parse = jsonParser({ packKeys: true, streamKeys: false, packStrings: false, streamNumbers: false });
  readonly #assembler = new Assembler();
  readonly #keepsImages: boolean;
  /** A record is copied several times on its way through, so a small heap lowers the limit. */
  readonly #heapShare = getHeapStatistics().heap_size_limit / 8;
  #read = 0;
  #kept = 0;
  #text = '';
  #root: JsonObject | undefined;
  #isAtListStart = false;
  /** Base64 digits seen of the image being dropped; undefined in any other string. */
  #imageDigits: number | undefined;

  constructor(keepsImages: boolean) {
    this.#keepsImages = keepsImages;
  }

  /** Returns the record as one line, if this piece ends it. Throws a `RecordError` where it cannot be built. */
  write(piece: string): string | undefined {
    this.#isAtListStart = false;
    this.#read += Buffer.byteLength(piece);
    if (this.#read > MAX_RECORD_BYTES) throw new RecordError('too-large', TOO_LARGE);
    for (const token of this.#tokenize(piece)) this.#take(token);
    if (this.#kept > this.#heapShare) {
      throw new RecordError(
        'too-large',
        "The record does not fit in Node's heap. Raise --max-old-space-size to read it.",
      );
    }
    return this.#assembler.done ? JSON.stringify(this.#assembler.current) : undefined;
  }

  /** Where a list has just begun under one of the record's own keys: that key, and the fields before it. */
  get openedList(): { key: string; fields: JsonObject } | undefined {
    if (!this.#isAtListStart || this.#assembler.depth !== 2) return undefined;
    return { key: String(this.#assembler.path[0]), fields: this.#root! };
  }

  #tokenize(piece: string): Token[] {
    try {
      const tokens = this.#parse(piece);
      return typeof tokens === 'symbol' ? [] : tokens.values;
    } catch (error) {
      if (error instanceof RangeError) throw new RecordError('too-deep', TOO_DEEP);
      const cause = messageOf(error).replace(/^Parser (?:cannot parse input: |has )/, '');
      throw new RecordError('invalid-json', `The record is not valid JSON (${cause}), and was skipped.`);
    }
  }

  #take(token: Token): void {
    this.#isAtListStart = token.name === 'startArray';
    if (token.name === 'startString') {
      this.#imageDigits = !this.#keepsImages && this.#isAtImageData() ? 0 : undefined;
    } else if (token.name === 'stringChunk') {
      this.#takeText(token.value);
    } else if (token.name === 'endString') {
      this.#endString();
    } else {
      this.#kept += VALUE_BYTES + (token.name === 'keyValue' ? token.value.length : 0);
      this.#assembler.consume(token);
      this.#root ??= asObject(this.#assembler.current);
      if (this.#assembler.depth > MAX_DEPTH) throw new RecordError('too-deep', TOO_DEEP);
    }
  }

  #takeText(text: string): void {
    if (this.#imageDigits === undefined) {
      this.#text += text;
      this.#kept += text.length + VALUE_BYTES;
    } else {
      this.#imageDigits += base64Digits(text);
    }
  }

  #endString(): void {
    if (this.#imageDigits === undefined) {
      this.#assembler.consume({ name: 'stringValue', value: this.#text });
      this.#text = '';
    } else {
      this.#assembler.consume({ name: 'keyValue', value: IMAGE_SIZE_KEY });
      this.#assembler.consume({ name: 'numberValue', value: String(decodedSize(this.#imageDigits)) });
    }
  }

  /** A block's `type` may come after its `data`, so the place in the record has to decide. */
  #isAtImageData(): boolean {
    if (this.#assembler.key !== 'data') return false;
    const type = asObject(this.#assembler.current)?.type;
    const isInBlock = /^(?:message\.)?content\.\d+(?:\.source)?$/.test(this.#assembler.path.join('.'));
    return isInBlock && (type === undefined || type === 'image' || type === 'base64');
  }
}

export function base64Digits(text: string): number {
  return text.length - (text.endsWith('==') ? 2 : Number(text.endsWith('=')));
}

export function decodedSize(digits: number): number {
  return Math.floor((digits * 3) / 4);
}
