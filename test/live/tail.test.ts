import { fork } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ClaudeLog } from '../../bench/native-logs.js';
import { createRandom } from '../../bench/random.js';
import { tailEvents, tailSessions } from '../../src/index.js';
import { TestDatabase } from '../support/database.js';
import { call, conversation, header, jsonl, reply, result, user } from '../support/entries.js';
import { tempFolder, writeFile } from '../support/files.js';
import { collecting, drain, eventually, namesOf } from '../support/live.js';
import { DELETED, RESET, stateFolder, TRIM } from '../support/store.js';
import { parse } from '../support/streams.js';

const fileIn = (state, name = 's1.jsonl') => path.join(state, 'agents/main/sessions', name);
const numbered = (from, to) => Array.from({ length: to - from + 1 }, (_, n) => user(from + n, `Message ${from + n}`));

/** Gives a function that reads what is new, each time from a checkpoint that has been through JSON. */
function restarting(open) {
  let checkpoint;
  return async () => {
    const tail = open({ checkpoint });
    const events = await drain(tail);
    checkpoint = JSON.parse(JSON.stringify(tail.checkpoint()));
    return Object.assign(events, { summaries: tail.summaries() });
  };
}

function tailedFile(entries) {
  const file = writeFile(fileIn(tempFolder()), entries);
  return { file, read: restarting((options) => tailEvents(file, options)) };
}

test('read a line at a time, the events and the figures equal those of one full read', async () => {
  const { file, read } = tailedFile('');
  const events = [];
  for (const entry of conversation()) {
    fs.appendFileSync(file, jsonl([entry]));
    events.push(...(await read()));
  }
  expect([...events, ...(await read()).summaries]).toStrictEqual(
    (await parse(conversation())).map((event) =>
      event.type === 'session' ? { ...event, app: 'openclaw', agent: 'main' } : event,
    ),
  );
});

test('half a line or half a character gives nothing until the line is whole', async () => {
  const { file, read } = tailedFile('');
  const line = Buffer.from(jsonl([user(1, `🌱${'x'.repeat(300_000)}`)]));
  const cuts = [0, 20, line.indexOf('🌱') + 2, line.length - 1];
  for (const at of [1, 2, 3]) {
    fs.appendFileSync(file, line.subarray(cuts[at - 1], cuts[at]));
    expect([...(await read())]).toEqual([]);
  }
  fs.appendFileSync(file, '\n');
  expect((await read()).map(({ blocks }) => blocks[0].text.slice(0, 3))).toEqual(['🌱x']);
});

describe.each([
  ['in place', (file, text) => fs.writeFileSync(file, text)],
  ['by rename', (file, text) => fs.renameSync(writeFile(`${file}.tmp`, text), file)],
])('a file rewritten %s', (_, rewrite) => {
  test.each([
    ['shorter', [...numbered(4, 5), user(9, 'Message 9')]],
    ['of equal size', [header(), ...numbered(1, 4), user(9, 'Message 9')]],
    ['longer', [header(), user(1, 'Now with much more text'), ...numbered(2, 5), user(9, 'Message 9')]],
  ])('and %s delivers only what is new', async (_size, entries) => {
    const { file, read } = tailedFile([header(), ...numbered(1, 5)]);
    await read();
    rewrite(file, jsonl(entries));
    expect([...(await read())]).toMatchObject([{ id: 'e9', sessionId: 's1', cwd: '/home/ada/garden' }]);
  });
});

test('entries with no id, and damaged lines, are known again by their content', async () => {
  const old = (text) => ({ type: 'message', message: { role: 'user', content: text } });
  const { file, read } = tailedFile(`${jsonl([old('a'), old('b')])}bad\n`);
  expect(await read()).toHaveLength(3);
  fs.truncateSync(file);
  expect(await read()).toHaveLength(0);
  fs.writeFileSync(file, `bad\n${jsonl([old('b'), old('c')])}`);
  expect((await read()).map(({ blocks }) => blocks[0].text)).toEqual(['c']);
});

test.each([RESET, DELETED])('a last append followed at once by the rename to %s is delivered', async (suffix) => {
  const { file, read } = tailedFile(conversation());
  await read();
  fs.appendFileSync(file, JSON.stringify(user(5, 'Last words')));
  fs.renameSync(file, file + suffix);
  expect(namesOf(await read())).toEqual(['e5']);
  expect(namesOf(await read())).toEqual([]);
});

test('leaving the loop early loses nothing and repeats nothing', async () => {
  const { file } = tailedFile(numbered(1, 3));
  const first = tailEvents(file);
  for await (const event of first) if (event.id === 'e2') break;
  expect(namesOf(await drain(tailEvents(file, { checkpoint: first.checkpoint() })))).toEqual(['e3']);
});

