import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { activityReport, archive, forget, toolReport, usageReport } from '../../src/index.js';
import { indexPaths, noteRoot } from '../../src/store/index/cache-folder.js';
import { clawparse, startClawparse } from '../support/cli.js';
import { TestDatabase } from '../support/database.js';
import { at, conversation, header, jsonl, reply, user } from '../support/entries.js';
import { ROOT, tempFolder, writeFile } from '../support/files.js';
import { RESET, stateFolder } from '../support/store.js';

const [A, B] = [conversation('a', 1), conversation('b', 101)];

/** An indexed store with the sessions `a` and `b`, each of two calls at $0.25. */
async function indexed(files = {}) {
  const state = stateFolder({ 'a.jsonl': jsonl(A), 'b.jsonl': jsonl(B), ...files });
  const query = { dirs: [state], cacheDir: tempFolder() };
  await usageReport(query);
  const file = (name) => path.join(state, 'agents/main/sessions', name);
  const env = { CLAWPARSE_CACHE_DIR: query.cacheDir };
  return { state, query, file, env, cli: (...args) => clawparse([...args, '--dir', state], { env }) };
}

const lost = async (query) => (await usageReport(query)).gaps.map((gap) => `${gap.code} ${gap.sessionId} ${gap.calls}`);

test('a deleted log is a gap in every later report, until it comes back', async () => {
  const { query, file } = await indexed();
  fs.rmSync(file('a.jsonl'));
  for (let run = 0; run < 2; run++) {
    expect(await usageReport(query)).toMatchObject({
      complete: false,
      totals: { calls: 2 },
      gaps: [{ code: 'deleted', sessionId: 'a', agent: 'main', calls: 2, totalCost: 0.5 }],
    });
    for (const name of fs.readdirSync(query.cacheDir))
      if (name.endsWith('.bin')) fs.writeFileSync(path.join(query.cacheDir, name), 'of another release');
  }
  expect(fs.readFileSync(indexPaths(query.cacheDir, query.dirs[0]).deleted, 'utf8')).not.toContain('beans');
  expect(await lost({ ...query, cacheDir: false })).toEqual([]);
  writeFile(file('a.jsonl'), jsonl(A));
  expect(await usageReport(query)).toMatchObject({ complete: true, gaps: [] });
  expect(fs.existsSync(indexPaths(query.cacheDir, query.dirs[0]).deleted)).toBe(false);
});

test('a renamed, compressed or migrated log is not gone', async () => {
  const C = conversation('c', 201);
  const { state, query, file } = await indexed({ 'c.jsonl': jsonl(C) });
  fs.renameSync(file('a.jsonl'), file(`a.jsonl${RESET}`));
  fs.writeFileSync(file('b.jsonl.gz'), gzipSync(jsonl(B)));
  const database = new TestDatabase(state).add('c', C);
  for (const name of ['b.jsonl', 'c.jsonl']) fs.rmSync(file(name));
  expect(await usageReport(query)).toMatchObject({ totals: { calls: 6 }, gaps: [] });
  database.rewrite('c', C.slice(0, 3));
  database.close();
  expect(await lost(query)).toEqual(['deleted c 1']);
});

test('only the calls that no fork holds are lost, and each once', async () => {
  const fork = [header('fork', { timestamp: at(50) }), ...A.slice(1, 3)];
  const { query, file } = await indexed({ 'fork.jsonl': jsonl(fork) });
  fs.rmSync(file('a.jsonl'));
  expect(await lost(query)).toEqual(['deleted a 1']);
  fs.rmSync(file('fork.jsonl'));
  expect(await lost(query)).toEqual(['deleted a 1', 'deleted fork 1']);
});

test('a cut log loses calls, and one that grows or revises a count does not', async () => {
  const { query, file } = await indexed();
  writeFile(file('a.jsonl'), jsonl([...A.slice(0, 4), reply(4, 'More', { usage: { input: 999 } }), reply(5, 'x')]));
  writeFile(file('b.jsonl'), jsonl(B.slice(0, 3)));
  expect(await lost(query)).toEqual(['deleted b 1']);
});

