import type { Framer } from '../../transforms/input/framer.js';
import type { LineSink } from '../../transforms/input/line-cutter.js';
import { mayHoldJoinedFile } from '../../transforms/input/to-utf8.js';
import { ROW_BYTES, type Engine } from './engine.js';

export interface RowSink {
  /**
   * Takes the row of a valid line that begins at `start`, and perhaps more of the rows before `lastRow`. Returns how
   * many it took: 0 where it needs the whole entry.
   */
  take(row: number, lastRow: number, start: number): number;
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
      const lastRow = engine.firstRow + engine.scanLines(at, end) * ROW_BYTES;
      for (let row = engine.firstRow; row < lastRow;) {
        const taken = this.#framer.isBetweenRecords && engine.isValidJson(row) ? this.#rows.take(row, lastRow, at) : 0;
        if (taken > 0) this.#framer.skipLines(taken);
        else this.#decode(engine.bytes.subarray(at, engine.lineEnd(row)), engine.isValidJson(row));
        row += (taken || 1) * ROW_BYTES;
        at = engine.lineEnd(row - ROW_BYTES);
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
