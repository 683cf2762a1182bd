import type { TranscriptEvent } from '../../../transforms/events.js';
import { addedFormats } from '../../../transforms/formats/registry.js';
import type { Damage } from '../../../transforms/input/to-utf8.js';
import { StringStash } from '../string-stash.js';
import type { Extract, Reducer } from './extract.js';
import { LineRuler } from './line-ruler.js';

/** One for each thread: a reducer is done with an input's tickets before the next input comes. */
let sharedStash: StringStash | undefined;

/** Runs an extract over the events of one source, with a reducer for each session. */
export class Extraction {
  /** For the reader to have in front of it. */
  readonly stash: StringStash | undefined;
  readonly #extract: Extract;
  readonly #values: unknown[] = [];
  #reducer: Reducer<unknown> | undefined;
  #hasEnded = false;
  readonly #ruler = new LineRuler((line, bytes) => this.#current().longLine?.(line, bytes));

  constructor(extract: Extract) {
    this.#extract = extract;
    if (extract.takesTickets && addedFormats().length === 0) this.stash = sharedStash ??= new StringStash();
  }

  /** Takes the input, before the reader does. */
  measure(input: Buffer | Damage): void {
    this.stash?.clear();
    this.#ruler.write(input);
  }

  /** A session runs up to the header after its summary, since a stage may give events after that summary. */
  write(event: TranscriptEvent): void {
    if (event.type === 'session' && this.#hasEnded) this.#endSession();
    this.#hasEnded ||= event.type === 'summary';
    this.#current().write(event);
  }

  /** The value of each session. */
  finish(): unknown[] {
    this.#ruler.finish();
    this.#endSession();
    return this.#values;
  }

  #current(): Reducer<unknown> {
    return (this.#reducer ??= this.#extract.create(this.stash));
  }

  #endSession(): void {
    if (this.#reducer && this.#hasEnded) this.#values.push(this.#reducer.finish());
    [this.#reducer, this.#hasEnded] = [undefined, false];
  }
}
