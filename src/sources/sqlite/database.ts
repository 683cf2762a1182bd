// The queries on an agent's database. They name only transcript and session tables: others can hold credentials.
// Releases differ, so tables and columns are probed instead of trusting a version.
import { asObject, asText, defined, tryParse, type JsonObject } from '../../../transforms/json-fields.js';
import { asAmount } from '../../../transforms/rules/usage.js';
import { readIndexEntry, type IndexEntry } from '../../apps/openclaw/index-entry.js';
import { asBytes, connect, type Connection } from './connection.js';

/** The newest layout that these queries were checked against. */
const KNOWN_SCHEMA_VERSION = 23;
const PAGE_ROWS = 256;

const EVENTS = 'transcript_events';
const WATERMARKS = 'transcript_rewrite_watermarks';
const ARCHIVE_TABLES = { archive: 'session_transcript_archives', cold: 'session_transcript_cold_archives' };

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

/** How far a session's rows were read. */
export interface RowCursor {
  /** OpenClaw changes this whenever it does anything but append. */
  generation?: string | undefined;
  seq: number;
  count: number;
}

export interface Row {
  seq: number;
  /** Undefined in a layout that keeps events somewhere else. */
  bytes: Buffer | undefined;
}

export class AgentDatabase {
  readonly #sql: Connection;
  readonly #columns = new Map<string, Set<unknown>>();

  constructor(path: string) {
    this.#sql = connect(path);
  }

  /** Every transcript that the database holds. */
  list(): StoredTranscript[] {
    this.#columns.clear();
    if (!this.#has(EVENTS, 'session_id', 'seq')) {
      const [{ user_version: version } = {}] = this.#sql.all('PRAGMA user_version');
      const isNew = Number(version) > KNOWN_SCHEMA_VERSION || this.#has(EVENTS);
      if (isNew)
        throw new Error(`its layout (schema ${Number(version)}) is unknown to this clawparse. Upgrade clawparse`);
      return [];
    }
    const entries = this.#entries();
    const stored = [...this.#listRows(), ...this.#listArchives('archive'), ...this.#listArchives('cold')];
    return stored.map((transcript) => ({
      ...transcript,
      entry: transcript.entry ?? entries.get(transcript.sessionId),
    }));
  }

  /** The rows after `seq`, and their generation, as of one moment. `isLast` means that no more were there. */
  page(sessionId: string, seq: number): { generation: string | undefined; rows: Row[]; isLast: boolean } {
    const stored = ['event_json', 'event_zstd'].filter((column) => this.#has(EVENTS, column));
    // One row for the whole page: fetching a row costs the drivers more than scanning it costs us.
    const [page = {}] = this.#sql.all(
      `SELECT CAST(group_concat(bytes, '') AS BLOB) AS bytes, json_group_array(seq) AS seqs,
         json_group_array(length(bytes)) AS sizes, ${this.#generationOf('?')} AS generation
       FROM (SELECT seq, CAST(coalesce(${[...stored, 'NULL', 'NULL'].join()}) AS BLOB) AS bytes
         FROM ${EVENTS} WHERE session_id = ? AND seq > ? ORDER BY seq LIMIT ${PAGE_ROWS})`,
      ...(this.#hasGenerations ? [sessionId] : []),
      sessionId,
      seq,
    );
    const joined = asBytes(page.bytes) ?? Buffer.alloc(0);
    const sizes = JSON.parse(String(page.sizes)) as (number | null)[];
    let end = 0;
    const rows = (JSON.parse(String(page.seqs)) as number[]).map((number, at) => {
      const size = sizes[at] ?? undefined;
      return { seq: number, bytes: size === undefined ? undefined : joined.subarray(end, (end += size)) };
    });
    // SQLite promises no order within an aggregate, only that all of them see the same one.
    rows.sort((a, b) => a.seq - b.seq);
    return { generation: asText(page.generation), rows, isLast: rows.length < PAGE_ROWS };
  }

  /** Whether the rows up to the cursor are known to be those that it was made from. */
  isUnchangedUpTo(sessionId: string, { generation, seq, count }: RowCursor): boolean {
    const [now] = this.#sql.all(
      `SELECT count(*) AS count, ${this.#generationOf('e.session_id')} AS generation
       FROM ${EVENTS} e WHERE session_id = ? AND seq <= ?`,
      sessionId,
      seq,
    );
    return generation !== undefined && now?.generation === generation && now.count === count;
  }

  /** Undefined for a cold archive that is kept in a file. */
  archiveBlob(kind: 'archive' | 'cold', name: string): Buffer | undefined {
    const table = ARCHIVE_TABLES[kind];
    const [row] = this.#sql.all(
      `SELECT ${this.#pick(table, 'archive_blob')} FROM ${table} WHERE archive_name = ?`,
      name,
    );
    if (!row) throw Object.assign(new Error('the archive is gone'), { code: 'ENOENT' });
    return asBytes(row.archive_blob);
  }

