// Sources that change under the reader: moved, restored, locked or very large.
import { spawn, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { listSessions, readEvents, tailEvents, tailSessions, usageReport } from '../../src/index.js';
import { DatabasePool } from '../../src/sources/sqlite/database-pool.js';
import { readSource } from '../../src/sources/read-source.js';
import { clawparse, cleanEnv } from '../support/cli.js';
import { TestDatabase } from '../support/database.js';
import { conversation, header, reply } from '../support/entries.js';
import { ROOT, tempFolder } from '../support/files.js';
import { drain, namesOf } from '../support/live.js';

const isPosix = process.platform !== 'win32';
const replies = (from, count, input) =>
  Array.from({ length: count }, (_, n) => reply(from + n, 'x', { usage: { input } }));

/** The arguments of a Node process that has the database open as `sql`. */
const withDatabase = (file, code) => [
  '-e',
  `const sql = new (process.getBuiltinModule('node:sqlite')?.DatabaseSync ?? require('libsql'))(${JSON.stringify(file)}); ${code}`,
];

test.each([
  ['cold storage in the database', (database) => database.freeze('s1', conversation(), 'sqlite')],
  ['cold storage in a file', (database) => database.freeze('s1', conversation(), 'file')],
  ['an archive', (database) => database.archive('s1', conversation())],
])('a session that moves to %s between the listing and the read is counted', async (_, move) => {
  const [state, cacheDir] = [tempFolder(), tempFolder()];
  const database = new TestDatabase(state).add('s1', conversation());
  let hasMoved = false;
  const onProgress = () => (hasMoved ||= Boolean(move(database)));
  for (const progress of [onProgress, undefined]) {
    const report = await usageReport({ dirs: [state], cacheDir, onProgress: progress });
    expect([hasMoved, report.complete, report.totals.calls]).toEqual([true, true, 2]);
  }
});

test("a session's source still opens after it has moved, and says so once it is gone", async () => {
  const state = tempFolder();
  const database = new TestDatabase(state).add('s1', conversation());
  const [{ source }] = (await listSessions({ dirs: [state], cacheDir: false })).sessions;
  database.freeze('s1', conversation(), 'sqlite');
  expect((await drain(readEvents(source))).at(-1)).toMatchObject({ messages: 3 });
  database.sql.exec('DELETE FROM session_transcript_cold_archives');
  await expect(drain(readEvents(source))).rejects.toThrow('no longer in the database');
});

test.each([0, 5])('a database that is restored and grows %i rows past its old count is read again', async (more) => {
  const [state, cacheDir] = [tempFolder(), tempFolder()];
  const database = new TestDatabase(state)
    .add('s1', [header(), ...replies(1, 300, 1)])
    .append('s1', replies(400, 3, 100));
  const input = async () => (await usageReport({ dirs: [state], cacheDir })).totals.input;
  const tail = tailSessions({ dirs: [state] });
  await drain(tail);
  expect(await input()).toBe(600);

  // A restore keeps the generation.
  database.sql.exec('DELETE FROM transcript_events WHERE seq > 300');
  database.append('s1', replies(500, 3 + more, 1000));
  expect(await input()).toBe(300 + (3 + more) * 1000);
  expect(namesOf(await drain(tail))).toEqual(namesOf(replies(500, 3 + more, 0)));
});

test('a step of rows is bounded by bytes, however many rows would fit a page', async () => {
  const database = new TestDatabase(tempFolder(), { compressFrom: 1_500_000 });
  const sizes = Array.from({ length: 12 }, (_, n) => (n % 2 ? 1e6 : 2e6));
  database.add(
    's1',
    sizes.map((size, n) => reply(n + 1, 'x'.repeat(size))),
  );
  const source = { kind: 'rows', path: database.path, sessionId: 's1' } as const;
  const steps = await drain(readSource(source, { databases: new DatabasePool() }));
  expect(Math.max(...steps.map(({ input }) => input.length))).toBeLessThan(3.2e6);
  expect((await drain(readEvents(source))).at(-1)).toMatchObject({ messages: 12 });
});

test.runIf(isPosix).each(['openclaw-agent.sqlite', 'no-extension'])(
  "naming the database %s keeps the host's lock",
  async (name) => {
    const file = path.join(tempFolder(), name);
    const Driver = process.getBuiltinModule('node:sqlite')?.DatabaseSync ?? (await import('libsql')).default;
    const sql = new Driver(file);
    sql.exec('CREATE TABLE t (a); BEGIN IMMEDIATE');
    expect(await drain(readEvents(file))).toContainEqual(
      expect.objectContaining({ message: expect.stringContaining('SQLite') }),
    );
    await drain(tailEvents(file, { onProblem() {} }));
    const rival = spawnSync(
      process.execPath,
      withDatabase(file, "sql.exec('PRAGMA busy_timeout = 0; BEGIN IMMEDIATE')"),
      {
        cwd: ROOT,
        env: cleanEnv(),
      },
    );
    expect(rival.stderr.toString()).toContain('database is locked');
    sql.exec('ROLLBACK');
  },
);

test.runIf(isPosix)('half a transaction is never seen in a folder that cannot be written', async () => {
  const state = tempFolder();
  const database = new TestDatabase(state).add('s1', [header(), ...replies(1, 2000, 1)]);
  database.sql.exec('PRAGMA journal_mode = DELETE');
  // With so small a cache, the changed pages reach the file before the commit.
  const change = `sql.exec("PRAGMA cache_size = 1; BEGIN; UPDATE transcript_events SET event_json = replace(event_json, ':1}', ':2}')");
    console.log('halfway'); setInterval(() => {}, 1000)`;
  const writer = spawn(process.execPath, withDatabase(database.path, change), { cwd: ROOT, env: cleanEnv() });
  onTestFinished(() => void writer.kill());
  await new Promise((resolve) => writer.stdout.once('data', resolve));

  fs.chmodSync(path.dirname(database.path), 0o555);
  // Root may write anywhere, unless it gives up that capability.
  const through = process.getuid() === 0 ? ['setpriv', '--bounding-set=-dac_override'] : [];
  const { stdout, stderr } = clawparse(['usage', '--json', '--dir', state], { through });
  fs.chmodSync(path.dirname(database.path), 0o755);
  expect([stdout, stderr]).toEqual(['', expect.stringContaining('database is locked')]);
});
