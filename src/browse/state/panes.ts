import type { State } from './state.js';

const TWO_PANES_FROM = 120;
const LIST = { share: 0.42, maxWidth: 90 };

export interface Panes {
  hasTwo: boolean;
  listWidth: number;
  readerWidth: number;
  /** Of a pane, between its heading and the status bar. */
  height: number;
}

export function panesOf({ size: { columns, rows } }: State): Panes {
  const hasTwo = columns >= TWO_PANES_FROM;
  const listWidth = hasTwo ? Math.min(LIST.maxWidth, Math.round(columns * LIST.share)) : columns;
  return { hasTwo, listWidth, readerWidth: hasTwo ? columns - listWidth - 1 : columns, height: Math.max(1, rows - 2) };
}
