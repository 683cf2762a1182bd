import { defineStage } from '../define-stage.js';
import type { TranscriptEvent } from '../events.js';
import { Redactor } from '../redact/redactor.js';
import type { StageStream } from '../stage.js';

export interface RedactStream extends StageStream<TranscriptEvent> {
  /** How many secrets have been masked so far. One that is repeated counts each time. */
  readonly masked: number;
}

/** Masks API keys, tokens, private keys and passwords, wherever they sit in an event. Put it after the other stages. */
export function redact(): RedactStream {
  const redactor = new Redactor();
  const stage = defineStage({ name: 'redact', create: (emit) => ({ write: (event) => emit(redactor.redact(event)) }) });
  return Object.defineProperty(stage(), 'masked', { get: () => redactor.masked }) as RedactStream;
}