test('from the end, old entries stay undelivered through a rewrite, yet still link and count', async () => {
  const old = [header(), reply(1, [call('c')])];
  const state = stateFolder({ 's1.jsonl': old, 'zipped.jsonl': gzipSync(jsonl(conversation('z'))) });
  const read = restarting((options) => tailSessions({ dirs: [state], from: 'end', ...options }));
  expect(await read()).toHaveLength(0);
  fs.renameSync(writeFile(fileIn(state, 'tmp'), [...old, result(2, 'c'), reply(3, 'x')]), fileIn(state));
  const events = await read();
  expect([...events]).toMatchObject([{ id: 'e2', linked: true }, { id: 'e3' }]);
  expect(events.summaries[0]).toMatchObject({ usage: { calls: 2 }, messages: 2 });
});

test('from the end, a held reply with no id outlasts the input that follows it', async () => {
  const log = new ClaudeLog('c')
    .prompt('Go')
    .block('m', { type: 'text', text: 'Gone.' }, [1, 1], 'end_turn', { uuid: undefined });
  const folder = tempFolder({ 'c.jsonl': String(log) + '\n'.repeat(300_000) });
  expect(await drain(tailSessions({ dirs: [folder], from: 'end' }))).toEqual([]);
});

test('a file that is not there is an error, unless it is followed', async () => {
  const file = path.join(tempFolder(), 'late.jsonl');
  await expect(drain(tailEvents(file))).rejects.toThrow('no such file');
  const { items } = collecting((signal) => tailEvents(file, { follow: true, signal, pollMs: 20 }));
  writeFile(file, [user(1, 'Here')]);
  await eventually(() => items.length === 1);
});

describe('following', () => {
  const follow = (state, options = {}) =>
    collecting((signal) => tailSessions({ dirs: [state], follow: true, signal, pollMs: 30, ...options }));

  test('the watcher alone, with no poll, sees appends and new files', async () => {
    const state = stateFolder({ 's1.jsonl': [header()] });
    const { items } = follow(state, { pollMs: 1e9 });
    for (let n = 1; n <= 30; n++) {
      await eventually(() => items.length === n);
      fs.appendFileSync(fileIn(state, n < 28 ? 's1.jsonl' : `${n}.jsonl`), jsonl([user(n, 'x')]));
      await new Promise((resolve) => setTimeout(resolve, 10));
    }
    await eventually(() => items.length === 31);
    expect(new Set(namesOf(items)).size).toBe(31);
  });

  test('a state folder, an agent and a database may appear later, and a migration repeats nothing', async () => {
    const state = path.join(tempFolder(), 'not-yet');
    const { items } = follow(state);
    writeFile(fileIn(state), conversation());
    await eventually(() => items.length === 5);
    writeFile(path.join(state, 'agents/helper/sessions/s1.jsonl'), [user(1, 'Same ids, another agent')]);
    await eventually(() => items.length === 6);
    new TestDatabase(state).add('s1', [...conversation(), user(5, 'In SQLite')]);
    fs.rmSync(fileIn(state));
    await eventually(() => items.length >= 7);
    expect(namesOf(items)).toEqual(['s1', 'e1', 'e2', 'e3', 'e4', 'e1', 'e5']);
  });

  test('a writer in another process: appends only in the log, a new generation, cold storage and a delete', async () => {
    const state = tempFolder();
    const writer = fork(path.join(import.meta.dirname, 'writer.js'), [state], { execArgv: ['--no-warnings'] });
    onTestFinished(() => void writer.kill());
    const write = (...message) => (writer.send(message), once(writer, 'message'));
    await write('add', 's1', [header(), user(1, 'x')]);
    const { items } = follow(state);
    const steps = [
      ['append', 's1', numbered(2, 3)],
      ['rewrite', 's1', [header(), ...numbered(3, 4)]],
      ['freeze', 's1', [header(), ...numbered(3, 5)], 'file'],
      ['archive', 's1', [header(), ...numbered(3, 6)]],
    ];
    for (const [n, step] of steps.entries()) {
      await write(...step);
      await eventually(() => items.at(-1)?.id === `e${n + 3}`);
    }
    expect(namesOf(items)).toEqual(['s1', 'e1', 'e2', 'e3', 'e4', 'e5', 'e6']);
    expect(fs.statSync(path.join(state, 'agents/main/agent/openclaw-agent.sqlite')).size).toBeLessThanOrEqual(4096);
  });

  test('a session key is followed across its reset, and other sessions are not', async () => {
    const index = (sessionId) => JSON.stringify({ 'agent:main:main': { sessionId } });
    const state = stateFolder({
      's1.jsonl': [header()],
      'other.jsonl': conversation('other'),
      'sessions.json': index('s1'),
    });
    const { items } = follow(state, { sessionKey: 'agent:main:main' });
    await eventually(() => items.length === 1);
    fs.appendFileSync(fileIn(state), jsonl([user(1, '/new')]));
    fs.renameSync(fileIn(state), fileIn(state) + RESET);
    writeFile(fileIn(state, 'sessions.json'), index('s2'));
    writeFile(fileIn(state, 's2.jsonl'), [header('s2'), user(2, 'Again')]);
    await eventually(() => items.length >= 4);
    expect(namesOf(items)).toEqual(['s1', 'e1', 's2', 'e2']);
  });

  test('a slow consumer leaves the backlog on disk', async () => {
    const file = writeFile(fileIn(tempFolder()), numbered(1, 20_000));
    const tail = tailEvents(file, { follow: true });
    const events = tail[Symbol.asyncIterator]();
    await events.next();
    // Were the rest queued, it would still be delivered after this.
    fs.writeFileSync(file, jsonl([user(30_000, 'Only this')]));
    let count = 0;
    while ((await events.next()).value.id !== 'e30000') count++;
    await events.return();
    expect(count).toBeLessThan(2000);
  });
});

