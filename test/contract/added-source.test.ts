// The manual's example of an app, which keeps its sessions in a SQLite database of its own.
import fs from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import Sqlite from 'libsql';
import { expect, test } from 'vitest';
import { checkConformance } from '../../src/conformance/index.js';
import { listSessions, readEvents, registerApp, registerFormat, tailEvents } from '../../src/index.js';
import { clawparse, startClawparse } from '../support/cli.js';
import { conversation, START } from '../support/entries.js';
import { ROOT, tempFolder } from '../support/files.js';
import { drain, eventually, namesOf } from '../support/live.js';
import { spyOnWorkers } from '../support/workers.js';

const [, EXAMPLE] = /## An app\n[^]*?```js\n([^]*?)```/.exec(
  fs.readFileSync(path.join(ROOT, 'docs/library.md'), 'utf8'),
);

let clock = START;

function write(dir, notes) {
  const database = new Sqlite(path.join(dir, 'jotter.db'));
  database.exec(`PRAGMA journal_mode = WAL;
    CREATE TABLE IF NOT EXISTS notes (id INTEGER PRIMARY KEY, chat, role, text, input, output, done, created, updated)`);
  for (const [id, role, text, { chat = 'seeds', done = 1 } = {}] of notes) {
    const row = [id, chat, role, text, 10, done * 5, done, START + id * 1000, ++clock];
    database.prepare('REPLACE INTO notes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)').run(row);
  }
  database.close();
}

const ASKED = [1, 'user', 'When do I sow peas?'];
const BEGUN = [2, 'assistant', 'In Ma', { done: 0 }];
const ANSWERED = [2, 'assistant', 'In March.'];

function home(notes) {
  const HOME = tempFolder({
    'jotter.mjs': EXAMPLE,
    '.jotter/notes.txt': '',
    '.openclaw/agents/main/sessions/s1.jsonl': conversation(),
  });
  const [dir, plugin] = ['.jotter', 'jotter.mjs'].map((name) => path.join(HOME, name));
  write(dir, notes);
  return { dir, plugin, env: { HOME, CLAWPARSE_PLUGINS: plugin, CLAWPARSE_CACHE_DIR: path.join(HOME, 'cache') } };
}

test('it conforms', async () => {
  const { dir, plugin } = home([ASKED]);
  (await import(pathToFileURL(plugin).href)).default({ registerApp, registerFormat });
  const writes = [BEGUN, ANSWERED, [3, 'user', 'Beans?', { chat: 'other' }]].map(
    (note) => (copy) => write(copy, [note]),
  );
  expect(await checkConformance({ app: 'jotter', dir, writes })).toMatchObject({ calls: 1, totalTokens: 15 });
});

test("a session's own source can be read and tailed", async () => {
  const { dir, plugin } = home([ASKED, BEGUN]);
  (await import(pathToFileURL(plugin).href)).default({ registerApp, registerFormat });
  const [{ source }] = (await listSessions({ dirs: [dir], cacheDir: false })).sessions;
  const tail = tailEvents(source);
  expect(await drain(tail)).toMatchObject([{ type: 'session', app: 'jotter' }, { id: '1' }]);
  write(dir, [ANSWERED]);
  expect(namesOf(await drain(tail))).toEqual(['2']);
  expect((await drain(readEvents(source))).at(-1)).toMatchObject({ type: 'summary', messages: 2 });
});

test('a tail waits for a row that is being written, and gives it once', async () => {
  const { dir, env } = home([ASKED, BEGUN]);
  const tail = startClawparse(['tail', '--app', 'jotter', '--from-start'], { env });
  await eventually(() => tail.events().length === 2);
  expect(clawparse(['usage', '--app', 'jotter', '--json'], { env }).json().totals).toMatchObject({ input: 10 });
  write(dir, [ANSWERED, [3, 'user', 'Thanks']]);
  await eventually(() => tail.events().length === 4);
  expect(namesOf(tail.events())).toEqual(['seeds', '1', '2', '3']);
  expect(tail.events()[2].blocks).toEqual([{ type: 'text', text: 'In March.' }]);
});

test('a database that cannot be read is a problem, and the other apps are still read', () => {
  const { dir, env } = home([ASKED]);
  new Sqlite(path.join(dir, 'jotter.db')).exec('ALTER TABLE notes RENAME TO jottings');
  expect(clawparse(['usage', '--app', 'all', '--json'], { env }).json()).toMatchObject({
    totals: { calls: 2 },
    complete: false,
    problems: [{ code: 'unreadable', message: expect.stringContaining('no such table: notes') }],
  });
});

test('a source of a kind that no app reads says so', async () => {
  await expect(drain(readEvents({ kind: 'scroll', path: 'x' }))).rejects.toThrow(
    'No app reads sources of the kind "scroll"',
  );
});

test.skipIf(availableParallelism() < 2)('worker threads read its sources too', () => {
  const { env } = home(Array.from({ length: 60 }, (_, id) => [id, 'assistant', 'x'.repeat(1e6), { chat: `c${id}` }]));
  const run = clawparse(['usage', '--json', '--app', 'jotter'], { env, nodeArgs: spyOnWorkers() });
  expect(run.stderr).toBe('shared\n');
  expect(run.json()).toMatchObject({ complete: true, totals: { calls: 60 } });
});
