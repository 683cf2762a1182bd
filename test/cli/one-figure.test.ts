// One store with recorded, estimated and unpriced calls, asked for its cost in every way.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { ClaudeLog, text } from '../../bench/native-logs.js';
import { describeSplit, formatSpend, knownFigures } from '../../src/render/spend.js';
import { emptyTotals } from '../../transforms/rules/usage.js';
import { clawparse, startClawparse } from '../support/cli.js';
import { header, jsonl, reply, user } from '../support/entries.js';
import { tempFolder } from '../support/files.js';
import { eventually } from '../support/live.js';
import { adapterOf, stateFolder } from '../support/store.js';
import { commandLine, openTerminal } from '../support/terminal.js';

const PRICES = { 'acme-large': { input: 2, output: 0 } };
const FIGURE = '~$4.25+';
const SPLIT = '$1.25 recorded + ~$3.00 estimated for 2 calls; 1 call has no price (+).';
const FIGURES = { cost: 1.25, estimatedCost: 3, totalCost: 4.25, unpricedCalls: 3, estimatedCalls: 2 };

/** One model has calls of both kinds and of three sizes, so an estimate from its totals would be wrong. */
function garden() {
  const dir = stateFolder({
    's1.jsonl': [
      header(),
      user(1, 'Recorded'),
      reply(2, 'a', { usage: { input: 10, cost: { total: 1.25 } } }),
      user(3, 'Estimated'),
      reply(4, 'b', { usage: { input: 1e6 } }),
      reply(5, 'c', { usage: { input: 5e5 } }),
      user(6, 'Unpriced'),
      reply(7, 'd', { model: 'homebrew', usage: { input: 7 } }),
    ],
  });
  const prices = ['--prices', path.join(tempFolder({ 'prices.json': JSON.stringify(PRICES) }), 'prices.json')];
  const file = path.join(dir, 'agents/main/sessions/s1.jsonl');
  const budget = ['alerts', '--budget', '1/month', '--since', '2026-03-01', '--until', '2026-03-02'];
  const run = (args, format) =>
    clawparse([...args, ...(args[0] === file ? [] : ['--dir', dir]), ...prices, '--format', format]);
  return { dir, file, prices, budget, run };
}

test.each(['text', 'markdown', 'html'])('%s has the same figure and split in every command', (format) => {
  const { file, budget, run } = garden();
  for (const args of [['usage'], ['sessions'], ['turns'], ['show', 's1'], ['show', 's1@1'], [file, '--summary']]) {
    const shown = run(args, format).stdout.replaceAll('\\', '');
    expect(shown).toContain(FIGURE);
    expect(shown).toContain(SPLIT);
  }
  expect(run(budget, format).stdout.replaceAll('\\', '')).toContain(FIGURE);
});

test('JSON has totalCost with or without an estimate, and sorts by it', async () => {
  const { dir, file, budget, run } = garden();
  const turns = run(['turns', '--sort', 'cost'], 'json').json();
  const { rows, totals } = run(['usage'], 'json').json();
  const [alert] = run(budget, 'json').json().alerts;
  const [session] = run(['sessions'], 'json').json().sessions;
  for (const figures of [totals, rows[0], turns.totals, alert.usage, session.usage])
    expect(figures).toMatchObject(FIGURES);
  expect(alert.budget.spent).toBe(4.25);
  expect(turns.turns.map(({ usage }) => usage.totalCost)).toEqual([3, 1.25, 0]);

  const [summary] = clawparse([file, '--summary']).events();
  const plain = clawparse(['usage', '--dir', dir, '--json']).json().totals;
  const adapter = adapterOf(dir);
  for (const figures of [summary.usage, plain, await adapter.usage('s1'), (await adapter.session('s1')).usage])
    expect(figures).toMatchObject({ cost: 1.25, totalCost: 1.25 });
});

