import type { Sheet } from '../sheet.js';
import type { Column } from '../text/table.js';
import { tag, type Content, type Html } from './html.js';
import { PAGE_END, pageStart } from './page.js';

export const SHEET_STYLE = `
table { width: 100%; font-size: .875rem; font-variant-numeric: tabular-nums; }
th { color: var(--dim); font-size: .7rem; letter-spacing: .05em; }
th, td { white-space: nowrap; vertical-align: baseline; }
td.wraps { min-width: 9rem; white-space: normal; overflow-wrap: anywhere; }
tbody tr:last-child td, tfoot td { border-bottom: 0; } tfoot td { border-top: 2px solid var(--line); font-weight: 600; }
mark { border-radius: 3px; background: color-mix(in srgb, var(--yellow) 30%, transparent); color: inherit; }
.bar { display: flex; min-width: 7rem; height: .6rem; }
.recorded { background: var(--accent); }
.estimated { background: repeating-linear-gradient(135deg, var(--magenta) 0 2px, color-mix(in srgb, var(--magenta) 35%, transparent) 2px 5px); }
`;

export function htmlSheet<Row extends object>(sheet: Sheet<Row>): string {
  const table = sheet.rows.length > 0 && tag`<div class="card scroll">${tableOf(sheet)}</div>`;
  return (
    pageStart(sheet.title, SHEET_STYLE) + tag`<h1>${sheet.title}</h1>${table}${notesOf(sheet.notes)}`.markup + PAGE_END
  );
}

export function tableOf<Row extends object>({ columns, rows, total }: Sheet<Row>): Html {
  const rowOf = (row: Row): Html => tag`<tr>${columns.map((column) => cellOf(column, row))}</tr>\n`;
  return tag`<table><thead><tr>${columns.map(({ title, align }) => tag`<th class="${align}">${title}</th>`)}</tr></thead>
<tbody>${rows.map(rowOf)}</tbody>${total && tag`<tfoot>${rowOf(total)}</tfoot>`}</table>`;
}

export function notesOf(notes: string[]): Content {
  return notes.map((note) => tag`<p class="note">${note}</p>\n`);
}

/** The two parts of a bar, each a share of its full length. */
export function barParts([recorded, estimated]: [number, number], along: 'width' | 'height'): Content {
  return Object.entries({ recorded, estimated }).map(
    ([part, share]) => share > 0 && tag`<span class="${part}" style="${along}:${(share * 100).toFixed(2)}%"></span>`,
  );
}

function cellOf<Row>(column: Column<Row>, row: Row): Html {
  if (column.bar) return tag`<td><div class="bar">${barParts(column.bar(row), 'width')}</div></td>`;
  const style = typeof column.style === 'function' ? column.style(row) : column.style;
  const content = column.pieces?.(row).map((piece, at) => (at % 2 === 0 ? piece : tag`<mark>${piece}</mark>`));
  const classes = [column.align, style, column.shrinksTo && 'wraps'].filter(Boolean).join(' ');
  return tag`<td class="${classes}">${content ?? column.cell(row)}</td>`;
}
