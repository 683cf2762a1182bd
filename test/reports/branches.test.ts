import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { CopilotLog } from '../../bench/copilot-logs.js';
import { ClaudeLog, claudeUsage, CodexLog, text } from '../../bench/native-logs.js';
import { registerFormat, usageReport } from '../../src/index.js';
import { at, conversation } from '../support/entries.js';
import { tempFolder } from '../support/files.js';

/** Input tokens by branch. */
async function inputOf(query) {
  const { rows } = await usageReport({ cacheDir: false, by: ['branch'], ...query });
  return Object.fromEntries(rows.map(({ branch, input }) => [branch, input]));
}

const inputIn = (files) => inputOf({ dirs: [tempFolder(files)] });

const CLAUDE = 'projects/-garden/c.jsonl';

const answer = (log, input, gitBranch) =>
  log.prompt('Go', { gitBranch }).block(`m${input}`, text('Done.'), [input, 1], 'end_turn', { gitBranch });

test("Claude Code's changes within a session, and HEAD is none", async () => {
  const log = new ClaudeLog('c');
  ['main', 'fix/señor', 'main', 'HEAD', 'wip', ''].forEach((branch, n) => answer(log, 2 ** n, branch));
  expect(await inputIn({ [CLAUDE]: String(log) })).toEqual({ main: 5, 'fix/señor': 2, wip: 16, null: 40 });
});

test("a call that a reply lists is on that reply's branch", async () => {
  const log = answer(new ClaudeLog('c'), 1, 'main').block('m', text('A'), [2, 1], null, { gitBranch: 'fix' });
  log.lines.at(-1).message.usage.iterations = [{ type: 'advisor_message', model: 'wise', ...claudeUsage([4, 1]) }];
  log.block('m', text('B'), [2, 1], 'end_turn', { gitBranch: 'fix' });
  expect(await inputIn({ [CLAUDE]: String(log) })).toEqual({ main: 1, fix: 6 });
});

test("Codex's is its header's, which may be stored again, and does not pass to the next session of a file", async () => {
  const turn = (log, input) => log.prompt('Go').answer('Done.').count([input, 1, 0, 0]).done();
  const log = turn(new CodexLog({ meta: { git: { branch: 'main' } } }), 1);
  turn(log.add('session_meta', { ...log.lines[0].payload, git: undefined }), 2);
  turn(log.add('session_meta', { ...log.lines[0].payload, git: { branch: 'fix' } }), 4);
  const next = turn(new CodexLog({ time: log.time + 3_600_000 }), 8);
  expect(await inputIn({ [log.path]: `${log}${next}` })).toEqual({ main: 3, fix: 4, null: 8 });
});

test("Copilot CLI's follows its start, its changes and its resumes", async () => {
  const log = new CopilotLog('c');
  const turn = (input) => log.prompt('Go').reply('Done.', [input, 1, 0, 0]);
  log.lines[0].data.context.branch = 'main';
  turn(1).add('session.context_changed', { cwd: log.cwd, branch: 'fix' });
  turn(2).resume();
  turn(4).resume(undefined, { context: { cwd: log.cwd, branch: 'main' } });
  turn(8).add('session.context_changed', { cwd: '/tmp' });
  turn(16);
  expect(await inputIn({ [log.path]: String(log) })).toEqual({ main: 9, fix: 6, null: 16 });
});

test("a plugin's format sets it on any entry, late spend goes by its time, and a resumed index remembers", async () => {
  registerFormat({
    name: 'twig',
    recognizes: ({ twig }) => twig !== undefined,
    create: (emit) => ({ write: ({ twig }) => emit(twig) }),
  });
  const usage = (input) => ({ input, output: 0, cacheRead: 0, cacheWrite: 0, totalTokens: input });
  const reply = (second, input) => ({
    type: 'message',
    role: 'assistant',
    blocks: [],
    timestamp: at(second),
    usage: usage(input),
  });
  const lines = (...events) => events.map((twig) => `${JSON.stringify({ twig })}\n`).join('');
  const dir = tempFolder({
    'plain.jsonl': conversation(),
    'twig.jsonl': lines(
      { type: 'session', sessionId: 't', timestamp: at(0), gitBranch: 'main' },
      reply(1, 1),
      // Only a file of 1 MiB is read on from where it ended.
      { type: 'custom', timestamp: at(5), gitBranch: 'fix', data: 'x'.repeat(2 ** 20) },
    ),
  });
  const query = { dirs: [dir], cacheDir: tempFolder() };
  expect(await inputOf(query)).toEqual({ main: 1, null: 20 });
  const late = { type: 'usage', call: true, pricedCalls: 0, timestamp: at(2), usage: usage(4) };
  fs.appendFileSync(path.join(dir, 'twig.jsonl'), lines(reply(6, 2), late));
  expect(await inputOf(query)).toEqual({ main: 5, fix: 2, null: 20 });
});
