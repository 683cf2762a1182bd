import { ByteWriter, ParquetWriter, type SchemaElement } from 'hyparquet-writer';
import { cachingLast, type Cell, type Column, type ColumnType } from '../tables/table.js';

/** One group's rows are held at a time, and every group's metadata until the end. This size keeps both small. */
const GROUP_ROWS = 16_384;

const STRING = { type: 'BYTE_ARRAY', converted_type: 'UTF8', logical_type: { type: 'STRING' } } as const;

const TYPES: Record<ColumnType, Omit<SchemaElement, 'name'>> = {
  id: STRING,
  text: STRING,
  time: {
    type: 'INT64',
    converted_type: 'TIMESTAMP_MILLIS',
    logical_type: { type: 'TIMESTAMP', isAdjustedToUTC: true, unit: 'MILLIS' },
  },
  integer: { type: 'INT64' },
  dollars: { type: 'DOUBLE' },
  boolean: { type: 'BOOLEAN' },
};

export function* parquetChunks(columns: Column[], rows: Iterable<Cell[]>): Generator<Uint8Array> {
  const writer = new ByteWriter();
  const file = new ParquetWriter({ writer, schema: schemaOf(columns) });
  // Sessions are in order of time, so only those statistics let an engine skip a group.
  const columnData = columns.map(({ name, type }) => ({ name, data: [] as unknown[], statistics: type === 'time' }));
  const converters = columns.map(({ type }) =>
    TYPES[type].type === 'INT64'
      ? cachingLast((cell: Cell) => (cell === undefined ? undefined : BigInt(cell)))
      : (cell: Cell) => cell,
  );

  // Its methods give promises only with a writer that is asynchronous, and this one is not.
  function writeGroup(): void {
    void file.write({ columnData, rowGroupSize: GROUP_ROWS });
    for (const { data } of columnData) data.length = 0;
  }
  function takeBytes(): Uint8Array {
    const bytes = writer.getBytes().slice();
    writer.index = 0;
    return bytes;
  }

  for (const cells of rows) {
    for (let at = 0; at < cells.length; at++) columnData[at]!.data.push(converters[at]!(cells[at]));
    if (columnData[0]!.data.length < GROUP_ROWS) continue;
    writeGroup();
    yield takeBytes();
  }
  writeGroup();
  void file.finish();
  yield takeBytes();
}

function schemaOf(columns: Column[]): SchemaElement[] {
  return [
    { name: 'root', num_children: columns.length },
    ...columns.map(({ name, type }): SchemaElement => ({ name, repetition_type: 'OPTIONAL', ...TYPES[type] })),
  ];
}
