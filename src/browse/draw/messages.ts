// The messages of the open session. An item is laid out when it nears the view, and kept for a while.
import { paint } from '../../render/text/screen.js';
import type { Canvas } from '../../render/text/styled-text.js';
import type { Estimator } from '../../prices/estimator.js';
import { withEstimate } from '../data/estimates.js';
import type { Item } from '../data/transcript.js';
import { isUnfolded, type Reader } from '../state/state.js';
import { ItemView } from './item.js';

const MAX_KEPT = 200;
const GUTTER = 2;

export class MessageLines {
  readonly #kept = new Map<string, string[]>();
  /** Each read gives a new array, and may have brought an item its results. */
  #items: Int32Array | undefined;

  /** Its last line is blank, to set it off from the next. */
  ofItem(canvas: Canvas, reader: Reader, at: number): string[] {
    if (reader.items !== this.#items) this.#kept.clear();
    this.#items = reader.items;
    const { estimator } = reader.row.listed;
    const key = `${estimator !== undefined} ${at} ${canvas.width} ${isUnfolded(reader, at)} ${canvas.highlight?.source}`;
    let lines = this.#kept.get(key);
    if (!lines) {
      const view = new ItemView({ ...canvas, width: Math.max(2, canvas.width - GUTTER) }, isUnfolded(reader, at));
      this.#kept.set(
        key,
        (lines = [...view.lines(estimated(reader.transcript!.item(reader.items[at]!), estimator)), '']),
      );
      if (this.#kept.size > MAX_KEPT) this.#kept.delete(this.#kept.keys().next().value!);
    }
    return lines;
  }

  inView(canvas: Canvas, reader: Reader, height: number, hasFocus: boolean): string[] {
    const shown: string[] = [];
    for (let { at, line } = reader.top; at < reader.items.length && shown.length < height; at++, line = 0) {
      const lines = this.ofItem(canvas, reader, at);
      const mark = hasFocus && at === reader.selected ? paint(canvas, 'cyan', '▌') : ' ';
      for (; line < lines.length && shown.length < height; line++)
        shown.push(line < lines.length - 1 ? mark + lines[line]! : '');
    }
    return shown;
  }
}

function estimated(item: Item, estimator: Estimator | undefined): Item {
  return { ...item, event: withEstimate(item.event, estimator) };
}
