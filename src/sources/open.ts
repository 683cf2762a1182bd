import { createReadStream } from 'node:fs';
import { toUtf8, type Damage } from '../../transforms/input/to-utf8.js';
import { coldFilePath, type Source } from './source.js';
import { readColdRecords } from './sqlite/cold-records.js';
import { DatabasePool } from './sqlite/database-pool.js';
import { readRows } from './sqlite/rows-source.js';

const READ_BYTES = 256 * 1024;

/** The transcript in a source, as UTF-8. Pass a pool to read many sources of one database. */
export async function* openSource(source: Source, pool?: DatabasePool): AsyncGenerator<Buffer | Damage> {
  if (source.kind === 'file') return yield* openFile(source.path);
  const databases = pool ?? new DatabasePool();
  try {
    const database = databases.open(source.path);
    if (source.kind === 'rows') {
      for await (const page of readRows(database, source.sessionId)) yield* page.chunks;
      return;
    }
    const blob = database.archiveBlob(source.kind, source.name);
    const bytes = blob ? toUtf8([blob]) : openFile(coldFilePath(source.path, source.name));
    yield* source.kind === 'cold' ? readColdRecords(bytes) : bytes;
  } finally {
    if (!pool) databases.close();
  }
}

function openFile(path: string): AsyncGenerator<Buffer | Damage> {
  return toUtf8(createReadStream(path, { highWaterMark: READ_BYTES }));
}
