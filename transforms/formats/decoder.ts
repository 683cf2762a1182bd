// From records to events: finds each record's format, and has that decode it.
import { validateState } from '../checkpoint.js';
import { diagnostic, type DiagnosticCode } from '../diagnostics.js';
import { retain } from '../fields/span.js';
import type { FramerSink } from '../input/framer.js';
import { readNotice } from '../input/notice.js';
import { parseLine, type RecordSink } from '../input/parse-line.js';
import { defined, isObject, type JsonObject } from '../json-fields.js';
import type { LazyEvent } from '../lazy-events.js';
import { isoTime } from '../rules/time.js';
import type { Emit } from '../stage.js';
import type { DecoderState } from '../state-schemas.js';
import { allFormats, BUILT_IN_FORMATS, fieldsFor } from './built-in.js';
import type { AnyFormat, FormatContext, FormatCore } from './format.js';
import { createGuarded, describeFault, FormatStateError } from './guard.js';
import { FORMAT_HELPERS, type FormatHelpers } from './helpers.js';
import { decodeUnknown } from './openclaw/decode.js';

export interface DecodeOptions {
  /** Named in diagnostics. */
  file?: string | undefined;
  /** Keeps the base64 `data` of images. */
  imageData?: boolean | undefined;
  /** Gives every event its `line`. */
  lineNumbers?: boolean | undefined;
}

/** What the events of scanned lines are for: `spans` to be written out whole, and `counts` only to be counted. */
export type Scanning = 'spans' | 'counts';

/** A record, which may be a span, or the text or line number of something damaged. */
export type DecoderInput = { record: unknown } | { damaged: string };

export class Decoder implements RecordSink, FramerSink {
  /** The format of the last record to be recognised. */
  current: AnyFormat | undefined;
  readonly seen = new Set<AnyFormat>();
  /** The line number of the last record. */
  line = 0;
  onInput: ((input: DecoderInput) => void) | undefined;
  readonly #emit: Emit<LazyEvent>;
  readonly #options: DecodeOptions;
  readonly #scanning: Scanning | undefined;
  readonly #formats: AnyFormat[];
  readonly #open = new Map<AnyFormat, FormatCore<unknown, unknown>>();
  #text: string | undefined;

  constructor(
    emit: Emit<LazyEvent>,
    options: DecodeOptions,
    state?: DecoderState,
    scanning?: Scanning,
    formats = allFormats(),
  ) {
    this.#emit = emit;
    this.#options = options;
    this.#scanning = scanning;
    this.#formats = formats;
    this.line = state?.lastLine ?? 0;
    for (const [name, stored] of Object.entries(state?.formats ?? {})) {
      const format = formats.find((candidate) => candidate.name === name);
      if (!format) throw new TypeError(`The checkpoint needs the format "${name}". Register it first.`);
      this.#start(format, stored === null ? undefined : validateState(name, format.stateSchema, stored));
      if (name === state?.current) this.current = format;
    }
  }

  /** Text that holds whole records, or damage. */
  text(text: string, line: number): void {
    this.#text = text;
    parseLine(text, line, this);
    this.#text = undefined;
  }

  report(code: DiagnosticCode, line: number, message: string): void {
    this.onInput?.({ damaged: `${code} ${this.#text ?? line}` });
    this.#emit(diagnostic(code, line, message, this.#options.file));
  }

  record(record: JsonObject, line: number): void {
    this.line = line;
    this.onInput?.({ record });
    const notice = readNotice(record);
    if (notice) return this.#emit(diagnostic(notice.code, line, notice.message, this.#options.file));

