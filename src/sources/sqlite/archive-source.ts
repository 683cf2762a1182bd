// A session that has left the rows: deleted, as one blob, or in cold storage, as a blob or a file.

import { createReadStream } from 'node:fs';
import { toUtf8 } from '../../../transforms/input/to-utf8.js';
import { asText } from '../../../transforms/json-fields.js';
import { wholeSteps, type SourceOf, type Step } from '../source.js';
import { ARCHIVE_TABLES, coldFilePath } from './archive-tables.js';
import { readColdRecords } from './cold-records.js';
import { asBytes } from './connection.js';
import { Database } from './database.js';

type Archive = SourceOf<'archive' | 'cold'>;

/** Where the session is now, if it is in cold storage or was deleted. */
export function findArchive(database: Database, path: string, sessionId: string): Archive | undefined {
  for (const kind of ['cold', 'archive'] as const) {
    const table = ARCHIVE_TABLES[kind];
    if (!database.has(table, 'session_id', 'archive_name')) continue;
    const sql = `SELECT max(archive_name) AS name FROM ${table} WHERE session_id = ?`;
    const name = asText(database.sql.all(sql, sessionId)[0]?.name);
    if (name !== undefined) return { kind, path, sessionId, name };
  }
  return undefined;
}

/** Returns false if the database no longer has it. */
export async function* readArchive(database: Database, { kind, path, name }: Archive): AsyncGenerator<Step, boolean> {
  const table = ARCHIVE_TABLES[kind];
  const [row] = database.sql.all(
    `SELECT ${database.pick(table, 'archive_blob')} FROM ${table} WHERE archive_name = ?`,
    name,
  );
  if (!row) return false;
  const blob = asBytes(row.archive_blob);
  const bytes = toUtf8(blob ? [blob] : createReadStream(coldFilePath(path, name)));
  yield* wholeSteps(kind === 'cold' ? readColdRecords(bytes) : bytes);
  return true;
}
