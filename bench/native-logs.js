// Writers of Claude Code's and Codex's logs, line by line, for the benchmark, the fuzzer and the tests.
// `tokens` is `[input, output, cacheRead, cacheWrite]`, where the input excludes the cache.

class Log {
  lines = [];

  constructor(id, { time = Date.UTC(2026, 2, 1), cwd = '/home/ada/garden' }) {
    Object.assign(this, { id, time, cwd });
  }

  /** Each line is a tenth of a second after the last. */
  stamp() {
    return new Date((this.time += 100)).toISOString();
  }

  wait(seconds) {
    this.time += seconds * 1000;
    return this;
  }

  toString() {
    return this.lines.map((line) => `${JSON.stringify(line)}\n`).join('');
  }
}

export const text = (words) => ({ type: 'text', text: words });
export const thinking = (words) => ({ type: 'thinking', thinking: words, signature: 'c2ln' });
export const toolUse = (id, name = 'Bash', input = { command: 'ls' }) => ({ type: 'tool_use', id, name, input });

export const claudeUsage = ([input, output, cacheRead = 0, cacheWrite = 0]) => ({
  input_tokens: input,
  cache_creation_input_tokens: cacheWrite,
  cache_read_input_tokens: cacheRead,
  output_tokens: output,
  service_tier: 'standard',
  cache_creation: { ephemeral_1h_input_tokens: 0, ephemeral_5m_input_tokens: cacheWrite },
});

export class ClaudeLog extends Log {
  lastUuid = null;

  /** With an `agentId`, the log of a sub-agent of the session `id`. */
  constructor(id, { agentId, model = 'claude-test-1', ...options } = {}) {
    super(id, options);
    Object.assign(this, { agentId, model });
  }

  /** A line of the conversation. */
  add(type, fields) {
    const { id: sessionId, agentId, cwd, lastUuid: parentUuid } = this;
    const uuid = (this.lastUuid = `${agentId ?? sessionId}-${this.lines.length}`);
    const place = { parentUuid, isSidechain: agentId !== undefined, agentId, type, uuid, timestamp: this.stamp() };
    this.lines.push({ ...place, userType: 'external', cwd, sessionId, version: '2.1.0', gitBranch: 'main', ...fields });
    return this;
  }

  /** A line of bookkeeping. */
  note(type, fields = {}) {
    this.lines.push({ type, sessionId: this.id, ...fields });
    return this;
  }

  queue() {
    return this.note('queue-operation', { operation: 'dequeue', timestamp: this.stamp() });
  }

  prompt(content, fields = {}) {
    return this.add('user', { message: { role: 'user', content }, ...fields });
  }

  /** One line of a reply. */
  block(id, block, tokens, stopReason = null, fields = {}) {
    const message = { id, type: 'message', role: 'assistant', model: this.model, content: [block] };
    return this.add('assistant', {
      message: { ...message, stop_reason: stopReason, usage: claudeUsage(tokens) },
      ...fields,
    });
  }

  reply(id, blocks, tokens) {
    const stopReason = blocks.some(({ type }) => type === 'tool_use') ? 'tool_use' : 'end_turn';
    for (const block of blocks) this.block(id, block, tokens, stopReason, { requestId: `req_${id}` });
    return this;
  }

  result(id, content, { isError = false, details } = {}) {
    return this.prompt([{ tool_use_id: id, type: 'tool_result', content, is_error: isError }], {
      toolUseResult: details,
    });
  }

  attach(type, fields = {}) {
    return this.add('attachment', { attachment: { type, ...fields } });
  }

  /** A new session that begins with a copy of this one's conversation. `mark` gives a copied line's own fields. */
  fork(id, mark = (line) => (line.type === 'assistant' ? { requestSessionId: line.requestSessionId ?? this.id } : {})) {
    const fork = new ClaudeLog(id, this).wait(60);
    fork.lines = this.lines.filter(({ uuid }) => uuid).map((line) => ({ ...line, sessionId: id, ...mark(line) }));
    return Object.assign(fork, { lastUuid: this.lastUuid });
  }
}

