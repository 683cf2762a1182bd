// What the listing and the reader both ask of a database. No query names the tables that hold logins.
import type { Database } from '../../../index.js';

/** Only a prompt grows larger than this, by the diffs that are added to it once it is answered. */
const MAX_PARSED_BYTES = 256 * 1024;
/** Behind more than these, the last reply is not looked for, and all messages count as the latest. */
const MAX_QUEUED_PROMPTS = 16;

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

/** When a session's latest rows were last written, followed by sums that differ whenever those rows do. */
export type Activity = [lastWrite: number | null, ...sums: unknown[]];

/** SQL for that of the messages from the session's last reply on, which are those that OpenCode changes in place. */
export function activityOf(sessionId: string): string {
  const latest = `SELECT rowid AS place FROM message WHERE session_id = ${sessionId}
    ORDER BY time_created DESC LIMIT ${MAX_QUEUED_PROMPTS}`;
  const lastReply = `SELECT r.time_created FROM (${latest}) CROSS JOIN message r ON r.rowid = place
    WHERE ${fieldOf('r', 'role')} = 'assistant' LIMIT 1`;
  // The LIMIT has it looked up once, and not for each message.
  return `json((SELECT json_array(max(max(m.time_updated, ifnull(p.time_updated, 0))), count(p.id), max(m.time_created),
      sum(m.time_updated % 1000000000 + octet_length(m.data)), sum(p.time_updated % 1000000000 + octet_length(p.data)))
    FROM (SELECT ifnull((${lastReply}), 0) AS since LIMIT 1)
    CROSS JOIN message m ON m.session_id = ${sessionId} AND m.time_created >= since
    LEFT JOIN part p ON p.message_id = m.id))`;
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
