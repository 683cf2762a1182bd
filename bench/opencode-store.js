// Writes sessions as OpenCode does: as a list of changes, each of which stores one record or stores it again.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

const Driver = process.getBuiltinModule('node:sqlite')?.DatabaseSync ?? createRequire(import.meta.url)('libsql');

export const tokens = (input, output, read = 0, write = 0, reasoning = 0) => ({
  total: input + output + read + write + reasoning,
  input,
  output,
  reasoning,
  cache: { write, read },
});

export class OpenCodeSession {
  /** Each is `{type, record, time}`, where the type is `session`, `message`, `part` or `removed`. */
  changes = [];
  /** As they stand: each `{info, parts}`. */
  messages = [];
  #count = 0;

  constructor(
    id,
    { time = Date.UTC(2026, 5, 1), providerID = 'anthropic', modelID = 'claude-sonnet-4-5', ...info } = {},
  ) {
    Object.assign(this, { id, time, model: { providerID, modelID } });
    const title = `New session - ${new Date(time).toISOString()}`;
    this.update({ id, directory: '/home/gardener/plot', title, version: '1.19.5', time: { created: time }, ...info });
  }

  update(fields) {
    this.info = { ...this.info, ...fields, time: { ...this.info?.time, ...fields.time, updated: this.time } };
    return this.#store('session', this.info);
  }

  wait(seconds) {
    this.time += seconds * 1000;
    return this;
  }

  /** Each is a text, or a part. */
  prompt(...parts) {
    this.message({ role: 'user', agent: 'build', model: this.model });
    for (const part of parts) this.part(typeof part === 'string' ? { type: 'text', text: part } : part);
    return this.update({});
  }

  /** Begins a reply, which `finish` or `complete` ends. */
  reply(fields) {
    const parentID = this.messages.findLast(({ info }) => info.role === 'user')?.info.id;
    const where = { mode: 'build', agent: 'build', path: { cwd: this.info.directory, root: '/' } };
    return this.message({
      parentID,
      role: 'assistant',
      ...where,
      cost: 0,
      tokens: tokens(0, 0),
      ...this.model,
      ...fields,
    });
  }

  start(fields) {
    return this.reply(fields).part({ type: 'step-start' });
  }

  say(text, type = 'text') {
    const start = this.time;
    return this.part({ type, text: '', time: { start } }).revise({ text, time: { start, end: this.time } });
  }

