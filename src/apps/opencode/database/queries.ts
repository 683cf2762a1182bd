// What the listing and the reader both ask of a database. No query names the tables that hold logins.
import type { Database } from '../../../index.js';

/** Only a prompt grows larger than this, by the diffs that are added to it once it is answered. */
const MAX_PARSED_BYTES = 256 * 1024;

/** Gives each row of a query as a list. They come as one, since fetching a row costs the drivers more than parsing it. */
export function rowsOf<Row>(database: Database, columns: string, from: string, ...values: (string | number)[]): Row[] {
  const [row] = database.all(`SELECT json_group_array(json_array(${columns})) AS list FROM ${from}`, ...values);
  return JSON.parse(String(row?.list)) as Row[];
}

/** SQL for a field of a row's `data`. It is NULL where that is damaged. */
export function fieldOf(row: string, path: string): string {
  const isReadable = `octet_length(${row}.data) <= ${MAX_PARSED_BYTES} AND json_valid(${row}.data)`;
  return `CASE WHEN ${isReadable} THEN json_extract(${row}.data, '$.${path}') END`;
}

/** A session's messages from its last reply on, which are the ones that OpenCode changes in place. */
function latestMessages(sessionId: string): string {
  return `m.session_id = ${sessionId} AND m.time_created >= ifnull((SELECT r.time_created FROM message r
    WHERE r.session_id = ${sessionId} AND ${fieldOf('r', 'role')} = 'assistant' ORDER BY r.time_created DESC LIMIT 1), 0)`;
}

/** When a session's latest rows were last written, followed by sums that differ whenever those rows do. */
export type Activity = [lastWrite: number | null, ...sums: unknown[]];

export function activityOf(sessionId: string): string {
  return `json((SELECT json_array(max(max(m.time_updated, ifnull(p.time_updated, 0))), count(p.id), max(m.time_created),
      total(m.time_updated % 1e9 + octet_length(m.data)), total(p.time_updated % 1e9 + octet_length(p.data)))
    FROM message m LEFT JOIN part p ON p.message_id = m.id WHERE ${latestMessages(sessionId)}))`;
}

/** The time of the rows that were added last. */
export function newestWriteIn(database: Database): number {
  const timeIn = (table: string): string =>
    `ifnull((SELECT time_updated FROM ${table} ORDER BY rowid DESC LIMIT 1), 0)`;
  return Number(database.all(`SELECT max(${timeIn('message')}, ${timeIn('part')}) AS time`)[0]?.time);
}

export function hasEvents(database: Database): boolean {
  return database.has('event', 'aggregate_id', 'seq', 'type', 'data');
}
