// Writes an agent's database in the layouts that OpenClaw has used, with the driver that clawparse reads it with.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import * as zstd from '@bokuweb/zstd-wasm';

const Driver = process.getBuiltinModule('node:sqlite')?.DatabaseSync ?? createRequire(import.meta.url)('libsql');
await zstd.init();

export const compress = (text) => Buffer.from(zstd.compress(Buffer.from(text), 3));

const EVENT_COLUMNS = 'session_id TEXT, seq INTEGER, event_json TEXT, created_at INTEGER';
const SESSION_TABLES = `
  CREATE TABLE session_nodes (session_key TEXT PRIMARY KEY, current_session_id TEXT, entry_json TEXT, label TEXT,
    archived_at INTEGER, updated_at INTEGER);
  CREATE TABLE session_windows (session_id TEXT PRIMARY KEY, session_key TEXT, channel TEXT, spawned_by TEXT,
    model_provider TEXT, model TEXT, created_at INTEGER, updated_at INTEGER);
  CREATE TABLE transcript_rewrite_watermarks (session_id TEXT PRIMARY KEY, generation TEXT);
  CREATE TABLE session_transcript_archives (session_id TEXT, session_key TEXT, reason TEXT, encoding TEXT,
    archive_blob BLOB, archive_sha256 TEXT, archive_name TEXT);
  CREATE TABLE auth_profile_store (secret TEXT);`;

const LAYOUTS = {
  bare: `CREATE TABLE transcript_events (${EVENT_COLUMNS}, PRIMARY KEY (session_id, seq)); PRAGMA user_version = 4;`,
  text: `CREATE TABLE transcript_events (${EVENT_COLUMNS}, PRIMARY KEY (session_id, seq)); ${SESSION_TABLES}
    PRAGMA user_version = 19;`,
  compressed: `CREATE TABLE transcript_events (${EVENT_COLUMNS}, event_zstd BLOB, event_utf8_bytes INTEGER,
      navigation_json TEXT, PRIMARY KEY (session_id, seq)); ${SESSION_TABLES}
    CREATE TABLE session_transcript_cold_archives (session_id TEXT PRIMARY KEY, archive_name TEXT, archive_sha256 TEXT,
      storage TEXT, archive_blob BLOB);
    PRAGMA user_version = 23;`,
};

const lineOf = (entry) => (typeof entry === 'string' ? entry : JSON.stringify(entry));
let generations = 0;

export class TestDatabase {
  #statements = new Map();

  constructor(stateFolder, { agent = 'main', layout = 'compressed', compressFrom = 300 } = {}) {
    this.sessionsFolder = path.join(stateFolder, 'agents', agent, 'sessions');
    this.path = path.join(stateFolder, 'agents', agent, 'agent/openclaw-agent.sqlite');
    this.layout = layout;
    this.compressFrom = layout === 'compressed' ? compressFrom : Infinity;
    fs.mkdirSync(path.dirname(this.path), { recursive: true });
    const isNew = !fs.existsSync(this.path);
    this.sql = new Driver(this.path);
    this.sql.exec('PRAGMA busy_timeout = 5000; PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF');
    if (isNew) this.transaction(() => this.sql.exec(LAYOUTS[layout]));
  }

