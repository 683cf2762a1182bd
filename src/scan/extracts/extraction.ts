import type { TranscriptEvent } from '../../../transforms/events.js';
import type { Damage } from '../../../transforms/input/to-utf8.js';
import type { Extract, Reducer } from './extract.js';
import { LineRuler } from './line-ruler.js';

/** Runs an extract over the events of one source, with a reducer for each session. */
export class Extraction {
  readonly extract: Extract;
  readonly #values: unknown[] = [];
  #reducer: Reducer<unknown> | undefined;
  #hasEnded = false;
  readonly #ruler = new LineRuler((line, bytes) => (this.#reducer ??= this.extract.create()).longLine?.(line, bytes));

  constructor(extract: Extract) {
    this.extract = extract;
  }

  /** Takes the input, before the reader does. */
  measure(input: Buffer | Damage): void {
    this.#ruler.write(input);
  }

  /** A session runs up to the header after its summary, since a stage may give events after that summary. */
  write(event: TranscriptEvent): void {
    if (event.type === 'session' && this.#hasEnded) this.#endSession();
    this.#hasEnded ||= event.type === 'summary';
    (this.#reducer ??= this.extract.create()).write(event);
  }

  /** The value of each session. */
  finish(): unknown[] {
    this.#ruler.finish();
    this.#endSession();
    return this.#values;
  }

  #endSession(): void {
    if (this.#reducer && this.#hasEnded) this.#values.push(this.#reducer.finish());
    [this.#reducer, this.#hasEnded] = [undefined, false];
  }
}