  call(tool, input) {
    this.part({ type: 'tool', tool, callID: this.#nextId('toolu'), state: { status: 'pending', input: {}, raw: '' } });
    return this.revise({ state: { status: 'running', input, time: { start: this.time } } });
  }

  /** Of the last call: its `output` and `metadata`, or its `error`. */
  result(fields) {
    const { input, time } = this.messages.at(-1).parts.at(-1).state;
    const status = fields.error ? 'error' : 'completed';
    return this.revise({ state: { status, input, ...fields, time: { ...time, end: this.time } } });
  }

  /** Ends a request, and not its message. */
  step(counts, cost = 0) {
    const finish = this.messages.at(-1).parts.at(-1).type === 'tool' ? 'tool-calls' : 'stop';
    return this.part({ reason: finish, type: 'step-finish', tokens: counts, cost }).amend({
      tokens: counts,
      cost,
      finish,
    });
  }

  complete(fields) {
    return this.amend({ ...fields, time: { ...this.messages.at(-1).info.time, completed: this.time } });
  }

  finish(counts, cost) {
    return this.step(counts, cost).complete();
  }

  answer(text, counts, cost) {
    return this.start().say(text).finish(counts, cost);
  }

  /** Deletes the last turn. */
  undo() {
    const start = this.messages.findLastIndex(({ info }) => info.role === 'user');
    for (const { info } of this.messages.splice(start)) this.#store('removed', info);
    return this;
  }

  fork(id, options) {
    const { directory, title, version } = this.info;
    const own = { directory, title: `${title} (fork #1)`, version, time: this.time + 60_000 };
    const fork = new OpenCodeSession(id, { ...own, ...this.model, ...options });
    for (const { info, parts } of this.messages) {
      fork.message(info);
      for (const part of parts) fork.part(part);
    }
    return fork;
  }

  message(fields) {
    const info = { time: { created: this.time }, ...fields, id: this.#nextId('msg'), sessionID: this.id };
    this.messages.push({ info, parts: [] });
    return this.#store('message', info);
  }

  amend(fields, message = this.messages.at(-1)) {
    return this.#store('message', (message.info = { ...message.info, ...fields }));
  }

  part(fields) {
    const { info, parts } = this.messages.at(-1);
    parts.push({ ...fields, id: this.#nextId('prt'), sessionID: this.id, messageID: info.id });
    return this.#store('part', parts.at(-1));
  }

  revise(fields) {
    const { parts } = this.messages.at(-1);
    parts.push({ ...parts.pop(), ...fields });
    return this.#store('part', parts.at(-1));
  }

  #nextId(prefix) {
    return `${prefix}_${this.time.toString(16)}${String(this.#count++).padStart(6, '0')}${this.id.slice(-9)}`;
  }

  #store(type, record) {
    this.changes.push({ type, record, time: this.time });
    this.time += 10;
    return this;
  }
}

const TIMES = 'time_created INTEGER NOT NULL, time_updated INTEGER NOT NULL';
const TABLES = `
  CREATE TABLE session (id TEXT PRIMARY KEY, project_id TEXT, parent_id TEXT, directory TEXT, title TEXT, version TEXT,
    ${TIMES}, time_archived INTEGER);
  CREATE TABLE message (id TEXT PRIMARY KEY, session_id TEXT NOT NULL, ${TIMES}, data TEXT NOT NULL);
  CREATE TABLE part (id TEXT PRIMARY KEY, message_id TEXT NOT NULL, session_id TEXT NOT NULL, ${TIMES}, data TEXT NOT NULL);
  CREATE INDEX part_session_idx ON part (session_id);`;
const LAYOUTS = {
  first: `${TABLES}
    CREATE INDEX message_session_idx ON message (session_id);
    CREATE INDEX part_message_idx ON part (message_id);`,
  events: `${TABLES}
    CREATE INDEX message_session_time_created_id_idx ON message (session_id, time_created, id);
    CREATE INDEX part_message_id_id_idx ON part (message_id, id);
    CREATE TABLE session_message (id TEXT PRIMARY KEY, session_id TEXT, type TEXT, seq INTEGER, ${TIMES}, data TEXT);
    CREATE TABLE event (id TEXT PRIMARY KEY, aggregate_id TEXT, seq INTEGER, type TEXT, data TEXT);
    CREATE UNIQUE INDEX event_aggregate_seq_idx ON event (aggregate_id, seq);
    CREATE INDEX event_aggregate_type_seq_idx ON event (aggregate_id, type, seq);`,
};
const EVENTS = {
  session: (info) => ['session.updated.1', { info }],
  message: (info) => ['message.updated.1', { info }],
  part: (part) => ['message.part.updated.1', { part }],
  removed: ({ id }) => ['message.removed.1', { messageID: id }],
};

/** Applies changes to a database, in one transaction. A new one has the `first` layout, or today's with `events`. */
export function writeDatabase(file, changes, layout = 'events') {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  const isNew = !fs.existsSync(file);
  const database = new Driver(file);
  const statements = new Map();
  const run = (sql, ...values) =>
    (statements.get(sql) ?? statements.set(sql, database.prepare(sql)).get(sql)).run(...values);
  const again = 'ON CONFLICT (id) DO UPDATE SET time_updated = excluded.time_updated, data = excluded.data';
  database.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; BEGIN; ${isNew ? LAYOUTS[layout] : ''}`);
  for (const { type, record, time } of changes) {
    const { id, sessionID = id, messageID, ...data } = record;
    if (type === 'session') {
      const {
        parentID = null,
        directory,
        title,
        version,
        time: { created, archived = null },
      } = data;
      const values = [id, 'global', parentID, directory, title, version, created, time, archived];
      run('REPLACE INTO session VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)', ...values);
    } else if (type === 'message') {
      run(
        `INSERT INTO message VALUES (?, ?, ?, ?, ?) ${again}`,
        id,
        sessionID,
        data.time.created,
        time,
        JSON.stringify(data),
      );
    } else if (type === 'part') {
      run(
        `INSERT INTO part VALUES (?, ?, ?, ?, ?, ?) ${again}`,
        id,
        messageID,
        sessionID,
        time,
        time,
        JSON.stringify(data),
      );
    } else {
      run('DELETE FROM message WHERE id = ?', id);
      run('DELETE FROM part WHERE message_id = ?', id);
    }
    if (layout !== 'events') continue;
    const [name, event] = EVENTS[type](record);
    const logged = `INSERT INTO event SELECT 'evt_' || ?1 || next, ?1, next, ?2, ?3
      FROM (SELECT ifnull(max(seq) + 1, 0) AS next FROM event WHERE aggregate_id = ?1)`;
    run(logged, sessionID, name, JSON.stringify({ sessionID, ...event }));
  }
  database.exec('COMMIT');
  database.close();
}

export function runSql(file, sql) {
  const database = new Driver(file);
  database.exec(sql);
  database.close();
}

const FILES = {
  storage: {
    session: ({ id }) => `storage/session/global/${id}`,
    message: ({ id, sessionID }) => `storage/message/${sessionID}/${id}`,
    part: ({ id, messageID }) => `storage/part/${messageID}/${id}`,
  },
  project: {
    session: ({ id }) => `project/plot/storage/session/info/${id}`,
    message: ({ id, sessionID }) => `project/plot/storage/session/message/${sessionID}/${id}`,
    part: ({ id, sessionID, messageID }) => `project/plot/storage/session/part/${sessionID}/${messageID}/${id}`,
  },
};

/** Applies changes to the JSON files of a data folder, in the layout `storage` or the older `project`. */
export function writeFiles(folder, changes, layout = 'storage') {
  for (const { type, record } of changes) {
    const file = path.join(folder, `${FILES[layout][type === 'removed' ? 'message' : type](record)}.json`);
    const stored = type === 'session' && layout === 'project' ? { ...record, directory: undefined } : record;
    fs.mkdirSync(path.dirname(file), { recursive: true });
    if (type === 'removed') fs.rmSync(file);
    else fs.writeFileSync(file, JSON.stringify(stored, null, 2));
  }
}
