// The built program, in a real terminal.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { clawparse } from '../support/cli.js';
import { TestDatabase } from '../support/database.js';
import { at, call, header, jsonl, reply, result, user } from '../support/entries.js';
import { ROOT, tempFolder, writeFile } from '../support/files.js';
import { stateFolder } from '../support/store.js';
import { commandLine, openTerminal } from '../support/terminal.js';

const KEY = `sk-ant-api03-${'Zq7x'.repeat(12)}`;

const beans = [
  header('beans'),
  user(1, 'Water the 豆 beans 🌱'),
  reply(2, [
    { type: 'thinking', thinking: 'The valve first.\nThen the log.' },
    call('c1', 'exec', { command: 'valve open' }),
  ]),
  result(3, 'c1', 'flowing at 3 litres a minute'),
  reply(4, `**Watered**, with the key ${KEY}`),
];
const chatter = (from, count) => Array.from({ length: count }, (_, n) => reply(from + n, `Note ${from + n}.`));
const peas = [header('peas', { timestamp: at(99), cwd: '/srv/field' }), user(100, 'Sow the peas'), ...chatter(101, 40)];

const garden = () => stateFolder({ 'beans.jsonl': beans, 'peas.jsonl': peas });
const fileIn = (state, id) => path.join(state, `agents/main/sessions/${id}.jsonl`);
const selected = (screen) => screen.split('\n').find((line) => line.startsWith('▌'));

async function browse(context, args, options) {
  const terminal = openTerminal(context, options);
  terminal.enter(`${commandLine('browse', ...args)}; echo "exit $?"`);
  await terminal.shows((screen) => screen.includes('? help') && !screen.includes('Reading'));
  return terminal;
}

async function expectRestored(terminal) {
  expect(terminal.ask('#{alternate_on} #{mouse_any_flag} #{cursor_flag} #{wrap_flag}')).toBe('0 0 1 1');
  const settings = execFileSync('sh', ['-c', `stty -a < ${terminal.ask('#{pane_tty}')}`], { encoding: 'utf8' });
  expect(settings).not.toContain('-isig');
}

test('lists, opens at the end, unfolds, resizes and quits', async (context) => {
  const terminal = await browse(context, ['--dir', garden()]);
  expect(terminal.screen()).toMatch(/▌ +🐾 Sow the peas .* \$10\.00\n +🐾 Water the 豆 beans 🌱 .* \$0\.5000\n/);

  await terminal.press('Enter');
  expect(await terminal.shows('Note 140.')).not.toContain('Note 101.');
  await terminal.press('g');
  await terminal.shows('Note 101.');

  await terminal.press('Escape', 'Down', 'Enter');
  const folded = await terminal.shows('Watered, with');
  expect(folded).toMatch(/▸ exec valve open +✓ ok/);
  expect(folded).not.toContain('3 litres');
  await terminal.press('k', 'Enter');
  expect(await terminal.shows('3 litres')).toContain('┆ Then the log.');

  terminal.resize(160, 30);
  await terminal.shows(/Sow the peas.*│/);
  terminal.resize(60, 20);
  await terminal.shows((screen) => !screen.includes('Sow the peas') && screen.includes('q quit'));

  await terminal.press('?');
  await terminal.shows('The other pane');
  terminal.type('\x1bq');
  await terminal.shows('exit 0');
  await expectRestored(terminal);
});

