import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { clawparse } from '../support/cli.js';
import { conversation, jsonl } from '../support/entries.js';
import { tempFolder, writeFile } from '../support/files.js';

/** Runs the CLI in a home with a session of OpenClaw, one of Pi, one elsewhere, and this config.json. */
function withConfig(config) {
  const home = tempFolder({
    '.openclaw/agents/main/sessions/claw.jsonl': conversation('claw'),
    '.pi/agent/sessions/--garden--/pie.jsonl': conversation('pie', 10),
    'kept/old.jsonl': conversation('old', 20),
  });
  const file = path.join(home, '.config/clawparse/config.json');
  writeFile(file, typeof config === 'string' || Buffer.isBuffer(config) ? config : JSON.stringify(config));
  const run = (line, options = {}) => clawparse(line.split(' '), { ...options, env: { HOME: home, ...options.env } });
  const ids = (flags = '', options = {}) =>
    run(`sessions --json ${flags}`.trim(), options)
      .json()
      .sessions.map(({ id }) => id);
  return { home, file, run, ids };
}

test('gives defaults, which flags replace and --no-config ignores', () => {
  const { ids, home } = withConfig({ app: ['pi'], format: 'csv' });
  expect(ids()).toEqual(['pie']);
  expect(ids('--app openclaw')).toEqual(['claw']);
  expect(ids('--no-app')).toEqual(['claw']);
  expect(ids('--no-config')).toEqual(['claw']);
  expect(ids(`--dir ${home}/.openclaw`)).toEqual(['claw']);
  expect(ids('', { env: { XDG_CONFIG_HOME: tempFolder({ 'clawparse/config.json': '{"dir": "~/kept"}' }) } })).toEqual([
    'old',
  ]);
});

test('a switch is turned off by its opposite', () => {
  const { run } = withConfig({ redact: true, estimate: true, json: true, cache: false });
  expect(run('usage').stderr).toContain('Masked');
  expect(run('usage --no-redact --no-estimate --format csv')).toMatchObject({
    status: 0,
    stderr: '',
    stdout: expect.stringMatching(/^\W?day,/),
  });
});

test("a command's section comes first, and a value for other commands is passed over", () => {
  const { run } = withConfig({ format: 'csv', only: 'loop', by: 'agent', usage: { by: 'model', json: true } });
  expect(run('usage').json().rows).toMatchObject([{ model: 'acme-large' }]);
  expect(run('sessions').stdout).toMatch(/^\W?id,/);
  expect(run('show latest')).toMatchObject({ status: 0, stdout: expect.stringContaining('beans') });
  expect(run('-', { input: jsonl(conversation()) }).events()[0].type).toBe('session');
});

test.each([
  ['a BOM, CRLF, comments and a trailing comma', '\ufeff{\r\n  // Both\r\n  "app": "all", /* ! */\r\n}\r\n', 2],
  ['UTF-16', Buffer.from('\ufeff{"app": "all"}', 'utf16le'), 2],
  ['nothing', '', 1],
  ['only a comment', '// {"app": "all"}\n', 1],
])('reads a file with %s', (_, text, count) => expect(withConfig(text).ids()).toHaveLength(count));

test('the extension of --out comes before a default format', () => {
  const { run, home } = withConfig({ format: 'csv' });
  run(`export calls --out ${home}/calls.parquet`);
  expect(fs.readFileSync(`${home}/calls.parquet`, 'latin1').slice(0, 4)).toBe('PAR1');
});

test('suggests a key, a flag and a command', () => {
  const { run, file } = withConfig({ timeZone: 'UTC', usgae: {}, usage: { rolup: true }, budget: '5/day' });
  const { status, stderr } = run('sessions');
  expect([status, stderr.split('\n')]).toEqual([
    0,
    [
      `clawparse: ${file}: unknown key "timeZone" is ignored. Did you mean "timezone"?`,
      `clawparse: ${file}: unknown key "usgae" is ignored. Did you mean "usage"?`,
      `clawparse: ${file}: unknown key "rolup" under "usage" is ignored. Did you mean "rollup"?`,
      '',
    ],
  ]);
  expect(run('usage --sinse 7d').stderr).toContain('Did you mean --since?');
  expect(run('sesions --since 7d').stderr).toContain('Did you mean "sessions"?');
});

test.each([
  ['{"app": }', 'it is not JSON'],
  ['["all"]', 'it should hold one object'],
  ['{"redact": "yes"}', '"redact" takes true or false'],
  ['{"since": "soon"}', 'sets "since"'],
  ['{"format": "jsno"}', 'sets "format"'],
])('names the file and the fault in %s', (text, cause) => {
  const { run, file } = withConfig(text);
  const { status, stderr } = run('usage');
  expect([status, stderr.includes(file), stderr]).toEqual([2, true, expect.stringContaining(cause)]);
});

test('a broken file stops neither help, the version nor the status line', () => {
  const { run } = withConfig('{');
  for (const line of ['usage --help', '--version', 'statusline --no-pager', 'usage --no-config'])
    expect(run(line).status).toBe(0);
});
