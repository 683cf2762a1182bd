import { expect, test } from 'vitest';
import { clawparse } from '../support/cli.js';
import { conversation, header, user } from '../support/entries.js';
import { tempFolder } from '../support/files.js';

const search = (
  args,
  options = {},
  files = { 'a.jsonl': conversation('older'), 'b.jsonl': conversation('newer', 10) },
) => clawparse(['search', '--dir', tempFolder(files), ...args], options);

test('gives one JSON object, newest session first', () => {
  const { hits, complete, problems } = search(['beans,', 'señor', '--json']).json();
  expect(hits).toMatchObject([
    { sessionId: 'newer', role: 'user', line: 2, matches: [{ start: 13, end: 25 }] },
    { sessionId: 'older' },
  ]);
  expect([complete, problems]).toEqual([true, []]);
  expect(search(['done', '--role', 'tool', '--limit', '1', '--json']).json().hits).toMatchObject([{ tool: 'exec' }]);
});

test('highlights the match on a line that fits, and lets no escape sequence through', () => {
  const files = { 'a.jsonl': [header(), user(1, `${'語'.repeat(90)}\x1b]0;x\x07 leek ${'語'.repeat(90)}`)] };
  expect(search(['leek'], { env: { FORCE_COLOR: '1' } }, files).stdout).toContain('\x1b[31mleek');
  const { stdout } = search(['leek'], { env: { COLUMNS: '80' } }, files);
  expect(stdout).not.toContain('\x1b');
  expect(stdout).toMatch(/\n {4}…語+␛\]0;x␇ leek 語+…\n/);
  expect(Math.max(...stdout.split('\n').map((line) => line.replaceAll('語', '..').length))).toBeLessThanOrEqual(80);
});

test('exits with 1 for no match, and with 2 for a wrong call', () => {
  const none = search(['Beans', '--json']);
  expect([none.status, none.json().hits]).toEqual([1, []]);
  expect(search(['--regex', '(a'])).toMatchObject({ status: 2, stderr: expect.stringContaining('unterminated group') });
  expect(search([])).toMatchObject({ status: 2, stderr: expect.stringContaining('What to look for?') });
});
