import type { Scanning } from '../../transforms/formats/decoder.js';
import { FormatStateError } from '../../transforms/formats/guard.js';
import { NEWLINE } from '../../transforms/input/line-cutter.js';
import type { Damage } from '../../transforms/input/to-utf8.js';
import { MIB } from '../../transforms/limits.js';
import { createReader, type Reader } from '../../transforms/reader.js';
import type { ReaderState } from '../../transforms/state-schemas.js';
import type { SourceTables, PackedTables } from './tables/source-tables.js';
import { Reducer, type ReducerState } from './reducer.js';

/** What is stored with a source's tables, so that a later scan can resume. */
export interface Resume {
  cursor: object;
  reader: ReaderState;
  reducer: ReducerState;
}

/** Real lines stay well below this, and other readers have failed not far above it. */
const OVERSIZED_BYTES = 4 * MIB;

/** The reader, with the reducer behind it: a source's bytes in, its tables out. */
export class Indexer {
  readonly reducer: Reducer;
  readonly #reader: Reader;
  /** The line that is not finished yet, and its length so far. */
  #line: number;
  #length = 0;
  #resume: string | undefined;

  /** `resume` was stored with the `earlier` tables. A null `scanning` parses every line, to the same result. */
  constructor(earlier?: SourceTables, resume?: Resume, scanning: Scanning | null = 'counts') {
    const reducer = (this.reducer = new Reducer(earlier, resume?.reducer));
    const hooks = { scanning: scanning ?? undefined, decodeOnly: true };
    const reader: Reader = createReader((event) => reducer.add(event, reader.decoder.line), {}, hooks, resume?.reader);
    this.#reader = reader;
    this.#line = reader.line + 1;
  }

  /** Whether the source is a known log that holds only bookkeeping records, and so no session. */
  get isBookkeeping(): boolean {
    return [...this.#reader.decoder.seen].some(({ hasBookkeeping }) => hasBookkeeping);
  }

  get beganInterleaved(): boolean {
    return this.#reader.decoder.beganInterleaved;
  }

  /** `offset` is where the input begins in a plain file, if it begins a line. */
  write(input: Buffer | Damage, offset?: number): void {
    const { marks } = this.reducer.notes;
    if (offset && offset > (marks.at(-1)?.[1] ?? 0) && this.#reader.isBetweenRecords) marks.push([this.#line, offset]);
    if (!Buffer.isBuffer(input)) {
      this.#endLine(0);
      this.#reader.write(input);
      this.#line = this.#reader.line + 1;
    } else if (input.length <= MIB) {
      this.#writePiece(input);
    } else {
      for (let at = 0; at < input.length; at += MIB) this.#writePiece(input.subarray(at, at + MIB));
    }
  }

  /** Lets a later scan resume from here, whatever is written after this. */
  keepState(cursor: object): void {
    if (!this.#reader.isBetweenRecords) return;
    try {
      const resume: Resume = { cursor, reader: this.#reader.state(), reducer: this.reducer.state() };
      this.#resume = JSON.stringify(resume);
    } catch (error) {
      // The next scan then begins at the start, and nothing is lost.
      if (!(error instanceof FormatStateError)) throw error;
    }
  }

  /** Flushes the reader. The head can still be added to. */
  end(): void {
    this.#endLine(0);
    this.#reader.finish();
    // It would otherwise pass for a file that holds no transcript.
    const { head, notes } = this.reducer;
    const fault = head.sessions.length === 0 && notes.faults.find(([, [code]]) => code === 'format-error');
    if (fault) throw new Error(fault[1][2].slice(0, -1));
    for (const { storesPlainText, isLazy } of this.#reader.decoder.seen) {
      if (!storesPlainText) this.reducer.head.isEncoded = true;
      if (!isLazy) this.reducer.head.isSequential = true;
    }
  }

  pack(): PackedTables {
    return this.reducer.finish(this.#resume);
  }

  #writePiece(piece: Buffer): void {
    const end = piece.indexOf(NEWLINE);
    if (end >= 0) this.#endLine(end);
    this.#reader.write(piece);
    this.reducer.retain();
    this.#length += piece.length - piece.lastIndexOf(NEWLINE) - 1;
    if (end >= 0) this.#line = this.#reader.line + 1;
  }

  /** No piece is large enough to hold an oversized line whole, so only a piece's first line can be one. */
  #endLine(lastBytes: number): void {
    const bytes = this.#length + lastBytes;
    this.#length = 0;
    if (bytes < OVERSIZED_BYTES) return;
    this.reducer.noteFault('oversized-line', this.#line, `The line is ${(bytes / MIB).toFixed(1)} MiB long.`);
  }
}