test('CSV has totalCost last, and an empty cell for dollars that are not known', () => {
  const { budget, run } = garden();
  const dollarsOf = (args) => {
    // No cell here but an alert's message has a comma.
    const lines = run(args, 'csv')
      .stdout.replace(/"[^"]*"/g, '')
      .trimEnd()
      .split('\n');
    const [names, ...rows] = lines.map((line) => line.split(','));
    expect(names.at(-1)).toBe('totalCost');
    return rows.map((row) => ['cost', 'estimatedCost', 'totalCost'].map((name) => row[names.indexOf(name)]).join());
  };
  expect(dollarsOf(['usage', '--by', 'model'])).toEqual(['1.25,3,4.25', ',,']);
  expect(dollarsOf(['turns'])).toEqual([',,', ',3,3', '1.25,,1.25']);
  expect(dollarsOf(['sessions'])).toEqual(['1.25,3,4.25']);
  expect(dollarsOf(budget)).toEqual(['1.25,3,4.25']);
});

test("a tail's running cost is the same figure, and grows by each new call's estimate", async () => {
  const { dir, file, prices } = garden();
  const tail = startClawparse(['tail', 's1', '--dir', dir, '--format', 'text', ...prices]);
  await eventually(() => tail.stdout.includes(SPLIT));
  fs.appendFileSync(file, jsonl([user(8, 'More'), reply(9, 'e', { usage: { input: 2e6 } })]));
  await eventually(() => tail.stdout.includes('Σ'));
  expect(tail.stdout).toContain('Σ ~$8.25+ · 5 calls');
});

test("a turn that only Claude Code's own figure prices has that estimate in show too", () => {
  const model = 'claude-opus-9-9';
  const log = new ClaudeLog('s1', { model }).prompt('Go').reply('m1', [text('A')], [1e5, 0]);
  log.prompt('More').reply('m2', [text('B')], [2e5, 0]);
  log.note('cost-state', { totalCostUSD: 3, modelUsage: { [model]: { inputTokens: 3e5, costUSD: 3 } } });
  const dir = tempFolder({ 'projects/p/s1.jsonl': String(log) });
  const { stdout } = clawparse(['show', 's1', '--turn', '2', '--dir', dir]);
  expect(stdout.match(/tokens · .*/g)).toEqual(['tokens · ~$2.00', 'tokens · ~$2.00']);
});

test('browse lists the same figure, and saves it with its split', async (context) => {
  const { dir, prices } = garden();
  const cwd = tempFolder();
  const terminal = openTerminal(context, { cwd });
  terminal.enter(commandLine('browse', '--dir', dir, ...prices));
  await terminal.shows(FIGURE);
  await terminal.press('w', 'h');
  await terminal.shows('Saved clawparse-s1.html');
  const page = fs.readFileSync(path.join(cwd, 'clawparse-s1.html'), 'utf8');
  expect([FIGURE, SPLIT, '~$2.00'].filter((words) => !page.includes(words))).toEqual([]);
});

test.each([
  [{}, '$0.00', undefined],
  [{ calls: 1, cost: 2 }, '$2.00', undefined],
  [{ unmeteredCalls: 1 }, 'unmetered', undefined],
  [{ calls: 2, unpricedCalls: 2 }, 'unpriced', '2 calls have no price.'],
  [{ calls: 2, unpricedCalls: 1 }, '$0.00+', '$0.00 recorded; 1 call has no price (+).'],
  [{ calls: 1, unpricedCalls: 1, estimatedCalls: 1, estimatedCost: 2 }, '~$2.00', '~$2.00 estimated for 1 call.'],
])('%j is %s, and a (+) explains only a +', (given, figure, split) => {
  const figures = { ...emptyTotals(), totalCost: 0, ...given };
  expect([formatSpend(figures), describeSplit(figures)[0]]).toEqual([figure, split]);
  expect(knownFigures(figures).totalCost === undefined).toBe(!figure.includes('$'));
});
