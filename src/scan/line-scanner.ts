import { Decoder } from '../../transforms/formats/decoder.js';
import type { Outline } from '../../transforms/formats/format.js';
import type { Framer } from '../../transforms/input/framer.js';
import { NEWLINE, type LineSink } from '../../transforms/input/line-cutter.js';
import { ROW_BYTES, type Engine } from './engine.js';

export interface RowSink {
  /**
   * Takes the row of a valid line that begins at `start`, and perhaps more of the rows before `lastRow`. Returns how
   * many it took: 0 where it needs the whole entry.
   */
  take(row: number, lastRow: number, start: number): number;
}

/** Runs the engine over lines. A line that is not valid JSON, or whose row is not taken, goes to the framer. */
export class LineScanner implements LineSink {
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
        else this.#framer.lines(engine.bytes.subarray(at, engine.lineEnd(row)));
        row += (taken || 1) * ROW_BYTES;
        at = engine.lineEnd(row - ROW_BYTES);
      }
    }
  }

  longLine(piece: Buffer): void {
    this.#framer.longLine(piece);
  }
}

/** A short cut for a reader: scans lines with whatever suits the current format's outline, if it has one. */
export function scanningByOutline(
  framer: Framer,
  decoder: Decoder,
  create: (outline: Outline) => [Engine, RowSink],
): LineSink {
  const scanners = new Map<Outline, LineScanner>();
  function scannerOf(outline: Outline): LineScanner {
    if (!scanners.has(outline)) {
      const [engine, rows] = create(outline);
      const take: RowSink['take'] = (row, lastRow, start) =>
        decoder.current?.outline === outline ? rows.take(row, lastRow, start) : 0;
      scanners.set(outline, new LineScanner(engine, { take }, framer));
    }
    return scanners.get(outline)!;
  }

  return {
    longLine: (piece) => framer.longLine(piece),
    lines(bytes) {
      for (let start = 0; start < bytes.length;) {
        const outline = decoder.current?.outline;
        if (outline) return scannerOf(outline).lines(start === 0 ? bytes : bytes.subarray(start));
        framer.lines(bytes.subarray(start, (start = bytes.indexOf(NEWLINE, start) + 1)));
      }
    },
  };
}
