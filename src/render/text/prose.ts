// Markdown, as lines for a terminal.
import type { MarkedToken, Token, Tokens } from 'marked';
import { readProse } from '../prose.js';
import { paint, type Style } from './screen.js';
import { indented, plainLines, span, wrapSpans, type Canvas, type Span } from './styled-text.js';
import { pad, safeText, widthOf } from './terminal-text.js';

const DIFF_STYLES: Record<string, Style> = { '+': 'green', '-': 'red', '@': 'cyan' };
const CELL_GAP = '  ';

export function proseLines(canvas: Canvas, text: string): string[] {
  const tokens = readProse(text);
  return tokens ? blockLines(canvas, tokens) : plainLines(canvas, text);
}

export function diffLines(canvas: Canvas, diff: string): string[] {
  const lines = safeText(diff).trimEnd().split(/^/m);
  return wrapSpans(
    canvas,
    lines.map((line) => span(line, DIFF_STYLES[line.charAt(0)])),
  );
}

function blockLines(canvas: Canvas, tokens: Token[], isTight = false): string[] {
  const blocks = tokens.map((token) => linesOf(canvas, token as MarkedToken)).filter((lines) => lines.length > 0);
  return blocks.flatMap((lines, at) => (at === 0 || isTight ? lines : ['', ...lines]));
}

function linesOf(canvas: Canvas, token: MarkedToken): string[] {
  switch (token.type) {
    case 'space':
    case 'checkbox':
      return [];
    case 'heading':
      return wrapSpans(canvas, [
        span(canvas.hasColour ? '' : `${'#'.repeat(token.depth)} `),
        ...spansOf(token.tokens, ['bold', 'magenta']),
      ]);
    case 'code':
      return indented(canvas, '  ', (inner) =>
        token.lang === 'diff' ? diffLines(inner, token.text) : plainLines(inner, token.text, 'cyan'),
      );
    case 'blockquote':
      return indented(canvas, paint(canvas, 'dim', '▎ '), (inner) => blockLines(inner, token.tokens));
    case 'list':
      return token.items.flatMap((item, at) =>
        itemLines(canvas, item, token.ordered ? `${Number(token.start) + at}. ` : '• '),
      );
    case 'table':
      return tableLines(canvas, token);
    case 'hr':
      return [paint(canvas, 'dim', '─'.repeat(canvas.width))];
    case 'paragraph':
    case 'text':
      return wrapSpans(canvas, spansOf(token.tokens ?? [token]));
    default:
      return plainLines(canvas, token.raw);
  }
}

function itemLines(canvas: Canvas, { task, checked, tokens, loose }: Tokens.ListItem, bullet: string): string[] {
  const mark = bullet + (task ? (checked ? '[x] ' : '[ ] ') : '');
  const lines = indented(canvas, ' '.repeat(mark.length), (inner) => blockLines(inner, tokens, !loose), mark);
  return lines.length > 0 ? lines : [mark];
}

/** The widest columns give way, and their cells wrap. With too many for that, it is shown as it was written. */
function tableLines(canvas: Canvas, { header, rows, align, raw }: Tokens.Table): string[] {
  const cells = [header, ...rows].map((row, at) => row.map(({ tokens }) => spansOf(tokens, at === 0 ? ['bold'] : [])));
  const room = canvas.width - CELL_GAP.length * (header.length - 1);
  if (room < header.length * 6) return plainLines(canvas, raw);
  const widthOfCell = (spans: Span[] = []): number => Math.min(room, widthOf(spans.map(({ text }) => text).join('')));
  const widths = header.map((_, at) => cells.reduce((most, row) => Math.max(most, widthOfCell(row[at])), 2));
  for (let over = widths.reduce((sum, width) => sum + width) - room; over > 0; over--) {
    widths[widths.indexOf(Math.max(...widths))]!--;
  }
  const [head = [], ...body] = cells.map((row) => {
    const wrapped = widths.map((width, at) => wrapSpans({ ...canvas, width }, row[at] ?? []));
    return Array.from({ length: Math.max(...wrapped.map((lines) => lines.length)) }, (_, line) =>
      wrapped
        .map((lines, at) => pad(lines[line] ?? '', widths[at]!, align[at] === 'right' ? 'right' : 'left'))
        .join(CELL_GAP),
    );
  });
  return [...head, paint(canvas, 'dim', widths.map((width) => '─'.repeat(width)).join(CELL_GAP)), ...body.flat()];
}

function spansOf(tokens: Token[], styles: Style[] = []): Span[] {
  // The lexer decodes numeric entities, which can name control characters.
  const plain = (text: string, style?: Style): Span => span(safeText(text), ...styles, style);
  return (tokens as MarkedToken[]).flatMap((token) => {
    switch (token.type) {
      case 'strong':
        return spansOf(token.tokens, [...styles, 'bold']);
      case 'em':
        return spansOf(token.tokens, [...styles, 'italic']);
      case 'codespan':
        return plain(token.text, 'cyan');
      case 'link':
        return [
          ...spansOf(token.tokens, [...styles, 'blue']),
          plain(token.href.endsWith(token.text) ? '' : ` (${token.href})`, 'dim'),
        ];
      case 'image':
        return plain(`[image${token.text ? `: ${token.text}` : ''}]`, 'dim');
      case 'br':
        return plain('\n');
      case 'checkbox':
        return [];
      case 'text':
      case 'escape':
        return plain(token.text);
      default:
        return plain(token.raw);
    }
  });
}
