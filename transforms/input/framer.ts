import { StringDecoder } from 'node:string_decoder';
import type { Report } from '../diagnostics.js';
import type { JsonObject } from '../json-fields.js';
import { MIB, SMALL_LINE_BYTES } from '../limits.js';
import { NEWLINE, type LineSink } from './line-cutter.js';
import { RecordBuilder, RecordError } from './record-builder.js';
import { recordsAtEnd, skipSeparators } from './salvage.js';
import type { Damage } from './to-utf8.js';

export interface FramerSink {
  /** Text that holds whole records, or damage. It has no newline. */
  text(text: string, line: number): void;
  report: Report;
  /** Whether a list under this key holds a document's entries. `header` has the fields before it, unless they are damaged. */
  isDocument?(key: string, header: JsonObject | undefined): boolean;
}

/** A record whose list of entries is being read, each as a record of its own. */
interface OpenDocument {
  header: JsonObject;
  /** The list has ended, so the open record holds the fields after it. */
  isClosing?: boolean | undefined;
}

export interface FramerState {
  /** Lines read so far. */
  line: number;
  open?: { line: number; indent: number; text: string } | undefined;
  debrisIndent?: number | undefined;
  document?: OpenDocument | undefined;
}

interface OpenRecord {
  builder: RecordBuilder;
  line: number;
  /** Of the line that it began on. */
  indent: number;
  /** Whether its inner lines stand deeper than its first, so that a brace no deeper must begin the next record. */
  isIndented: boolean;
  /** Its text so far, for a checkpoint; undefined once that is too much. */
  text: string | undefined;
}

const OPEN_BRACE = 0x7b;
const CLOSE_BRACE = 0x7d;
const CARRIAGE_RETURN = 0x0d;
const CUT_SHORT = 'The record is cut short, and was skipped.';
const DOCUMENT_CUT_SHORT = 'The document is cut short, so its last entries may be missing.';
/** A record can only end at a closing brace, and its entries only begin at an opening bracket. */
const STOPS = /[[}]/g;
/** Only after one of these can an object begin inside a record. */
const AWAITS_VALUE = /[:,[]/;
const LIST_START = /^[ \t]{1,2}"([^"]+)": ?\[$/;
/** Stands for a document up to the end of its list, so that the rest parses as a record. */
const BEFORE_TRAILER = '{"":0';

/**
 * Finds the records in lines. An ordinary line is passed on unread. Pretty-printed records, arrays and oversized
 * lines are rebuilt as one line a record, and damage in them costs only the record that it is in. A document gives its
 * header, then each entry, and then the header again if more fields follow the entries.
 */
export class Framer implements LineSink {
  readonly #sink: FramerSink;
  readonly #keepsImages: boolean;
  #line: number;
  #open: OpenRecord | undefined;
  /** After a multi-line record broke: the indent that the rest of its lines stand deeper than. */
  #debrisIndent: number | undefined;
  #document: OpenDocument | undefined;
  #long: { decoder: StringDecoder; hasFailed: boolean; tail: string } | undefined;

  constructor(sink: FramerSink, keepsImages = false, state?: FramerState) {
    this.#sink = sink;
    this.#keepsImages = keepsImages;
    this.#line = state?.line ?? 0;
    this.#debrisIndent = state?.debrisIndent;
    this.#document = state?.document;
    if (state?.open) this.#reopen(state.open);
  }

  /** Whether the next line stands on its own. */
  get isBetweenRecords(): boolean {
    return this.#open === undefined && this.#debrisIndent === undefined;
  }

  get isBetweenEntries(): boolean {
    return this.#document !== undefined && this.isBetweenRecords;
  }

  get line(): number {
    return this.#line;
  }

  lines(bytes: Buffer): void {
    // Line by line: one non-Latin character would make a whole chunk a slower two-byte string.
    for (let start = 0; start < bytes.length;) {
      const newline = bytes.indexOf(NEWLINE, start);
      const end = newline > start && bytes[newline - 1] === CARRIAGE_RETURN ? newline - 1 : newline;
      const text = bytes.toString('utf8', start, end);
      this.#line++;
      const isOrdinary = bytes[start] === OPEN_BRACE && bytes[end - 1] === CLOSE_BRACE;
      if (isOrdinary && this.isBetweenRecords) this.#sink.text(text, this.#line);
      else this.#unusualLine(text);
      start = newline + 1;
    }
  }

