// The table of `session-store.db` that has a row for each request.
import type { Database } from '../../index.js';

export const DATABASE = 'session-store.db';
const TABLE = 'assistant_usage_events';
const REQUIRED = ['id', 'session_id', 'model', 'input_tokens', 'output_tokens', 'created_at'];
const OPTIONAL = ['cache_read_tokens', 'cache_write_tokens', 'total_nano_aiu', 'parent_tool_call_id', 'initiator'];
/** The column's default is in UTC too, but does not say so. */
const TIME = "strftime('%Y-%m-%dT%H:%M:%fZ', created_at)";

export interface RowIndex {
  /** By session, a text that differs whenever its rows do. */
  stamps: Record<string, string>;
  /** Differs whenever any session's rows are deleted, which its forks must notice. */
  deleted: number;
}

/** Null for the releases that had no such table. */
export function indexRows(database: Database): RowIndex | null {
  if (!database.has(TABLE)) return null;
  const lacking = REQUIRED.filter((column) => !database.has(TABLE, column));
  if (lacking.length > 0)
    throw new Error(`it has a layout that this release does not know: ${TABLE} lacks ${lacking.join(', ')}`);
  const sessions = database.all(`SELECT session_id, count(*) AS count, max(id) AS last FROM ${TABLE} GROUP BY 1`);
  const stamps = sessions.map(({ session_id: id, count, last }) => [id, `${Number(count)} ${Number(last)}`]);
  const [{ last } = {}] = database.has('sqlite_sequence')
    ? database.all('SELECT seq AS last FROM sqlite_sequence WHERE name = ?', TABLE)
    : [];
  const deleted = sessions.reduce((rest, { count }) => rest - Number(count), Number(last ?? 0));
  return { stamps: Object.fromEntries(stamps) as Record<string, string>, deleted: Math.max(0, deleted) };
}

export interface Rows {
  /** A JSON object for each, with commas between them, in the names that the log's own records use. */
  json: string | undefined;
  lastId: number;
}

/** A session's rows after an id. With `copiedAt`, those that a fork made at that time may have copied the replies of. */
export function readRows(database: Database, sessionId: string, afterId: number, copiedAt?: string): Rows {
  const [{ json, lastId } = {}] = database.all(
    `SELECT max(id) AS lastId, group_concat(json_object(
       'time', time, 'model', model, 'inputTokens', input_tokens, 'outputTokens', output_tokens,
       'cacheReadTokens', cache_read_tokens, 'cacheWriteTokens', cache_write_tokens,
       'copilotUsage', json_object('totalNanoAiu', total_nano_aiu), 'parentToolCallId', parent_tool_call_id,
       'initiator', initiator, 'isCopied', json('${copiedAt !== undefined}'))) AS json
     FROM (SELECT ${database.pick(TABLE, ...REQUIRED, ...OPTIONAL)}, ${TIME} AS time FROM ${TABLE}
       WHERE session_id = ? AND id > ? ORDER BY id)
     WHERE coalesce(time, '') <= ?`,
    sessionId,
    afterId,
    copiedAt ?? '9',
  );
  return { json: typeof json === 'string' ? json : undefined, lastId: Number(lastId ?? afterId) };
}

/** Those of the sessions that have any rows. */
export function withAnyRows(database: Database, sessionIds: string[]): string[] {
  return sessionIds.filter((id) => database.all(`SELECT 1 FROM ${TABLE} WHERE session_id = ? LIMIT 1`, id).length > 0);
}
