import fs from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { generateStore } from '../../bench/generate.js';
import { OpenClawAdapter } from '../../src/index.js';
import { clawparse } from '../support/cli.js';
import { TestDatabase } from '../support/database.js';
import { conversation, header, jsonl, reply, user } from '../support/entries.js';
import { tempFolder, writeFile } from '../support/files.js';
import { adapterOf, RESET, stateFolder } from '../support/store.js';
import { spyOnWorkers } from '../support/workers.js';

const cached = (state, cacheDir, onProgress?) => new OpenClawAdapter({ dirs: [state], cacheDir, onProgress });
const indexIn = (cacheDir) =>
  path.join(
    cacheDir,
    fs.readdirSync(cacheDir).find((name) => name.endsWith('.bin')),
  );
const spend = (n, input) => reply(n, 'x', { usage: { input } });

const PADDING_ROWS = Array.from({ length: 300 }, (_, n) => user(1000 + n, 'More'));

/** A file changed within the last tick of the clock is always checked again. */
const letClockTick = () => setTimeout(30);

test('after any appends, rewrites, renames and deletes, cached equals fresh', async () => {
  const steps = fc.array(
    fc.record({
      action: fc.nat(9),
      id: fc.constantFrom('a', 'b'),
      n: fc.integer({ min: 1, max: 9 }),
      waits: fc.boolean(),
    }),
    { minLength: 6, maxLength: 14 },
  );
  const property = fc.asyncProperty(steps, fc.constantFrom('bare', 'compressed'), async (script, layout) => {
    const [state, cacheDir] = [tempFolder(), tempFolder()];
    const database = new TestDatabase(state, { layout }).add('rows', [header('rows'), ...PADDING_ROWS]);
    const inMemory = cached(state, false);
    for (const [turn, { action, id, n, waits }] of script.entries()) {
      const file = path.join(state, `agents/main/sessions/${id}.jsonl`);
      if (!fs.existsSync(file))
        writeFile(file, [
          header(id, { cwd: `/p${n}` }),
          // Only a large source is scanned on from a cursor.
          user(1, 'x'.repeat(id === 'a' ? 9000 : 1_100_000)),
          spend(2, 1),
          user(3, 'y'.repeat(9000)),
        ]);
      const changed = fs.readFileSync(file, 'utf8').replace(/"input":\d/, `"input":${n}`);
      const { atime, mtime } = fs.statSync(file);
      [
        () => fs.appendFileSync(file, jsonl([spend(10 + turn, n)])),
        () => fs.appendFileSync(file, jsonl([spend(10 + turn, n)]).slice(0, n * 25)),
        () => [fs.writeFileSync(file, changed), fs.utimesSync(file, atime, mtime)],
        () => fs.writeFileSync(file, changed + jsonl([spend(10 + turn, n)])),
        () => fs.renameSync(writeFile(`${file}.tmp`, changed), file),
        () => fs.truncateSync(file, n * 1500),
        () => fs.renameSync(file, file + RESET),
        () => fs.rmSync(file),
        () => database.append('rows', [spend(50 + turn, n)]),
        () => database.rewrite('rows', [header('rows'), spend(50, n), ...PADDING_ROWS]),
      ][action]();
      if (waits) await letClockTick();
      const fresh = adapterOf(state);
      for (const adapter of [inMemory, cached(state, cacheDir)]) {
        expect(await adapter.detect(`/p${n}`)).toBe(await adapterOf(state).detect(`/p${n}`));
        expect([await adapter.sessions(), await adapter.problems()]).toStrictEqual([
          await fresh.sessions(),
          await fresh.problems(),
        ]);
      }
    }
  });
  await fc.assert(property, { seed: 11, numRuns: 12 });
});

test('an unchanged source is not read again', async () => {
  const [state, cacheDir] = [
    stateFolder({ 'a.jsonl': conversation('a'), 'b.jsonl': conversation('b', 9) }),
    tempFolder(),
  ];
  new TestDatabase(state).add('rows', conversation('rows', 20));
  await letClockTick();
  const bytesRead = async () => {
    let total = 0;
    await cached(state, cacheDir, (_, all) => (total = all)).sessions();
    return total;
  };
  expect(await bytesRead()).toBeGreaterThan(0);
  expect(await bytesRead()).toBe(0);
  const grown = path.join(state, 'agents/main/sessions/a.jsonl');
  fs.appendFileSync(grown, jsonl([spend(5, 1)]));
  expect(await bytesRead()).toBe(fs.statSync(grown).size);
});

