// A user's format that throws costs that file a diagnostic, and nothing else.
import fs from 'node:fs';
import { availableParallelism } from 'node:os';
import path from 'node:path';
import { expect, test } from 'vitest';
import { readEvents, tailSessions } from '../../src/index.js';
import { usageReport } from '../../src/reports/index.js';
import { defineStage, registerFormat } from '../../transforms/index.js';
import { clawparse } from '../support/cli.js';
import { conversation, jsonl } from '../support/entries.js';
import register from '../support/faulty-plugin.js';
import { ROOT } from '../support/files.js';
import { drain, namesOf } from '../support/live.js';
import { RESET, stateFolder } from '../support/store.js';
import { spyOnWorkers } from '../support/workers.js';

const PLUGIN = ['--plugin', path.join(ROOT, 'test/support/faulty-plugin.js')];

register({ registerFormat });

function logThatFailsIn(fails, said = 'needle') {
  const format = fails === 'create' ? fails : 'faulty';
  return [{ id: 'bad' }, { id: 'b1', said }, { id: 'b2', said, fails }, { id: 'b3', said }].map((record) => ({
    format,
    ...record,
  }));
}

/** Only an archive is finished by a tail. */
const storeThatFailsIn = (fails, said) =>
  stateFolder({
    [`bad.jsonl${fails === 'finish' ? RESET : ''}`]: logThatFailsIn(fails, said),
    's1.jsonl': conversation(),
  });

test.each([
  ['recognizes', ['b1', 'b3']],
  ['create', []],
  ['write', ['b1', 'b3']],
  ['event', ['b1', 'b3']],
  ['release', ['b1', 'b2', 'b3']],
  ['finish', ['b1', 'b2', 'b3']],
  ['state', ['b1', 'b2', 'b3']],
])('a tail goes on past a fault in %s', async (fails, kept) => {
  const dirs = [storeThatFailsIn(fails)];
  const tail = tailSessions({ dirs });
  const events = await drain(tail);
  expect(namesOf(events.filter(({ type }) => type === 'message')).sort()).toEqual([...kept, 'e1', 'e2', 'e4']);
  expect(events.filter(({ type }) => type === 'diagnostic')).toMatchObject([
    { code: 'format-error', file: expect.stringContaining('bad.jsonl'), message: expect.stringContaining(fails) },
  ]);
  expect(await drain(tailSessions({ dirs, checkpoint: tail.checkpoint() }))).toEqual([]);
});

test('a log whose state cannot be saved still gives each new entry once', async () => {
  const dirs = [storeThatFailsIn('state')];
  const tail = tailSessions({ dirs });
  await drain(tail);
  const file = path.join(dirs[0], 'agents/main/sessions/bad.jsonl');
  fs.appendFileSync(file, jsonl([{ format: 'faulty', id: 'b4', said: 'More' }]));
  expect(namesOf(await drain(tailSessions({ dirs, checkpoint: tail.checkpoint() })))).toEqual(['b4']);
});

test.each([
  ['recognizes', 4, 'damaged'],
  ['create', 2, 'unreadable'],
  ['write', 4, 'damaged'],
  ['finish', 5, 'damaged'],
])('a total says that it is incomplete after a fault in %s', async (fails, calls, code) => {
  expect(await usageReport({ dirs: [storeThatFailsIn(fails)], cacheDir: false })).toMatchObject({
    totals: { calls },
    complete: false,
    problems: [{ code, message: expect.stringContaining(`No ${fails} today`) }],
  });
});

test('a long log whose state cannot be saved is counted whole', async () => {
  const dirs = [storeThatFailsIn('state', 'x'.repeat(400_000))];
  expect(await usageReport({ dirs, cacheDir: false })).toMatchObject({ totals: { calls: 5 }, complete: true });
});

test.each([['sessions'], ['search', 'needle'], ['check']])('%s names the file and the fault', (...args) => {
  const { stdout, stderr } = clawparse([...args, ...PLUGIN, '--dir', storeThatFailsIn('write')]);
  expect(stdout + stderr).toMatch(/bad\.jsonl[^]*"faulty"[^]*No\s+write\s+today/);
  expect(stdout).toContain('bad');
});

test.skipIf(availableParallelism() < 2)('a worker thread goes on past a fault too', () => {
  const log = (id) => logThatFailsIn('write', 'x'.repeat(330_000)).with(0, { format: 'faulty', id });
  const dir = stateFolder(Object.fromEntries(Array.from({ length: 60 }, (_, n) => [`${n}.jsonl`, log(`s${n}`)])));
  const run = clawparse(['usage', '--json', ...PLUGIN, '--dir', dir], { nodeArgs: spyOnWorkers() });
  expect(run.stderr).toMatch(/shared\n$/);
  expect(run.json()).toMatchObject({ complete: false, totals: { calls: 120 }, problems: { length: 60 } });
});

test("a stage's error is not blamed on the format that fed it", async () => {
  const failing = defineStage({
    name: 'failing',
    create: (emit) => ({
      write(event) {
        if (event.type === 'message') throw new Error('My own fault');
        emit(event);
      },
    }),
  });
  const file = path.join(storeThatFailsIn('none'), 'agents/main/sessions/bad.jsonl');
  await expect(drain(readEvents(file, { stages: [failing] }))).rejects.toThrow('My own fault');
});
