// An app and a format that src/ knows nothing of get every command.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { createAdapters, registerApp, registerFormat } from '../../src/index.js';
import { clawparse, startClawparse } from '../support/cli.js';
import { at, conversation, jsonl } from '../support/entries.js';
import { ROOT, tempFolder } from '../support/files.js';
import { eventually, namesOf } from '../support/live.js';
import register, { backwards } from '../support/logbook-plugin.js';

const PLUGIN = path.join(ROOT, 'test/support/logbook-plugin.js');

const VOYAGE = [
  { log: 'open', at: at(0), voyage: 'north' },
  { log: 'captain', at: at(1), said: backwards('Raise the anchor') },
  { log: 'mate', at: at(2), tokens: 7, order: 'winch' },
  { log: 'done', at: at(3), order: 'winch', said: backwards('The chain is fouled'), failed: true },
  { log: 'mate', at: at(4), tokens: 9, said: backwards('We are stuck') },
];

function home() {
  const HOME = tempFolder({
    '.logbook/north.voyage': VOYAGE,
    '.logbook/names.json': '{"north":"To the pole"}',
    '.openclaw/agents/main/sessions/s1.jsonl': conversation(),
  });
  const env = { HOME, CLAWPARSE_PLUGINS: PLUGIN, CLAWPARSE_CACHE_DIR: path.join(HOME, 'cache') };
  const run = (...args) => clawparse(args, { env });
  return { env, run, folder: path.join(HOME, '.logbook'), file: path.join(HOME, '.logbook/north.voyage') };
}

test('the reports', () => {
  const { run, file } = home();
  const json = (...args) => run(...args, '--app', 'logbook', '--json').json();
  expect(json('sessions').sessions).toMatchObject([{ id: 'north', app: 'logbook', title: 'To the pole', messages: 3 }]);
  expect(json('usage').totals).toMatchObject({ calls: 2, input: 16, cost: 1 });
  expect(json('tools', '--errors').errors).toMatchObject([{ tool: 'winch', message: 'The chain is fouled' }]);
  expect(json('search', 'fouled').hits).toMatchObject([{ sessionId: 'north', tool: 'winch', line: 4 }]);
  expect(run('show', 'north', '--app', 'logbook').stdout).toMatch(/Raise the anchor[^]*winch[^]*We are stuck/);
  fs.appendFileSync(file, jsonl([{ log: 'parrot' }]));
  expect(json('check').findings).toMatchObject([{ code: 'invalid-entry', line: 6, sessionId: 'north' }]);
  expect(json('usage').complete).toBe(false);
});

test('it is read only when named or recognised', () => {
  const { run, folder } = home();
  const appsOf = (...flags) =>
    run('sessions', '--json', ...flags)
      .json()
      .sessions.map(({ app }) => app)
      .sort();
  expect(appsOf()).toEqual(['openclaw']);
  expect(appsOf('--dir', folder)).toEqual(['logbook']);
  expect(appsOf('--app', 'all')).toEqual(['logbook', 'openclaw']);
  expect(run('sessions', '--app', 'ledger')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/no app "ledger".*logbook/),
  });
});

test('the pipe, with the plugin as a flag', () => {
  const events = clawparse(['--plugin', PLUGIN, '--summary'], {
    input: jsonl([...VOYAGE, ...conversation()]),
  }).events();
  expect(events).toMatchObject([{ sessionId: 'north', toolErrors: 1 }, { sessionId: 's1' }]);
  expect(clawparse(['--plugin', 'absent.js'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('no such file'),
  });
});

test("a tail carries the format's state across a restart, and follows", async () => {
  const { run, env, file, folder } = home();
  const flags = ['tail', '--app', 'logbook', '--state', path.join(folder, 'state.json')];
  expect(namesOf(run(...flags, '--once', '--from-start').events())).toEqual(['north', 'n1', 'n2', 'n3', 'n4']);
  const tail = startClawparse(flags, { env });
  fs.appendFileSync(file, jsonl([{ log: 'captain', at: at(5), said: 'oh' }]));
  await eventually(() => tail.events().length > 0);
  expect(tail.events()).toMatchObject([{ id: 'n5', sessionId: 'north', blocks: [{ text: 'ho' }] }]);
});

test('its adapter', async () => {
  register({ registerApp, registerFormat });
  const adapters = createAdapters({ dirs: [home().folder], cacheDir: false });
  const adapter = adapters.find(({ icon }) => icon === '⚓');
  expect(await adapter.detect('/ship')).toBe(true);
  expect((await adapter.messages('north'))[1].blocks).toMatchObject([{ name: 'winch', result: { isError: true } }]);
  expect(await adapters[0].sessions()).toEqual([]);
});
