// A session's rows.
import type { Database, SourceOptions, SourceStep } from '../../../index.js';
import { writtenAt } from '../disk.js';
import type { SessionSource } from '../readers.js';
import {
  byKey,
  END_START,
  headerOf,
  MESSAGE_START,
  PART_START,
  stepsOf,
  type Cursor,
  type Key,
  type StoredMessage,
  type StoredSession,
} from '../steps.js';
import { idleMsOf } from '../waiting.js';
import { activityOf, fieldOf, newestWriteIn, rowsOf, type Activity } from './queries.js';
import { lastUndoIn, undoneMessages } from './undone.js';

/** One that was undone has no rows, and brings its lines. */
type Message = StoredMessage & { lines?: string };

type Row = [created: number, id: string, state: 'open' | 'done' | null, mark: string];

/** The bytes of a message and its parts, and a sum of the parts' times. */
const MARK = `(SELECT (ifnull(octet_length(m.data), 0) + ifnull(sum(octet_length(data)), 0)) || ' ' ||
  ifnull(sum(time_updated % 1000000000), 0) FROM part WHERE message_id = m.id)`;

/** OpenCode ends the reply that holds a user's command, or a command's sub-agent, just before it ends the tool. */
const HAS_RUNNING_TOOL = `EXISTS (SELECT 1 FROM part WHERE message_id = m.id AND instr(data, '"status":"running"')
  AND ${fieldOf('part', 'state.status')} = 'running')`;
const STATE = `CASE WHEN ${fieldOf('m', 'role')} = 'assistant' THEN iif(m.data ->> '$.time.completed' IS NULL
  OR (m.data ->> '$.tokens.output' = 0 AND ${HAS_RUNNING_TOOL}), 'open', 'done') END`;

/**
 * The lines of a list of messages as one value. SQLite gives an aggregate its rows in the order of their subquery. The
 * brackets keep the parts, which are most of the bytes, from being copied for each piece.
 */
const PAGE = `SELECT CAST(group_concat(
    ('${MESSAGE_START}' || ifnull(m.data, '')) ||
    ifnull('}\n${PART_START}' || (SELECT group_concat(data, '}\n${PART_START}')
      FROM (SELECT data FROM part WHERE message_id = m.id ORDER BY id)), '') ||
    ('}\n${END_START}' || json_quote(m.id) || ',"created":' || json_quote(m.time_created) || ?2), '') AS BLOB) AS lines
  FROM json_each(?1) page CROSS JOIN message m ON m.id = page.value`;

export function readRows(
  database: Database,
  source: SessionSource,
  options: SourceOptions<Cursor>,
): Iterable<SourceStep<Cursor>> {
  return stepsOf(new SessionRows(database, source), options);
}

class SessionRows implements StoredSession<Message> {
  readonly header: string;
  readonly started: number;
  readonly generation: number;
  readonly #database: Database;
  readonly #path: string;
  readonly #id: string;

  constructor(database: Database, { path, sessionId: id = '', origin }: SessionSource) {
    const columns = database.pick('session', 'time_created', 'parent_id', 'directory', 'title', 'version');
    const [row] = database.all(`SELECT ${columns} FROM session WHERE id = ?`, id);
    if (!row) throw Object.assign(new Error('the session was deleted'), { code: 'ENOENT' });
    const { time_created: created, parent_id: parentID, directory, title, version } = row;
    this.header = headerOf({ id, time: { created }, parentID, directory, title, version }, origin);
    this.started = Number(created);
    this.generation = lastUndoIn(database, id);
    this.#database = database;
    this.#path = path;
    this.#id = id;
  }

  messagesAfter(after: Key = [-Number.MAX_SAFE_INTEGER, '']): Message[] {
    const rows = rowsOf<Row>(
      this.#database,
      `m.time_created, m.id, ${STATE}, ${MARK}`,
      'message m WHERE m.session_id = ? AND (m.time_created, m.id) > (?, ?)',
      this.#id,
      ...after,
    );
    const messages = rows.map(([created, id, state, mark]): Message => {
      const size = Number.parseInt(mark, 10);
      return { key: [created, id], size, isReply: state !== null, isOpen: state === 'open', mark };
    });
    if (this.generation > 0) messages.push(...undoneMessages(this.#database, this.#id, after));
    return messages.sort((a, b) => byKey(a.key, b.key));
  }

  countUpTo(key: Key): number {
    const sql = 'SELECT count(*) AS count FROM message WHERE session_id = ? AND (time_created, id) <= (?, ?)';
    return Number(this.#database.all(sql, this.#id, ...key)[0]?.count);
  }

  markOf(id: string): string | undefined {
    return this.#database.all(`SELECT ${MARK} AS mark FROM message m WHERE id = ?`, id)[0]?.mark as string | undefined;
  }

  linesOf(messages: Message[], late: string[]): Buffer {
    if (!messages.some(({ key, lines }) => lines !== undefined || late.includes(key[1])))
      return this.#fetch(messages, false);
    const each = messages.map((message) =>
      message.lines === undefined ? this.#fetch([message], late.includes(message.key[1])) : Buffer.from(message.lines),
    );
    return Buffer.concat(each);
  }

  idleMs(): number {
    const [[[lastWrite]]] = rowsOf(this.#database, activityOf('?1'), '(SELECT 1)', this.#id) as [[Activity]];
    return idleMsOf(lastWrite ?? 0, newestWriteIn(this.#database), writtenAt(this.#path));
  }

  #fetch(messages: Message[], isLate: boolean): Buffer {
    const [page] = this.#database.all(
      PAGE,
      JSON.stringify(messages.map(({ key }) => key[1])),
      isLate ? ',"isLate":true}\n' : '}\n',
    );
    return (page?.lines as Buffer | null) ?? Buffer.alloc(0);
  }
}