  run(sql, ...parameters) {
    if (!this.#statements.has(sql)) this.#statements.set(sql, this.sql.prepare(sql));
    this.#statements.get(sql).run(...(parameters.length === 1 ? parameters : parameters.map((value) => value ?? null)));
  }

  transaction(work) {
    this.sql.exec('BEGIN IMMEDIATE');
    work();
    this.sql.exec('COMMIT');
    return this;
  }

  /** Adds a session and points its key at it. */
  add(id, entries, { key = `agent:main:${id}`, ...fields } = {}) {
    return this.transaction(() => {
      this.#insert(id, entries, 0);
      if (this.layout === 'bare') return;
      const now = Date.now() + generations;
      const node = JSON.stringify({ sessionId: id, ...fields });
      this.run(
        'REPLACE INTO session_nodes VALUES (?, ?, ?, ?, ?, ?)',
        key,
        id,
        node,
        fields.label,
        fields.archivedAt,
        now,
      );
      this.run(
        'REPLACE INTO session_windows VALUES (?, ?, ?, ?, NULL, NULL, ?, ?)',
        id,
        key,
        fields.channel,
        fields.spawnedBy,
        now,
        now,
      );
      this.#newGeneration(id);
    });
  }

  append(id, entries) {
    return this.transaction(() => {
      const [{ next }] = this.sql
        .prepare('SELECT count(*) AS next FROM transcript_events WHERE session_id = ?')
        .all(id);
      this.#insert(id, entries, next);
    });
  }

  /** Reuses the row numbers, as a trim does. */
  rewrite(id, entries) {
    return this.transaction(() => {
      this.#deleteRows(id);
      this.#insert(id, entries, 0);
      if (this.layout !== 'bare') this.#newGeneration(id);
    });
  }

  /** Deletes the session, leaving its archive both as a blob and as a file. */
  archive(id, entries) {
    const name = `${id}.jsonl.deleted.2026-03-02T00-00-00.000Z.${'a'.repeat(32)}.zst`;
    const blob = compress(entries.map((entry) => `${lineOf(entry)}\n`).join(''));
    this.#writeFile(name, blob);
    return this.transaction(() => {
      this.#deleteRows(id);
      this.run('DELETE FROM session_windows WHERE session_id = ?', id);
      const values = [id, `agent:main:${id}`, blob, `${generations++}`, name];
      this.run("INSERT INTO session_transcript_archives VALUES (?, ?, 'deleted', 'zstd', ?, ?, ?)", ...values);
    });
  }

  /** Moves the session to cold storage, in a `file` or in `sqlite`. */
  freeze(id, entries, storage) {
    const blob = compress(coldRecords(entries));
    if (storage === 'file') this.#writeFile(`cold/${id}.jsonl.zst`, blob);
    return this.transaction(() => {
      this.#deleteRows(id);
      const values = [id, `${id}.jsonl.zst`, `${generations++}`, storage, storage === 'file' ? null : blob];
      this.run('INSERT INTO session_transcript_cold_archives VALUES (?, ?, ?, ?, ?)', ...values);
    });
  }

  /** Moves the log into the main file, as a writer that exits does. */
  close() {
    this.sql.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    this.sql.close();
  }

  #insert(id, entries, firstSeq) {
    for (const [index, entry] of entries.entries()) {
      const line = lineOf(entry);
      const size = Buffer.byteLength(line);
      const place = [id, firstSeq + index, Date.now()];
      const into = 'INSERT INTO transcript_events (session_id, seq, created_at,';
      if (size < this.compressFrom) this.run(`${into} event_json) VALUES (?, ?, ?, ?)`, ...place, line);
      else this.run(`${into} event_zstd, event_utf8_bytes) VALUES (?, ?, ?, ?, ?)`, ...place, compress(line), size);
    }
  }

  #deleteRows(id) {
    this.run('DELETE FROM transcript_events WHERE session_id = ?', id);
  }

  #newGeneration(id) {
    this.run('REPLACE INTO transcript_rewrite_watermarks VALUES (?, ?)', id, `${process.pid}-${generations++}`);
  }

  #writeFile(name, bytes) {
    fs.mkdirSync(path.dirname(path.join(this.sessionsFolder, name)), { recursive: true });
    fs.writeFileSync(path.join(this.sessionsFolder, name), bytes);
  }
}

export function coldRecords(entries) {
  const events = entries.map((entry, seq) => ({ kind: 'event', row: { seq, event_json: lineOf(entry) } }));
  const records = [{ kind: 'header', version: 1 }, ...events, { kind: 'identity', row: { seq: 1 } }];
  return records.map((record) => `${JSON.stringify(record)}\n`).join('');
}
