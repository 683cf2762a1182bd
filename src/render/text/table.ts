import { shortenPaths } from './paths.js';
import { paint, type Screen, type Style } from './screen.js';
import { pad, safeLine, truncate, widthOf } from './terminal-text.js';

export interface Column<Row> {
  title: string;
  cell(row: Row): string;
  align?: 'right';
  style?: Style | ((row: Row) => Style | undefined);
  /** The column may be cut down to this width. */
  shrinksTo?: number;
  /** Whether the cell is a path, which is cut at its start. */
  isPath?(row: Row): boolean;
  /** Stands before the cell in a terminal, and is never cut from a path. */
  label?(row: Row): string;
  /** On a narrow screen, columns with this are left out, the highest number first. */
  optional?: number;
  /** Stands in for `cell` on a page: the shares of a full bar that are recorded and estimated. */
  bar?(row: Row): [number, number];
  /** A bar that stays although text has to be cut for it. */
  isEssential?: true;
  /** Stands in for `cell` on a page, where every second piece is highlighted. */
  pieces?(row: Row): string[];
}

const GAP = '  ';
/** A bar only repeats a figure, so it is left out before any text is cut to less than this. */
const TEXT_BEFORE_BAR = 48;

interface Laid<Row> {
  column: Column<Row>;
  cells: string[];
  width: number;
}

/** Lines that fit the screen. A `total` is set off below the rows. */
export function renderTable<Row>(screen: Screen, columns: Column<Row>[], rows: Row[], total?: Row): string {
  const all = total === undefined ? rows : [...rows, total];
  const laid = fit(
    columns.map((column) => {
      const cells = all.map((row) => safeLine((column.label?.(row) ?? '') + column.cell(row)));
      return {
        column,
        cells,
        width: cells.reduce((width, cell) => Math.max(width, widthOf(cell)), widthOf(column.title)),
      };
    }),
    screen.width,
  );
  for (const one of laid) if (one.column.isPath) fitPaths(one, rows);

  function line(textOf: (one: Laid<Row>) => string, styleOf: (column: Column<Row>) => Style | undefined): string {
    const cells = laid.map((one, at) => {
      const text = truncate(textOf(one), one.width);
      const isOpenEnded = at === laid.length - 1 && !one.column.align;
      return paint(screen, styleOf(one.column), isOpenEnded ? text : pad(text, one.width, one.column.align));
    });
    return `${cells.join(GAP).trimEnd()}\n`;
  }

  const body = all.map((row, at) =>
    line(
      ({ cells }) => cells[at]!,
      ({ style }) => (at === rows.length ? 'bold' : typeof style === 'function' ? style(row) : style),
    ),
  );
  return (
    line(
      ({ column }) => column.title,
      () => 'dim',
    ) + body.join('')
  );
}

function fitPaths<Row>({ column, cells, width }: Laid<Row>, rows: Row[]): void {
  const paths = rows.flatMap((row, at) =>
    column.isPath!(row) ? { at, label: column.label?.(row) ?? '', path: safeLine(column.cell(row)) } : [],
  );
  const room = paths.reduce((least, { label }) => Math.min(least, width - widthOf(label)), width);
  const short = shortenPaths(
    paths.map(({ path }) => path),
    Math.max(1, room),
  );
  for (const { at, label, path } of paths) cells[at] = label + short.get(path)!;
}

function fit<Row>(all: Laid<Row>[], room: number): Laid<Row>[] {
  let laid = all;
  const excess = (widthOfOne: (one: Laid<Row>) => number): number =>
    laid.reduce((sum, one) => sum + widthOfOne(one) + GAP.length, -GAP.length) - room;
  const least = ({ column, width }: Laid<Row>): number => Math.min(width, column.shrinksTo ?? width);

  const optional = all.filter(({ column }) => column.optional).sort((a, b) => b.column.optional! - a.column.optional!);
  for (const dropped of optional) if (excess(least) > 0) laid = laid.filter((one) => one !== dropped);
  const readable = ({ column, width }: Laid<Row>): number =>
    Math.min(width, column.shrinksTo ? TEXT_BEFORE_BAR : width);
  if (excess(readable) > 0) laid = laid.filter(({ column }) => column.bar === undefined || column.isEssential);

  // The widest text gives way first; when even that is not enough, everything does.
  for (const floorOf of [least, () => 1]) {
    for (const one of laid) one.width = Math.min(one.width, room);
    for (let over = excess(({ width }) => width); over > 0; over--) {
      const [widest] = laid.filter((one) => one.width > floorOf(one)).sort((a, b) => b.width - a.width);
      if (!widest) break;
      widest.width--;
    }
  }
  return laid;
}