export const codexUsage = ([input, output, cacheRead = 0, cacheWrite = 0]) => ({
  input_tokens: input + cacheRead + cacheWrite,
  cached_input_tokens: cacheRead,
  cache_write_input_tokens: cacheWrite,
  output_tokens: output,
  reasoning_output_tokens: output >> 2,
  total_tokens: input + output + cacheRead + cacheWrite,
});

/** An id that sorts by time, as those of threads and turns do. */
export function timeId(time) {
  const hex = time.toString(16).padStart(12, '0');
  return `${hex.slice(0, 8)}-${hex.slice(8)}-7000-8000-000000000000`;
}

export class CodexLog extends Log {
  total = [0, 0, 0, 0];
  last = null;

  constructor({ time = Date.UTC(2026, 2, 1), id = timeId(time), model = 'gpt-test-1', meta, ...options } = {}) {
    super(id, { time, ...options });
    this.model = model;
    const timestamp = new Date(time).toISOString();
    this.path = `sessions/${timestamp.slice(0, 10).replaceAll('-', '/')}/rollout-${timestamp.slice(0, 19).replaceAll(':', '-')}-${id}.jsonl`;
    this.add('session_meta', {
      id,
      timestamp,
      cwd: this.cwd,
      originator: 'codex_exec',
      model_provider: 'openai',
      ...meta,
    });
  }

  add(type, payload) {
    this.lines.push({ timestamp: this.stamp(), type, payload });
    return this;
  }

  item(type, fields) {
    return this.add('response_item', { type, ...fields });
  }

  event(type, fields = {}) {
    return this.add('event_msg', { type, ...fields });
  }

  said(role, words) {
    return this.item('message', {
      role,
      content: [{ type: role === 'assistant' ? 'output_text' : 'input_text', text: words }],
    });
  }

  /** Begins a turn. */
  prompt(words) {
    this.event('task_started', { turn_id: timeId(this.time + 1) }).add('turn_context', {
      model: this.model,
      cwd: this.cwd,
    });
    return this.said('user', words).event('user_message', { message: words });
  }

  reason(words) {
    const summary = [{ type: 'summary_text', text: words }];
    return this.event('agent_reasoning', { text: words }).item('reasoning', { summary, encrypted_content: 'c2ln' });
  }

  answer(words) {
    return this.event('agent_message', { message: words }).said('assistant', words);
  }

  call(id, cmd = 'ls') {
    return this.item('function_call', { name: 'exec_command', arguments: JSON.stringify({ cmd }), call_id: id });
  }

  output(id, printed, exitCode = 0) {
    const output = `Wall time: 0.1 seconds\nProcess exited with code ${exitCode}\nOutput:\n${printed}`;
    return this.item('function_call_output', { call_id: id, output });
  }

  /** The usage of one request, as current releases store it before its `count`. */
  record(tokens) {
    const response = { response_id: `resp_${this.time}`, model: this.model };
    return this.add('token_usage_record', { thread_id: this.id, ...response, usage: codexUsage(tokens) });
  }

  /** With no tokens, it repeats the last. */
  count(tokens, rateLimits) {
    if (tokens) [this.last, this.total] = [tokens, this.total.map((sum, at) => sum + (tokens[at] ?? 0))];
    const info = this.last && { total_token_usage: codexUsage(this.total), last_token_usage: codexUsage(this.last) };
    return this.event('token_count', { info, rate_limits: rateLimits });
  }

  done() {
    return this.event('task_complete');
  }

  /** A new thread that begins with a copy of this one, under new times. */
  fork(meta = {}) {
    const fork = new CodexLog({ time: this.time + 60_000, cwd: this.cwd, meta: { forked_from_id: this.id, ...meta } });
    const timestamp = fork.stamp();
    fork.lines.push(...this.lines.map((line) => ({ ...line, timestamp })));
    return Object.assign(fork, { total: this.total, last: this.last });
  }
}
