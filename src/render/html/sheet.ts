import { allColumns, type Sheet } from '../sheet.js';
import type { Column } from '../text/table.js';
import { breakable, Html, tag, type Content } from './html.js';
import { PAGE_END, pageStart } from './page.js';

export const SHEET_STYLE = `
table { width: 100%; font-size: .875rem; font-variant-numeric: tabular-nums; }
th { color: var(--dim); font-size: .7rem; letter-spacing: .05em; }
th, td { white-space: nowrap; vertical-align: baseline; }
td.wraps { min-width: 9rem; white-space: normal; overflow-wrap: anywhere; }
tbody tr:last-child td, tfoot td { border-bottom: 0; } tfoot td { border-top: 2px solid var(--line); font-weight: 600; }
td.command { min-width: 14rem; white-space: normal; } td code { color: var(--dim); font: .72rem/1.4 var(--mono); user-select: all; }
mark { border-radius: 3px; background: color-mix(in srgb, var(--yellow) 30%, transparent); color: inherit; }
.bar { display: flex; min-width: 7rem; height: .6rem; }
.recorded { background: var(--accent); }
.estimated { background: repeating-linear-gradient(135deg, var(--magenta) 0 2px, color-mix(in srgb, var(--magenta) 35%, transparent) 2px 5px); }
`;

export const TILE_STYLE = `
h2 { margin: 0 0 .6rem; font-size: 1rem; }
.tiles { display: grid; gap: 1rem; margin: 1rem 0; grid-template-columns: repeat(auto-fit, minmax(9.5rem, 1fr)); }
.tiles .card { margin: 0; min-width: 0; }
.tiles b { display: block; font-size: 1.5rem; line-height: 1.3; } .tiles .note { margin: 0; }
`;

/** For tables that end in a command. */
export const WIDE_STYLE = 'main { max-width: 90rem; }';

const ROWS_AT_ONCE = 200;

/** In pieces, so that a long table is never held whole. */
export function* htmlSheet<Row extends object>(sheet: Sheet<Row>): Generator<string> {
  yield pageStart(sheet.title, SHEET_STYLE + (sheet.commandOf ? WIDE_STYLE : '')) + tag`<h1>${sheet.title}</h1>`.markup;
  if (sheet.rows.length > 0) {
    yield '<div class="card scroll">';
    yield* tablePieces(sheet);
    yield '</div>';
  }
  yield tag`${notesOf(sheet.notes)}`.markup + PAGE_END;
}

export function* tablePieces<Row extends object>(
  sheet: Sheet<Row>,
  linkOf?: (row: Row) => string | undefined,
): Generator<string> {
  const [columns, { rows, total }] = [allColumns(sheet), sheet];
  const rowOf = (row: Row): Html =>
    tag`<tr>${columns.map((column, at) => cellOf(column, row, at === 0 ? linkOf?.(row) : undefined))}</tr>\n`;
  const titles = columns.map(({ title, align }) => tag`<th class="${align}">${title}</th>`);
  yield tag`<table><thead><tr>${titles}</tr></thead>\n<tbody>`.markup;
  for (let at = 0; at < rows.length; at += ROWS_AT_ONCE)
    yield tag`${rows.slice(at, at + ROWS_AT_ONCE).map(rowOf)}`.markup;
  yield tag`</tbody>${total && tag`<tfoot>${rowOf(total)}</tfoot>`}</table>`.markup;
}

export function tableOf<Row extends object>(sheet: Sheet<Row>): Html {
  return new Html([...tablePieces(sheet)].join(''));
}

export function tile(name: string, figure: string, detail: string, style = ''): Html {
  return tag`<div class="card"><p class="note">${name}</p><b class="${style}">${figure}</b><p class="note">${detail}</p></div>`;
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

function cellOf<Row>(column: Column<Row> & { isCode?: true }, row: Row, link: string | undefined): Html {
  if (column.isCode) return tag`<td class="command"><code>${column.cell(row)}</code></td>`;
  if (column.bar) return tag`<td><div class="bar">${barParts(column.bar(row), 'width')}</div></td>`;
  const style = typeof column.style === 'function' ? column.style(row) : column.style;
  const content = column.pieces?.(row).map((piece, at) => (at % 2 === 0 ? piece : tag`<mark>${piece}</mark>`));
  const classes = [column.align, style, column.shrinksTo && 'wraps'].filter(Boolean).join(' ');
  const text = content ?? (column.isPath?.(row) ? breakable(column.cell(row)) : column.cell(row));
  return tag`<td class="${classes}">${link ? tag`<a href="${link}">${text}</a>` : text}</td>`;
}
