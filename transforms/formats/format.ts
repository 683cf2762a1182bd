import type { StateSchema } from '../checkpoint.js';
import type { DiagnosticCode } from '../diagnostics.js';
import type { TranscriptEvent } from '../events.js';
import type { Fields, LazyFields, Shape } from '../fields/shape.js';
import type { JsonObject } from '../json-fields.js';
import type { LazyEvent } from '../lazy-events.js';
import { isoTime } from '../rules/time.js';
import type { Emit, StageCore } from '../stage.js';
import type { FormatHelpers } from './helpers.js';

/** What a format's decoder is told of the read that it is part of. */
export interface FormatContext extends FormatHelpers {
  /** Whether images should keep their base64 `data`. */
  imageData: boolean;
  /** Gives a `diagnostic` for the record that is being decoded. */
  report: (code: DiagnosticCode, message: string) => void;
  /** The events are only counted, so what no report needs, such as `details` and thinking, may be left out of them. */
  isCounting?: boolean | undefined;
}

export interface Reading {
  imageData: boolean;
  isCounting?: boolean | undefined;
}

/** A timestamp for an event: a number in a read that only counts, and otherwise ISO text. */
export function stamp(time: number | undefined, { isCounting }: Reading): string | number | undefined {
  return isCounting ? time : isoTime(time);
}

export interface FormatCore<State = unknown, Input = JsonObject> extends StageCore<Input, State> {
  /**
   * For a format that holds events back until a later record. A tail has read all that there is for now, so give those
   * that look whole; or all of them, if the log has not been written to for a long time.
   */
  release?(isAbandoned: boolean): void;
}

interface FormatOf<State, Input, Event> {
  /** Names its state in a checkpoint. */
  name: string;
  /** `isCurrent` says that the last record to be recognised was this format's. The current format is asked first. */
  recognizes(record: Input, isCurrent: boolean): boolean;
  /** Validates the state of a checkpoint before `create` gets it. */
  stateSchema?: StateSchema<State> | undefined;
  /**
   * A `session` event begins each session. `finish` is called at the end of the input, and when another format begins
   * a session.
   */
  create(emit: Emit<Event>, state: State | undefined, context: FormatContext): FormatCore<State, Input>;
  /** Every text of its events is stored as it is, in a JSON string, so a search may skip a file that lacks it. */
  storesPlainText?: boolean | undefined;
  /** A log may hold only records that give no events. It is then no session, and no problem. */
  hasBookkeeping?: boolean | undefined;
  /** @internal `decodeLines()` passes its records on as `unknown` events, for a later stage to decode. */
  hasOwnStage?: boolean | undefined;
  /** @internal Its events name their sessions, which need no header and may be interleaved. */
  isInterleaved?: boolean | undefined;
  /**
   * A record with a list under this key is a document. It is read as a record of its other fields, and then one for each
   * entry of the list. Where fields follow the list, the first record may come again with them.
   */
  entriesKey?: string | undefined;
}

/** One kind of log: how to recognise its records, and the events that they give. */
export interface Format<State = unknown, Declared extends Shape | undefined = undefined> extends FormatOf<
  State,
  Declared extends Shape ? Fields<Declared> : JsonObject,
  TranscriptEvent
> {
  /** The fields that it reads. Its records then have only these, and the rest of a line is never parsed. */
  fields?: Declared;
}

/**
 * A format that passes its texts on unread wherever it can, which is several times faster. Its `text`, `id`, `json` and
 * `self` fields are lazy: put them in events as they are, or read them with the helpers of its context. Those that it
 * keeps from one record to the next must be in its `state()`. Its events' times may be epoch milliseconds.
 */
export interface LazyFormat<State, Declared extends Shape> extends FormatOf<State, LazyFields<Declared>, LazyEvent> {
  fields: Declared;
  isLazy: true;
  /** @internal A line decodes the same whatever came before it, so a search may skip any. */
  hasLoneLines?: true;
}

/** Either kind, as the decoder sees it. */
export interface AnyFormat extends FormatOf<unknown, unknown, LazyEvent> {
  fields?: Shape | undefined;
  isLazy?: true;
  hasLoneLines?: true;
}
