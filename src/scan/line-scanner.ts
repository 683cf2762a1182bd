import type { Framer } from '../../transforms/input/framer.js';
import type { LineSink } from '../../transforms/input/line-cutter.js';
import { mayHoldJoinedFile } from '../../transforms/input/unwrap.js';
import type { Engine } from './engine.js';

export interface RowSink {
  /** Takes the row of a valid line, which lies between the positions. Returns false where it needs the whole entry. */
  take(row: number, start: number, end: number): boolean;
}

/** Runs the engine over lines. A line that it cannot vouch for, or whose row is not taken, goes to the framer. */
export class LineScanner implements LineSink {
  /** Whether any bytes may have been a compressed or UTF-16 file, which must be unwrapped before it is scanned. */
  sawJoinedFile = false;
  readonly #engine: Engine;
  readonly #rows: RowSink;
  readonly #framer: Framer;

  constructor(engine: Engine, rows: RowSink, framer: Framer) {
    this.#engine = engine;
    this.#rows = rows;
    this.#framer = framer;
  }

  lines(bytes: Buffer): void {
    const engine = this.#engine;
    let at = engine.place(bytes);
    const end = at + bytes.length;
    while (at < end) {
      const lastRow = engine.firstRow + engine.scanLines(at, end) * engine.rowBytes;
      for (let row = engine.firstRow; row < lastRow; row += engine.rowBytes) {
        const lineEnd = engine.lineEnd(row);
        const isVouched = engine.isVouched(row);
        if (isVouched && this.#framer.isBetweenRecords && this.#rows.take(row, at, lineEnd)) this.#framer.skipLine();
        else this.#decode(engine.bytes.subarray(at, lineEnd), isVouched);
        at = lineEnd;
      }
    }
  }

  longLine(piece: Buffer): void {
    this.sawJoinedFile ||= mayHoldJoinedFile(piece);
    this.#framer.longLine(piece);
  }

  #decode(line: Buffer, isValid: boolean): void {
    this.sawJoinedFile ||= !isValid && mayHoldJoinedFile(line);
    this.#framer.lines(line);
  }
}
