import type { Format } from '../../transforms/formats/format.js';
import type { Damage } from '../../transforms/input/to-utf8.js';
import { createReader, type Reader, type ReaderHooks } from '../../transforms/reader.js';
import type { ReaderState } from '../../transforms/state-schemas.js';
import { DigestBuilder, type Digest } from './digest.js';
import { foldRows } from './fold.js';
import { scanningByOutline } from './line-scanner.js';
import { outlineReader } from './outline.js';

/** The reader, with a short cut that digests ordinary lines without building their text. */
export class Scanner {
  readonly #builder: DigestBuilder;
  readonly #reader: Reader;

  /** Carries on from a digest and the state that went with it, if given them. */
  constructor(earlier?: Digest, state?: ReaderState) {
    const builder = (this.#builder = new DigestBuilder(earlier));
    const shortCut: ReaderHooks['shortCut'] = (framer, decoder) =>
      scanningByOutline(framer, decoder, (outline) => {
        const reader = outlineReader(outline);
        return [reader.engine, { take: (row, lastRow, start) => foldRows(reader, builder, row, lastRow, start) }];
      });
    this.#reader = createReader((event) => builder.add(event), {}, { shortCut, decodeOnly: true }, state);
  }

  /** The formats that have been seen. */
  get formats(): Format[] {
    return [...this.#reader.decoder.seen];
  }

  /** Undefined where a later scan could not carry on, or only from a state that holds a conversation's text. */
  state(): ReaderState | undefined {
    const isAtRest = this.#reader.isBetweenRecords && this.formats.every(({ outline }) => outline);
    return isAtRest ? this.#reader.state() : undefined;
  }

  write(input: Buffer | Damage): void {
    this.#reader.write(input);
  }

  finish(): Digest {
    this.#reader.finish();
    return this.#builder.finish();
  }
}
