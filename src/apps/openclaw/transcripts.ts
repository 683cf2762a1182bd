// From the folders that were found to their transcripts, each with its entry in OpenClaw's index.
import { defined } from '../../../transforms/json-fields.js';
import { isoTime } from '../../../transforms/rules/time.js';
import { sep } from 'node:path';
import { stampOf } from '../../sources/stamp.js';
import type { SourceFacts } from '../app.js';
import { regularFile, type Catalog } from '../catalog.js';
import { coldFilePath } from './database/archive-tables.js';
import type { StoredTranscript } from './database/listing.js';
import { plainName } from '../compressed.js';
import type { Folder } from './discovery.js';
import { idFromFileName } from './file-names.js';
import { infoOf, type IndexEntry } from './index-entry.js';
import { readKey } from './session-key.js';
import { readSessionsJson } from './sessions-json.js';

const GUESSED_ROW_BYTES = 4096;

export async function addTranscripts(folders: Folder[], catalog: Catalog): Promise<void> {
  const lister = new Lister(catalog);
  // Databases first: they say which files are their archives, and whose the others are.
  for (const folder of folders) for (const path of folder.databases) await lister.addDatabase(path, folder);
  for (const folder of folders) await lister.addFiles(folder);
  lister.addGaps();
}

class Lister {
  readonly #catalog: Catalog;
  readonly #archiveNames = new Set<string>();
  /** For a file that lies among those of several agents, and has no entry of its own. */
  readonly #agentsById = new Map<string, string | undefined>();
  /** Entries that show tokens, and so should have a transcript. */
  #expected: IndexEntry[] = [];

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
  }

  async addDatabase(path: string, folder: Folder): Promise<void> {
    const listed = await this.#catalog.readDatabase(path, async (database, stamp) => {
      const { listDatabase } = await import('./database/listing.js');
      // Otherwise a session that moves between two of the tables could be in neither.
      return { ...database.atOneMoment(() => listDatabase(database)), stamp };
    });
    if (!listed) return;
    for (const stored of listed.transcripts) {
      const { kind, sessionId, name } = stored;
      const agent = this.#agentOf(sessionId, stored.entry, folder, listed.owner);
      if (kind === 'archive' && stored.isInFile) continue;
      const source = kind === 'rows' ? { kind, path, sessionId } : { kind, path, sessionId, name };
      this.#catalog.addSource(source, factsOf(path, agent, stored, listed.stamp));
      if (name !== undefined) this.#archiveNames.add(`${folder.agent}/${plainName(name)}`);
    }
    this.#expected = this.#expected.concat(listed.orphans);
  }

  async addFiles(folder: Folder): Promise<void> {
    let index: IndexEntry[] = [];
    for (const path of folder.indexes)
      index = index.concat((await this.#catalog.readIndex(path, readSessionsJson)) ?? []);
    const entries = byName(index);
    const prefix = folder.path.endsWith(sep) ? folder.path : folder.path + sep;
    for (const { name, role, id, liveName } of folder.transcripts) {
      // A deleted session is both a blob and a file of the same name.
      if (this.#archiveNames.size > 0 && this.#archiveNames.has(`${folder.agent}/${plainName(name)}`)) continue;
      const entry = entries.get(liveName) ?? entries.get(id);
      const agent = this.#agentOf(id, entry, folder);
      this.#catalog.addFile(prefix + name, { id, role, agent, info: infoOf(entry, id, role) ?? folder.info });
    }
    this.#expected = this.#expected.concat(index.filter(({ hasTokens }) => hasTokens));
  }

  /** Once all is listed, since a session can move from files to a database, and back. */
  addGaps(): void {
    if (this.#expected.length === 0) return;
    const accounted = new Set(this.#catalog.transcripts.map(({ id }) => id));
    for (const { key, sessionId, fileName, updatedAt } of this.#expected) {
      if (sessionId === undefined || accounted.has(sessionId)) continue;
      if (fileName !== undefined && accounted.has(idFromFileName(fileName))) continue;
      accounted.add(sessionId);
      const message = `OpenClaw's index shows tokens for ${key}, but its transcript is gone.`;
      const known = defined({ agent: readKey(key).agent, updatedAt: isoTime(updatedAt) });
      this.#catalog.addGap({ code: 'missing-transcript', message, sessionId, ...known });
    }
  }

  #agentOf(id: string, entry: IndexEntry | undefined, folder: Folder, owner?: string): string | undefined {
    const isFoldersOwn = folder.agent !== undefined && !folder.isShared;
    const agent = isFoldersOwn
      ? folder.agent
      : (readKey(entry?.key).agent ?? owner ?? this.#agentsById.get(id) ?? folder.agent);
    this.#agentsById.set(id, agent);
    return agent;
  }
}

function factsOf(
  path: string,
  agent: string | undefined,
  stored: StoredTranscript,
  stamp: string | undefined,
): SourceFacts {
  const { kind, sessionId, name = '', entry } = stored;
  const role = kind === 'archive' ? 'deleted' : 'live';
  return {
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
