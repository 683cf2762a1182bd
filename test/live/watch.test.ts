import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { TestDatabase } from '../support/database.js';
import { call, header, jsonl, reply, result, user } from '../support/entries.js';
import { collecting, eventually } from '../support/live.js';
import { adapterOf, RESET, stateFolder } from '../support/store.js';

const [A, B] = ['/a', '/b'].map((cwd) => path.resolve(cwd));
const append = (state, id, ...entries) =>
  fs.appendFileSync(path.join(state, `agents/main/sessions/${id}.jsonl`), jsonl(entries));
const watchers = () => process.getActiveResourcesInfo().filter((name) => name === 'FSEventWrap').length;

async function watching(adapter, project?) {
  const watch = collecting((signal) => adapter.watch(project, { signal }));
  await watch.source.ready;
  return { ...watch, seen: () => watch.items.map(({ type, sessionId }) => `${type} ${sessionId}`) };
}

test('it tells of new sessions, new messages and other changes', async () => {
  const state = stateFolder({ 'old.jsonl': [header('old'), reply(1, [call('c')])] });
  const { items, seen } = await watching(adapterOf(state));
  const file = path.join(state, 'agents/main/sessions/old.jsonl');
  const changes = [
    () => append(state, 'new', header('new')),
    () => append(state, 'new', user(1, 'Hi')),
    () => append(state, 'old', result(2, 'c')),
    () => fs.renameSync(file, file + RESET),
    () => fs.rmSync(file + RESET),
    () => new TestDatabase(state).add('rows', [header('rows')]),
  ];
  for (const [n, change] of changes.entries()) {
    change();
    await eventually(() => items.length > n);
  }
  expect(seen()).toEqual([
    'session_created new',
    'message_added new',
    ...Array(3).fill('session_updated old'),
    'session_created rows',
  ]);
  expect([items[1].session.title, items[3].session.archived, items[4].session]).toEqual(['Hi', true, undefined]);
});

test('projects share one watcher, each hears only of its own, and closing frees it', async () => {
  const state = stateFolder({ 'a.jsonl': [header('a', { cwd: A })], 'b.jsonl': [header('b', { cwd: B })] });
  const adapter = adapterOf(state);
  await eventually(() => watchers() === 0);
  const a = await watching(adapter, A);
  await eventually(() => watchers() > 0);
  append(state, 'a', user(1, 'x'));
  await eventually(() => a.items.length > 0);
  const forOne = watchers();
  const b = await watching(adapter, B);
  append(state, 'a', user(2, 'y'));
  await eventually(() => a.items.length > 1);
  expect(watchers()).toBe(forOne);

  await a.stop();
  append(state, 'b', user(1, 'x'));
  await eventually(() => b.items.length > 0);
  expect([a.seen(), b.seen()]).toEqual([['message_added a', 'message_added a'], ['message_added b']]);
  await adapter.close();
  await eventually(() => watchers() === 0);
});

test('a session that never rests is reported again and again, and hides no other', async () => {
  const state = stateFolder({ 'busy.jsonl': [header('busy')], 'quiet.jsonl': [header('quiet')] });
  const { seen } = await watching(adapterOf(state));
  let written = 0;
  const busy = setInterval(() => append(state, 'busy', user(++written, 'x')), 1);
  onTestFinished(() => clearInterval(busy));
  append(state, 'quiet', user(1, 'x'));
  await eventually(() => seen().includes('message_added quiet') && seen().length > 4);
  expect(seen().length).toBeLessThan(written);
});
