// Moves through items of many heights. Only those near the view are ever measured.
import { clamp, type Motion } from './cursor.js';
import type { Position, Reader } from './state.js';

/** A step inside an item that is taller than the view. */
const STEP_LINES = 3;

export class Scroller {
  readonly #reader: Reader;
  readonly #height: number;
  readonly #heightOf: (at: number) => number;
  readonly #last: number;

  /** The reader must have items. */
  constructor(reader: Reader, height: number, heightOf: (at: number) => number) {
    this.#reader = reader;
    this.#height = height;
    this.#heightOf = heightOf;
    this.#last = reader.items.length - 1;
  }

  /** After the items or their heights have changed. */
  settle(): Reader {
    const { follows, top, selected } = this.#reader;
    if (follows) return this.#view(this.#end(), this.#last);
    return { ...this.#view({ at: top.at, line: Math.min(top.line, this.#heightOf(top.at) - 1) }, selected), follows };
  }

  move(motion: Motion): Reader {
    const { top, selected } = this.#reader;
    if ('step' in motion) return motion.step > 0 ? this.#stepDown() : this.#stepUp();
    if (motion.lines === Infinity) return this.#view(this.#end(), this.#last);
    if (motion.lines === -Infinity) return this.#view({ at: 0, line: 0 }, 0);
    const moved = this.#shift(top, motion.lines);
    if (motion.lines > 0 && !isBefore(moved, this.#end())) return this.#view(moved, this.#last);
    return this.#view(moved, motion.lines < 0 && !isBefore(moved, top) ? 0 : selected);
  }

  /** Shows a line of an item with some of what leads up to it. */
  jump(at: number, line: number): Reader {
    const lead = Math.floor(this.#height / 3);
    const top = line < 2 * lead ? { at, line: 0 } : this.#shift({ at, line }, -lead);
    return { ...this.#view(top, at), follows: false };
  }

  /** Selects what is on a row of the view. */
  pick(row: number): Reader {
    return this.#view(this.#reader.top, this.#shift(this.#reader.top, row).at);
  }

  /** Scrolls until the selected item is in view, or as much of its start as fits. */
  reveal(): Reader {
    const { top, selected } = this.#reader;
    const start = { at: selected, line: 0 };
    const showingEnd = this.#topFor(selected, this.#height);
    return this.#view(isBefore(start, top) ? start : isBefore(top, showingEnd) ? showingEnd : top, selected);
  }

  #stepDown(): Reader {
    const { top, selected } = this.#reader;
    if (isBefore(top, this.#topFor(selected, Infinity))) return this.#view(this.#shift(top, STEP_LINES), selected);
    const next = Math.min(this.#last, selected + 1);
    const showing = this.#topFor(next, Math.ceil(this.#height / 2));
    return this.#view(isBefore(top, showing) ? showing : top, next);
  }

  #stepUp(): Reader {
    const { top, selected } = this.#reader;
    if (top.at === selected && top.line > 0)
      return this.#view(this.#shift(top, -Math.min(top.line, STEP_LINES)), selected);
    const at = Math.max(0, selected - 1);
    const showing = { at, line: Math.max(0, this.#heightOf(at) - Math.ceil(this.#height / 2)) };
    return this.#view(isBefore(showing, top) ? showing : top, at);
  }

  /** With the view inside the items, and the selection inside the view. */
  #view(wanted: Position, selected: number): Reader {
    const isAtEnd = this.#last - wanted.at < this.#height && !isBefore(wanted, this.#end());
    const top = isAtEnd ? this.#end() : wanted;
    const within = clamp(selected, top.at, this.#shift(top, this.#height - 1).at);
    return { ...this.#reader, top, selected: within, follows: isAtEnd && within === this.#last };
  }

  #end(): Position {
    return this.#topFor(this.#last, Infinity);
  }

  /** Where the view begins when it ends after so many lines of an item. */
  #topFor(at: number, lines: number): Position {
    return this.#shift({ at, line: Math.min(lines, this.#heightOf(at)) - 1 }, 1 - this.#height);
  }

  #shift(from: Position, lines: number): Position {
    let { at, line } = from;
    line += lines;
    while (line < 0 && at > 0) line += this.#heightOf(--at);
    while (line >= this.#heightOf(at) && at < this.#last) line -= this.#heightOf(at++);
    return { at, line: clamp(line, 0, this.#heightOf(at) - 1) };
  }
}

function isBefore(a: Position, b: Position): boolean {
  return a.at < b.at || (a.at === b.at && a.line < b.line);
}
