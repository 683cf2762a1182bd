// A table is a list of typed columns. Each says once what it is called, what it holds and where that comes from.
import type { Selection } from './selection.js';

/** An `id` is text that `--redact` leaves alone, since rows are joined by it. A `time` is epoch milliseconds. */
interface Values {
  id: string;
  text: string;
  time: number;
  integer: number;
  dollars: number;
  boolean: boolean;
}

export type ColumnType = keyof Values;

export type Cell = Values[ColumnType] | undefined;

export interface Column {
  name: string;
  type: ColumnType;
}

/** By name. */
export type Columns<Row> = Record<
  string,
  { [Type in ColumnType]: [type: Type, value: (row: Row) => Values[Type] | undefined] }[ColumnType]
>;

export type Mask = (text: string) => string;

export interface Table {
  columns: Column[];
  /** Each row has a cell for each column. */
  rows(selection: Selection, mask?: Mask): Iterable<Cell[]>;
}

/** Half of a surrogate pair, as a clipped text can end in. It has no UTF-8, and DuckDB refuses JSON that has one. */
const LONE_SURROGATE = /\p{Surrogate}/gu;

export function defineTable<Row>(columns: Columns<Row>, rowsOf: (selection: Selection) => Iterable<Row>): Table {
  return {
    columns: Object.entries(columns).map(([name, [type]]) => ({ name, type })),
    *rows(selection, mask = (text) => text) {
      const readers = Object.values(columns).map(([type, value]): ((row: Row) => Cell) => {
        if (type === 'id' || type === 'text') {
          const clean = cachingLast((text: string | undefined) =>
            (text && type === 'text' ? mask(text) : text)?.replace(LONE_SURROGATE, '\ufffd'),
          );
          return (row) => clean(value(row));
        }
        return type === 'time' || type === 'integer' ? (row) => rounded(value(row)) : value;
      });
      for (const row of rowsOf(selection)) yield readers.map((read) => read(row));
    },
  };
}

function rounded(number: number | undefined): number | undefined {
  return number === undefined ? undefined : Math.round(number);
}

/** Most cells repeat the one above them, and are then converted once. */
export function cachingLast<Value, Result>(convert: (value: Value) => Result): (value: Value) => Result {
  let last: { value: Value; result: Result } | undefined;
  return (value) => (last && last.value === value ? last : (last = { value, result: convert(value) })).result;
}
