import { expect, test } from 'vitest';
import { CodexLog, timeId } from '../../bench/native-logs.js';
import { usageReport } from '../../src/reports/index.js';
import { tempFolder } from '../support/files.js';
import { ofType, parse } from '../support/streams.js';

const RANDOM_ID = 'c3a9e0f1-0000-4000-8000-000000000000';
const OWN = { title: 'Try peas', messages: 2, usage: { calls: 1, input: 7 } };

const turn = (log, start, words, tokens) =>
  log.event('task_started', start).said('user', words).wait(2).answer('Done.').count(tokens).done();
const dated = (log) => ({ turn_id: timeId(log.time + 1) });
const goal = (log) => ({ turn_id: RANDOM_ID, started_at: Math.floor(log.time / 1000) });

function parentWith(start = dated) {
  const log = new CodexLog();
  turn(log, start(log), 'Water the beans', [10, 5]);
  log.add('session_meta', { ...log.lines[0].payload, git: { branch: 'spring' } });
  return turn(log, start(log), 'Again', [20, 5]);
}

const goOn = (fork, start = dated) => turn(fork, start(fork), 'Try peas', [7, 3]);
const withoutHeaders = (fork) =>
  Object.assign(fork, { lines: fork.lines.filter(({ type }, at) => at === 0 || type !== 'session_meta') });
const spawn = (parent) => parent.fork({ forked_from_id: undefined, parent_thread_id: parent.id });
const usageOf = (...logs) =>
  usageReport({ dirs: [tempFolder(Object.fromEntries(logs.map((log) => [log.path, String(log)])))], cacheDir: false });

const HEADERS = {
  'names its parent': (parent) => parent.fork(),
  'names its parent, whose header it lacks': (parent) => withoutHeaders(parent.fork()),
  'names no parent': (parent) => parent.fork({ forked_from_id: undefined }),
  'is a sub-agent': spawn,
  "keeps its parent's times": (parent) => {
    const fork = parent.fork();
    return Object.assign(fork, { lines: [fork.lines[0], ...parent.lines] });
  },
  'is of a fork': (parent) => turn(parent.fork().wait(2), {}, 'Between', [30, 5]).fork(),
};
const TURNS = { 'ids with a time': dated, 'a start': goal, 'random ids': () => ({ turn_id: RANDOM_ID }) };

test.each(Object.keys(HEADERS))('the copy is found in a fork that %s, however the turns are dated', async (header) => {
  for (const [copied, copiedStart] of Object.entries(TURNS)) {
    for (const [own, ownStart] of Object.entries(TURNS)) {
      const parent = parentWith(copiedStart);
      const fork = goOn(HEADERS[header](parent).wait(2), ownStart);
      const summaries = ofType(await parse(`${fork}${parent}`), 'summary');
      expect(summaries, `${copied}, then ${own}`).toMatchObject([OWN, { usage: { calls: 2 } }]);
    }
  }
});

test.each([dated, goal])(
  "a sub-agent's copy with no mark is found by its turns, and it may have none",
  async (start) => {
    const parent = parentWith(start);
    const fresh = new CodexLog({ time: parent.time + 9e4, meta: { parent_thread_id: parent.id } });
    for (const child of [withoutHeaders(spawn(parent)), fresh])
      expect(ofType(await parse(String(goOn(child, start))), 'summary')).toMatchObject([OWN]);
  },
);

test("a first turn of the thread's own millisecond is its own", async () => {
  const fork = parentWith().fork();
  const turnId = fork.id;
  fork.lines[0].payload.id = turnId.replace('-7000-', '-7fff-');
  expect(ofType(await parse(String(goOn(fork, () => ({ turn_id: turnId })))), 'summary')).toMatchObject([OWN]);
});

test('the ordinal in a header ends a copy that nothing else would', async () => {
  const parent = parentWith(() => ({}));
  const fork = goOn(parent.fork({ subagent_history_start_ordinal: parent.lines.length + 1 }), () => ({}));
  fork.lines = fork.lines.map((line, ordinal) => ({ ...line, ordinal }));
  expect(ofType(await parse(String(fork)), 'summary')).toMatchObject([OWN]);
});

test('a log that follows an empty one, or a fork with no turn yet, is no copy', async () => {
  const parent = parentWith();
  for (const first of [new CodexLog({ time: parent.time + 9e4 }), parent.fork()])
    expect(ofType(await parse(`${first}${parent}`), 'summary')).toMatchObject([{ messages: 0 }, { messages: 4 }]);
});

test("the copied calls are a gap while the parent's log is gone", async () => {
  const parent = parentWith();
  const forks = [goOn(parent.fork()), parent.wait(60).fork()];
  expect(await usageOf(parent, ...forks)).toMatchObject({ totals: { calls: 3 }, gaps: [] });
  const { totals, gaps } = await usageOf(...forks);
  expect(totals.calls).toBe(1);
  expect(gaps).toMatchObject(
    forks
      .toReversed()
      .map(({ id }) => ({ code: 'lost-parent', sessionId: id, message: expect.stringContaining('2 calls') })),
  );
});
