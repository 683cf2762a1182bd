// The transcripts that an agent's database holds, with what its session tables say of each.
import { asObject, asText, defined, tryParse, type JsonObject } from '../../../../transforms/json-fields.js';
import { asAmount } from '../../../../transforms/rules/usage.js';
import type { Database } from '../../../sources/sqlite/database.js';
import { readIndexEntry, type IndexEntry } from '../index-entry.js';
import { ARCHIVE_TABLES } from './archive-tables.js';
import { EVENTS, EventTable } from './event-table.js';

/** The newest layout that these queries were checked against. */
const KNOWN_SCHEMA_VERSION = 23;

export interface StoredTranscript {
  kind: 'rows' | 'archive' | 'cold';
  sessionId: string;
  /** An archive's file name. */
  name?: string | undefined;
  /** A cold archive is in a file, not in the database. */
  isInFile?: boolean | undefined;
  /** Changes whenever the content does. Absent where the database gives no way to tell. */
  revision?: string | undefined;
  rowCount?: number | undefined;
  entry?: IndexEntry | undefined;
}

export interface DatabaseListing {
  transcripts: StoredTranscript[];
  /** The entries that show tokens for a session of which the database holds nothing. */
  orphans: IndexEntry[];
  /** The agent that created it. Others may share it. */
  owner?: string | undefined;
}

export function listDatabase(database: Database): DatabaseListing {
  if (!database.has(EVENTS, 'session_id', 'seq')) {
    const version = Number(database.all('PRAGMA user_version')[0]?.user_version);
    if (version <= KNOWN_SCHEMA_VERSION && !database.has(EVENTS)) return { transcripts: [], orphans: [] };
    throw new Error(`its layout (schema ${version}) is unknown to this clawparse. Upgrade clawparse`);
  }
  const entries = readEntries(database);
  const all = [...listRows(database), ...listArchives(database, 'archive'), ...listArchives(database, 'cold')];
  const held = new Set(all.map(({ sessionId }) => sessionId));
  return {
    transcripts: all.map((stored) => ({ ...stored, entry: stored.entry ?? entries.get(stored.sessionId) })),
    // A key's figures are those of its current session.
    orphans: [...entries].flatMap(([id, entry]) =>
      entry.hasTokens && entry.sessionId === id && !held.has(id) ? entry : [],
    ),
    owner: database.select('schema_meta', 'agent_id').flatMap((row) => asText(row.agent_id) ?? [])[0],
  };
}

function listRows(database: Database): StoredTranscript[] {
  return [...new EventTable(database).ends()].map(([sessionId, { generation, seq, count, mark }]) => ({
    kind: 'rows',
    sessionId,
    revision: generation && `${generation} ${seq} ${count} ${mark}`,
    rowCount: count,
  }));
}

function listArchives(database: Database, kind: 'archive' | 'cold'): StoredTranscript[] {
  const table = ARCHIVE_TABLES[kind];
  const blobSize = database.has(table, 'archive_blob') ? 'length(archive_blob)' : 'NULL';
  const columns = ['session_id', 'archive_name', 'session_key', 'archive_sha256'];
  if (!database.has(table, 'session_id', 'archive_name')) return [];
  return database.all(`SELECT ${database.pick(table, ...columns)}, ${blobSize} AS size FROM ${table}`).map((row) => {
    const key = asText(row.session_key);
    return {
      kind,
      sessionId: String(row.session_id),
      name: String(row.archive_name),
      isInFile: row.size === null,
      revision: asText(row.archive_sha256) && JSON.stringify([row.archive_sha256, row.size]),
      entry: key === undefined ? undefined : { key },
    };
  });
}

/** By session id. A key's node describes its current session; a window also exists for each earlier one. */
function readEntries(database: Database): Map<string, IndexEntry> {
  const nodeColumns = ['current_session_id', 'entry_json', 'label', 'archived_at', 'fork_source_session_id'];
  const nodes = new Map(
    database.select('session_nodes', 'session_key', ...nodeColumns).map((node) => [node.session_key, readNode(node)]),
  );
  const entries = new Map<string, IndexEntry>();
  for (const node of nodes.values()) if (node.sessionId !== undefined) entries.set(node.sessionId, node);
  const windowColumns = [
    'session_key',
    'channel',
    'spawned_by',
    'parent_session_key',
    'previous_session_id',
    'updated_at',
  ];
  for (const window of database.select('session_windows', 'session_id', ...windowColumns)) {
    const key = asText(window.session_key);
    if (key === undefined) continue;
    const own = {
      channel: asText(window.channel),
      parentKey: asText(window.spawned_by) ?? asText(window.parent_session_key),
      isSpawned: asText(window.spawned_by) !== undefined || undefined,
      parentId: asText(window.previous_session_id),
      updatedAt: asAmount(window.updated_at),
    };
    entries.set(String(window.session_id), { key, ...nodes.get(key), ...defined(own) });
  }
  return entries;
}

function readNode(node: JsonObject): IndexEntry {
  const columns = {
    sessionId: asText(node.current_session_id),
    label: asText(node.label),
    parentId: asText(node.fork_source_session_id),
    isArchived: typeof node.archived_at === 'number' || undefined,
  };
  const stored = asObject(tryParse(asText(node.entry_json) ?? '')) ?? {};
  return { ...readIndexEntry(String(node.session_key), stored), ...defined(columns) };
}
