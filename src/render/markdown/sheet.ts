import type { Sheet } from '../sheet.js';
import { escapeLine, tableOf } from './escape.js';

export function markdownSheet<Row extends object>({ title, columns, rows, total, notes }: Sheet<Row>): string {
  const shown = columns.filter((column) => !column.bar);
  const cells = (row: Row): string[] => shown.map((column) => escapeLine(column.cell(row)));
  const body = [...rows.map(cells), ...(total ? [cells(total).map((cell) => cell && `**${cell}**`)] : [])];
  const table = tableOf(
    shown.map((column) => column.title),
    shown.map(({ align }) => align),
    body,
  );
  return `${[`# ${escapeLine(title)}`, ...(rows.length > 0 ? [table] : []), ...notes.map(escapeLine)].join('\n\n')}\n`;
}
