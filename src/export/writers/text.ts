// JSON and CSV: a row on each line.
import { cellOf } from '../../render/csv.js';
import { cachingLast, type Cell, type Column, type ColumnType } from '../tables/table.js';

const CHUNK_LENGTH = 64 * 1024;

export function jsonLines(columns: Column[], rows: Iterable<Cell[]>): Iterable<string> {
  const fields = columns.map(({ name, type }, at) => {
    const key = `${at === 0 ? '{' : ','}${JSON.stringify(name)}:`;
    return cachingLast((cell: Cell) => key + (cell === undefined ? 'null' : textOf(cell, type, JSON.stringify)));
  });
  return chunksOf('', fields, '}\n', rows);
}

export function csvLines(columns: Column[], rows: Iterable<Cell[]>): Iterable<string> {
  const fields = columns.map(({ type }, at) =>
    cachingLast((cell: Cell) => (at === 0 ? '' : ',') + (cell === undefined ? '' : textOf(cell, type, cellOf))),
  );
  return chunksOf(`${columns.map(({ name }) => name).join(',')}\n`, fields, '\n', rows);
}

function textOf(cell: NonNullable<Cell>, type: ColumnType, quote: (text: string) => string): string {
  if (type === 'time') return quote(new Date(cell as number).toISOString());
  // An engine guesses a column's type from its first rows, and would take one of whole dollars for integers.
  if (type === 'dollars' && Number.isInteger(cell)) return (cell as number).toFixed(1);
  return typeof cell === 'string' ? quote(cell) : String(cell);
}

function* chunksOf(
  opening: string,
  fields: ((cell: Cell) => string)[],
  lineEnd: string,
  rows: Iterable<Cell[]>,
): Generator<string> {
  let chunk = opening;
  for (const cells of rows) {
    for (let at = 0; at < fields.length; at++) chunk += fields[at]!(cells[at]);
    chunk += lineEnd;
    if (chunk.length < CHUNK_LENGTH) continue;
    yield chunk;
    chunk = '';
  }
  if (chunk !== '') yield chunk;
}
