import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { connect } from '../../src/sources/sqlite/connection.js';
import { SMALL_LINE_BYTES } from '../../transforms/limits.js';
import { compress, TestDatabase } from '../support/database.js';
import { at, conversation, header, jsonl, reply, user } from '../support/entries.js';
import { tempFolder } from '../support/files.js';
import { adapterOf, callsById, DELETED, RESET, stateFolder, TRIM } from '../support/store.js';

test('every kind of transcript file is a session, and no side file is', async () => {
  const twoFrames = Buffer.concat(
    [conversation('zst', 50).slice(0, 3), conversation('zst', 50).slice(3)].map((part) => compress(jsonl(part))),
  );
  const sideFiles = ['a.trajectory.jsonl', 'a.jsonl.lock', '._a.jsonl'];
  const state = stateFolder({
    'live.jsonl': conversation('live'),
    'topic-topic-7.jsonl': conversation('topic', 10).slice(1),
    '2026-03-01T00-00-00-000Z_fork.jsonl': conversation('fork', 20).slice(1),
    [`reset.jsonl${RESET}`]: conversation('reset', 30),
    [`deleted.jsonl${DELETED}`]: conversation('deleted', 40),
    [`zst.jsonl${DELETED}.${'0'.repeat(32)}.zst`]: twoFrames,
    'empty.jsonl': '',
    '../session-sqlite-import-archive/old.jsonl': conversation('live'),
    ...Object.fromEntries(sideFiles.map((name) => [name, conversation('side', 70)])),
  });
  const adapter = adapterOf(state);
  expect(await callsById(adapter)).toEqual({ live: 2, topic: 2, fork: 2, reset: 2, deleted: 2, zst: 2 });
  expect((await adapter.sessions()).filter(({ archived }) => archived).map(({ id }) => id)).toEqual([
    'zst',
    'deleted',
    'reset',
  ]);
  expect(await adapter.problems()).toEqual([]);
});

test('a copied call is credited to the session that started first, then by id', async () => {
  const [, ...entries] = conversation();
  const state = stateFolder({
    'a.jsonl': [
      header('a-fork', { timestamp: at(9), parentSession: 'C:\\old\\z.jsonl' }),
      ...entries,
      reply(10, 'Own'),
    ],
    'y.jsonl': [header('zz'), ...entries],
    'z.jsonl': [header('z'), ...entries],
  });
  expect(await callsById(adapterOf(state))).toEqual({ z: 2, zz: 0, 'a-fork': 1 });
  expect((await adapterOf(state).session('a-fork')).parentId).toBe('z');
});

test('a trim copy is not listed, but adds its own calls, header and title', async () => {
  const state = stateFolder({
    't.jsonl': [reply(4, 'Watered.'), reply(5, 'New')],
    [`t.jsonl${TRIM}`]: conversation('t'),
  });
  expect(await adapterOf(state).sessions()).toMatchObject([
    {
      id: 't',
      cwd: '/home/ada/garden',
      title: 'Water the 🌱 beans, señor',
      messages: 2,
      archived: false,
      usage: { calls: 3 },
    },
  ]);
});

test('different sessions with one id are both listed, and joined files give a session each', async () => {
  const state = stateFolder({
    [`x.jsonl${RESET}`]: conversation('x'),
    'x.jsonl': [...conversation('x', 10), ...conversation('y', 20)],
  });
  const adapter = adapterOf(state);
  const ids = (await adapter.sessions()).map(({ id }) => id);
  expect(ids).toEqual(['y', expect.stringMatching(/^x~\w+$/), 'x']);
  expect(await Promise.all(ids.map(async (id) => (await adapter.messages(id))[0].id))).toEqual(['e20', 'e10', 'e1']);
});

