// Text with styles that is wrapped before it is painted, so that a style or a match can span lines.
import { styleText } from 'node:util';
import { paint, type Screen, type Style } from './screen.js';
import { safeText, widthOf, wrap } from './terminal-text.js';

/** Its text must be safe for a terminal. */
export interface Span {
  text: string;
  styles: Style[];
}

/** Where lines are drawn. */
export interface Canvas extends Screen {
  /** A global expression whose matches are highlighted. */
  highlight?: RegExp | undefined;
}

/** A stretch of text that is painted alike. */
interface Run {
  end: number;
  styles: Style[];
  isMatch: boolean;
}

/** Reverse video is no colour, so it shows without colours too. */
export function reverse(text: string): string {
  return styleText('inverse', text, { validateStream: false });
}

export function hasHighlight(line: string): boolean {
  return line.includes('\x1b[7m');
}

export function span(text: string, ...styles: (Style | undefined)[]): Span {
  return { text, styles: styles.filter((style) => style !== undefined) };
}

/** Draws lines after a margin. `first` stands in for it on the first line, and is as wide. */
export function indented(canvas: Canvas, margin: string, draw: (inner: Canvas) => string[], first = margin): string[] {
  const lines = draw({ ...canvas, width: Math.max(2, canvas.width - widthOf(margin)) });
  return lines.map((line, at) => (at === 0 ? first : margin) + line);
}

/** Raw text, as lines that fit. */
export function plainLines(canvas: Canvas, text: string, style?: Style): string[] {
  return wrapSpans(canvas, [span(safeText(text).trimEnd(), style)]);
}

/** The spans as lines that fit. They may hold newlines. */
export function wrapSpans(canvas: Canvas, spans: Span[]): string[] {
  const whole = spans.map(({ text }) => text).join('');
  const runs = runsOf(spans, canvas.highlight ? [...whole.matchAll(canvas.highlight)] : []);
  let [offset, next] = [0, 0];

  function paintLine(line: string): string {
    // Past the newline or the space that the last line ended at.
    offset = whole.indexOf(line, offset);
    let painted = '';
    for (const end = offset + line.length; offset < end;) {
      while (runs[next]!.end <= offset) next++;
      const run = runs[next]!;
      const plain = whole.slice(offset, (offset = Math.min(end, run.end)));
      const text = run.styles.reduce((inner, style) => paint(canvas, style, inner), plain);
      painted += run.isMatch ? reverse(text) : text;
    }
    return painted;
  }

  return whole.split('\n').flatMap((paragraph) => wrap(paragraph, canvas.width).map(paintLine));
}

function runsOf(spans: Span[], matches: RegExpExecArray[]): Run[] {
  const edges = matches.flatMap(({ index, 0: text }) => [index, index + text.length]);
  const runs: Run[] = [];
  let [end, passed] = [0, 0];
  for (const { text, styles } of spans) {
    end += text.length;
    for (; passed < edges.length && edges[passed]! < end; passed++) {
      runs.push({ end: edges[passed]!, styles, isMatch: passed % 2 === 1 });
    }
    runs.push({ end, styles, isMatch: passed % 2 === 1 });
  }
  return runs;
}
