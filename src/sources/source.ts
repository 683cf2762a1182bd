import { basename, dirname, join } from 'node:path';
import { idFromFileName } from '../apps/openclaw/file-names.js';

/** Where one transcript is stored. `path` is a file, or the database that holds it. */
export type Source =
  | { kind: 'file'; path: string }
  | { kind: 'rows'; path: string; sessionId: string }
  | { kind: 'archive'; path: string; sessionId: string; name: string }
  | { kind: 'cold'; path: string; sessionId: string; name: string };

/** Names a source in messages, and keys it in caches. */
export function sourceName(source: Source): string {
  if (source.kind === 'file') return source.path;
  return `${source.path}#${source.kind === 'rows' ? source.sessionId : source.name}`;
}

/** The session's id, for want of a header. */
export function fallbackId(source: Source): string {
  return source.kind === 'file' ? idFromFileName(basename(source.path)) : source.sessionId;
}

/** Cold files are under `sessions/`, which is beside the database's `agent/` folder unless the store was moved. */
export function coldFilePath(databasePath: string, name: string): string {
  const folder = dirname(databasePath);
  const sessions = /[\\/]agent$/.test(folder) ? join(folder, '..', 'sessions') : folder;
  // The name comes from the database, and must not lead out of the folder.
  return join(sessions, 'cold', name.replace(/[\\/]/g, '_'));
}
