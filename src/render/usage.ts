import type { UsageReport, UsageRow } from '../reports/usage.js';
import { formatCompact, formatCost, formatCount } from './figures.js';
import type { Screen } from './screen.js';
import { renderTable, type Column } from './table.js';

export function renderUsage(screen: Screen, { by, rows, totals }: UsageReport): string {
  const total: UsageRow = { ...totals };
  const columns: Column<UsageRow>[] = [
    ...by.map((dimension, at) => ({
      title: dimension.toUpperCase(),
      cell: (row: UsageRow) => (row === total ? (at === 0 ? 'total' : '') : (row[dimension] ?? '–')),
      shrinksTo: 12,
    })),
    { title: 'CALLS', cell: ({ calls }) => formatCount(calls), align: 'right' },
    { title: 'INPUT', cell: ({ input }) => formatCompact(input), align: 'right', optional: 1 },
    { title: 'OUTPUT', cell: ({ output }) => formatCompact(output), align: 'right', optional: 1 },
    { title: 'TOKENS', cell: ({ totalTokens }) => formatCompact(totalTokens), align: 'right' },
    { title: 'COST', cell: formatCost, align: 'right' },
  ];
  return renderTable(screen, columns, rows, total);
}
