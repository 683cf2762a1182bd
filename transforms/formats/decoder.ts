// From records to events: finds each record's format, and has that decode it.
import { validateState } from '../checkpoint.js';
import { diagnostic, type DiagnosticCode } from '../diagnostics.js';
import type { TranscriptEvent } from '../events.js';
import type { FramerSink } from '../input/framer.js';
import { readNotice } from '../input/notice.js';
import { parseLine, type RecordSink } from '../input/parse-line.js';
import type { JsonObject } from '../json-fields.js';
import type { Emit } from '../stage.js';
import type { DecoderState } from '../state-schemas.js';
import { BUILT_IN_FORMATS } from './built-in.js';
import type { Format, FormatContext, FormatCore } from './format.js';
import { decodeUnknown } from './openclaw/decode.js';
import { addedFormats } from './registry.js';

export interface DecodeOptions {
  /** Named in diagnostics. */
  file?: string | undefined;
  /** Keeps the base64 `data` of images. */
  imageData?: boolean | undefined;
  /** Gives every event its `line`. */
  lineNumbers?: boolean | undefined;
}

/** A record, or the text or line number of something damaged. */
export type DecoderInput = { record: JsonObject } | { damaged: string };

export class Decoder implements RecordSink, FramerSink {
  /** The format of the last record to be recognised. */
  current: Format | undefined;
  readonly seen = new Set<Format>();
  onInput: ((input: DecoderInput) => void) | undefined;
  readonly #emit: Emit<TranscriptEvent>;
  readonly #options: DecodeOptions;
  readonly #formats: Format[];
  readonly #open = new Map<Format, FormatCore>();
  #line = 0;
  #text: string | undefined;

  constructor(
    emit: Emit<TranscriptEvent>,
    options: DecodeOptions,
    state?: DecoderState,
    formats = [...addedFormats(), ...BUILT_IN_FORMATS],
  ) {
    this.#emit = emit;
    this.#options = options;
    this.#formats = formats;
    this.#line = state?.lastLine ?? 0;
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
    this.#line = line;
    this.onInput?.({ record });
    const notice = readNotice(record);
    if (notice) return this.#emit(diagnostic(notice.code, line, notice.message, this.#options.file));
    const format = this.#formatOf(record);
    if (!format) return this.#give(decodeUnknown(record));
    this.current = format;
    (this.#open.get(format) ?? this.#start(format)).write(record);
  }

  release(isAbandoned: boolean): void {
    for (const core of this.#open.values()) core.release?.(isAbandoned);
  }

  finish(): void {
    this.#finishAllBut(undefined);
  }

  state(): DecoderState {
    const formats = [...this.#open].map(([{ name }, core]) => [name, structuredClone(core.state?.()) ?? null]);
    return { current: this.current?.name, formats: Object.fromEntries(formats), lastLine: this.#line };
  }

  #formatOf(record: JsonObject): Format | undefined {
    const { current } = this;
    if (current?.recognizes(record, true)) return current;
    return this.#formats.find((format) => format !== current && format.recognizes(record, false));
  }

  #start(format: Format, state?: unknown): FormatCore {
    const { file, imageData = false } = this.#options;
    const emit = (event: TranscriptEvent): void => {
      if (event.type === 'session') {
        this.#finishAllBut(format);
        if (event.sessionId !== undefined) event.id ??= event.sessionId;
      }
      this.#give(event);
    };
    const report: FormatContext['report'] = (code, message) => this.#emit(diagnostic(code, this.#line, message, file));
    const core = format.create(emit, state, { imageData, report });
    this.#open.set(format, core);
    this.seen.add(format);
    return core;
  }

  /** What a decoder still holds belongs to the session before. */
  #finishAllBut(kept: Format | undefined): void {
    for (const [format, core] of this.#open) if (format !== kept && this.#open.delete(format)) core.finish?.();
  }

  #give(event: TranscriptEvent): void {
    if (this.#options.lineNumbers) event.line = this.#line;
    this.#emit(event);
  }
}
