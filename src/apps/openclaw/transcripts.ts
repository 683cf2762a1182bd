// From the folders that were found to their transcripts, each with its entry in OpenClaw's index.
import { sep } from 'node:path';
import { cannotRead } from '../../sources/problems.js';
import { coldFilePath } from '../../sources/sqlite/archive-tables.js';
import { databaseStamp, stampOf } from '../../sources/stamp.js';
import { Catalog, regularFile, type Transcript } from '../catalog.js';
import type { StoredTranscript } from './database-listing.js';
import type { Folder } from './discovery.js';
import { infoOf, type IndexEntry } from './index-entry.js';
import { readSessionsJson } from './sessions-json.js';

const GUESSED_ROW_BYTES = 4096;

export async function addTranscripts(folders: Folder[], catalog: Catalog): Promise<void> {
  const archiveNames = new Set<string | undefined>();
  for (const { databases, agent } of folders) {
    for (const path of databases) {
      try {
        const stamp = databaseStamp(path);
        const list = async () => (await import('./database-listing.js')).listDatabase(path);
        for (const stored of await catalog.memoize(path, stamp, list)) {
          if (stored.kind === 'archive' && stored.isInFile) continue;
          catalog.add(fromDatabase(path, agent, stored, stamp));
          archiveNames.add(stored.name && `${agent}/${stored.name}`);
        }
      } catch (error) {
        catalog.problems.push(cannotRead(path, error));
      }
    }
  }
  for (const { path, agent, transcripts, index } of folders) {
    // A deleted session is both a blob and a file of the same name.
    const files = transcripts.filter(({ name }) => archiveNames.size === 0 || !archiveNames.has(`${agent}/${name}`));
    const entries = byName((files.length > 0 && index && (await catalog.readIndex(index, readSessionsJson))) || []);
    const folder = path.endsWith(sep) ? path : path + sep;
    for (const { name, role, id, liveName } of files) {
      catalog.addFile(folder + name, {
        id,
        role,
        agent,
        info: infoOf(entries.get(liveName) ?? entries.get(id), id, role),
      });
    }
  }
}

function fromDatabase(
  path: string,
  agent: string | undefined,
  stored: StoredTranscript,
  stamp: string | undefined,
): Omit<Transcript, 'app'> {
  const { kind, sessionId, name = '', entry } = stored;
  const role = kind === 'archive' ? 'deleted' : 'live';
  return {
    source: kind === 'rows' ? { kind, path, sessionId } : { kind, path, sessionId, name },
    id: sessionId,
    role,
    agent,
    info: infoOf(entry, sessionId, role),
    stamp: stored.isInFile ? coldStamp(coldFilePath(path, name)) : (stored.revision ?? stamp),
    size: (stored.rowCount ?? 64) * GUESSED_ROW_BYTES,
    time: entry?.updatedAt ?? 0,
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

/** By file name and by session id. Where keys share a session, a cron job's own key wins over that of its run. */
function byName(entries: IndexEntry[]): Map<string, IndexEntry> {
  const named = new Map<string, IndexEntry>();
  for (const entry of entries) for (const id of entry.formerIds ?? []) named.set(id, { ...entry, fileName: undefined });
  for (const entry of entries.toSorted((a, b) => b.key.length - a.key.length)) {
    for (const name of [entry.sessionId, entry.fileName]) if (name !== undefined) named.set(name, entry);
  }
  return named;
}
