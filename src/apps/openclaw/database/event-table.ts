// The queries on the table that holds a session's entries, one a row. No query here or elsewhere names a table that
// can hold credentials.
import { asText, type JsonObject } from '../../../../transforms/json-fields.js';
import { hashText } from '../../../../transforms/rules/hash.js';
import type { Database } from '../../../sources/sqlite/database.js';

export const EVENTS = 'transcript_events';
const WATERMARKS = 'transcript_rewrite_watermarks';

const PAGE_ROWS = 256;
/** A page brings only rows up to this size, which bounds its bytes. Larger ones are fetched one by one. */
const MAX_PAGED_ROW_BYTES = 32 * 1024;

export interface RowCursor {
  /** OpenClaw changes this whenever it does anything but append. A restore from a backup does not. */
  generation?: string | undefined;
  seq: number;
  count: number;
  /** A fingerprint of the row at `seq`. */
  mark?: number | undefined;
}

export interface Row {
  seq: number;
  /** `large` has to be fetched. Undefined in a layout that keeps events somewhere else. */
  bytes: Buffer | 'large' | undefined;
}

export interface Page {
  rows: Row[];
  /** Just after the rows. */
  cursor: RowCursor | undefined;
  /** No more rows were there. */
  isLast: boolean;
}

export class EventTable {
  readonly #database: Database;
  /** SQL for a row's event as it is stored, for its bytes, and for their number. */
  readonly #stored: string;
  readonly #bytes: string;
  readonly #size: string;

  constructor(database: Database) {
    this.#database = database;
    const columns = ['event_json', 'event_zstd'].filter((column) => database.has(EVENTS, column));
    this.#stored = `coalesce(${[...columns, 'NULL', 'NULL'].join()})`;
    this.#bytes = `CAST(${this.#stored} AS BLOB)`;
    this.#size = `coalesce(${[...columns.map((column) => `octet_length(${column})`), 'NULL', 'NULL'].join()})`;
  }

