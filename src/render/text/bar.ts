import type { Column } from './table.js';

const EIGHTHS = ['', '▏', '▎', '▍', '▌', '▋', '▊', '▉'];

/** A column of bars, the longest of which fills it. An estimated part is drawn lighter. */
export function barColumn<Row>(
  title: string,
  width: number,
  rows: Row[],
  amountsOf: (row: Row) => [recorded: number, estimated: number],
): Column<Row> {
  const own = new Set(rows);
  const longest = rows.map(amountsOf).reduce((most, [recorded, estimated]) => Math.max(most, recorded + estimated), 0);

  function bar(row: Row): [number, number] {
    const [recorded, estimated] = amountsOf(row);
    return own.has(row) && longest > 0 ? [recorded / longest, estimated / longest] : [0, 0];
  }

  function cell(row: Row): string {
    const [recorded, estimated] = bar(row);
    if (estimated > 0) {
      const solid = Math.min(width - 1, Math.round(recorded * width));
      return '█'.repeat(solid).padEnd(Math.max(solid + 1, Math.round((recorded + estimated) * width)), '░');
    }
    const eighths = Math.ceil(recorded * width * 8);
    return '█'.repeat(eighths >> 3) + EIGHTHS[eighths & 7]!;
  }

  return { title, cell, bar, style: 'cyan', optional: 1 };
}
