// Where a database keeps the sessions that have left its rows.
import { dirname, join } from 'node:path';

export const ARCHIVE_TABLES = { archive: 'session_transcript_archives', cold: 'session_transcript_cold_archives' };

/** Cold files are under `sessions/`, which is beside the database's `agent/` folder unless the store was moved. */
export function coldFilePath(databasePath: string, name: string): string {
  const folder = dirname(databasePath);
  const sessions = /[\\/]agent$/.test(folder) ? join(folder, '..', 'sessions') : folder;
  // The name comes from the database, and must not lead out of the folder.
  return join(sessions, 'cold', name.replace(/[\\/]/g, '_'));
}
