import type { TranscriptEvent } from '../../transforms/events.js';
import type { Format } from '../../transforms/formats/format.js';
import type { Damage } from '../../transforms/input/to-utf8.js';
import { createReader, type Reader, type ReaderHooks } from '../../transforms/reader.js';
import type { ReaderState } from '../../transforms/state-schemas.js';
import { DigestBuilder, type DigestProgress } from './digest-builder.js';
import type { Digest } from './digest.js';
import type { Extraction } from './extracts/extraction.js';
import { foldRows } from './fold.js';
import { scanningByOutline } from './line-scanner.js';
import { outlineReader } from './outline.js';
import { scanningBySketch } from './sketch.js';

export interface ScannerState {
  reader: ReaderState;
  progress: DigestProgress;
}

interface ScannerOptions {
  /** A digest to carry on from, and the state that went with it. */
  earlier?: Digest | undefined;
  state?: ScannerState | undefined;
  decodesAll?: boolean;
  extraction?: Extraction | undefined;
}

/** The reader, with a short cut that digests ordinary lines without building their text. */
export class Scanner {
  readonly #builder: DigestBuilder;
  readonly #reader: Reader;

  constructor({ earlier, state, decodesAll, extraction }: ScannerOptions = {}) {
    const builder = (this.#builder = new DigestBuilder(earlier, state?.progress));
    const add = (event: TranscriptEvent): void => builder.add(event);
    if (extraction) {
      // One pass makes both: an extract needs every line decoded anyway.
      const addToBoth = (event: TranscriptEvent): void => (add(event), extraction.write(event));
      this.#reader = createReader(addToBoth, { lineNumbers: true }, { shortCut: extraction.stash?.shortCut });
      return;
    }
    const shortCut: ReaderHooks['shortCut'] = (framer, decoder) => {
      const byOutline = scanningByOutline(framer, decoder, (outline) => {
        const reader = outlineReader(outline);
        return [reader.engine, { take: (row, lastRow, start) => foldRows(reader, builder, row, lastRow, start) }];
      });
      return scanningBySketch(framer, decoder, byOutline);
    };
    this.#reader = createReader(
      add,
      {},
      { shortCut: decodesAll ? undefined : shortCut, decodeOnly: true },
      state?.reader,
    );
  }

  /** A message may repeat one that was not decoded. Only a scanner that `decodesAll` can tell. */
  get isInDoubt(): boolean {
    return this.#builder.isInDoubt;
  }

  /** The formats that have been seen. */
  get formats(): Format[] {
    return [...this.#reader.decoder.seen];
  }

  /** Undefined where a later scan could not carry on, or only from a state that holds a conversation's text. */
  state(): ScannerState | undefined {
    const isAtRest = this.#reader.isBetweenRecords && this.formats.every(({ outline }) => outline);
    return isAtRest
      ? {
          reader: { ...this.#reader.state(), session: undefined, stages: undefined },
          progress: { ...this.#builder.progress },
        }
      : undefined;
  }

  write(input: Buffer | Damage): void {
    this.#reader.write(input);
  }

  finish(): Digest {
    this.#reader.finish();
    return this.#builder.finish();
  }
}