  close(): void {
    this.#sql.close();
  }

  #listRows(): StoredTranscript[] {
    const sessions = this.#sql.all(
      `SELECT session_id, count(*) AS count, max(seq) AS seq, ${this.#generationOf('e.session_id')} AS generation
       FROM ${EVENTS} e GROUP BY session_id`,
    );
    return sessions.map(({ session_id, count, seq, generation }) => ({
      kind: 'rows',
      sessionId: String(session_id),
      revision: asText(generation) && JSON.stringify([generation, seq, count]),
      rowCount: Number(count),
    }));
  }

  #listArchives(kind: 'archive' | 'cold'): StoredTranscript[] {
    const table = ARCHIVE_TABLES[kind];
    const blobSize = this.#has(table, 'archive_blob') ? 'length(archive_blob)' : 'NULL';
    const columns = ['session_id', 'archive_name', 'session_key', 'archive_sha256'];
    if (!this.#has(table, 'session_id', 'archive_name')) return [];
    return this.#sql.all(`SELECT ${this.#pick(table, ...columns)}, ${blobSize} AS size FROM ${table}`).map((row) => {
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
  #entries(): Map<string, IndexEntry> {
    const nodeColumns = ['current_session_id', 'entry_json', 'label', 'archived_at', 'fork_source_session_id'];
    const nodes = new Map(
      this.#select('session_nodes', 'session_key', ...nodeColumns).map((node) => [node.session_key, readNode(node)]),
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
    for (const window of this.#select('session_windows', 'session_id', ...windowColumns)) {
      const key = asText(window.session_key);
      if (key === undefined) continue;
      const own = {
        channel: asText(window.channel),
        parentKey: asText(window.spawned_by) ?? asText(window.parent_session_key),
        parentId: asText(window.previous_session_id),
        updatedAt: asAmount(window.updated_at),
      };
      entries.set(String(window.session_id), { key, ...nodes.get(key), ...defined(own) });
    }
    return entries;
  }

  get #hasGenerations(): boolean {
    return this.#has(WATERMARKS, 'session_id', 'generation');
  }

  #generationOf(sessionId: string): string {
    if (!this.#hasGenerations) return 'NULL';
    return `(SELECT CAST(generation AS TEXT) FROM ${WATERMARKS} w WHERE w.session_id = ${sessionId})`;
  }

  /** No rows where the table or its first column is missing. */
  #select(table: string, required: string, ...optional: string[]): JsonObject[] {
    return this.#has(table, required)
      ? this.#sql.all(`SELECT ${this.#pick(table, required, ...optional)} FROM ${table}`)
      : [];
  }

  /** A select list, with NULL for each column that this release lacks. */
  #pick(table: string, ...columns: string[]): string {
    return columns.map((column) => (this.#has(table, column) ? column : `NULL AS ${column}`)).join();
  }

  #has(table: string, ...columns: string[]): boolean {
    let known = this.#columns.get(table);
    if (!known) {
      known = new Set(this.#sql.all('SELECT name FROM pragma_table_info(?)', table).map(({ name }) => name));
      this.#columns.set(table, known);
    }
    return known.size > 0 && columns.every((column) => known.has(column));
  }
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
