// A writer of Copilot CLI's logs and of its table of usage, for the benchmark, the fuzzer and the tests.
// `tokens` is `[input, output, cacheRead, cacheWrite, nanoCredits]`, where the input excludes the cache.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';

const Driver = process.getBuiltinModule('node:sqlite')?.DatabaseSync ?? createRequire(import.meta.url)('libsql');

/** What each release stores. `size` and `agents` are fields of its shutdown. */
export const RELEASES = {
  '0.0.400': {},
  '1.0.20': { shutdown: true, output: true },
  '1.0.60': { shutdown: true, output: true, model: true },
  '1.0.64': { shutdown: true, output: true, model: true, size: true },
  '1.0.70': { shutdown: true, output: true, model: true, size: true, carriesOn: true, rows: true },
  '1.0.83': { shutdown: true, model: true, size: true, agents: true, carriesOn: true, rows: true },
  '1.0.102': { shutdown: true, model: true, size: true, agents: true, carriesOn: true, rows: true, records: true },
};

const stored = ([input, output, cacheRead = 0, cacheWrite = 0]) => ({
  inputTokens: input + cacheRead + cacheWrite,
  outputTokens: output,
  cacheReadTokens: cacheRead,
  cacheWriteTokens: cacheWrite,
});

export class CopilotLog {
  lines = [];
  rows = [];
  /** By model, the requests and then the tokens that the next shutdown will have. */
  #totals = {};
  #lastTotals = {};
  #compactions = [];
  #responseId;

  constructor(id, { release = '1.0.102', time = Date.UTC(2026, 2, 1), cwd = '/home/ada/garden' } = {}) {
    Object.assign(this, { id, time, cwd, model: 'claude-test-1', writes: RELEASES[release] });
    const startTime = new Date(time).toISOString();
    this.add('session.start', { sessionId: id, version: 1, copilotVersion: release, startTime, context: { cwd } });
  }

  get path() {
    return `session-state/${this.id}/events.jsonl`;
  }

  /** Each line is a tenth of a second after the last. */
  add(type, data = {}) {
    const timestamp = new Date((this.time += 100)).toISOString();
    const [id, parentId] = [`${this.id}-${this.time.toString(36)}`, this.lines.at(-1)?.id ?? null];
    const agentId = this.writes.model && this.parent ? `agent-of-${this.parent}` : undefined;
    this.lines.push({ type, data, agentId, id, timestamp, parentId });
    return this;
  }

  wait(seconds) {
    this.time += seconds * 1000;
    return this;
  }

  prompt(content, fields) {
    const transformedContent = `<current_datetime>now</current_datetime>\n\n${content}`;
    return this.add('user.message', { content, transformedContent, ...fields });
  }

