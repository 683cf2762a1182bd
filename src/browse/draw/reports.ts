// The turns and the explanation of the open session, drawn by the reports' own renderers.
import { stripVTControlCharacters } from 'node:util';
import { renderExplanation } from '../../render/reports/explain.js';
import { turnColumns } from '../../render/reports/turns.js';
import type { Canvas } from '../../render/text/styled-text.js';
import { renderTable } from '../../render/text/table.js';
import type { Explanation } from '../../reports/explain/explain.js';
import type { Turn } from '../../reports/turns/turn-details.js';
import type { ShortId } from '../../store/sessions/short-id.js';
import type { Cursor } from '../state/state.js';
import { selectable } from './line.js';

/** The columns are fitted to so many turns besides those in view, so that they hold still in a scroll. */
const SAMPLE = 100;

/** The columns' titles, and a line for each turn in view. */
export function turnLines(
  canvas: Canvas,
  turns: Turn[],
  { top, selected }: Cursor,
  height: number,
  hasFocus: boolean,
): string[] {
  const shown = turns.slice(top, top + height - 1);
  const sample = turns.filter((_, at) => at % Math.ceil(turns.length / SAMPLE) === 0);
  const screen = { ...canvas, width: canvas.width - 2 };
  const [titles, ...lines] = renderTable(screen, turnColumns(screen), [...shown, ...sample]).split('\n');
  const rows = shown.map((_, at) =>
    selectable(canvas, top + at === selected, hasFocus, ({ hasColour }) =>
      hasColour ? lines[at]! : stripVTControlCharacters(lines[at]!),
    ),
  );
  return [` ${titles}`, ...rows];
}

export function explanationLines(canvas: Canvas, explanation: Explanation, shortId: ShortId): string[] {
  const text = renderExplanation({ ...canvas, width: canvas.width - 2 }, explanation, shortId);
  return text
    .trimEnd()
    .split('\n')
    .map((line) => ` ${line}`);
}
