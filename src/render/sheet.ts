// A report as a table. Every format is drawn from this one description.
import { emptyTotals } from '../../transforms/rules/usage.js';
import { commandLine, paint, paragraph, type Screen } from './text/screen.js';
import { renderTable, type Column } from './text/table.js';

export interface Sheet<Row extends object> {
  title: string;
  columns: Column<Row>[];
  rows: Row[];
  total?: Row | undefined;
  /** Sentences that stand below the table. */
  notes: string[];
  /** A shell command that shows the row. */
  commandOf?: ((row: Row) => string | undefined) | undefined;
  /** CSV has exact values under their JSON names, in place of the columns. */
  fields: string[];
  /** Where CSV finds them; by default, in the row itself. */
  record?(row: Row): object;
}

export const TOTALS_FIELDS = Object.keys(emptyTotals());

export function renderSheet<Row extends object>(screen: Screen, sheet: Sheet<Row>, { isTight = false } = {}): string {
  const { columns, rows, total, notes } = sheet;
  const table = rows.length > 0 ? renderTable(screen, columns, rows, total) : '';
  // A command is of no use once it is cut, so a terminal gets the first row's, on a line of its own.
  const command = rows[0] && sheet.commandOf?.(rows[0]);
  const below =
    notes.map((note) => paragraph(screen, 'dim', note)).join('') +
    (command ? commandLine(screen, command, paint(screen, 'dim', 'Open the first: ')) : '');
  return [table, below].filter(Boolean).join(isTight ? '' : '\n');
}

/** For a document, which has room for each row's command. */
export function allColumns<Row extends object>({
  columns,
  commandOf,
}: Sheet<Row>): (Column<Row> & { isCode?: true })[] {
  return commandOf ? [...columns, { title: 'OPEN WITH', cell: (row) => commandOf(row) ?? '', isCode: true }] : columns;
}
