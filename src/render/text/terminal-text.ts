// Sanitizes, measures and wraps untrusted text for a terminal.
// oxlint-disable no-control-regex
import stringWidth from 'fast-string-width';

/** Colour codes are common in tool output, and say nothing once they cannot act. */
const COLOUR_CODE = /\x1b\[[\d;]*m/g;
/** Control characters, and the marks that reorder the text after them. */
const UNSAFE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const PLAIN_ASCII = /^[ -~]*$/;

let graphemes: Intl.Segmenter | undefined;

/** Text that cannot act on a terminal. It keeps its newlines. */
export function safeText(text: string): string {
  return text
    .replace(/\r\n|[\u2028\u2029]/g, '\n')
    .replace(COLOUR_CODE, '')
    .replaceAll('\t', '    ')
    .replace(UNSAFE, (character) =>
      character < ' ' ? String.fromCharCode(0x2400 + character.charCodeAt(0)) : '\ufffd',
    );
}

/** The same, on one line. */
export function safeLine(text: string): string {
  return safeText(text).replace(/\s+/g, (space) => (space.includes('\n') ? ' ' : space));
}

/** In terminal columns. */
export function widthOf(text: string): number {
  return PLAIN_ASCII.test(text) ? text.length : stringWidth(text);
}

export function truncate(text: string, width: number): string {
  const fitting = fittingLength(text, width);
  return fitting === text.length ? text : `${text.slice(0, fittingLength(text, width - 1))}…`;
}

/** The same, keeping the end. For short texts. */
export function truncateStart(text: string, width: number): string {
  const excess = widthOf(text) - width;
  if (excess <= 0) return text;
  const rest = text.slice(fittingLength(text, excess + 1));
  // A wide character that the cut falls in has to go too.
  return `…${widthOf(rest) < width ? rest : rest.slice(fittingLength(rest, 2))}`;
}

export function pad(text: string, width: number, align: 'left' | 'right' = 'left'): string {
  const space = ' '.repeat(Math.max(0, width - widthOf(text)));
  return align === 'left' ? text + space : space + text;
}

/** Breaks one line between words, or inside a word that is wider than the line. */
export function wrap(line: string, width: number): string[] {
  const lines: string[] = [];
  for (let rest = line; ;) {
    const fitting = Math.max(fittingLength(rest, width), Math.min(2, rest.length));
    if (fitting === rest.length) return [...lines, rest];
    const space = rest.lastIndexOf(' ', fitting);
    const isBetweenWords = space > fitting / 3;
    lines.push(rest.slice(0, isBetweenWords ? space : fitting));
    rest = rest.slice(isBetweenWords ? space + 1 : fitting);
  }
}

/** How many code units of the text fit in the width. */
function fittingLength(text: string, width: number): number {
  if (PLAIN_ASCII.test(text.slice(0, width + 1))) return Math.max(0, Math.min(text.length, width));
  // No visible character takes more than a few code units a column, and segmenting is slow.
  const head = text.slice(0, width * 8);
  if (head === text && stringWidth(text) <= width) return text.length;
  let used = 0;
  for (const { segment, index } of (graphemes ??= new Intl.Segmenter()).segment(head)) {
    used += widthOf(segment);
    if (used > width) return index;
  }
  return head.length;
}