test.each(['bare', 'text', 'compressed'])(
  'rows are read in the %s layout, while they are only in the log',
  async (layout) => {
    const state = tempFolder();
    const long = [header('long'), ...Array.from({ length: 700 }, (_, n) => reply(n + 10, 'é'.repeat(n)))];
    new TestDatabase(state, { layout }).add('a', conversation('a')).add('long', long).add('empty', []);
    expect(await callsById(adapterOf(state))).toEqual({ a: 2, long: 700 });
    expect((await adapterOf(state).messages('long')).at(-1).blocks[0].text).toBe('é'.repeat(699));
  },
);

test('archive blobs and cold storage are read once, and the database wins over a restored file', async () => {
  const state = stateFolder({ 'both.jsonl': [...conversation('both', 40), reply(49, 'Only in the file')] });
  const database = new TestDatabase(state);
  const entries = Object.fromEntries(
    ['gone', 'file', 'sqlite', 'both'].map((id, n) => [id, conversation(id, 10 * (n + 1))]),
  );
  for (const id of Object.keys(entries)) database.add(id, entries[id]);
  database
    .archive('gone', entries.gone)
    .freeze('file', entries.file, 'file')
    .freeze('sqlite', entries.sqlite, 'sqlite');
  const adapter = adapterOf(state);
  const sessions = await adapter.sessions();
  expect(sessions.map(({ id, key, source, usage }) => [id, key, source.kind, usage.calls])).toEqual([
    ['both', 'agent:main:both', 'rows', 3],
    ['sqlite', 'agent:main:sqlite', 'cold', 2],
    ['file', 'agent:main:file', 'cold', 2],
    ['gone', 'agent:main:gone', 'archive', 2],
  ]);
  for (const { id } of sessions) expect(await adapter.messages(id)).toHaveLength(3);
});

test('the connection can neither write nor create, whatever the path holds', async () => {
  const database = new TestDatabase(path.join(tempFolder(), 'odd #%41 ü'));
  const connection = await connect(database.path);
  expect(() => connection.all('DELETE FROM transcript_events RETURNING 1')).toThrow(/readonly/);
  await expect(connect(`${database.path}-absent`)).rejects.toThrow(/ENOENT/);
  expect(fs.existsSync(`${database.path}-absent`)).toBe(false);
});

test.each([0, SMALL_LINE_BYTES])(
  'the index gives keys, kinds, labels and parents (with %i bytes of padding)',
  async (padding) => {
    const index = {
      'agent:main:main': {
        sessionId: 'alias',
        sessionFile: '/elsewhere/now.jsonl',
        label: 'Named',
        usageFamilySessionIds: ['old'],
      },
      'agent:main:subagent:1': { sessionId: 'sub', spawnedBy: 'agent:main:main', skills: 'x'.repeat(padding) },
      'agent:main:cron:j1:run:job': { sessionId: 'job' },
      'agent:main:cron:j1': { sessionId: 'job', label: 'Cron: frost-check' },
      'agent:main:signal:work:direct:5': { sessionId: 'dm' },
    };
    const files = ['old', 'sub', 'now', 'job', 'dm'].map((id, n) => [`${id}.jsonl`, conversation(id, 10 * n + 1)]);
    const keyless = [header('run'), user(1, '[cron:j2 nightly] Go')];
    const adapter = adapterOf(
      stateFolder({ ...Object.fromEntries(files), 'run.jsonl': keyless, 'sessions.json': JSON.stringify(index) }),
    );
    expect(Object.fromEntries((await adapter.sessions()).map((session) => [session.id, session]))).toMatchObject({
      old: { key: 'agent:main:main', title: 'Water the 🌱 beans, señor' },
      now: { key: 'agent:main:main', title: 'Named', kind: 'chat', agent: 'main' },
      sub: { kind: 'subagent', parentId: 'old', parentKey: 'agent:main:main' },
      job: { key: 'agent:main:cron:j1', kind: 'cron', cron: 'frost-check', title: 'frost-check' },
      dm: { kind: 'chat', channel: 'signal' },
      run: { kind: 'cron', cron: 'nightly', title: 'nightly' },
    });
    for (const name of ['agent:main:main', 'alias', 'no']) expect((await adapter.session(name)).id).toBe('now');
  },
);
