// OpenCode's sessions while they are being written.
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { Worker } from 'node:worker_threads';
import { expect, onTestFinished, test, vi } from 'vitest';
import { OpenCodeSession, tokens, writeDatabase, writeFiles } from '../../bench/opencode-store.js';
import { listTurns, tailSessions, toolReport, usageReport } from '../../src/index.js';
import { readSource } from '../../src/sources/read-source.js';
import { readerOf } from '../../src/sources/registry.js';
import { DatabasePool } from '../../src/sources/sqlite/database-pool.js';
import { tempFolder } from '../support/files.js';
import { collecting, drain, eventually } from '../support/live.js';

const LAYOUTS = [
  ['database', (dir, changes) => writeDatabase(path.join(dir, 'opencode.db'), changes)],
  ['first database', (dir, changes) => writeDatabase(path.join(dir, 'opencode.db'), changes, 'first')],
  ['files', writeFiles],
];

/** `flush` stores what the sessions have done since, and `tail` gives what is new. */
function storeOf(write = LAYOUTS[0][1]) {
  const dir = tempFolder();
  const query = { app: 'opencode', dirs: [dir], cacheDir: tempFolder() };
  const flush = (...sessions) =>
    write(
      dir,
      sessions.flatMap(({ changes }) => changes.splice(0)),
    );
  let checkpoint;
  async function tail() {
    const run = tailSessions({ ...query, checkpoint });
    const events = await drain(run);
    checkpoint = JSON.parse(JSON.stringify(run.checkpoint()));
    return events.map(({ type, role = type, usage }) => [role, usage?.input].filter(Boolean).join(' '));
  }
  return { query, flush, tail, file: path.join(dir, 'opencode.db') };
}

/** Stops the clock so many seconds from now. */
function skip(seconds) {
  vi.setSystemTime(Date.now() + seconds * 1000);
  onTestFinished(() => vi.useRealTimers());
}

function databases() {
  const pool = new DatabasePool();
  onTestFinished(() => pool.close());
  return pool;
}

const digging = (id = 'ses_a') => new OpenCodeSession(id).prompt('Dig').start().call('bash', { command: 'dig' });

test.each(LAYOUTS)('%s: a tail waits for a reply, and the index sees each change to it', async (_name, write) => {
  const { query, flush, tail } = storeOf(write);
  const session = digging();
  flush(session);
  expect(await tail()).toEqual(['session', 'user']);
  expect((await usageReport(query)).totals).toMatchObject({ calls: 0, unmeteredCalls: 1 });
  flush(session.result({ output: 'Dug' }).step(tokens(7, 1)));
  expect(await tail()).toEqual([]);
  expect((await usageReport(query)).totals).toMatchObject({ calls: 1, unmeteredCalls: 0 });
  flush(session.complete().update({ title: 'Digging' }));
  expect(await tail()).toEqual(['session_info', 'assistant 7', 'tool_result']);
  expect(await tail()).toEqual([]);
});

test.each(LAYOUTS)('%s: a reply that stands still is given, and its tokens when they come', async (_name, write) => {
  const { flush, tail } = storeOf(write);
  const session = digging();
  flush(session);
  skip(590);
  expect(await tail()).toEqual(['session', 'user']);
  skip(20);
  expect(await tail()).toEqual(['assistant']);
  vi.useRealTimers();
  flush(session.wait(700).result({ output: 'Dug' }));
  expect(await tail()).toEqual([]);
  flush(session.finish(tokens(7, 1)).answer('Done', tokens(8, 1)));
  expect(await tail()).toEqual(['usage 7', 'tool_result', 'assistant 8']);
});

test("a dead writer's reply is given once another follows it, or the database has moved on", async () => {
  const { flush, tail } = storeOf();
  const [resumed, left] = [digging('ses_a'), digging('ses_b')];
  flush(resumed, left);
  await tail();
  flush(resumed.wait(30).prompt('Go on').answer('Done', tokens(8, 1)));
  expect(await tail()).toEqual(['assistant', 'user', 'assistant 8']);
  flush(resumed.wait(600).answer('Later', tokens(9, 1)));
  expect(await tail()).toEqual(['assistant', 'assistant 9']);
});

