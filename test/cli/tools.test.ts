import { expect, test } from 'vitest';
import { clawparse } from '../support/cli.js';
import { at, call, header, reply, result } from '../support/entries.js';
import { tempFolder } from '../support/files.js';

const work = [
  reply(1, [call('c1')]),
  result(2, 'c1', 'é'),
  reply(3, [call('c1', 'exec', { command: 'make' })]),
  result(8, 'c1', 'no rule', { details: { exitCode: 2 } }),
  reply(9, [call('c2'), call('c3', 'read')]),
  result(11, 'c2', 'four'),
];

/** The fork copies every call, and ends on one that is still open. */
const tools = (...args) => {
  const fork = [header('fork', { timestamp: at(10) }), ...work.slice(0, -1)];
  return clawparse([
    'tools',
    '--dir',
    tempFolder({ 'a.jsonl': [header('first'), ...work], 'fork.jsonl': fork }),
    ...args,
  ]);
};

test('counts each call once, with failures, percentiles and sizes', () => {
  expect(tools('--json').json()).toMatchObject({
    tools: [
      {
        tool: 'exec',
        calls: 3,
        failed: 1,
        failureRate: 1 / 3,
        unanswered: 0,
        p50DurationMs: 2000,
        p95DurationMs: 5000,
        outputBytes: 13,
      },
      { tool: 'read', calls: 1, failed: 0, unanswered: 1, p50DurationMs: null },
    ],
    totals: { calls: 4 },
    complete: true,
  });
  expect(tools().stdout).toMatch(/exec +3 +1 +33% +0 +2\.0 s +5\.0 s +13 B/);
});

test('filters single calls by time and tool', () => {
  expect(tools('--json', '--since', at(3), '--tool', 'exec').json().totals.calls).toBe(2);
});

test('--errors lists the failures with their sessions', () => {
  expect(tools('--errors', '--json').json().errors).toMatchObject([
    { tool: 'exec', sessionId: 'first', input: 'make', message: 'no rule', exitCode: 2, line: 5 },
  ]);
  expect(tools('--errors').stdout).toContain('✗ exec make\n  2026-03-01 00:00 · first\n  exit 2: no rule\n');
});
