import type { Sheet } from './sheet.js';
import { safeText } from './text/terminal-text.js';

/** A spreadsheet runs a cell that starts so. Some split cells at a semicolon, or a line, whatever the quotes say. */
const FORMULA_START = /(?<=^|[;\n])(?=[ "]{0,64}[=+\-@＝＋－＠])|^(?=\s)/g;

/** RFC 4180, with no row of totals, so that a column can be summed. */
export function renderCsv<Row extends object>(sheet: Sheet<Row>): string {
  const records = sheet.rows.map((row) => (sheet.record?.(row) ?? row) as Record<string, unknown>);
  const lines = [sheet.fields, ...records.map((record) => sheet.fields.map((field) => record[field]))];
  return lines.map((cells) => `${cells.map(cellOf).join(',')}\n`).join('');
}

export function cellOf(value: unknown): string {
  if (typeof value === 'number' || typeof value === 'boolean') return String(value);
  if (typeof value !== 'string') return '';
  const text = safeText(value).replace(FORMULA_START, "'");
  return /[",;\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
