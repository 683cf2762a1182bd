// Totals are right or marked incomplete, never quietly wrong.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { generateStore } from '../../bench/generate.js';
import { OpenClawAdapter } from '../../src/index.js';
import { clawparse, startClawparse } from '../support/cli.js';
import { compress, TestDatabase } from '../support/database.js';
import { conversation, jsonl } from '../support/entries.js';
import { tempFolder, writeFile } from '../support/files.js';
import { callsById, DELETED, RESET, stateFolder } from '../support/store.js';

const usage = (state, options = {}) => clawparse(['usage', '--json', '--dir', state], options);
const inSessions = (state, name) => path.join(state, 'agents/main/sessions', name);
const withRows = (state) => new TestDatabase(state).add('rows', conversation('rows', 10));

function expectOnlyTheGoodSession(state, cause) {
  const env = { CLAWPARSE_CACHE_DIR: tempFolder() };
  for (const run of [usage(state, { env }), usage(state, { env })]) {
    expect(run.json()).toMatchObject({
      totals: { calls: 2 },
      complete: false,
      problems: [{ message: expect.stringMatching(cause) }],
    });
    expect([run.status, run.stderr]).toEqual([0, expect.stringContaining(run.json().problems[0].source)]);
  }
}

const FAULTS = {
  'a truncated archive': [
    (state) =>
      writeFile(inSessions(state, `a.jsonl${DELETED}.zst`), compress(jsonl(conversation('a', 20))).subarray(0, -9)),
    /cut short/,
  ],
  'a damaged database': [
    (state) => writeFile(path.join(state, 'agents/main/agent/openclaw-agent.sqlite'), 'x'.repeat(5000)),
    /not a database/,
  ],
  'a locked database': [
    (state) => withRows(state).sql.exec('PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; DELETE FROM session_nodes'),
    /locked/,
  ],
  'a newer schema': [
    (state) => withRows(state).sql.exec('ALTER TABLE transcript_events RENAME TO log; PRAGMA user_version = 99'),
    /Upgrade clawparse/,
  ],
  'rows in an unknown form': [
    (state) => withRows(state).sql.exec('UPDATE transcript_events SET event_json = NULL, event_zstd = NULL'),
    /Upgrade clawparse/,
  ],
  'a missing cold file': [
    (state) =>
      fs.rmSync(path.join(withRows(state).freeze('rows', [], 'file').sessionsFolder, 'cold'), { recursive: true }),
    /no such file/,
  ],
};
const POSIX_FAULTS = {
  'a FIFO': [(state) => execFileSync('mkfifo', [inSessions(state, 'fifo.jsonl')]), /not a regular file/],
  'a symlink loop': [(state) => fs.symlinkSync('loop.jsonl', inSessions(state, 'loop.jsonl')), /loop/],
  'a link to nothing': [(state) => fs.symlinkSync('gone', inSessions(state, 'link.jsonl')), /no such file/],
};

// oxlint-disable-next-line vitest/expect-expect -- the helper asserts
test.each(Object.entries({ ...FAULTS, ...(process.platform !== 'win32' && POSIX_FAULTS) }))(
  '%s is named, and stops nothing else',
  (_, [cause, message]) => {
    const state = stateFolder({ 'good.jsonl': conversation('good') });
    cause(state);
    expectOnlyTheGoodSession(state, message);
  },
);

test('a damaged session index costs only the keys', () => {
  const run = usage(stateFolder({ 'good.jsonl': conversation('good'), 'sessions.json': '{"agent:' }));
  expect(run.json()).toMatchObject({ totals: { calls: 2 }, complete: true, problems: [{ code: 'bad-index' }] });
});

test.each([
  ['renamed by a reset', (file) => fs.renameSync(file, file + RESET), { a: 2 }],
  ['deleted', (file) => fs.rmSync(file), {}],
])('a file that is %s between the listing and the read', async (_, change, expected) => {
  const state = stateFolder({ 'a.jsonl': conversation('a') });
  let isChanged = false;
  const onProgress = () => isChanged || (change(inSessions(state, 'a.jsonl')), (isChanged = true));
  expect(await callsById(new OpenClawAdapter({ dirs: [state], cacheDir: false, onProgress }))).toEqual(expected);
});

test('runs at once, and runs killed at any moment, leave an index that gives the true totals', async () => {
  const [state, env] = [tempFolder(), { CLAWPARSE_CACHE_DIR: tempFolder() }];
  const { input } = generateStore(state, 8e6);
  const start = () => startClawparse(['usage', '--json', '--dir', state], { env });
  const killed = start();
  const watcher = fs.watch(env.CLAWPARSE_CACHE_DIR, () => killed.child.kill('SIGKILL'));
  await killed.exited;
  watcher.close();
  const together = [start(), start(), start()];
  await Promise.all(together.map(({ exited }) => exited));
  expect([...together, usage(state, { env })].map(({ stdout }) => JSON.parse(stdout).totals.input)).toEqual(
    Array(4).fill(input),
  );
});

/** Root may read and write anything, unless it gives up that power. */
const withoutPrivilege = process.getuid?.() === 0 ? ['setpriv', '--bounding-set=-all', '--inh-caps=-all'] : [];

test.skipIf(process.platform === 'win32')(
  'read-only media: a database with no log, one with a log alone, and a file that may not be read',
  () => {
    const source = tempFolder();
    const database = withRows(source);
    const state = stateFolder({ 'secret.jsonl': conversation('secret') });
    const copy = (agent, suffix) =>
      writeFile(
        path.join(state, `agents/${agent}/agent/openclaw-agent.sqlite${suffix}`),
        fs.readFileSync(database.path + suffix),
      );
    for (const suffix of ['', '-wal']) copy('logged', suffix);
    database.rewrite('rows', conversation('rows', 30)).close();
    copy('closed', '');
    execFileSync('chmod', ['-R', 'a=rX', state]);
    fs.chmodSync(inSessions(state, 'secret.jsonl'), 0);
    const run = usage(state, { through: withoutPrivilege });
    execFileSync('chmod', ['-R', 'u+w', state]);
    expect(run.json()).toMatchObject({
      totals: { calls: 4 },
      complete: false,
      problems: [{ message: expect.stringContaining('permission denied') }],
    });
  },
);