test('searches titles and content, and opens a hit highlighted', async (context) => {
  const terminal = await browse(context, ['--dir', garden()], { env: { NO_COLOR: '1' } });
  terminal.type('/sow');
  await terminal.shows('1 of 2');
  await terminal.press('C-u');
  terminal.type('3 litres');
  await terminal.shows(/exec output +flowing at 3 litres/);
  await terminal.press('Enter', 'Down', 'Enter');
  await terminal.shows('│ flowing at 3 litres');
  const styled = terminal.screen({ withStyles: true });
  expect(styled).toContain('\x1b[7m3 litres');
  expect(styled).not.toMatch(/\[3[0-7]m/);
});

describe.each(['file', 'database'])('live, in a %s', (kind) => {
  test('new messages and sessions appear, and nothing jumps', async (context) => {
    const state = tempFolder();
    const database = kind === 'database' ? new TestDatabase(state) : undefined;
    const add = (id, entries) => database?.add(id, entries) ?? writeFile(fileIn(state, id), entries);
    const append = (id, entries) =>
      database?.append(id, entries) ?? fs.appendFileSync(fileIn(state, id), jsonl(entries));
    add('peas', peas);
    const terminal = await browse(context, ['--dir', state], { columns: 140 });
    await terminal.press('Enter');
    await terminal.shows('Note 140.');
    append('peas', chatter(141, 1));
    await terminal.shows('Note 141.');

    // The mouse wheel, over the messages.
    terminal.type('\x1b[<64;100;10M'.repeat(3));
    await terminal.shows((screen) => /\d+\/42/.test(screen) && !screen.includes('Note 139.'));
    append('peas', chatter(142, 1));
    expect(await terminal.shows(/\d+\/43/)).not.toContain('Note 142.');

    add('kale', [header('kale', { timestamp: at(500) }), user(501, 'Cut the kale')]);
    expect(selected(await terminal.shows('Cut the kale'))).toContain('Sow the peas');
    await terminal.press('G');
    await terminal.shows('Note 142.');
    database?.close();
  });
});

test('every app is listed, with its alerts, turns and explanation', async (context) => {
  const args = ['--dir', path.join(ROOT, 'fixtures/home'), '--since', '2026-03-01'];
  const terminal = await browse(context, args, { rows: 40 });
  const list = await terminal.shows('⚠ Nightly backup');
  expect(list).toMatch(/🐾 The tomatoes[^]*✴.*frost alarm.*~\$[^]*🌀 Port the sensor driver/);
  await terminal.press('t');
  expect(await terminal.shows('PROMPT')).toMatch(/1 .*What can I sow.*\$0\.0090\n▌ +2 .*The tomatoes/);
  await terminal.press('k', 'Enter');
  await terminal.shows(/▌ +What can I sow/);
  await terminal.press('e');
  await terminal.shows('Context, call by call');
  await terminal.press('Escape', 'Escape', 'K', 'K');
  await terminal.shows(/⚠ loop: .*5 times/);
});

test('a flag that names no session ends it with a message', async (context) => {
  const terminal = openTerminal(context);
  terminal.enter(`${commandLine('browse', '--dir', garden(), '--session', 'kale')}; echo "exit $?"`);
  expect(await terminal.shows('exit 2')).toContain('No session matches "kale"');
  await expectRestored(terminal);
});

test('copies and saves, redacted unless asked otherwise', async (context) => {
  const cwd = tempFolder();
  const terminal = await browse(context, ['--dir', garden()], { cwd });
  await terminal.press('j', 'Enter');
  await terminal.shows('Watered');
  await terminal.press('y');
  await terminal.shows('with 1 secret masked');
  expect(terminal.run('show-buffer')).toMatch(/^\*\*Watered\*\*, with the key (?!.*Zq7xZq7x)/);
  await terminal.press('Y');
  await terminal.shows('not redacted');
  expect(terminal.run('show-buffer')).toContain(KEY);

  for (const [key, name, hasKey] of [
    ['m', 'clawparse-beans.md', false],
    ['M', 'clawparse-beans-2.md', true],
    ['h', 'clawparse-beans.html', false],
  ]) {
    await terminal.press('w', key);
    await terminal.shows(`Saved ${name}`);
    const saved = fs.readFileSync(path.join(cwd, name), 'utf8');
    expect([saved.includes('3 litres'), saved.includes(KEY)]).toEqual([true, hasKey]);
  }
});

test('restores the terminal on Ctrl-Z and on a signal', async (context) => {
  const terminal = openTerminal(context);
  terminal.enter(commandLine('browse', '--dir', garden()));
  await terminal.shows('Sow the peas');
  await terminal.press('C-z');
  await terminal.shows('Stopped');
  await expectRestored(terminal);

  terminal.enter('echo "job $(jobs -p)."');
  const [, pid] = /job (\d+)\./.exec(await terminal.shows(/job \d+\./));
  terminal.enter('fg');
  await terminal.shows('Sow the peas');
  await terminal.press('j');
  await terminal.shows((screen) => selected(screen)?.includes('beans'));
  process.kill(Number(pid), 'SIGTERM');
  expect(await terminal.shows('Terminated')).not.toContain('Sow the peas');
  await expectRestored(terminal);
});

test("shows a user's app and adapter, names a faulty one, and restores the terminal after a crash", async (context) => {
  const plugin = writeFile(
    path.join(tempFolder(), 'plugin.mjs'),
    `const usage = { calls: 0, totalTokens: 0, cost: 0, unpricedCalls: 0 };
    const session = { id: 'n1', title: 'Buy twine', kind: 'chat', messages: 1, usage };
    const result = { type: 'tool_result', isError: true, blocks: [] };
    const blocks = [{ type: 'text', text: 'Two balls.' }, { type: 'tool_use', id: 'c', name: 'shop', input: {}, result }];
    const messages = async () => [{ type: 'message', role: 'assistant', blocks }];
    export default ({ registerAdapter }) => {
      registerAdapter('notes', () => ({ id: 'notes', icon: '📓', sessions: async () => [session], messages }));
      registerAdapter('down', () => ({ id: 'down', sessions: () => Promise.reject(new Error('no signal')) }));
      process.on('SIGUSR2', () => { throw new Error('The plugin broke'); });
    };`,
  );
  const home = tempFolder({
    '.logbook/names.json': '{"v1":"To the reef"}',
    '.logbook/v1.voyage': [{ log: 'open', voyage: 'v1' }],
  });
  const plugins = ['--plugin', plugin, '--plugin', path.join(ROOT, 'test/support/logbook-plugin.js')];
  const terminal = await browse(context, plugins, { env: { HOME: home } });
  await terminal.shows('⚓ To the reef');
  await terminal.shows('down: Cannot be read: no signal.');
  await terminal.shows('📓 Buy twine');
  await terminal.press('G', 'a', 'a', 'Enter');
  expect(await terminal.shows('Two balls.')).toMatch(/▸ shop .*✗ failed/);

  const pid = execFileSync('pgrep', ['-P', terminal.ask('#{pane_pid}')], { encoding: 'utf8' });
  process.kill(Number(pid), 'SIGUSR2');
  expect(await terminal.shows('exit 1')).toContain('The plugin broke');
  await expectRestored(terminal);
});

test('says where it looked, and then shows what arrives, damaged or not', async (context) => {
  const state = stateFolder({ 'notes.txt': '' });
  const terminal = await browse(context, ['--dir', state]);
  expect(terminal.screen()).toContain(`Looked for transcripts and databases in:\n   ${state}`);
  writeFile(fileIn(state, 'beans'), `${jsonl(beans.slice(0, 2))}{"type":"mess\n${jsonl(beans.slice(2))}`);
  expect(await terminal.shows('Water the')).toContain('! beans.jsonl: Line 3 is damaged');
  // Bytes that are not UTF-8, as from a terminal set to Latin-1.
  terminal.run('send-keys', '-H', 'a3');
  await terminal.press('q');
  await terminal.shows('exit 0');
});

test('with no terminal it exits with 2 and names `sessions`', () => {
  const { status, stdout, stderr } = clawparse(['browse']);
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toContain('clawparse sessions');
});