test('the gap obeys the period and the filters', async () => {
  const { query, file } = await indexed();
  fs.rmSync(file('a.jsonl'));
  expect(await lost({ ...query, since: new Date(at(3)) })).toEqual(['deleted a 1']);
  const others = [{ since: new Date(at(50)) }, { agent: 'x' }, { kind: 'cron' }, { project: '/x' }, { session: 'b' }];
  for (const filter of [...others, { app: 'codex' }, { dirs: [stateFolder()] }])
    expect(await usageReport({ ...query, ...filter })).toMatchObject({ complete: true, gaps: [] });
  for (const filter of [{ agent: 'main' }, { kind: 'chat' }, { project: '/home/ada' }, { session: 'a' }])
    expect(await lost({ ...query, ...filter })).toEqual(['deleted a 2']);
});

test('its cost is estimated where the report is', async () => {
  const { query, file } = await indexed({ 'c.jsonl': jsonl([header('c'), reply(9, 'x', { usage: { input: 1e6 } })]) });
  fs.rmSync(file('c.jsonl'));
  expect((await usageReport(query)).gaps).toMatchObject([{ unpricedCalls: 1, totalCost: 0 }]);
  const prices = { 'acme/*': { input: 3, output: 1 } };
  expect((await usageReport({ ...query, prices })).gaps).toMatchObject([{ cost: 0, totalCost: 3 }]);
});

test('an unreadable database is not deleted, and its later deletion is still seen', async () => {
  const { state, query } = await indexed();
  const database = new TestDatabase(state).add('c', conversation('c', 201));
  database.close();
  await usageReport(query);
  const file = fs.readdirSync(state, { recursive: true }).find((name) => name.endsWith('.sqlite'));
  fs.writeFileSync(path.join(state, file), 'x'.repeat(5000));
  expect(await usageReport(query)).toMatchObject({ problems: [{ code: 'unreadable' }], gaps: [] });
  fs.rmSync(path.join(state, file));
  expect(await lost(query)).toEqual(['deleted c 2']);
});

test("the app's own note of a lost transcript is not doubled, and obeys the filters", async () => {
  const index = { 'agent:main:main': { sessionId: 'a', updatedAt: Date.parse(at(4)), totalTokens: 9, inputTokens: 9 } };
  const { query, file } = await indexed({ 'sessions.json': JSON.stringify(index) });
  fs.rmSync(file('a.jsonl'));
  expect(await lost(query)).toEqual(['deleted a 2']);
  const fresh = { ...query, cacheDir: false };
  expect((await usageReport(fresh)).gaps).toMatchObject([{ code: 'missing-transcript' }]);
  for (const filter of [{ agent: 'x' }, { since: new Date(at(50)) }, { session: 'b' }])
    expect(await lost({ ...fresh, ...filter })).toEqual([]);
});

