import { Transform } from 'node:stream';
import { Redactor } from '../redact/redactor.js';
import { attempt } from '../stage.js';

export interface RedactStream extends Transform {
  /** How many secrets have been masked so far. One that is repeated counts each time. */
  readonly masked: number;
}

/** Masks API keys, tokens, private keys and passwords, wherever they sit in an event. Put it after the other stages. */
export function redact(): RedactStream {
  const redactor = new Redactor();
  const stream: Transform = new Transform({
    objectMode: true,
    transform: (event: unknown, _encoding, done) => attempt(() => stream.push(redactor.redact(checked(event))), done),
  });
  return Object.defineProperty(stream, 'masked', { get: () => redactor.masked }) as RedactStream;
}

/** Chunks of text can cut a secret in two, so to take them would only seem to be safe. */
function checked(event: unknown): unknown {
  if (typeof event === 'object' && !ArrayBuffer.isView(event)) return event;
  throw new TypeError('redact() takes events, not text. Put createPipeline() before it.');
}
