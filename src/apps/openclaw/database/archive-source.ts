// A session that has left the rows: deleted, as one blob, or in cold storage, as a blob or a file.

import { createReadStream } from 'node:fs';
import { toUtf8 } from '../../../../transforms/input/to-utf8.js';
import { asText } from '../../../../transforms/json-fields.js';
import { wholeSteps, type SourceStep } from '../../../sources/source.js';
import type { Database } from '../../../sources/sqlite/database.js';
import { ARCHIVE_TABLES, coldFilePath } from './archive-tables.js';
import { readColdRecords } from './cold-records.js';
import { asBytes } from './event-table.js';

export interface Archive {
  kind: keyof typeof ARCHIVE_TABLES;
  path: string;
  name: string;
}

/** Where the session is now, if it is in cold storage or was deleted. */
export function findArchive(database: Database, path: string, sessionId: string): Archive | undefined {
  for (const kind of ['cold', 'archive'] as const) {
    const table = ARCHIVE_TABLES[kind];
    if (!database.has(table, 'session_id', 'archive_name')) continue;
    const sql = `SELECT max(archive_name) AS name FROM ${table} WHERE session_id = ?`;
    const name = asText(database.all(sql, sessionId)[0]?.name);
    if (name !== undefined) return { kind, path, name };
  }
  return undefined;
}

/** Returns false if the database no longer has it. */
export async function* readArchive(
  database: Database,
  { kind, path, name }: Archive,
): AsyncGenerator<SourceStep<never>, boolean> {
  const table = ARCHIVE_TABLES[kind];
  const [row] = database.all(
    `SELECT ${database.pick(table, 'archive_blob')} FROM ${table} WHERE archive_name = ?`,
    name,
  );
  if (!row) return false;
  const blob = asBytes(row.archive_blob);
  const bytes = toUtf8(blob ? [blob] : createReadStream(coldFilePath(path, name)));
  yield* wholeSteps(kind === 'cold' ? readColdRecords(bytes) : bytes);
  return true;
}
