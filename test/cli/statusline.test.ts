import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ClaudeLog, text, thinking } from '../../bench/native-logs.js';
import { formatDollars } from '../../src/render/figures.js';
import { clawparse, startClawparse } from '../support/cli.js';
import { tempFolder, writeFile } from '../support/files.js';
import { eventually } from '../support/live.js';

const PROJECT = '.claude/projects/-home-ada-garden';
/** A zone in which it is about noon, so that no test runs over midnight. */
const offset = new Date().getUTCHours() - 12;
const TZ = `Etc/GMT${offset < 0 ? '' : '+'}${offset}`;

const logOf = (id, options = {}) =>
  new ClaudeLog(id, { model: 'claude-haiku-4-5', time: Date.now() - 60_000, ...options }).prompt('Go');

function setUp() {
  const HOME = tempFolder();
  const env = { HOME, TZ, CLAWPARSE_CACHE_DIR: path.join(HOME, 'cache'), CLAWPARSE_DATA_DIR: path.join(HOME, 'data') };
  const save = (log) => {
    const name = log.agentId ? `${log.id}/subagents/agent-${log.agentId}` : log.id;
    return writeFile(path.join(HOME, PROJECT, `${name}.jsonl`), String(log));
  };
  const inputOf = (id, used_percentage = 42) =>
    JSON.stringify({
      session_id: id,
      transcript_path: path.join(HOME, PROJECT, `${id}.jsonl`),
      context_window: { used_percentage: 31, current_usage: { input_tokens: 2000, cache_read_input_tokens: 60_000 } },
      rate_limits: { five_hour: { used_percentage, resets_at: Math.round(Date.now() / 1000) + 7820 } },
    });
  const line = (id, more = {}) => clawparse(['statusline'], { input: inputOf(id), env: { ...env, ...more } }).stdout;
  return { env, save, inputOf, line };
}

test("it gives the session's cost with its sub-agents', as the logs grow, and today's", () => {
  const { env, save, line } = setUp();
  const parent = logOf('parent', { time: Date.now() - 48 * 3_600_000 }).reply('old', [text('A')], [900_000, 0]);
  const log = parent.fork('own');
  log.time = Date.now() - 60_000;
  log
    .prompt('On')
    .reply('m1', [text('B')], [1_000_000, 0])
    .block('m2', thinking('C'), [1_000_000, 1]);
  [parent, log, logOf('other').reply('m3', [text('D')], [4_000_000, 0])].forEach(save);
  expect(line('own')).toBe('5h 42% (2h10m) · session ~$2.00 · today ~$6.00 · context 31% (62.0k)\n');

  save(log.block('m2', text('E'), [1_000_000, 100_000], 'end_turn').reply('m4', [text('F')], [1_000_000, 0]));
  save(logOf('own', { agentId: 'a', time: Date.now() }).reply('m5', [text('G')], [2_000_000, 0]));
  expect(line('own')).toContain('session ~$5.50 · today ~$9.50');
  const { sessions } = clawparse(['sessions', '--app', 'claude-code', '--estimate', '--json'], { env }).json();
  const family = sessions.filter(({ id, parentId }) => id === 'own' || parentId === 'own');
  expect(formatDollars(family.reduce((sum, { usage }) => sum + usage.totalCost, 0))).toBe('$5.50');
});

test('with much to index, it prints at once and counts in the background', async () => {
  const { save, line } = setUp();
  save(logOf('own').reply('m1', [text('A')], [1_000_000, 0]));
  const large = logOf('large');
  for (let n = 0; n < 13; n++) large.reply(`r${n}`, [text('x'.repeat(2 ** 21))], [1_000_000 + n, 0]);
  save(large);
  expect(line('own')).toContain('session ~$1.00 · today …');
  await expect.poll(() => line('own'), { timeout: 30_000, interval: 500 }).toContain('today ~$14.00');
});

test('on any fault it prints one line, and nothing else', async () => {
  const { env, save, line } = setUp();
  for (const input of ['', '{"rate_limits":', 'null', '{"transcript_path":7,"rate_limits":[]}', 'x'.repeat(3e6)]) {
    const stdout = 'clawparse: no status from Claude Code on stdin\n';
    expect(clawparse(['statusline'], { input, env })).toMatchObject({ status: 0, stdout, stderr: '' });
  }
  const neverEnding = startClawparse(['statusline'], { env });
  expect([await neverEnding.exited, neverEnding.stdout.length > 0]).toEqual([0, true]);

  expect(line('missing')).toBe('5h 42% (2h10m) · today $0.00 · context 31% (62.0k)\n');
  const file = save(logOf('own').reply('m1', [text('A')], [1_000_000, 0]));
  expect(line('own', { CLAWPARSE_CACHE_DIR: file, CLAWPARSE_DATA_DIR: file })).toContain(
    'session ~$1.00 · today ~$1.00',
  );
});

test('of sessions that write at once the highest share is kept, and a watch alerts once', async () => {
  const { env, save, inputOf } = setUp();
  expect(clawparse(['limits'], { env }).stdout).toContain('clawparse statusline');
  save(logOf('s0').reply('m1', [text('A')], [10, 0]));
  const watch = startClawparse(['alerts', '--follow', '--app', 'claude-code', '--only', 'limit', '--json'], { env });
  const runs = [91, 96, 93].map((share, n) => {
    const run = startClawparse(['statusline'], { env });
    run.child.stdin.end(inputOf(`s${n}`, share));
    return run.exited;
  });
  await Promise.all(runs);
  expect(clawparse(['limits'], { env }).stdout).toMatch(/claude-code +5-hour +█+·+ +96% +in 2h10m .* out in/);
  const { mode } = fs.statSync(path.join(env.CLAWPARSE_DATA_DIR, 'limits.json'));
  expect(process.platform === 'win32' ? 0 : mode & 0o077).toBe(0);
  await eventually(() => watch.events().length > 0);
  expect(watch.events()).toMatchObject([{ code: 'limit' }]);
});
