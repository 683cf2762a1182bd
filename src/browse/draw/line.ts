// Single lines. All text passes through `safeLine` here, so callers give it raw.
import { stripVTControlCharacters } from 'node:util';
import { reverse, wrapSpans, type Canvas, type Span } from '../../render/text/styled-text.js';
import { pad, safeLine, truncate, widthOf } from '../../render/text/terminal-text.js';

/** No visible character takes more code units a column. */
const MAX_UNITS = 8;

/** As much of the spans as fits. */
export function fitLine(canvas: Canvas, spans: Span[]): string {
  const fitting: Span[] = [];
  let room = canvas.width;
  for (const { text, styles } of spans) {
    if (room <= 0) break;
    const safe = safeLine(text.slice(0, canvas.width * MAX_UNITS));
    const shown = truncate(safe, room);
    fitting.push({ text: shown, styles });
    room = shown === safe ? room - widthOf(shown) : 0;
  }
  return wrapSpans({ ...canvas, width: canvas.width * MAX_UNITS }, fitting).join('');
}

/** For a line that is painted already. One that is too wide loses its styles, since a cut could leave one open. */
export function clipLine(line: string, width: number): string {
  const plain = stripVTControlCharacters(line);
  return widthOf(plain) <= width ? line : truncate(plain.trimEnd(), width);
}

/** A full line, with one part at each end. The left gives way first, down to a third. */
export function spread(canvas: Canvas, left: Span[], right: Span[]): string {
  const end = fitLine({ ...canvas, highlight: undefined, width: Math.floor((canvas.width * 2) / 3) }, right);
  const room = canvas.width - widthOf(end);
  return pad(fitLine({ ...canvas, width: end === '' ? room : room - 1 }, left), room) + end;
}

/** A line that is marked when selected, and reversed if its pane also has the focus. */
export function selectable(
  canvas: Canvas,
  isSelected: boolean,
  hasFocus: boolean,
  draw: (inner: Canvas) => string,
): string {
  const inner = { ...canvas, width: canvas.width - 2 };
  if (!isSelected || !hasFocus) return `${isSelected ? '▌' : ' '}${draw(inner)}`;
  return `▌${reverse(pad(draw({ ...inner, hasColour: false, highlight: undefined }), canvas.width - 1))}`;
}
