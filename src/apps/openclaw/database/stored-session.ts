import { GONE } from '../../../disk/errors.js';
import type { Source, SourceOptions } from '../../../sources/source.js';
import { findArchive, readArchive, type Archive } from './archive-source.js';
import type { RowCursor } from './event-table.js';
import { readRows, type Step } from './rows-source.js';

/** A session in a database. It can move between rows, cold storage and an archive after it was listed, and is followed. */
export async function* readStoredSession(
  source: Source,
  { databases, from, buffer }: SourceOptions<{ rows: RowCursor }>,
): AsyncGenerator<Step> {
  const { path, sessionId = '' } = source;
  const database = await databases.open(path);
  if (source.kind !== 'rows' && (yield* readArchive(database, source as Archive))) return;
  // A deleted session never returns to the rows, though a new one may have its id.
  if (source.kind !== 'archive') {
    if (yield* readRows(database, sessionId, from?.rows, buffer)) return;
    const archive = findArchive(database, path, sessionId);
    if (archive && (yield* readArchive(database, archive))) return;
  }
  throw Object.assign(new Error('the session is no longer in the database'), { code: GONE });
}
