// Lists every stored transcript with what OpenClaw's index says of it, without reading any.
import { statSync, type Stats } from 'node:fs';
import { sep } from 'node:path';
import { errorCode } from '../disk/errors.js';
import { cannotRead, type Problem } from '../sources/problems.js';
import { coldFilePath, type Source } from '../sources/source.js';
import { AgentDatabase, type StoredTranscript } from '../sources/sqlite/database.js';
import { databaseStamp, stampOf } from '../sources/stamp.js';
import type { Discovery, Folder } from './openclaw/discovery.js';
import type { FileRole } from './openclaw/file-names.js';
import type { IndexEntry } from './openclaw/index-entry.js';
import { readSessionsJson } from './openclaw/sessions-json.js';

export interface Transcript {
  source: Source;
  role: FileRole;
  agent: string | undefined;
  /** The session's id by its file's name or its row. */
  id: string;
  /** Differs whenever the content does; undefined where that cannot be told. */
  stamp: string | undefined;
  /** Bytes: exact for a file, a guess for a database. */
  size: number;
  /** When it was last written, as far as is known without reading it. */
  time: number;
  entry: IndexEntry | undefined;
}

export interface Catalog {
  transcripts: Transcript[];
  problems: Problem[];
  /** A file went between the listing of its folder and the look at it, so it may have been renamed. */
  hasMoved: boolean;
}

/** Gives what `compute` gave before for this key and stamp, if it knows. */
export type Memoize = <Value>(
  key: string,
  stamp: string | undefined,
  compute: () => Value | Promise<Value>,
) => Promise<Value>;

const GUESSED_ROW_BYTES = 4096;

export async function catalogOf({ folders, problems }: Discovery, remember: Memoize): Promise<Catalog> {
  const catalog: Catalog = { transcripts: [], problems: [...problems], hasMoved: false };
  const archiveNames = new Set<string | undefined>();
  for (const { databases, agent } of folders) {
    for (const path of databases) {
      try {
        const stamp = databaseStamp(path);
        for (const stored of await remember(path, stamp, () => listDatabase(path))) {
          if (stored.kind === 'archive' && stored.isInFile) continue;
          catalog.transcripts.push(fromDatabase(path, agent, stored, stamp));
          archiveNames.add(stored.name && `${agent}/${stored.name}`);
        }
      } catch (error) {
        catalog.problems.push(cannotRead(path, error));
      }
    }
  }
  for (const folder of folders) {
    // A deleted session is both a blob and a file of the same name.
    const files = folder.transcripts.filter(
      ({ name }) => archiveNames.size === 0 || !archiveNames.has(`${folder.agent}/${name}`),
    );
    if (files.length > 0)
      addFiles(catalog, { ...folder, transcripts: files }, await entriesOf(folder, remember, catalog));
  }
  return catalog;
}

function listDatabase(path: string): StoredTranscript[] {
  const database = new AgentDatabase(path);
  try {
    return database.list();
  } finally {
    database.close();
  }
}

function fromDatabase(
  path: string,
  agent: string | undefined,
  stored: StoredTranscript,
  stamp: string | undefined,
): Transcript {
  const { kind, sessionId, name = '', entry } = stored;
  return {
    source: kind === 'rows' ? { kind, path, sessionId } : { kind, path, sessionId, name },
    role: kind === 'archive' ? 'deleted' : 'live',
    agent,
    id: sessionId,
    stamp: stored.isInFile ? coldStamp(coldFilePath(path, name)) : (stored.revision ?? stamp),
    size: (stored.rowCount ?? 64) * GUESSED_ROW_BYTES,
    time: entry?.updatedAt ?? 0,
    entry,
  };
}

/** A missing file has no stamp, and is reported when it is read. */
function coldStamp(path: string): string | undefined {
  try {
    return stampOf(regularFile(path));
  } catch {
    return undefined;
  }
}

function addFiles(
  catalog: Catalog,
  { path: folder, agent, transcripts }: Folder,
  entries: Map<string, IndexEntry>,
): void {
  for (const { name, role, id, liveName } of transcripts) {
    const path = folder.endsWith(sep) ? folder + name : folder + sep + name;
    try {
      const stats = regularFile(path);
      const entry = entries.get(liveName) ?? entries.get(id);
      catalog.transcripts.push({
        source: { kind: 'file', path },
        role,
        agent,
        id,
        stamp: stampOf(stats),
        size: stats.size,
        time: stats.mtimeMs,
        entry,
      });
    } catch (error) {
      catalog.hasMoved ||= errorCode(error) === 'ENOENT';
      catalog.problems.push(cannotRead(path, error));
    }
  }
}

/** By file name and by session id. Where keys share a session, a cron job's own key wins over that of its run. */
async function entriesOf({ index }: Folder, remember: Memoize, catalog: Catalog): Promise<Map<string, IndexEntry>> {
  const byName = new Map<string, IndexEntry>();
  if (index === undefined) return byName;
  try {
    const stats = regularFile(index);
    const entries = await remember(index, stampOf(stats), () => readSessionsJson(index, stats.size));
    for (const entry of entries)
      for (const id of entry.formerIds ?? []) byName.set(id, { ...entry, fileName: undefined });
    for (const entry of entries.toSorted((a, b) => b.key.length - a.key.length)) {
      for (const name of [entry.sessionId, entry.fileName]) if (name !== undefined) byName.set(name, entry);
    }
  } catch (error) {
    catalog.problems.push(cannotRead(index, error, 'bad-index'));
  }
  return byName;
}

/** Opening a FIFO would wait for ever. */
function regularFile(path: string): Stats {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error('it is not a regular file');
  return stats;
}