  /** For each session, the cursor at its last row. Its `count` is a guess, since counting would visit every row. */
  ends(): Map<string, RowCursor> {
    // From one session to the next by the index, and in one row, since fetching a row costs the drivers so much.
    const [{ ends } = {}] = this.#database.all(
      `WITH RECURSIVE ids(id) AS (SELECT min(session_id) FROM ${EVENTS}
         UNION ALL SELECT (SELECT min(session_id) FROM ${EVENTS} WHERE session_id > id) FROM ids WHERE id IS NOT NULL),
       lasts AS MATERIALIZED (SELECT id, (SELECT max(seq) FROM ${EVENTS} WHERE session_id = id) AS last FROM ids)
       SELECT json_group_array(json_array(id, last, ${this.#generationOf('id')}, ${this.#markOf('id', 'last')})) AS ends
       FROM lasts WHERE id IS NOT NULL`,
    );
    const rows = JSON.parse(String(ends)) as [string, number, unknown, unknown][];
    return new Map(
      rows.map(([id, seq, generation, mark]) => [String(id), cursorOf({ generation, mark }, seq, seq + 1)]),
    );
  }

  /**
   * The sessions that have gained rows since the table ended at `from`, and where it ends now. No sessions where that
   * cannot be told, because rows have gone since.
   */
  appendedSince(from: string | undefined): { mark: string; sessionIds: string[] | undefined } {
    const rowAt = (rowid: string): string =>
      `(SELECT json_array(rowid, ${this.#markOf('e.session_id', 'e.seq')}) FROM ${EVENTS} e WHERE rowid = ${rowid})`;
    const [rowid = Number.MAX_SAFE_INTEGER] = JSON.parse(from ?? '[]') as number[];
    const [{ before, end, ids } = {}] = this.#database.all(
      `SELECT ${rowAt('?1')} AS before, ${rowAt(`(SELECT max(rowid) FROM ${EVENTS})`)} AS "end",
         (SELECT json_group_array(DISTINCT session_id) FROM ${EVENTS} NOT INDEXED WHERE rowid > ?1) AS ids`,
      rowid,
    );
    return {
      mark: asText(end) ?? '[]',
      sessionIds: before === from ? (JSON.parse(String(ids)) as string[]) : undefined,
    };
  }

  /** Whether the rows up to the cursor are known to be those that it was made from. `page` checks the last of them. */
  countsUpTo(sessionId: string, { generation, seq, count }: RowCursor): boolean {
    const sql = `SELECT count(*) AS count FROM ${EVENTS} WHERE session_id = ? AND seq <= ?`;
    return generation !== undefined && this.#database.all(sql, sessionId, seq)[0]?.count === count;
  }

  /** The rows after the cursor, as of one moment. Undefined if the cursor is no longer valid. */
  page(sessionId: string, from: RowCursor | undefined): Page | undefined {
    const following = 'session_id = ?1 AND seq > ?2';
    // One row for the whole page: fetching a row costs the drivers more than scanning it costs us.
    const [page = {}] = this.#database.all(
      `SELECT *, ${this.#generationOf('?1')} AS generation, ${this.#markOf('?1', '?2')} AS before,
         ${this.#markOf('?1', 'page.last')} AS mark
       FROM (SELECT CAST(group_concat(iif(${this.#size} <= ${MAX_PAGED_ROW_BYTES}, ${this.#stored}, NULL), '') AS BLOB) AS bytes,
           json_group_array(seq) AS seqs, json_group_array(${this.#size}) AS sizes, max(seq) AS last
         FROM ${EVENTS} WHERE ${following} AND seq <= (SELECT max(seq)
           FROM (SELECT seq FROM ${EVENTS} WHERE ${following} ORDER BY seq LIMIT ${PAGE_ROWS}))) page`,
      sessionId,
      from?.seq ?? -1,
    );
    if (from && (asText(page.generation) !== from.generation || markOf(page.before) !== from.mark)) return undefined;
    const rows = rowsOf(page);
    const cursor = rows.length === 0 ? from : cursorOf(page, rows.at(-1)!.seq, (from?.count ?? 0) + rows.length);
    return { rows, cursor, isLast: rows.length < PAGE_ROWS };
  }

  /** A large row of a page. Undefined if the session has been rewritten or moved since. */
  fetch(sessionId: string, seq: number, generation: string | undefined): Buffer | undefined {
    const [row] = this.#database.all(
      `SELECT ${this.#bytes} AS bytes, ${this.#generationOf('?1')} AS generation
       FROM ${EVENTS} WHERE session_id = ?1 AND seq = ?2`,
      sessionId,
      seq,
    );
    return asText(row?.generation) === generation ? asBytes(row?.bytes) : undefined;
  }

  #generationOf(sessionId: string): string {
    if (!this.#database.has(WATERMARKS, 'session_id', 'generation')) return 'NULL';
    return `(SELECT CAST(generation AS TEXT) FROM ${WATERMARKS} w WHERE w.session_id = ${sessionId})`;
  }

  /** An entry's id and time are at the start of its text, and a frame's checksum is at its end. */
  #markOf(sessionId: string, seq: string): string {
    const ends = `hex(substr(${this.#bytes}, 1, 128)) || hex(substr(${this.#bytes}, -32))`;
    return `(SELECT ifnull(${this.#size}, 0) || ${ends} FROM ${EVENTS} m WHERE m.session_id = ${sessionId} AND m.seq = ${seq})`;
  }
}

export function asBytes(value: unknown): Buffer | undefined {
  return Buffer.isBuffer(value) ? value : undefined;
}

function rowsOf(page: JsonObject): Row[] {
  const joined = asBytes(page.bytes) ?? Buffer.alloc(0);
  const sizes = JSON.parse(String(page.sizes)) as (number | null)[];
  let end = 0;
  const rows = (JSON.parse(String(page.seqs)) as number[]).map((seq, at): Row => {
    const size = sizes[at] ?? undefined;
    if (size === undefined) return { seq, bytes: undefined };
    return { seq, bytes: size > MAX_PAGED_ROW_BYTES ? 'large' : joined.subarray(end, (end += size)) };
  });
  // SQLite promises no order within an aggregate, only that all of them see the same one.
  return rows.sort((a, b) => a.seq - b.seq);
}

function cursorOf({ generation, mark }: JsonObject, seq: number, count: number): RowCursor {
  return { generation: asText(generation), seq, count, mark: markOf(mark) };
}

function markOf(text: unknown): number {
  return hashText(asText(text) ?? '');
}
