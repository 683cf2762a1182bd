import { defineStage } from '../define-stage.js';
import type { TranscriptEvent } from '../events.js';
import { HomeFinder, type Homes } from '../redact/homes.js';
import { Redactor } from '../redact/redactor.js';
import type { StageStream } from '../stage.js';

export interface RedactOptions {
  /**
   * Also writes `~` for every home folder, of any system, and `[USER]` for the names that they have shown so far. An
   * object adds folders and names that the events may not show.
   */
  home?: boolean | Homes | undefined;
}

export interface RedactStream extends StageStream<TranscriptEvent> {
  /** How many secrets have been masked so far. One that is repeated counts each time. */
  readonly masked: number;
}

/** Masks API keys, tokens, private keys and passwords, wherever they sit in an event. Put it after the other stages. */
export function redact({ home = false }: RedactOptions = {}): RedactStream {
  const redactor = new Redactor(home ? new HomeFinder(home === true ? {} : home) : undefined);
  const stage = defineStage({ name: 'redact', create: (emit) => ({ write: (event) => emit(redactor.redact(event)) }) });
  return Object.defineProperty(stage(), 'masked', { get: () => redactor.masked }) as RedactStream;
}