    if (this.#formats.some(({ entriesKey }) => entriesKey !== undefined && this.#split(record, entriesKey))) return;
    const { current } = this;
    if (current && this.#offer(record, current)) return;
    if (!this.#formats.some((format) => format !== current && this.#offer(record, format)))
      this.#give(decodeUnknown(record));
  }

  isDocument(key: string, header: JsonObject | undefined): boolean {
    return isDocument(key, header, this.#formats);
  }

  /** The format's decoder, which takes the fields of the records that the format has recognised. */
  coreOf(format: AnyFormat): FormatCore<unknown, unknown> {
    return this.#open.get(format) ?? this.#start(format);
  }

  /** Retains what the formats hold back, before the scanner's memory is used again. */
  retain(): void {
    for (const [format, core] of this.#open) {
      try {
        if (format.isLazy) retain(core.state?.());
      } catch (error) {
        this.#reportFault(format, 'state', error);
      }
    }
  }

  /** Whether the first record to be recognised was of a format whose sessions are interleaved. */
  get beganInterleaved(): boolean {
    return this.seen.values().next().value?.isInterleaved === true;
  }

  /** Whether a later `release` could give anything. */
  get mayHold(): boolean {
    return [...this.#open.values()].some((core) => core.release !== undefined);
  }

  release(isAbandoned: boolean): void {
    for (const core of this.#open.values()) core.release?.(isAbandoned);
  }

  finish(): void {
    this.#finishAllBut(undefined);
  }

  state(): DecoderState {
    const formats = [...this.#open].map(([format, core]) => {
      try {
        return [format.name, JSON.parse(JSON.stringify(core.state?.() ?? null))];
      } catch (cause) {
        throw isBuiltIn(format) ? cause : new FormatStateError(describeFault(format, 'state', cause), { cause });
      }
    });
    return { current: this.current?.name, formats: Object.fromEntries(formats), lastLine: this.line };
  }

  /** A document that came whole, as one on a single line does. */
  #split(record: JsonObject, key: string): boolean {
    if (!Array.isArray(record[key])) return false;
    const { [key]: entries, ...header } = record;
    if (!this.isDocument(key, header)) return false;
    for (const entry of [header, ...(entries as unknown[])]) {
      if (isObject(entry)) this.record(entry, this.line);
      else this.report('invalid-entry', this.line, 'The entry is not a JSON object, and was skipped.');
    }
    return true;
  }

  #offer(record: JsonObject, format: AnyFormat): boolean {
    const fields = fieldsFor(format, record);
    try {
      if (!format.recognizes(fields, format === this.current)) return false;
    } catch (error) {
      this.#reportFault(format, 'recognizes', error);
      return false;
    }
    this.current = format;
    this.coreOf(format).write(fields);
    return true;
  }

  #start(format: AnyFormat, state?: unknown): FormatCore<unknown, unknown> {
    const { file, imageData = false } = this.#options;
    const isCopied = format.isLazy && !this.#scanning;
    const isCounting = this.#scanning === 'counts';
    const emit = (event: LazyEvent): void => {
      if (!isCounting) spellTimes(event);
      if (event.type === 'session') {
        this.#finishAllBut(format);
        if (event.sessionId !== undefined) event.id ??= event.sessionId;
      }
      this.#give(isCopied ? defined(event) : event);
    };
    const report: FormatContext['report'] = (code, message) => this.#emit(diagnostic(code, this.line, message, file));
    // Inherited, since copying the helpers for each of thousands of sources shows in a profile.
    const context = Object.assign(Object.create(FORMAT_HELPERS) as FormatHelpers, { imageData, report, isCounting });
    const core = isBuiltIn(format) ? format.create(emit, state, context) : createGuarded(format, emit, state, context);
    this.#open.set(format, core);
    this.seen.add(format);
    return core;
  }

  #reportFault(format: AnyFormat, method: string, error: unknown): void {
    if (isBuiltIn(format)) throw error;
    this.#emit(diagnostic('format-error', this.line, describeFault(format, method, error), this.#options.file));
  }

  /** Flushes the other decoders: what they still hold belongs to the previous session. */
  #finishAllBut(kept: AnyFormat | undefined): void {
    for (const [format, core] of this.#open) if (format !== kept && this.#open.delete(format)) core.finish?.();
  }

  #give(event: LazyEvent): void {
    if (this.#options.lineNumbers) event.line = this.line;
    this.#emit(event);
  }
}

/** Whether a format reads a list under this key as entries, and knows the header if there is one. */
export function isDocument(key: string, header: JsonObject | undefined, formats = allFormats()): boolean {
  return formats.some((format) => {
    try {
      return format.entriesKey === key && (!header || format.recognizes(fieldsFor(format, header), false));
    } catch {
      // The decoder asks again of the header, and reports it.
      return true;
    }
  });
}

/** What one of these throws is a bug of our own, which must not pass for damage. */
function isBuiltIn(format: AnyFormat): boolean {
  return BUILT_IN_FORMATS.includes(format);
}

/** A format gives times as numbers, since a reader that only counts has no use for their text. */
function spellTimes(event: LazyEvent & { messageTimestamp?: string | number | undefined }): void {
  if (typeof event.timestamp === 'number') event.timestamp = isoTime(event.timestamp);
  if (typeof event.messageTimestamp === 'number') event.messageTimestamp = isoTime(event.messageTimestamp);
}
