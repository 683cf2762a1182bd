import type { StateSchema } from '../checkpoint.js';
import type { DiagnosticCode } from '../diagnostics.js';
import type { TranscriptEvent } from '../events.js';
import type { JsonObject } from '../json-fields.js';
import type { ServedBy } from '../rules/session-facts.js';
import type { Emit, StageCore } from '../stage.js';

/** What a format's decoder is told of the read that it is part of. */
export interface FormatContext {
  /** Whether images should keep their base64 `data`. */
  imageData: boolean;
  /** Gives a `diagnostic` for the record that is being decoded. */
  report: (code: DiagnosticCode, message: string) => void;
}

export interface FormatCore<State = unknown> extends StageCore<JsonObject, State> {
  /**
   * For a format that holds events back until a later record. A tail has read all that there is for now, so give those
   * that look whole; or all of them, if the log has not been written to for a long time.
   */
  release?(isAbandoned: boolean): void;
}

/** One kind of log: how to recognise its records, and the events that they give. */
export interface Format<State = unknown> {
  /** Names its state in a checkpoint. */
  name: string;
  /** `isCurrent` says that the last record to be recognised was this format's. The current format is asked first. */
  recognizes(record: JsonObject, isCurrent: boolean): boolean;
  /** Validates the state of a checkpoint before `create` gets it. */
  stateSchema?: StateSchema<State> | undefined;
  /**
   * A `session` event begins each session. `finish` is called at the end of the input, and when another format begins
   * a session.
   */
  create(emit: Emit<TranscriptEvent>, state: State | undefined, context: FormatContext): FormatCore<State>;
  /** Every text of its events is stored as it is, in a JSON string, so a search may pass over a file that lacks it. */
  storesPlainText?: boolean | undefined;
  /** A log may hold only records that give no events. It is then no session, and no problem. */
  hasBookkeeping?: boolean | undefined;
  /** @internal */
  outline?: Outline | undefined;
  /** @internal */
  sketch?: Sketch | undefined;
}

/** The keys that lead to a value in a record. */
export type Path = readonly string[];

/** How the scanner reads each of a line's numbers: as it is, from a time, or as the hash of a text. */
export const CALL_NUMBERS = {
  time: 'TAKE_TIME',
  callTime: 'TAKE_TIME',
  input: 'TAKE',
  output: 'TAKE',
  cacheRead: 'TAKE',
  cacheWrite: 'TAKE',
  cost: 'TAKE',
  cacheWrite1h: 'TAKE',
  response: 'TAKE_HASH',
  promptKey: 'TAKE_HASH',
} as const;

export type CallNumber = keyof typeof CALL_NUMBERS;

/**
 * Lets the scanner index ordinary lines without parsing them. The scanner only finds the values; the format says what
 * they mean. A line with an outline must decode the same whatever lines came before it.
 */
export interface Outline {
  /** Where a line's numbers are. `time` is the entry's, and `callTime` the one that copies of a call keep. */
  numbers: Record<CallNumber, Path>;
  /** Values that decide what a line means, and of which there are few. */
  labels: Path[];
  /** Keys that are too rare to be worth finding. A line that has one is decoded. */
  rare: Path[];
  /** Asked once for each combination of labels, with only those and zeros in `record`. Undefined: decode such lines. */
  meaningOf(record: JsonObject): LineMeaning | undefined;
  /** Every heartbeat prompt holds this text, in some case. */
  heartbeatHint: string;
  /** The keys of an entry's id and type, and whether an entry of a type is known by that id, as a header is not. */
  ids: { id: string; type: string; isPlainEntry(type: unknown): boolean };
}

/** An `entry` adds only its time to the index. */
export type LineMeaning =
  | { kind: 'entry' | 'prompt' }
  | {
      kind: 'reply';
      reply: ServedBy & { synthetic: boolean };
      /** What a cost of 0 or none reads as. */
      zeroCost: number | undefined;
      /** With no tokens, it is no unmetered call. */
      mayBeEmpty: boolean;
    };

/** Lets the scanner give the decoder a small record in place of a long line, where the index would be the same. */
export interface Sketch<Name extends string = string> {
  fields: Record<Name, Path>;
  /** A text that `recordOf` can ask about. */
  hint?: string;
  /** Undefined for a line that has to be decoded as it is. */
  recordOf(line: SketchedLine<Name>): JsonObject | undefined;
}

/** A line that is valid JSON, and has not been parsed. */
export interface SketchedLine<Name extends string> {
  readonly timestamp: unknown;
  get(name: Name): unknown;
  has(name: Name): boolean;
  /** The stored length of a text, a list or an object; otherwise 0. */
  bytesOf(name: Name): number;
  mayHaveHint(): boolean;
}