test('an append leaves the main index as it is, and a delete leaves no trace in either part', async () => {
  const files = Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`s${n}.jsonl`, conversation(`s${n}`, n * 9)]));
  const [state, cacheDir] = [stateFolder(files), tempFolder()];
  const inState = (name) => path.join(state, 'agents/main/sessions', name);
  await letClockTick();
  await cached(state, cacheDir).sessions();
  const main = fs.readFileSync(indexIn(cacheDir));

  fs.appendFileSync(inState('s3.jsonl'), jsonl([spend(500, 7)]));
  writeFile(inState('new.jsonl'), [header('new'), user(1, 'A passing title')]);
  await letClockTick();
  const fresh = await adapterOf(state).sessions();
  expect(await cached(state, cacheDir).sessions()).toStrictEqual(fresh);
  expect(await cached(state, cacheDir, () => expect.unreachable()).sessions()).toStrictEqual(fresh);
  expect(fs.readFileSync(indexIn(cacheDir)).equals(main)).toBe(true);

  const holding = () =>
    fs.readdirSync(cacheDir).filter((name) => fs.readFileSync(path.join(cacheDir, name)).includes('A passing'));
  expect(holding()).toHaveLength(1);
  fs.rmSync(inState('new.jsonl'));
  await cached(state, cacheDir).sessions();
  expect(holding()).toEqual([]);
});

test('calls are counted once in sessions of any length', async () => {
  const calls = Array.from({ length: 10_000 }, (_, n) => spend(n + 1, 1));
  const fork = [header('fork', { timestamp: '2027-01-01T00:00:00Z' }), ...calls.slice(3000), spend(20_000, 1)];
  const sessions = await adapterOf(stateFolder({ 'a.jsonl': [header('a'), ...calls], 'fork.jsonl': fork })).sessions();
  expect(Object.fromEntries(sessions.map(({ id, usage }) => [id, usage.input]))).toEqual({ a: 10_000, fork: 1 });
});

test('the index is private, holds no text beyond titles, and forgets what was deleted', async () => {
  const secret = [header('a'), user(1, 'First title'), reply(2, 'private reply'), user(3, 'private prompt')];
  const [state, other, cacheDir] = [
    stateFolder({ 'a.jsonl': secret, 'b.jsonl': conversation('b') }),
    stateFolder({ 'c.jsonl': secret }),
    tempFolder(),
  ];
  await cached(state, cacheDir).sessions();
  expect(fs.readFileSync(indexIn(cacheDir), 'latin1').match(/First title|private/g)).toEqual(['First title']);
  expect(process.platform === 'win32' || (fs.statSync(indexIn(cacheDir)).mode & 0o777) === 0o600).toBe(true);

  await cached(other, cacheDir).sessions();
  fs.rmSync(other, { recursive: true });
  fs.rmSync(path.join(state, 'agents/main/sessions/a.jsonl'));
  await cached(state, cacheDir).sessions();
  expect(
    fs.readdirSync(cacheDir).filter((name) => fs.readFileSync(path.join(cacheDir, name)).includes('First title')),
  ).toEqual([]);
});

test.each([
  ['cut short', (bytes) => bytes.subarray(0, -8)],
  ['changed in one count', (bytes) => bytes.fill(0x41, bytes.length - 50, bytes.length - 49)],
  [
    'changed in the app of a source',
    (bytes) => bytes.fill('X', bytes.indexOf('"app":"o') + 7, bytes.indexOf('"app":"o') + 8),
  ],
  ['of another format', (bytes) => bytes.fill('9', 16, 17)],
  ['empty', () => ''],
])('an index that is %s is rebuilt', async (_, damage) => {
  const [state, cacheDir] = [stateFolder({ 'a.jsonl': conversation('a') }), tempFolder()];
  await letClockTick();
  const expected = await cached(state, cacheDir).sessions();
  const good = fs.readFileSync(indexIn(cacheDir));
  fs.writeFileSync(indexIn(cacheDir), damage(Buffer.from(good)));
  expect(await cached(state, cacheDir).sessions()).toStrictEqual(expected);
  // The first line has the time of writing.
  expect(fs.readFileSync(indexIn(cacheDir)).subarray(128).equals(good.subarray(128))).toBe(true);
});

test('a cache that cannot be written changes nothing, and --no-cache writes none', () => {
  const [state, folder] = [stateFolder({ 'a.jsonl': conversation('a') }), tempFolder({ file: '' })];
  const run = (cache, ...flags) =>
    clawparse(['usage', '--json', '--dir', state, ...flags], { env: { CLAWPARSE_CACHE_DIR: cache } });
  expect(run(path.join(folder, 'file/cache'))).toMatchObject({
    status: 0,
    stderr: '',
    stdout: run(folder, '--no-cache').stdout,
  });
  expect(fs.readdirSync(folder)).toEqual(['file']);
});

test.skipIf(availableParallelism() < 2)('worker threads take a share of a large store, and its totals are true', () => {
  const state = tempFolder();
  const { calls, input, cost } = generateStore(state, 60e6);

  const run = clawparse(['usage', '--json', '--dir', state], { nodeArgs: spyOnWorkers() });
  expect(run.stderr).toBe('shared\n');
  expect(run.json().totals).toMatchObject({ calls, input, cost: expect.closeTo(cost, 6) });
});
