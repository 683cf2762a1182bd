import type { State } from './state.js';

const TWO_PANES_FROM = 120;
/** A narrower terminal shows the left edge of a screen of this width. */
const MIN_WIDTH = 20;
const LIST = { share: 0.5, maxWidth: 100 };

export interface Panes {
  /** Of the whole screen, as it is laid out. */
  width: number;
  hasTwo: boolean;
  listWidth: number;
  readerWidth: number;
  /** Of a pane, between its heading and the status bar. */
  height: number;
}

export function panesOf({ size: { columns, rows } }: State): Panes {
  const width = Math.max(MIN_WIDTH, columns);
  const hasTwo = width >= TWO_PANES_FROM;
  const listWidth = hasTwo ? Math.min(LIST.maxWidth, Math.round(width * LIST.share)) : width;
  const readerWidth = hasTwo ? width - listWidth - 1 : width;
  return { width, hasTwo, listWidth, readerWidth, height: Math.max(1, rows - 2) };
}
