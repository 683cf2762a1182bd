// A report as a table. Every format is drawn from this one description.
import { emptyTotals } from '../../transforms/rules/usage.js';
import { paragraph, type Screen } from './text/screen.js';
import { renderTable, type Column } from './text/table.js';

export interface Sheet<Row extends object> {
  title: string;
  columns: Column<Row>[];
  rows: Row[];
  total?: Row | undefined;
  /** Sentences that stand below the table. */
  notes: string[];
  /** CSV has exact values under their JSON names, in place of the columns. */
  fields: string[];
  /** Where CSV finds them; by default, in the row itself. */
  record?(row: Row): object;
}

export const TOTALS_FIELDS = Object.keys(emptyTotals());

export function renderSheet<Row extends object>(screen: Screen, { columns, rows, total, notes }: Sheet<Row>): string {
  const table = rows.length > 0 ? renderTable(screen, columns, rows, total) : '';
  const below = notes.map((note) => paragraph(screen, 'dim', note)).join('');
  return [table, below].filter(Boolean).join('\n');
}
