// The sessions of a database. For each it looks only at the indexes and at the latest rows, however long the session is.
import type { Database } from '../../../index.js';
import { originsOf, type Beginning } from '../forks.js';
import { activityOf, hasEvents, newestWriteIn, rowsOf, type Activity } from './queries.js';

export interface ListedSession {
  id: string;
  /** Differs whenever the session does. */
  revision: string;
  lastWrite: number;
  /** Of its latest entry. A migration keeps this, where it writes every row anew. */
  time: number;
  size: number;
  parentId?: string | undefined;
  origin?: string | undefined;
  isArchived: boolean;
}

export interface DatabaseListing {
  sessions: ListedSession[];
  newest: number;
  /** How many sessions have replies somewhere other than in `message`. */
  unread: number;
}

type Row = [
  id: string,
  created: number,
  updated: number,
  parentId: string | null,
  archived: number | null,
  firstMessage: number | null,
  messages: number,
  activity: Activity,
];

const ROW_COLUMNS = ['id', 'time_created', 'time_updated'];
/** With its parts, in real sessions. */
const MESSAGE_BYTES = 8 * 1024;
/** Rows that change in place belong to the messages that were added last. */
const RECENT_MESSAGES = 32;

export function listSessions(database: Database): DatabaseListing {
  const isKnown =
    database.has('session', ...ROW_COLUMNS) &&
    database.has('message', ...ROW_COLUMNS, 'session_id', 'data') &&
    database.has('part', ...ROW_COLUMNS, 'message_id', 'data');
  if (!isKnown) {
    const tables = database.all("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name NOT LIKE '%migration%'");
    if (tables.length === 0) return { sessions: [], newest: 0, unread: 0 };
    throw new Error('its layout is unknown to this clawparse. Upgrade clawparse');
  }
  const rows = sessionRows(database, '');
  const origins = originsOf(
    rows.map(([id, created, , , , firstMessage]) => ({ id, created, firstMessage: firstMessage ?? undefined })),
    (id, fork) => holdsLastCopy(database, id, fork),
  );
  const sessions = rows.map((row): ListedSession => {
    const [id, , updated, parentId, archived, , messages, [lastWrite, , lastMessage]] = row;
    return {
      id,
      revision: revisionOf(row),
      lastWrite: lastWrite ?? updated,
      time: Math.max(updated, Number(lastMessage)),
      size: messages * MESSAGE_BYTES,
      parentId: parentId ?? undefined,
      origin: origins.get(id),
      isArchived: Boolean(archived),
    };
  });
  return { sessions, newest: newestWriteIn(database), unread: countUnread(database) };
}

/** The mark holds the last message's rowid, and the revisions of the sessions that were being written. */
export function changesSince(database: Database, mark?: string): { mark: string; sessionIds: string[] | undefined } {
  const [before, known] = JSON.parse(mark ?? '[]') as [number?, Record<string, string>?];
  const last = Number(database.all('SELECT max(rowid) AS last FROM message')[0]?.last);
  const first = Math.min(before ?? last, last) - RECENT_MESSAGES;
  const rows = sessionRows(
    database,
    'WHERE s.id IN (SELECT session_id FROM message NOT INDEXED WHERE rowid > ?)',
    first,
  );
  const revisions = Object.fromEntries(rows.map((row) => [row[0], revisionOf(row)]));
  return {
    mark: JSON.stringify([last, revisions]),
    sessionIds: known && Object.keys(revisions).filter((id) => revisions[id] !== known[id]),
  };
}

function sessionRows(database: Database, where: string, ...values: number[]): Row[] {
  const optional = (column: string): string => (database.has('session', column) ? `s.${column}` : 'NULL');
  const columns = [
    's.id, s.time_created, s.time_updated',
    optional('parent_id'),
    optional('time_archived'),
    '(SELECT min(time_created) FROM message WHERE session_id = s.id)',
    '(SELECT count(*) FROM message WHERE session_id = s.id)',
    activityOf('s.id'),
    // The rest only make the revision. A release that logs events logs one for every change.
    optional('title'),
    optional('directory'),
    hasEvents(database) ? '(SELECT max(seq) FROM event WHERE aggregate_id = s.id)' : 'NULL',
  ];
  return rowsOf(database, columns.join(), `session s ${where}`, ...values);
}

function revisionOf(row: Row): string {
  return row.slice(1).join();
}

function holdsLastCopy(database: Database, id: string, fork: Beginning): boolean {
  const sql = `SELECT 1 FROM message WHERE session_id = ? AND time_created =
    (SELECT max(time_created) FROM message WHERE session_id = ? AND time_created < ?) LIMIT 1`;
  return database.all(sql, id, fork.id, fork.created).length > 0;
}

/** OpenCode is moving its messages to `session_message`. Some releases write both, and then `message` has them all. */
function countUnread(database: Database): number {
  const parts: string[] = [];
  if (database.has('session_message', 'session_id', 'type', 'time_created')) {
    parts.push(`SELECT session_id FROM (SELECT session_id FROM session_message
        WHERE type = 'assistant' GROUP BY session_id) moved
      WHERE (SELECT max(time_created) FROM session_message WHERE session_id = moved.session_id AND type = 'assistant')
        > ifnull((SELECT max(time_updated) FROM message WHERE session_id = moved.session_id), 0)`);
  }
  if (database.has('session', 'tokens_output')) {
    parts.push(`SELECT id FROM session s
      WHERE tokens_output > 0 AND NOT EXISTS (SELECT 1 FROM message WHERE session_id = s.id)`);
  }
  return parts.length && Number(database.all(`SELECT count(*) AS count FROM (${parts.join(' UNION ')})`)[0]?.count);
}