test('the store filters pick sessions', async () => {
  const cron = [header('job', { cwd: '/jobs' }), user(7, '[cron:1 nightly] Go')];
  const state = stateFolder({ 's1.jsonl': conversation(), 'job.jsonl': cron });
  const sessionsOf = async (filters) => [
    ...new Set((await drain(tailSessions({ dirs: [state], ...filters }))).map(({ sessionId }) => sessionId)),
  ];
  expect(await sessionsOf({ kind: 'cron' })).toEqual(['job']);
  expect(await sessionsOf({ project: '/home/ada' })).toEqual(['s1']);
  expect(await sessionsOf({ since: new Date('2026-03-01T00:00:05Z') })).toEqual(['job']);
  expect(await sessionsOf({ agent: 'nobody' })).toEqual([]);
});

test.each([1, 2, 3, 4, 5, 6])(
  'writes, rewrites, moves and restarts deliver every entry once (seed %i)',
  async (seed) => {
    const random = createRandom(seed * 7919);
    const state = stateFolder({ 'sessions.json': '{}' });
    const database = new TestDatabase(state);
    const [written, delivered, sessions] = [[], [], []];
    let checkpoint;

    async function run(limit) {
      const tail = tailSessions({ dirs: [state], checkpoint });
      for await (const { sessionId, id, code } of tail)
        if (delivered.push(code ?? `${sessionId} ${id}`) >= limit) break;
      checkpoint = JSON.parse(JSON.stringify(tail.checkpoint()));
    }
    function newEntry(session) {
      const entry = user(written.length + 1, 'é'.repeat(random.pick([1, 50, 3000])));
      written.push(`${session.id} ${entry.id}`);
      session.entries.push(entry);
      return entry;
    }
    const onFile = [
      (session, file) => fs.appendFileSync(file, jsonl([newEntry(session)])),
      async (session, file) => {
        const line = Buffer.from(jsonl([newEntry(session)]));
        const cut = random.below(line.length);
        fs.appendFileSync(file, line.subarray(0, cut));
        await run(Infinity);
        fs.appendFileSync(file, line.subarray(cut));
      },
      (session, file) =>
        fs.writeFileSync(
          file,
          (newEntry(session), jsonl(session.entries.map((entry) => ({ ...entry, pad: random.hex(random.below(9)) })))),
        ),
      (session, file) => {
        fs.copyFileSync(file, file + TRIM.replace('000Z', `${100 + written.length}Z`));
        newEntry(session);
        session.entries = session.entries.slice(-2);
        fs.renameSync(writeFile(`${file}.tmp`, session.entries), file);
      },
      (session, file) => [fs.renameSync(file, file + RESET), sessions.splice(sessions.indexOf(session), 1)],
      (session, file) => [database.add(session.id, session.entries), fs.rmSync(file), (session.isInDatabase = true)],
    ];
    const inDatabase = [
      (session) => database.append(session.id, [newEntry(session)]),
      (session) => database.rewrite(session.id, (newEntry(session), session.entries.toReversed())),
    ];

    for (let step = 0; step < 120; step++) {
      if (sessions.length === 0 || random.chance(0.12)) {
        sessions.push({ id: `s${step}`, entries: [header(`s${step}`)] });
        written.push(`s${step} s${step}`);
        writeFile(fileIn(state, `s${step}.jsonl`), sessions.at(-1).entries);
      }
      const session = random.pick(sessions);
      await random.pick(session.isInDatabase ? inDatabase : onFile)(session, fileIn(state, `${session.id}.jsonl`));
      if (random.chance(0.4)) await run(delivered.length + 1 + random.below(4));
    }
    await run(Infinity);
    expect(delivered.toSorted()).toEqual(written.toSorted());
  },
);
