// An undo deletes messages that were paid for. Releases that log events still have them there.
import type { Database } from '../../../index.js';
import { byKey, endOf, MESSAGE_START, PART_START, type Key, type StoredMessage } from '../steps.js';
import { fieldOf, hasEvents, rowsOf } from './queries.js';

export type UndoneMessage = StoredMessage & { lines: string };

const REMOVALS = "event WHERE aggregate_id = ?1 AND type = 'message.removed.1'";

/** The number of the event that last removed a message, or 0. */
export function lastUndoIn(database: Database, sessionId: string): number {
  return hasEvents(database) ? Number(database.all(`SELECT max(seq) AS seq FROM ${REMOVALS}`, sessionId)[0]?.seq) : 0;
}

export function undoneMessages(database: Database, sessionId: string, after: Key): UndoneMessage[] {
  const removed = rowsOf<[string | null]>(database, fieldOf('event', 'messageID'), REMOVALS, sessionId).flat();
  const infos = lastVersions(database, sessionId, 'message.updated.1', 'info', 'id', removed, 0).filter(
    ({ id, created }) => byKey([created, id], after) > 0 && !isStored(database, id),
  );
  if (infos.length === 0) return [];
  const first = infos.reduce((least, { firstSeq }) => Math.min(least, firstSeq), Infinity);
  const parts = lastVersions(database, sessionId, 'message.part.updated.1', 'part', 'messageID', removed, first);
  return infos.map(({ id, created, role, json }) => {
    const own = parts.filter(({ messageId }) => messageId === id).map((part) => `${PART_START}${part.json}}\n`);
    const lines = `${MESSAGE_START}${json}}\n${own.join('')}${endOf([created, id], { isUndone: true })}`;
    const isReply = role === 'assistant';
    return { key: [created, id], size: lines.length, isReply, isOpen: false, mark: '', isUndone: true, lines };
  });
}

interface Version {
  id: string;
  messageId: string;
  created: number;
  role: string | null;
  firstSeq: number;
  json: string;
}

/** By id: each record that events of this type hold under this key for one of these messages, as it was last written. */
function lastVersions(
  database: Database,
  sessionId: string,
  type: string,
  key: string,
  messageKey: string,
  messageIds: unknown[],
  firstSeq: number,
): Version[] {
  const sql = `SELECT found.*, ifnull(data ->> '$.${key}.time.created', 0) AS created, data ->> '$.${key}.role' AS role,
      json_remove(data -> '$.${key}', '$.summary.diffs') AS json
    FROM (SELECT data ->> '$.${key}.id' AS id, data ->> '$.${key}.${messageKey}' AS messageId,
        min(seq) AS firstSeq, max(seq) AS lastSeq
      FROM event WHERE aggregate_id = ?1 AND type = '${type}' AND seq BETWEEN ?3 AND (SELECT max(seq) FROM ${REMOVALS})
        AND iif(json_valid(data), data ->> '$.${key}.${messageKey}', NULL) IN (SELECT value FROM json_each(?2))
      GROUP BY 1) found
    CROSS JOIN event ON aggregate_id = ?1 AND seq = lastSeq ORDER BY found.id`;
  return database.all(sql, sessionId, JSON.stringify(messageIds), firstSeq) as unknown as Version[];
}

function isStored(database: Database, id: string): boolean {
  return database.all('SELECT 1 FROM message WHERE id = ?', id).length > 0;
}
