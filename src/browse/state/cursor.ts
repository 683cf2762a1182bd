import type { Cursor } from './state.js';

/** By `step` a key goes to the next item; by `lines` the view scrolls. */
export type Motion = { step: 1 | -1 } | { lines: number };

export function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}

/** Among `count` lines, with the selection in view. */
export function fitCursor({ selected, top }: Cursor, count: number, height: number): Cursor {
  const within = clamp(selected, 0, count - 1);
  return { selected: within, top: clamp(clamp(top, within - height + 1, within), 0, count - height) };
}

export function moveCursor({ selected, top }: Cursor, motion: Motion, count: number, height: number): Cursor {
  const [by, scroll] = 'step' in motion ? [motion.step, 0] : [motion.lines, motion.lines];
  return fitCursor({ selected: selected + by, top: top + scroll }, count, height);
}