  longLine(piece: Buffer): void {
    const isFirst = this.#long === undefined;
    const long = (this.#long ??= { decoder: new StringDecoder('utf8'), hasFailed: false, tail: '' });
    const text = long.decoder.write(piece);
    if (isFirst) {
      this.#line++;
      this.#debrisIndent = undefined;
      if (text.startsWith('{')) this.#cutOpenRecord();
    }
    long.hasFailed ||= !this.#readLong(text);
    long.tail = long.tail.length > 2 * MIB ? long.tail.slice(-MIB) + text : long.tail + text;
    if (piece.at(-1) !== NEWLINE) return;
    this.#long = undefined;
    if (long.hasFailed) this.#salvageEnd(long.tail.slice(-MIB), this.#line);
  }

  /** Counts lines that were read some other way. */
  skipLines(count: number): void {
    this.#line += count;
  }

  /** Compressed data broke off here. */
  breakOff({ damage }: Damage): void {
    this.finish();
    this.#sink.report('bad-compression', Math.max(1, this.#line), damage);
  }

  finish(): void {
    if (this.#open) this.#cutOpenRecord();
    else if (this.#document) this.#sink.report('invalid-json', this.#line, DOCUMENT_CUT_SHORT);
    this.#document = undefined;
  }

  state(): FramerState {
    const state: FramerState = { line: this.#line };
    if (this.#debrisIndent !== undefined) state.debrisIndent = this.#debrisIndent;
    if (this.#document) state.document = this.#document;
    if (!this.#open) return state;
    const { line, indent, text } = this.#open;
    if (text === undefined) throw new Error('Cannot take a checkpoint inside an oversized record. Cut after it.');
    return { ...state, open: { line, indent, text } };
  }

  #unusualLine(text: string): void {
    const indent = text.search(/[^ \t]/);
    if (indent < 0) return;
    if (this.#open && this.#interrupts(this.#open, text, indent)) this.#cutOpenRecord();
    let start = 0;
    if (this.#debrisIndent !== undefined) {
      const key = this.#document ? undefined : LIST_START.exec(text)?.[1];
      if (key !== undefined && this.#sink.isDocument?.(key, undefined)) return this.#beginDocument({});
      const isInside = this.#document ? !'{}]'.includes(text[indent]!) : text[indent] === '"';
      if (indent > this.#debrisIndent || isInside) return this.#salvageEnd(text, this.#line);
      this.#debrisIndent = undefined;
      if (text[indent] === '}') start = indent + 1;
    }
    if (this.#open && indent > this.#open.indent) this.#open.isIndented = true;
    this.#readSmall(text, start, indent);
  }

  #interrupts(open: OpenRecord, text: string, indent: number): boolean {
    if (indent > open.indent) return false;
    const start = skipSeparators(text, 0);
    if (text[start] !== '{') return false;
    return open.isIndented || text[start + 1] === '"' || !AWAITS_VALUE.test(open.text?.trimEnd().at(-1) ?? ':');
  }

  #readSmall(text: string, from: number, indent: number): void {
    const line = `${text}\n`;
    for (let at = from; at < line.length;) {
      const start = this.#open ? at : this.#skipToRecord(line, at);
      if (start === line.length) return;
      // What begins and fails on one line is left to the line parser, which can salvage more of it.
      if (!this.#open && line[start] !== '{') return this.#sink.text(text.slice(start), this.#line);
      const open = (this.#open ??= this.#begin(this.#line, indent));
      try {
        at = this.#build(open, line, start);
      } catch (error) {
        if (open.line === this.#line) {
          if (this.#document?.isClosing) this.#document = undefined;
          this.#open = undefined;
          return this.#sink.text(text.slice(start), this.#line);
        }
        this.#fail(open, error);
        this.#debrisIndent = open.indent;
        return this.#unusualLine(text);
      }
    }
  }

  /** Returns false once the line has proved damaged. */
  #readLong(text: string): boolean {
    for (let at = 0; at < text.length;) {
      if (!this.#open) at = this.#skipToRecord(text, at);
      if (at === text.length) break;
      if (!this.#open && text[at] !== '{') {
        this.#sink.report('invalid-json', this.#line, 'The line is not JSON, and was skipped.');
        return false;
      }
      const open = (this.#open ??= this.#begin(this.#line, 0));
      open.text = undefined;
      try {
        at = this.#build(open, text, at);
      } catch (error) {
        this.#fail(open, error);
        if (open.line < this.#line) this.#debrisIndent = open.indent;
        return false;
      }
    }
    return true;
  }

  /** Feeds the open record until it or the text ends, and returns where that was. */
  #build(open: OpenRecord, text: string, from: number): number {
    // The parser must never see what follows the record.
    for (let at = from; at < text.length;) {
      STOPS.lastIndex = at;
      const end = STOPS.test(text) ? STOPS.lastIndex : text.length;
      const record = open.builder.write(text.slice(at, end));
      at = end;
      if (record === undefined && !this.#splits(open)) continue;
      this.#open = undefined;
      if (record !== undefined) this.#give(record, open.line);
      return at;
    }
    const isSmall = open.text !== undefined && open.text.length < SMALL_LINE_BYTES;
    open.text = isSmall ? open.text + text.slice(from) : undefined;
    return text.length;
  }

  /** Begins a document, if the open record has come to a list of entries. */
  #splits({ builder, line }: OpenRecord): boolean {
    const list = builder.openedList;
    if (!list || !this.#sink.isDocument?.(list.key, list.fields)) return false;
    this.#beginDocument(list.fields);
    this.#sink.text(JSON.stringify(list.fields), line);
    return true;
  }

  #beginDocument(header: JsonObject): void {
    this.#document = { header };
    this.#debrisIndent = undefined;
  }

  /** Returns where the next record begins. In a document, that can be the fields after its entries. */
  #skipToRecord(text: string, from: number): number {
    const start = skipSeparators(text, from);
    const listEnd = this.#document ? text.slice(from, start).indexOf(']') : -1;
    if (listEnd < 0) return start;
    this.#document = { header: this.#document!.header, isClosing: true };
    this.#reopen({ line: this.#line, indent: 0, text: BEFORE_TRAILER });
    return from + listEnd + 1;
  }

  #give(record: string, line: number): void {
    const document = this.#document;
    if (!document?.isClosing) return this.#sink.text(record, line);
    this.#document = undefined;
    const { '': _, ...trailer } = JSON.parse(record) as JsonObject;
    if (Object.keys(trailer).length > 0) this.#sink.text(JSON.stringify({ ...document.header, ...trailer }), line);
  }

  #cutOpenRecord(): void {
    if (this.#open) this.#fail(this.#open, new RecordError('invalid-json', CUT_SHORT));
  }

  #begin(line: number, indent: number): OpenRecord {
    return { builder: new RecordBuilder(this.#keepsImages), line, indent, isIndented: false, text: '' };
  }

  #reopen({ line, indent, text }: NonNullable<FramerState['open']>): void {
    const open = (this.#open = this.#begin(line, indent));
    open.isIndented = text.split('\n').some((inner, index) => index > 0 && inner.search(/[^ \t]/) > indent);
    try {
      this.#build(open, text, 0);
    } catch (cause) {
      throw new TypeError('The checkpoint is damaged.', { cause });
    }
  }

  #fail(open: OpenRecord, error: unknown): void {
    if (!(error instanceof RecordError)) throw error;
    this.#open = undefined;
    if (this.#document?.isClosing) this.#document = undefined;
    this.#sink.report(error.code, open.line, error.message);
    this.#salvageEnd(open.text ?? '', open.line);
  }

  /** A writer that died inside a record leaves the next one joined to the damage. */
  #salvageEnd(damaged: string, line: number): void {
    for (const record of recordsAtEnd(damaged).texts) this.#sink.text(record.replaceAll('\n', ' '), line);
  }
}
