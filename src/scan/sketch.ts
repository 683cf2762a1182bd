// The short cut for a format whose lines depend on those before them, and which can therefore have no outline. The
// engine finds a few values, and the decoder is given a small record in place of the line, whose text is never built.
import type { Decoder } from '../../transforms/formats/decoder.js';
import type { Path, Sketch, SketchedLine } from '../../transforms/formats/format.js';
import type { Framer } from '../../transforms/input/framer.js';
import { NEWLINE, type LineSink } from '../../transforms/input/line-cutter.js';
import { isoTime, isPlainTime } from '../../transforms/rules/time.js';
import { Engine, type Needle } from './engine.js';
import { LineScanner } from './line-scanner.js';

const TIME = 0;

/** One object, which is moved from row to row. */
class Row implements SketchedLine<string> {
  readonly engine = new Engine();
  row = 0;
  start = 0;
  readonly #slots = new Map<string, number>();
  readonly #objects = new Map<string, number>();
  readonly #hint: Needle | undefined;
  #nextSlot = TIME + 1;

  constructor({ fields, hint }: Sketch) {
    this.engine.watchKey(undefined, 'timestamp', 'TAKE_TIME', TIME);
    for (const [name, path] of Object.entries(fields)) {
      const parent = this.#enter(path.slice(0, -1));
      this.#slots.set(name, this.#nextSlot);
      this.engine.watchKey(parent, path.at(-1)!, 'TAKE', this.#nextSlot++);
    }
    this.#hint = hint === undefined ? undefined : this.engine.needle(hint);
  }

  get timestamp(): unknown {
    const time = this.engine.value(this.row, TIME);
    return typeof time === 'number' && isPlainTime(time) ? isoTime(time) : time;
  }

  get(name: string): unknown {
    return this.engine.value(this.row, this.#slots.get(name)!);
  }

  has(name: string): boolean {
    return this.engine.holdsValue(this.row, this.#slots.get(name)!);
  }

  bytesOf(name: string): number {
    return this.engine.bytesOf(this.row, this.#slots.get(name)!);
  }

  mayHaveHint(): boolean {
    return this.engine.find(this.#hint!, this.start, this.engine.lineEnd(this.row)) !== 0;
  }

  /** The slot of the object at this path. */
  #enter(path: Path): number | undefined {
    if (path.length === 0) return undefined;
    if (!this.#objects.has(path.join())) {
      const parent = this.#enter(path.slice(0, -1));
      this.#objects.set(path.join(), this.#nextSlot);
      this.engine.watchKey(parent, path.at(-1)!, 'ENTER', this.#nextSlot++);
    }
    return this.#objects.get(path.join());
  }
}

/** One for each sketch and thread, made when first needed. */
const rows = new Map<Sketch, Row>();

/** Scans lines by the current format's sketch. Those of a format that has none go to `otherwise`. */
export function scanningBySketch(framer: Framer, decoder: Decoder, otherwise: LineSink): LineSink {
  function scan(sketch: Sketch, bytes: Buffer): void {
    const line = rows.get(sketch) ?? rows.set(sketch, new Row(sketch)).get(sketch)!;
    const take = (row: number, _lastRow: number, start: number): number => {
      line.row = row;
      line.start = start;
      const record = decoder.current?.sketch === sketch ? sketch.recordOf(line) : undefined;
      if (!record || !decoder.current!.recognizes(record, true)) return 0;
      decoder.record(record, framer.line + 1);
      return 1;
    };
    new LineScanner(line.engine, { take }, framer).lines(bytes);
  }

  return {
    longLine: (piece) => otherwise.longLine(piece),
    lines(bytes) {
      let start = 0;
      while (!decoder.current && start < bytes.length) {
        framer.lines(bytes.subarray(start, (start = bytes.indexOf(NEWLINE, start) + 1)));
      }
      if (start === bytes.length) return;
      const [sketch, rest] = [decoder.current?.sketch, bytes.subarray(start)];
      if (sketch) scan(sketch, rest);
      else otherwise.lines(rest);
    },
  };
}
