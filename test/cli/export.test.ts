import { expect, test } from 'vitest';
import { clawparse } from '../support/cli.js';
import { call, conversation, header, jsonl, reply, result, user } from '../support/entries.js';
import { tempFolder } from '../support/files.js';

const BODY = 'Zq7x'.repeat(9);
const KEY = `gh${'p'}_${BODY}`;
const LEAKY = [
  header(),
  user(1, `use ${KEY}`),
  reply(2, [call('c1', 'exec', { command: `use ${KEY}` })]),
  result(3, 'c1', `${'.'.repeat(180)} ${KEY} ${'.'.repeat(400)}`, { isError: true }),
];

const EVENT_FORMATS = ['text', 'json', 'markdown', 'html'];
const cases = [
  ...EVENT_FORMATS.flatMap((format) => [
    ['', format],
    ['show s1', format],
  ]),
  ...['sessions', 'usage --by session', 'search use', 'tools --errors'].flatMap((command) =>
    [...EVENT_FORMATS, 'csv'].map((format) => [command, format]),
  ),
];

test.each(cases)('--redact masks and counts: clawparse %s --format %s', (command, format) => {
  const args = command === '' ? [] : [...command.split(' '), '--dir', tempFolder({ 'a.jsonl': LEAKY })];
  const { stdout, stderr } = clawparse([...args, '--format', format, '--redact'], {
    input: jsonl(LEAKY),
    env: { COLUMNS: '200' },
  });
  expect(stdout).toContain('REDACTED');
  expect(stdout).not.toContain(BODY.slice(0, 4));
  expect(stderr).toMatch(/Masked [1-9]\d* secrets?\./);
});

test('Markdown heads each session, and puts a result under its call', () => {
  const { stdout } = clawparse(['--format', 'markdown'], {
    input: jsonl([...conversation('a'), ...conversation('b', 10)]),
  });
  expect(stdout.match(/^# Water the 🌱 beans, señor$/gm)).toHaveLength(2);
  expect(stdout).toContain('On it.\n\n**▸ exec** `ls` · ✓ ok · 1.0 s\n\n```\ndone\n```\n\n</details>\n\n## assistant');
});