  /** A request, as far as it is stored apart from its reply. */
  request(tokens) {
    const { model, parent: parentToolCallId } = this;
    this.add('assistant.turn_start', { turnId: '0' });
    this.#responseId = `msg-${this.time}`;
    this.#add(model, [1, ...tokens]);
    const usage = { model, ...stored(tokens), cost: 1, copilotUsage: { totalNanoAiu: tokens[4] }, parentToolCallId };
    if (this.writes.records) this.add('session.usage_record', { usage: { ...usage, apiCallId: this.#responseId } });
    return this.#addRow(tokens, 'agent', this.time + 1);
  }

  /** `calls` are `[id, name, arguments]`. */
  reply(content, tokens, calls = [], fields = {}) {
    this.request(tokens).add('assistant.message', {
      content,
      toolRequests: calls.map(([toolCallId, name, input]) => ({ toolCallId, name, arguments: input })),
      parentToolCallId: this.parent,
      ...(this.writes.model && { model: this.model, apiCallId: this.#responseId }),
      ...(this.writes.output && { outputTokens: tokens[1] }),
      ...fields,
    });
    for (const [toolCallId, toolName, input] of calls)
      this.add('tool.execution_start', { toolCallId, toolName, arguments: input, parentToolCallId: this.parent });
    return this;
  }

  result(toolCallId, content, fields) {
    const { model, parent: parentToolCallId } = this;
    const data = { toolCallId, model, success: true, result: { content }, parentToolCallId };
    return this.add('tool.execution_complete', { ...data, ...fields });
  }

  /** What `work` adds is the sub-agent's. */
  subagent(toolCallId, model, work) {
    const before = { model: this.model, parent: this.parent };
    Object.assign(this, { model, parent: toolCallId }).add('subagent.started', { toolCallId, agentName: 'explore' });
    work(this);
    return Object.assign(this.add('subagent.completed', { toolCallId, totalTokens: 99 }), before);
  }

  compact(tokens) {
    const [input, output, cachedInput = 0, , totalNanoAiu = 0] = tokens;
    const compactionTokensUsed = this.writes.model
      ? { ...stored(tokens), model: this.model, copilotUsage: { totalNanoAiu } }
      : { input: input + cachedInput, output, cachedInput };
    this.#compactions.push([this.model, [0, 0, 0, 0, 0, totalNanoAiu]]);
    this.#add(...this.#compactions.at(-1));
    const data = { success: true, summaryContent: 'So far', preCompactionTokens: 900, compactionTokensUsed };
    return this.add('session.compaction_complete', data).#addRow(tokens, 'compaction', this.time);
  }

  shutdown() {
    if (!this.writes.shutdown) return this;
    this.#lastTotals = structuredClone(this.#totals);
    const metrics = Object.entries(this.#totals).map(([model, [count, ...tokens]]) => [
      model,
      { requests: { count, cost: count }, usage: stored(tokens), totalNanoAiu: tokens[4] },
    ]);
    const modelMetrics = Object.fromEntries(metrics);
    return this.add('session.shutdown', {
      shutdownType: 'routine',
      modelMetrics,
      ...(this.writes.size && { eventsFileSizeBytes: this.lines.length * 500 }),
      ...(this.writes.agents && { agentMetrics: { main: { modelMetrics } } }),
    });
  }

  /** Without a shutdown before it, the last run was killed. */
  resume(release, fields) {
    if (release) this.writes = RELEASES[release];
    if (!this.writes.records) this.#totals = this.writes.carriesOn ? structuredClone(this.#lastTotals) : {};
    if (!this.writes.carriesOn) for (const compaction of this.#compactions) this.#add(...compaction);
    return this.wait(60).add('session.resume', { alreadyInUse: false, ...fields });
  }

  fork(id) {
    const fork = new CopilotLog(id, { time: this.wait(1).time, cwd: this.cwd });
    fork.lines.push(...structuredClone(this.lines.slice(1)));
    fork.writes = this.writes;
    [fork.#totals, fork.#lastTotals] = [structuredClone(this.#lastTotals), this.#lastTotals];
    fork.#compactions = [...this.#compactions];
    this.add('session.info', { infoType: 'fork', message: `Forked this session into "Beds (fork)" (${id}).` });
    const message = `Forked from "Beds" (${this.id}) as "Beds (fork)" (${id}).`;
    return fork.add('session.info', { infoType: 'fork', message });
  }

  toString() {
    return this.lines.map((line) => `${JSON.stringify(line)}\n`).join('');
  }

  #add(model, figures) {
    const sums = (this.#totals[model] ??= [0, 0, 0, 0, 0, 0]);
    for (const [at, figure] of figures.entries()) sums[at] += figure;
  }

  #addRow(tokens, initiator, time) {
    const [counts, createdAt] = [Object.values(stored(tokens)), new Date(time).toISOString()];
    const row = [this.id, this.parent ?? null, this.model, ...counts, tokens[4] ?? null, initiator, createdAt];
    if (this.writes.rows) this.rows.push(row);
    return this;
  }
}

/** Runs `work` on the `session-store.db` of a Copilot home, which it creates if need be. */
export function withSessionStore(home, work) {
  fs.mkdirSync(home, { recursive: true });
  const database = new Driver(path.join(home, 'session-store.db'));
  database.exec(`PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS assistant_usage_events (id INTEGER PRIMARY KEY AUTOINCREMENT, session_id TEXT,
      parent_tool_call_id TEXT, model TEXT, input_tokens INTEGER, output_tokens INTEGER, cache_read_tokens INTEGER,
      cache_write_tokens INTEGER, total_nano_aiu INTEGER, initiator TEXT, created_at TEXT, reasoning_tokens INTEGER);
    CREATE INDEX IF NOT EXISTS by_session ON assistant_usage_events (session_id, id); BEGIN`);
  work(database);
  database.exec('COMMIT; PRAGMA wal_checkpoint(TRUNCATE)');
  database.close();
}

export function addRows(home, rows) {
  withSessionStore(home, (database) => {
    const insert = database.prepare(`INSERT INTO assistant_usage_events VALUES (NULL, ${'?, '.repeat(10)} NULL)`);
    for (const row of rows) insert.run(...row);
  });
}