test('a prompt waits a moment for its parts, and a command for its output', async () => {
  const { flush, tail } = storeOf();
  const session = new OpenCodeSession('ses_a').prompt();
  skip(0);
  flush(session);
  expect(await tail()).toEqual(['session']);
  flush(session.part({ type: 'text', text: 'Dig' }));
  skip(30);
  expect(await tail()).toEqual(['user']);
  flush(session.reply().call('task', {}).complete());
  expect(await tail()).toEqual([]);
  flush(session.result({ output: 'Dug' }));
  expect(await tail()).toEqual(['assistant', 'tool_result']);
});

test('a read goes on from its cursor, and begins again after an undo', async () => {
  const { flush, file } = storeOf(LAYOUTS[1][1]);
  const session = new OpenCodeSession('ses_a').prompt('First').answer('One', tokens(1, 1));
  let from;
  async function readOn() {
    flush(session);
    const source = { kind: 'opencode-rows', path: file, sessionId: 'ses_a' };
    const steps = await drain(readSource(source, { databases: databases(), from }));
    from = steps.at(-1).cursor;
    return steps
      .map(({ input }) => input)
      .join('')
      .match(/(?<="text":")\w+/g);
  }
  expect(await readOn()).toEqual(['First', 'One']);
  session
    .amend({ summary: { diffs: [] } }, session.messages[0])
    .prompt('Second')
    .answer('Two', tokens(2, 1));
  expect(await readOn()).toEqual(['Second', 'Two']);
  session.undo().prompt('Third').answer('Three', tokens(3, 1));
  expect(await readOn()).toEqual(['First', 'One', 'Third', 'Three']);
});

test('the reader tells which sessions have changed', async () => {
  const { flush, file } = storeOf(LAYOUTS[1][1]);
  const [one, other] = [digging('ses_a'), digging('ses_b')];
  flush(one, other);
  const since = (mark) => readerOf({ kind: 'opencode-rows' }).changesSince(file, mark, databases());
  const first = await since(undefined);
  flush(one.result({ output: 'Dug' }));
  const second = await since(first.mark);
  expect([first, second, await since(second.mark)].map(({ sessionIds }) => sessionIds)).toEqual([
    undefined,
    ['ses_a'],
    [],
  ]);
});

test('a tail that follows finds a database that is made later', async () => {
  const { query, flush, file } = storeOf();
  const { items } = collecting((signal) => tailSessions({ ...query, follow: true, signal }));
  const session = digging();
  expect(fs.existsSync(file)).toBe(false);
  flush(session);
  await eventually(() => items.length === 2);
  flush(session.result({ output: 'Dug' }).finish(tokens(7, 1)));
  await eventually(() => items.length === 4);
  expect(items[2].usage.input).toBe(7);
});

test('a file that is being written again is not taken for damaged', async () => {
  const { query, flush, tail } = storeOf(writeFiles);
  flush(digging().result({ output: 'Dug' }).finish(tokens(7, 1)));
  const file = path.join(query.dirs[0], 'storage/session/global/ses_a.json');
  // With all its code loaded, the tail comes while the file is empty.
  await drain(tailSessions(query));
  const rewrite = `const fs = require('node:fs'), { parentPort, workerData: file } = require('node:worker_threads');
    const text = fs.readFileSync(file);
    fs.writeFileSync(file, '');
    parentPort.postMessage('emptied');
    setTimeout(() => fs.writeFileSync(file, text), 100);`;
  const writer = new Worker(rewrite, { eval: true, workerData: file });
  const ended = once(writer, 'exit');
  await once(writer, 'message');
  expect(await tail()).toEqual(['session', 'user', 'assistant 7', 'tool_result']);
  await ended;
});

test.each(LAYOUTS)('%s: the index of a long session, carried on, equals a new one', async (_name, write) => {
  const { query, flush } = storeOf(write);
  const session = new OpenCodeSession('ses_a');
  for (let turn = 1; turn <= 70; turn++) session.prompt(`Row ${turn}`).answer('Sown', tokens(turn, 1));
  const changes = [
    () => session.prompt('Dig').start().call('bash', { command: 'dig' }),
    () => session.result({ error: 'A stone' }).finish(tokens(7, 1)),
    () => session.update({ title: 'Stones' }).prompt('Lift it').start().call('bash', { command: 'lift' }),
    () => session.prompt('Leave it').answer('Left', tokens(8, 1)),
    () => session.undo().prompt('No, roll it').answer('Rolled', tokens(9, 1)),
  ];
  const reportsOf = async (own) => [await listTurns(own), await toolReport({ ...own, errors: true })];
  for (const change of changes) {
    flush(change());
    expect(await reportsOf(query)).toEqual(await reportsOf({ ...query, cacheDir: false }));
  }
});
