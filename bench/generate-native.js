// A seeded Claude Code or Codex folder: a few long sessions and many short ones, in which tools' output and the
// programs' own bookkeeping take most of the bytes. Some sessions are forked, and some start sub-agents.
import fs from 'node:fs';
import path from 'node:path';
import { ClaudeLog, CodexLog, text, thinking, toolUse } from './native-logs.js';
import { createRandom } from './random.js';

// oxfmt-ignore
export const QUANTILES = {
  turns: [[0, 1], [0.5, 3], [0.9, 15], [1, 80]],
  steps: [[0, 1], [0.5, 4], [0.9, 14], [1, 50]],
  prompt: [[0, 10], [0.5, 150], [0.9, 1200], [1, 12_000]],
  reply: [[0, 10], [0.5, 250], [0.9, 1800], [1, 12_000]],
  input: [[0, 10], [0.5, 90], [0.9, 1500], [1, 20_000]],
  output: [[0, 10], [0.5, 700], [0.9, 7000], [0.99, 30_000], [1, 120_000]],
  instructions: [[0, 12_000], [1, 30_000]],
};

export const WORDS = [
  'the',
  'seed',
  'tray',
  'water',
  'const',
  'return',
  '"name":',
  '=>',
  '});',
  '\n',
  '\n  ',
  'src/bed.ts',
  '42',
  '—',
];
export const PROJECTS = ['garden', 'orchard', 'greenhouse', 'shed'];

/** Writes the home folder of `claude-code` or `codex`, of about that many bytes. Returns its true totals. */
export function generateNativeStore(app, folder, bytes, seed = 1) {
  const writer = new Writer(seed);
  const totals = { files: 0, bytes: 0 };
  while (totals.bytes < bytes) {
    const logs = app === 'codex' ? writer.codexThreads() : writer.claudeSessions();
    for (const [name, log] of logs) {
      const [file, content] = [path.join(folder, name), Buffer.from(String(log))];
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, content);
      totals.files++;
      totals.bytes += content.length;
    }
  }
  return { ...totals, ...writer.totals };
}

class Writer {
  totals = { calls: 0, input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  #random;
  #pool;
  #time = Date.UTC(2026, 0, 5);

  constructor(seed) {
    this.#random = createRandom(seed);
    this.#pool = Array.from({ length: 60_000 }, () => this.#random.pick(WORDS)).join(' ');
  }

  /** One session and those that came of it, by their paths. */
  claudeSessions() {
    const random = this.#random;
    const options = this.#nextStart();
    const project = `projects/${options.cwd.replaceAll('/', '-')}`;
    const session = this.#claudeTurns(new ClaudeLog(this.#uuid(), options), this.#draw('turns'));
    const logs = [[`${project}/${session.id}.jsonl`, session]];
    while (random.chance(0.3)) {
      const agent = new ClaudeLog(session.id, { ...options, agentId: `a${random.hex(16)}`, model: 'claude-haiku-4-5' });
      logs.push([
        `${project}/${session.id}/subagents/agent-${agent.agentId}.jsonl`,
        this.#claudeTurns(agent.wait(5), 1),
      ]);
    }
    if (random.chance(0.05)) {
      const fork = this.#claudeTurns(session.fork(this.#uuid()), 2);
      logs.push([`${project}/${fork.id}.jsonl`, fork]);
    }
    return logs;
  }

  codexThreads() {
    const meta = { base_instructions: { text: this.#text('instructions') } };
    const thread = this.#codexTurns(
      new CodexLog({ ...this.#nextStart(), model: 'gpt-5.4', meta }),
      this.#draw('turns'),
    );
    const threads = this.#random.chance(0.08) ? [thread, this.#codexTurns(thread.fork(meta), 2)] : [thread];
    return threads.map((log) => [log.path, log]);
  }

  #claudeTurns(log, turns) {
    const random = this.#random;
    for (let turn = 0; turn < turns; turn++) {
      log.wait(30).prompt(this.#text('prompt'));
      if (log.lines.length === 1) log.attach('prompt_snapshot', { systemPrompt: [this.#text('instructions')] });
      for (let step = this.#draw('steps'); step > 0; step--) {
        const calls = Array.from({ length: step > 1 ? 1 + random.below(2) : 0 }, () =>
          toolUse(`toolu_${random.hex(24)}`, 'Bash', { command: this.#text('input') }),
        );
        const thoughts = random.chance(0.5) ? [thinking(this.#text('reply'))] : [];
        const words = step === 1 || random.chance(0.4) ? [text(this.#text('reply'))] : [];
        log.note('api-request', { id: this.#uuid(), timestamp: log.stamp(), params: { model: log.model } }).wait(3);
        log.reply(`msg_${random.hex(24)}`, [...thoughts, ...words, ...calls], this.#tokens(true));
        for (const { id } of calls) {
          const stdout = this.#text('output');
          log.result(id, stdout, { isError: random.chance(0.05), details: { stdout, stderr: '' } });
          log.note('api-request-blob', { hash: random.hex(64), message: log.lines.at(-1).message });
        }
      }
      log.add('system', { subtype: 'turn_duration', durationMs: 900 }).note('last-prompt', { leafUuid: log.lastUuid });
    }
    return log;
  }

  #codexTurns(log, turns) {
    const random = this.#random;
    for (let turn = 0; turn < turns; turn++) {
      log.wait(30).prompt(this.#text('prompt'));
      for (let step = this.#draw('steps'); step > 0; step--) {
        const [id, tokens] = [`call_${random.hex(24)}`, this.#tokens(false)];
        if (random.chance(0.7)) log.reason(this.#text('reply'));
        if (step === 1) log.answer(this.#text('reply'));
        else log.call(id, this.#text('input'));
        log.wait(3).record(tokens);
        if (step > 1) {
          const [printed, exitCode] = [this.#text('output'), Number(random.chance(0.05))];
          log.event('item_completed', {
            item: { type: 'CommandExecution', id, aggregated_output: printed, exit_code: exitCode },
          });
          log.output(id, printed, exitCode);
        }
        log.count(tokens);
      }
      log.done();
    }
    return log;
  }

  #nextStart() {
    const cwd = `/home/ada/${this.#random.pick(PROJECTS)}`;
    return { time: (this.#time += 600_000 + this.#random.below(3_600_000)), cwd, model: 'claude-sonnet-4-5' };
  }

  #tokens(writesCache) {
    const { below } = this.#random;
    const tokens = [1 + below(900), 20 + below(1500), below(150_000), writesCache ? below(6000) : 0];
    for (const [at, name] of ['input', 'output', 'cacheRead', 'cacheWrite'].entries()) this.totals[name] += tokens[at];
    this.totals.calls++;
    return tokens;
  }

  #uuid() {
    return [8, 4, 4, 4, 12].map((digits) => this.#random.hex(digits)).join('-');
  }

  #draw(name) {
    return this.#random.fromQuantiles(QUANTILES[name]);
  }

  #text(name) {
    const length = this.#draw(name);
    const start = this.#random.below(this.#pool.length - length);
    return this.#pool.slice(start, start + length);
  }
}
