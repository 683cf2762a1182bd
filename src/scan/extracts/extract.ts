import type { TranscriptEvent } from '../../../transforms/events.js';
import type { Texts } from '../../../transforms/rules/texts.js';

/**
 * What a report needs of every entry, in a form small enough to keep. It runs on the scanner's threads, and the index
 * holds its result, so a transcript is not read again until it changes.
 */
export interface Extract<Value = unknown> {
  /** Its key in registry.ts, and part of its index file's name. */
  name: string;
  /** It reads the texts of replies and tool results only through `texts`, so the stash may keep them from it. */
  takesTickets?: true | undefined;
  /**
   * For one session of one source. It gets every event, with its `line`. The value is plain JSON, but for a field
   * named `numbers`, which may be a Float64Array.
   */
  create(texts?: Texts): Reducer<Value>;
}

export interface Reducer<Value> {
  write(event: TranscriptEvent): void;
  /** Is told of each line that is unusually long. */
  longLine?(line: number, bytes: number): void;
  finish(): Value;
}
