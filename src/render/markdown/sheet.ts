import { allColumns, type Sheet } from '../sheet.js';
import { codeSpan, escapeLine, tableOf } from './escape.js';

export function markdownSheet<Row extends object>(sheet: Sheet<Row>): string {
  const { title, rows, total, notes } = sheet;
  const shown = allColumns(sheet).filter((column) => !column.bar);
  const cells = (row: Row): string[] =>
    shown.map((column) => (column.isCode ? codeSpan : escapeLine)(column.cell(row)));
  const body = [...rows.map(cells), ...(total ? [cells(total).map((cell) => cell && `**${cell}**`)] : [])];
  const table = tableOf(
    shown.map((column) => column.title),
    shown.map(({ align }) => align),
    body,
  );
  return `${[`# ${escapeLine(title)}`, ...(rows.length > 0 ? [table] : []), ...notes.map(escapeLine)].join('\n\n')}\n`;
}
