// Writes a session as Gemini CLI does, for the benchmark, the fuzzers and the tests.
import { createHash } from 'node:crypto';

export const hashOfPath = (cwd) => createHash('sha256').update(cwd).digest('hex');

const CONTEXT = [{ text: '<session_context>\nThe folder has a shed.\n</session_context>' }];

export const responseTo = ({ id, name }, response) => ({ functionResponse: { id, name, response } });

/**
 * `layout` is `document` for the releases that rewrite one JSON file, `lines` for the first that append, and `history` for
 * those that also store the model's history, and tool calls as they are scheduled.
 */
export class GeminiLog {
  lines = [];
  /** The latest form of each message. */
  messages = new Map();
  #count = 0;

  constructor(id, { layout = 'history', cwd = '/home/ann/garden', time = Date.UTC(2026, 2, 1), header = {} } = {}) {
    Object.assign(this, { id, layout, cwd, time, model: 'gemini-2.5-pro' });
    const startTime = this.stamp();
    this.header = { sessionId: id, projectHash: hashOfPath(cwd), startTime, lastUpdated: startTime, ...header };
    this.name = `session-${startTime.slice(0, 16).replace(':', '-')}-${id.slice(0, 8)}`;
    this.lines.push(this.header);
    if (layout === 'history' && !header.kind && !header.messageCount) this.add('user', CONTEXT, { id: 'context' });
  }

  /** In Gemini CLI's folder. */
  get path() {
    const [project, extension] =
      this.layout === 'document' ? [hashOfPath(this.cwd), 'json'] : [this.cwd.split('/').at(-1), 'jsonl'];
    return `tmp/${project}/chats/${this.name}.${extension}`;
  }

  toString() {
    if (this.layout !== 'document') return this.lines.map((line) => `${JSON.stringify(line)}\n`).join('');
    return JSON.stringify({ ...this.header, messages: [...this.messages.values()], ...this.trailer }, null, 2);
  }

  stamp() {
    return new Date(this.time).toISOString();
  }

  wait(seconds) {
    this.time += seconds * 1000;
    return this;
  }

  raw(...lines) {
    this.lines.push(...lines);
    return this;
  }

  store(message) {
    this.messages.set(message.id, (this.last = message));
    return this.raw(message);
  }

  message(type, content, more) {
    return { id: `${this.id.slice(0, 24)}-m${++this.#count}`, timestamp: this.stamp(), type, content, ...more };
  }

  add(type, content, more) {
    return this.store(this.message(type, content, more)).raw({ $set: { lastUpdated: this.stamp() } });
  }

  prompt(text, more) {
    return this.wait(2).add('user', this.layout === 'document' ? text : [{ text }], more);
  }

  /** `tokens` are input, output, cached and thoughts. A call is `{name, args, output | error}`, and any other fields. */
  reply(text, tokens, { thoughts = [], calls = [] } = {}) {
    const [input, output, cached = 0, thinking = 0] = tokens ?? [];
    const total = input + output + thinking;
    const counts = tokens && { input, output, cached, thoughts: thinking, tool: 0, total };
    this.wait(1).add('gemini', text, { thoughts, tokens: counts, model: this.model });
    return calls.length > 0 ? this.call(calls) : this;
  }

  /** Adds tool calls to the last message, and runs them. */
  call(calls) {
    const reply = this.last;
    const before = reply.toolCalls ?? [];
    const asked = calls.map(({ name, args = {} }, at) => {
      const id = `${name}_${this.time}_${at}`;
      return { id, name, args, status: 'scheduled', timestamp: this.stamp(), displayName: name };
    });
    if (this.layout === 'history') this.store({ ...reply, toolCalls: [...before, ...asked] });
    this.wait(1);
    const ended = calls.map(({ output, error, attached = [], ...more }, at) => ({
      ...asked[at],
      status: error === undefined ? 'success' : 'error',
      timestamp: this.stamp(),
      result: [responseTo(asked[at], { output, error }), ...attached],
      ...more,
    }));
    this.store({ ...reply, toolCalls: [...before, ...ended] });
    const responses = ended.flatMap(({ result }) => result);
    return this.layout === 'history' ? this.add('user', responses) : this;
  }

  /** The model's history, with new ids, after a first message. */
  restated(first, kept = 4) {
    const history = [...this.messages.values()].filter(({ type }) => type === 'user' || type === 'gemini').slice(-kept);
    const partsOf = ({ content, toolCalls = [] }) => [
      ...(typeof content === 'string' ? [{ text: content }] : content),
      ...toolCalls.map(({ id, name, args }) => ({ functionCall: { id, name, args } })),
    ];
    return [this.message('user', first), ...history.map((message) => this.message(message.type, partsOf(message)))];
  }

  compact(summary, { isInOneLine = false } = {}) {
    const removeIds = [...this.messages.keys()].slice(1);
    const messages = this.wait(5).restated([{ text: `<state_snapshot>${summary}</state_snapshot>` }]);
    return this.#replaceHistory(messages, removeIds, isInOneLine);
  }

  /** As when old outputs are trimmed. */
  restate() {
    const removeIds = [...this.messages.keys()];
    return this.#replaceHistory(this.wait(5).restated(CONTEXT), removeIds, false);
  }

  #replaceHistory(messages, removeIds, isInOneLine) {
    for (const id of removeIds) this.messages.delete(id);
    for (const message of messages) this.messages.set(message.id, message);
    return isInOneLine ? this.raw({ $set: { messages } }) : this.raw(...messages, { $patch: { removeIds } });
  }

  resume() {
    const replies = [...this.messages.values()].filter(({ type }) => type === 'gemini');
    this.wait(60).raw({ $set: { sessionId: this.id } });
    if (this.layout !== 'history') return this.raw(...replies.filter(({ toolCalls }) => toolCalls));
    const updates = replies.slice(-8).map(({ id, content }) => ({ id, content: [{ text: content }] }));
    return this.raw({ $patch: { updates } });
  }

  /** A document that is resumed goes on in JSON lines. */
  migrate() {
    const log = new GeminiLog(this.id, { layout: 'lines', cwd: this.cwd, time: Date.parse(this.header.startTime) });
    for (const message of this.messages.values()) log.store(message);
    log.#count = this.#count;
    return Object.assign(log, { layout: 'history', time: this.time }).resume();
  }

  fork(id) {
    const header = { kind: 'main', messageCount: this.messages.size, summary: 'The origin' };
    const log = new GeminiLog(id, { cwd: this.cwd, time: this.time + 60_000, header });
    log.name = `session-${log.time}-${id.slice(0, 8)}`;
    log.store(
      log.message('info', `Imported session from /home/ann/.gemini/${this.path}`, { id: `import-${log.time}` }),
    );
    for (const message of this.messages.values()) if (['user', 'gemini'].includes(message.type)) log.store(message);
    return log;
  }

  subagent(id) {
    const log = new GeminiLog(id, { cwd: this.cwd, time: this.time, header: { kind: 'subagent' } });
    return Object.assign(log, { name: `${this.id}/${id}` });
  }
}
