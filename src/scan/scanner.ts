import { roleOf } from '../../transforms/formats/openclaw/entry-fields.js';
import { Framer } from '../../transforms/input/framer.js';
import { Framing } from '../../transforms/input/framing.js';
import { parseLine } from '../../transforms/input/parse-line.js';
import type { Damage } from '../../transforms/input/to-utf8.js';
import { DigestBuilder, needsWholeEntry, type Digest } from './digest.js';
import { foldRows } from './fold.js';
import { LineScanner, type RowSink } from './line-scanner.js';
import { outlineReader } from './outline.js';

/** Digests UTF-8 without building its text. */
export class Scanner implements RowSink {
  readonly #reader = outlineReader();
  readonly #builder: DigestBuilder;
  readonly #framer: Framer;
  readonly #lines: LineScanner;
  readonly #framing: Framing;

  /** Carries on from a digest of that many lines, if given one. */
  constructor(earlier?: Digest, line = 0) {
    const builder = (this.#builder = new DigestBuilder(earlier));
    const text = (record: string, at: number): void => parseLine(record, at, builder);
    this.#framer = new Framer({ text, report: builder.report.bind(builder) }, false, { line });
    this.#lines = new LineScanner(this.#reader.engine, this, this.#framer);
    this.#framing = new Framing(this.#framer, this.#lines);
  }

  get sawJoinedFile(): boolean {
    return this.#lines.sawJoinedFile;
  }

  /** The lines read, if a later scan could carry on from here. */
  get resumableLines(): number | undefined {
    return this.#framing.isBetweenRecords ? this.#framer.line : undefined;
  }

  write(input: Buffer | Damage): void {
    this.#framing.write(input);
  }

  finish(): Digest {
    this.#framing.finish();
    return this.#builder.finish();
  }

  take(row: number, lastRow: number, start: number): number {
    const folded = foldRows(this.#reader, this.#builder, row, lastRow, start);
    if (folded > 0) return folded;
    const outline = this.#reader.outline(row);
    // A prompt that could not be folded may be a title or a heartbeat.
    if (needsWholeEntry(outline) || roleOf(outline) === 'user') return 0;
    this.#builder.record(outline, this.#framer.line + 1);
    return 1;
  }
}
