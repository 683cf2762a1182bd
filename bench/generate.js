// A seeded set of sessions in the proportions seen in real installs: sizes of files and lines, roles, non-ASCII
// text, archives, unpriced calls, key order and envelopes.
import fs from 'node:fs';
import path from 'node:path';
import { createRandom } from './random.js';

/** Stands in about one user message in 5,000, for searches to find. */
export const RARE_WORD = 'zymurgy';

// oxfmt-ignore
const FILE_BYTES = [[0, 1500], [0.5, 17_532], [0.9, 656_844], [0.99, 2_924_629], [1, 3_309_301]];
// oxfmt-ignore
const TEXT_BYTES = {
  user: [[0, 10], [0.5, 200], [0.9, 1500], [0.99, 6000], [1, 20_000]],
  assistant: [[0, 8], [0.5, 200], [0.9, 2400], [0.99, 11_000], [0.999, 40_000], [1, 150_000]],
  toolResult: [[0, 10], [0.5, 450], [0.9, 5500], [0.99, 24_000], [0.999, 200_000], [1, 900_000]],
};

const PROSE = 'the seed tray water soil root leaf bed row frost shade light check again before after with should'.split(
  ' ',
);
const CODE = [
  'const',
  'return',
  '"name":',
  '"ok",',
  '=>',
  '{',
  '});',
  '\n',
  '\n\t',
  '\n    ',
  'src/garden.ts',
  '42',
  'C:\\Users',
];
const FOREIGN = ['温室', '番茄需要阳光', 'полив', 'señor', 'größe', '—', '🌱', '✅', 'みずやり'];
const MODELS = ['acme-large', 'acme-large', 'acme-small', 'globex-7'];
const ENVELOPES = [
  '',
  '[Mon 2026-01-05 09:00 UTC] ',
  'System: [2026-01-05 09:00:00 UTC] Exec finished\n\n',
  'Sender (untrusted metadata):\n```json\n{\n  "id": "100"\n}\n```\n\n',
];

/** Writes a state folder of about that many bytes. Returns its true totals. */
export function generateStore(folder, bytes, seed = 1) {
  const sessions = path.join(folder, 'agents/main/sessions');
  fs.mkdirSync(sessions, { recursive: true });
  const writer = new SessionWriter(seed);
  while (writer.totals.bytes < bytes) {
    const { name, text } = writer.next();
    fs.writeFileSync(path.join(sessions, name), text);
  }
  return writer.totals;
}

export class SessionWriter {
  totals = { sessions: 0, bytes: 0, calls: 0, input: 0, cost: 0 };
  #random;
  #pools;
  #time = Date.UTC(2026, 0, 5);

  constructor(seed) {
    const random = (this.#random = createRandom(seed));
    const pool = (words) => Array.from({ length: 250_000 }, () => random.pick(words)).join(' ');
    const [prose, code] = [
      [...PROSE, ...PROSE, '\n'],
      [...PROSE, ...CODE],
    ];
    this.#pools = {
      prose: [pool(prose), pool([...prose, ...FOREIGN])],
      code: [pool(code), pool([...code, ...FOREIGN.slice(0, 7)])],
    };
  }

  next(size = this.#random.fromQuantiles(FILE_BYTES)) {
    const random = this.#random;
    const id = [8, 4, 4, 4, 12].map(random.hex).join('-');
    const cwd = random.pick(['/home/ada/garden', '/home/ada/kitchen', 'C:\\Users\\ada\\shed']);
    const lines = [JSON.stringify({ type: 'session', version: 3, id, timestamp: this.#iso(), cwd })];
    const model = random.pick(MODELS);
    let [parentId, written] = [null, 0];
    while (written < size) {
      for (const message of this.#turn(model)) {
        const place = { id: random.hex(8), parentId, timestamp: this.#iso() };
        lines.push(
          JSON.stringify(
            random.chance(0.9) ? { type: 'message', ...place, message } : { ...place, message, type: 'message' },
          ),
        );
        written += Buffer.byteLength(lines.at(-1));
        parentId = place.id;
      }
    }
    const text = `${lines.join('\n')}\n`;
    this.totals.sessions++;
    this.totals.bytes += Buffer.byteLength(text);
    const archived = `.${random.pick(['reset', 'deleted'])}.${this.#iso().replaceAll(':', '-')}`;
    return { name: `${id}.jsonl${random.chance(0.64) ? archived : ''}`, text };
  }

  *#turn(model) {
    const random = this.#random;
    const words = this.#text('user', 'prose') + (random.chance(0.0002) ? ` ${RARE_WORD}` : '');
    const text = random.chance(0.05) ? '[OpenClaw heartbeat poll]' : random.pick(ENVELOPES) + words;
    yield { role: 'user', content: [{ type: 'text', text }], timestamp: this.#tick() };
    while (random.chance(0.55)) {
      const calls = Array.from({ length: random.chance(0.12) ? 2 : 1 }, () => ({
        type: 'toolCall',
        id: `call_${random.hex(16)}`,
        name: random.pick(['exec', 'exec', 'read', 'edit', 'web_fetch']),
        arguments: { command: this.#text('assistant', 'code') },
      }));
      yield this.#reply(model, calls);
      for (const { id, name } of calls.filter(() => random.chance(0.973))) {
        const content = [{ type: 'text', text: this.#text('toolResult', 'code') }];
        const details = {
          status: random.chance(0.1) ? 'error' : 'completed',
          exitCode: 0,
          durationMs: random.below(900),
        };
        yield {
          role: 'toolResult',
          toolCallId: id,
          toolName: name,
          content,
          details,
          isError: false,
          timestamp: this.#tick(),
        };
      }
    }
    yield this.#reply(model, [{ type: 'text', text: this.#text('assistant', 'prose') }]);
  }

  #reply(model, content) {
    const random = this.#random;
    const counts = {
      input: 1 + random.below(4000),
      output: random.below(900),
      cacheRead: random.below(90_000),
      cacheWrite: random.below(3000),
    };
    const rate = random.chance(0.6) ? 0 : 3e-6;
    const parts = {
      input: counts.input * rate,
      output: counts.output * rate * 5,
      cacheRead: counts.cacheRead * rate * 0.1,
      cacheWrite: counts.cacheWrite * rate * 1.25,
    };
    const usage = { ...counts, totalTokens: sum(counts), cost: { ...parts, total: sum(parts) } };
    this.totals.calls++;
    this.totals.input += counts.input;
    this.totals.cost += usage.cost.total;
    const stopReason = content[0].type === 'text' ? 'stop' : 'toolUse';
    return {
      role: 'assistant',
      content,
      api: 'acme-messages',
      provider: 'acme',
      model,
      usage,
      stopReason,
      timestamp: this.#tick(),
    };
  }

  /** Long texts are more often non-ASCII, as in real transcripts. */
  #text(role, style) {
    const random = this.#random;
    const length = random.fromQuantiles(TEXT_BYTES[role]);
    const pool = this.#pools[style][Number(random.chance(length > 1000 ? 0.62 : 0.33))];
    const start = random.below(pool.length - length);
    return pool.slice(start, start + length).toWellFormed();
  }

  #tick() {
    return (this.#time += 1000 + this.#random.below(40_000));
  }

  #iso() {
    return new Date(this.#time).toISOString();
  }
}

const sum = (amounts) => Object.values(amounts).reduce((total, amount) => total + amount);
