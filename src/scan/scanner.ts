import { Framer } from '../../transforms/input/framer.js';
import { LineCutter, type LineSink } from '../../transforms/input/line-cutter.js';
import { parseLine } from '../../transforms/input/parse-line.js';
import { mayHoldJoinedFile, type Damage } from '../../transforms/input/unwrap.js';
import { SMALL_LINE_BYTES } from '../../transforms/limits.js';
import { roleOf } from '../../transforms/rules/entry.js';
import { DigestBuilder, needsWholeEntry, type Digest } from './digest.js';
import { outlineReader } from './outline.js';

/** Digests UTF-8 without building its text. A line that it cannot vouch for goes the ordinary way. */
export class Scanner implements LineSink {
  /** Whether any bytes may have been a compressed or UTF-16 file, which must be unwrapped before it is scanned. */
  sawJoinedFile = false;
  readonly #reader = outlineReader();
  readonly #builder: DigestBuilder;
  readonly #framer: Framer;
  readonly #cutter = new LineCutter(this, SMALL_LINE_BYTES);

  /** Carries on from a digest of that many lines, if given one. */
  constructor(earlier?: Digest, line = 0) {
    const builder = (this.#builder = new DigestBuilder(earlier));
    const text = (record: string, at: number): void => parseLine(record, at, builder);
    this.#framer = new Framer({ text, report: builder.report.bind(builder) }, false, { line });
  }

  /** The lines read, if a later scan could carry on from here. */
  get resumableLines(): number | undefined {
    return this.#cutter.isBetweenLines && this.#framer.isBetweenRecords ? this.#framer.line : undefined;
  }

  write(input: Buffer | Damage): void {
    if (Buffer.isBuffer(input)) return this.#cutter.write(input);
    this.#cutter.finish();
    this.#framer.breakOff(input);
  }

  finish(): Digest {
    this.#cutter.finish();
    this.#framer.finish();
    return this.#builder.digest();
  }

  lines(bytes: Buffer): void {
    const { engine } = this.#reader;
    let at = engine.place(bytes);
    const end = at + bytes.length;
    while (at < end) {
      const lastRow = engine.firstRow + engine.scanLines(at, end) * engine.rowBytes;
      for (let row = engine.firstRow; row < lastRow; row += engine.rowBytes) {
        const lineEnd = engine.lineEnd(row);
        if (!this.#takeOutline(row, at, lineEnd)) this.#decode(engine.bytes.subarray(at, lineEnd), row);
        at = lineEnd;
      }
    }
  }

  longLine(piece: Buffer): void {
    // A signature that two pieces share has its rare byte in one of them.
    this.sawJoinedFile ||= mayHoldJoinedFile(piece);
    this.#framer.longLine(piece);
  }

  /** Returns false where the whole entry is needed. */
  #takeOutline(row: number, start: number, end: number): boolean {
    const reader = this.#reader;
    if (!reader.engine.isVouched(row) || !this.#framer.isBetweenRecords) return false;
    const outline = reader.outline(row);
    if (needsWholeEntry(outline)) return false;
    if (roleOf(outline) === 'user' && (this.#builder.wantsTitle || reader.mayBeHeartbeat(start, end))) return false;
    this.#builder.record(outline, this.#framer.skipLine());
    return true;
  }

  #decode(line: Buffer, row: number): void {
    this.sawJoinedFile ||= !this.#reader.engine.isVouched(row) && mayHoldJoinedFile(line);
    this.#framer.lines(line);
  }
}
