import { StringDecoder } from 'node:string_decoder';
import type { Report } from '../diagnostics.js';
import { MIB, SMALL_LINE_BYTES } from '../limits.js';
import { NEWLINE, type LineSink } from './line-cutter.js';
import { RecordBuilder, RecordError } from './record-builder.js';
import { recordsAtEnd, skipSeparators } from './salvage.js';
import type { Damage } from './to-utf8.js';

export interface FramerSink {
  /** Text that holds whole records, or damage. It has no newline. */
  text(text: string, line: number): void;
  report: Report;
}

export interface FramerState {
  /** Lines read so far. */
  line: number;
  open?: { line: number; indent: number; text: string } | undefined;
  debrisIndent?: number | undefined;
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

/**
 * Finds the records in lines. An ordinary line is passed on unread. Pretty-printed records, arrays and oversized
 * lines are rebuilt as one line a record, and damage in them costs only the record that it is in.
 */
export class Framer implements LineSink {
  readonly #sink: FramerSink;
  readonly #keepsImages: boolean;
  #line: number;
  #open: OpenRecord | undefined;
  /** After a multi-line record broke: the indent that the rest of its lines stand deeper than. */
  #debrisIndent: number | undefined;
  #long: { decoder: StringDecoder; hasFailed: boolean; tail: string } | undefined;

  constructor(sink: FramerSink, keepsImages = false, state?: FramerState) {
    this.#sink = sink;
    this.#keepsImages = keepsImages;
    this.#line = state?.line ?? 0;
    this.#debrisIndent = state?.debrisIndent;
    if (state?.open) this.#reopen(state.open);
  }

  /** Whether the next line stands on its own. */
  get isBetweenRecords(): boolean {
    return this.#open === undefined && this.#debrisIndent === undefined;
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
      if (text.startsWith('{')) this.finish();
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
    if (this.#open) this.#fail(this.#open, new RecordError('invalid-json', CUT_SHORT));
  }

  state(): FramerState {
    const state: FramerState = { line: this.#line };
    if (this.#debrisIndent !== undefined) state.debrisIndent = this.#debrisIndent;
    if (!this.#open) return state;
    const { line, indent, text } = this.#open;
    if (text === undefined) throw new Error('Cannot take a checkpoint inside an oversized record. Cut after it.');
    return { ...state, open: { line, indent, text } };
  }

  #unusualLine(text: string): void {
    const indent = text.search(/[^ \t]/);
    if (indent < 0) return;
    if (this.#open && this.#interrupts(this.#open, text, indent)) this.finish();
    let start = 0;
    if (this.#debrisIndent !== undefined) {
      if (indent > this.#debrisIndent || text[indent] === '"') return this.#salvageEnd(text, this.#line);
      this.#debrisIndent = undefined;
      if (text[indent] === '}') start = indent + 1;
    }
    if (this.#open && indent > this.#open.indent) this.#open.isIndented = true;
    this.#readSmall(text, start, indent);
  }

  #interrupts(open: OpenRecord, text: string, indent: number): boolean {
    if (indent > open.indent) return false;
    const start = skipSeparators(text, 0);
    return text[start] === '{' && (open.isIndented || text[start + 1] === '"');
  }

  #readSmall(text: string, from: number, indent: number): void {
    const line = `${text}\n`;
    for (let at = from; at < line.length;) {
      const start = this.#open ? at : skipSeparators(line, at);
      if (start === line.length) return;
      // What begins and fails on one line is left to the line parser, which can salvage more of it.
      if (!this.#open && line[start] !== '{') return this.#sink.text(text.slice(start), this.#line);
      const open = (this.#open ??= this.#begin(this.#line, indent));
      try {
        at = this.#build(open, line, start);
      } catch (error) {
        if (open.line === this.#line) {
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
      if (!this.#open) at = skipSeparators(text, at);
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
    // A record can only end at a closing brace, so the parser never sees what follows it.
    for (let at = from; at < text.length;) {
      const end = text.indexOf('}', at) + 1 || text.length;
      const record = open.builder.write(text.slice(at, end));
      at = end;
      if (record === undefined) continue;
      this.#open = undefined;
      this.#sink.text(record, open.line);
      return at;
    }
    const isSmall = open.text !== undefined && open.text.length < SMALL_LINE_BYTES;
    open.text = isSmall ? open.text + text.slice(from) : undefined;
    return text.length;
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
    this.#sink.report(error.code, open.line, error.message);
    this.#salvageEnd(open.text ?? '', open.line);
  }

  /** A writer that died inside a record leaves the next one joined to the damage. */
  #salvageEnd(damaged: string, line: number): void {
    for (const record of recordsAtEnd(damaged).texts) this.#sink.text(record.replaceAll('\n', ' '), line);
  }
}