test("an app's whole folder can go, even if another folder is read first", () => {
  const home = tempFolder({ '.openclaw/agents/main/sessions/a.jsonl': jsonl(A) });
  const env = { HOME: home, CLAWPARSE_CACHE_DIR: tempFolder() };
  clawparse(['usage'], { env });
  fs.rmSync(path.join(home, '.openclaw'), { recursive: true });
  expect(clawparse(['usage', '--json', '--dir', stateFolder({ 'b.jsonl': jsonl(B) })], { env }).json().gaps).toEqual(
    [],
  );
  expect(clawparse(['usage'], { env }).stdout).toMatch(/1 session were deleted, so 2 calls \(\$0\.50/);
  expect(clawparse(['sessions'], { env }).stdout).toContain('were deleted');
  const report = { totals: { calls: 0 }, complete: false, gaps: [{ code: 'deleted', calls: 2 }] };
  expect(clawparse(['usage', '--json'], { env }).json()).toMatchObject(report);
  expect(clawparse(['forget'], { env }).stdout).toBe('Forgot 2 calls of 1 deleted session.\n');
  expect(clawparse(['usage'], { env }).stderr).not.toContain('deleted');
});

test('an archived log is not gone', async () => {
  const { query, file } = await indexed();
  const archiveDir = tempFolder();
  await archive({ ...query, to: archiveDir });
  fs.rmSync(file('a.jsonl'));
  expect(await usageReport({ ...query, archiveDir })).toMatchObject({ totals: { calls: 4 }, gaps: [] });
});

test('forget takes the filters', async () => {
  const { query, file } = await indexed();
  for (const name of ['a.jsonl', 'b.jsonl']) fs.rmSync(file(name));
  expect(await forget({ ...query, until: new Date(at(3)) })).toEqual({ sessions: 1, calls: 1, cost: 0.25 });
  expect(await forget({ ...query, session: 'b' })).toEqual({ sessions: 1, calls: 2, cost: 0.5 });
  expect(await lost(query)).toEqual(['deleted a 1']);
});

test('runs at once agree, and many deleted runs take one line', async () => {
  const names = Array.from({ length: 50 }, (_, n) => `run${n}`);
  const files = names.map((id, n) => [`${id}.jsonl`, jsonl(conversation(id, 1000 + n * 10))]);
  const { state, file, env, cli } = await indexed(Object.fromEntries(files));
  for (const id of names) fs.rmSync(file(`${id}.jsonl`));
  const runs = [1, 2, 3].map(() => startClawparse(['usage', '--json', '--dir', state], { env }));
  await Promise.all(runs.map(({ exited }) => exited));
  expect(runs.map(({ stdout }) => JSON.parse(stdout).gaps.length)).toEqual([50, 50, 50]);
  const said = /Logs of 50 sessions were deleted, so 100 calls \(\$25\.00\)/g;
  expect(cli('usage', '--format', 'markdown').stdout.replaceAll('\\', '').match(said)).toHaveLength(1);
  expect(cli('search', 'beans').stderr).toMatch(said);
  expect(cli('activity', '--since', '2026-01-01').stdout).toMatch(said);
});

test('reports of what was done tell of deleted logs, and not of missing tokens', async () => {
  const unmetered = [header('c'), user(8, 'Hi'), reply(9, 'x', { usage: { input: 0 }, stopReason: 'stop' })];
  const unknown = { type: 'novel', id: 'n', timestamp: at(10), usage: { input_tokens: 5 } };
  const { query, file } = await indexed({ 'c.jsonl': jsonl([...unmetered, unknown]) });
  fs.rmSync(file('a.jsonl'));
  const codes = async (report) => (await report({ ...query, since: new Date(0) })).gaps.map(({ code }) => code).sort();
  expect(await codes(usageReport)).toEqual(['deleted', 'unknown-records', 'unmetered']);
  for (const report of [toolReport, activityReport]) expect(await codes(report)).toEqual(['deleted']);
});

test('a stored ledger opens, and a damaged or newer one is named and kept', async () => {
  const { state, query } = await indexed();
  const { deleted } = indexPaths(query.cacheDir, state);
  noteRoot(query.cacheDir, state);
  fs.copyFileSync(path.join(ROOT, 'fixtures/formats/deleted-1.json'), deleted);
  expect((await usageReport(query)).gaps).toMatchObject([{ sessionId: 'old', calls: 1, totalTokens: 117, cost: 0.25 }]);
  for (const text of ['{"version":1,"sess', '{"version":2}']) {
    fs.writeFileSync(deleted, text);
    expect(await usageReport(query)).toMatchObject({ complete: false, problems: [{ source: deleted }] });
    expect(fs.readFileSync(deleted, 'utf8')).toBe(text);
  }
});
