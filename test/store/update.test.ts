// A store that is updated after each change, against one that is read afresh.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { ClaudeLog, text } from '../../bench/native-logs.js';
import { createRandom } from '../../bench/random.js';
import { Store } from '../../src/store/store.js';
import { TestDatabase } from '../support/database.js';
import { at, header, jsonl, reply, result, START, user } from '../support/entries.js';
import { tempFolder, writeFile } from '../support/files.js';
import { RESET, stateFolder } from '../support/store.js';

const SESSIONS = '.openclaw/agents/main/sessions';
const PROJECT = '.claude/projects/-home-ada-garden';

const storeOf = (home) => new Store({ dirs: [home], cacheDir: false });
const figuresOf = ({ sessions, problems, gaps, transcripts }) => ({
  sessions: sessions.map(({ session, conversations, copies }) => [
    session,
    conversations,
    copies.map(({ ref }) => ref),
  ]),
  problems,
  gaps: gaps.map((gap) => JSON.stringify(gap)).toSorted(),
  sizes: transcripts.map(({ source, size }) => [source.path, size]),
});

/** Changes the files of a home folder at random. Counts come from a few values, so that sessions meet by chance. */
function changer(home, random) {
  const files = new Map<string, { lines: object[]; log?: ClaudeLog }>();
  let clock = 0;
  const counts = () => ({ input: random.pick([10, 20]), output: 5, cacheRead: 0, cacheWrite: 0 });
  const write = (name, file) => (files.set(name, file), [writeFile(path.join(home, name), jsonl(file.lines))]);
  const addLog = (name, log) => write(`${PROJECT}/${name}.jsonl`, { lines: log.lines, log });
  const addSession = (id, fields, lines) =>
    write(`${SESSIONS}/${id}.jsonl`, { lines: [header(id, { timestamp: at(clock), ...fields }), ...lines] });

  function append(name, { lines, log }) {
    // A line of another file of the same app, as a fork or a late copy has.
    const others = [...files.values()].filter((other) => !other.log === !log);
    const copied = random.pick(others).lines.at(-1);
    if (random.chance(0.25) && copied && copied.type !== 'session') {
      lines.push(log ? { ...copied, sessionId: log.id } : copied);
    } else if (log) {
      log.time = START + clock * 1000;
      const id = random.chance(0.3) ? `m${random.pick([1, 2])}` : `m${clock}`;
      if (random.chance(0.2)) log.note('cost-state', { modelUsage: { m: { inputTokens: 500 + clock } } });
      else log.reply(id, [text('Done.')], [counts().input, random.pick([1, 5, 9])]);
    } else if (random.chance(0.05)) {
      lines.push(result(clock, 'c', 'ok', { usage: counts() }));
    } else if (random.chance(0.06)) {
      lines.push(reply(clock + 3, 'Ran.', { api: 'cli', provider: 'claude-cli', usage: counts() }));
    } else {
      lines.push(random.chance(0.2) ? user(clock, `Ask ${clock}`) : reply(clock, 'Done.', { usage: counts() }));
    }
    return write(name, { lines, log });
  }

  function create() {
    const id = `s${clock}`;
    if (random.chance(0.4)) return addLog(id, new ClaudeLog(id, { time: START + clock * 1000 }).prompt(`Ask ${id}`));
    const paths = addSession(id, {}, random.chance(0.7) ? [user(clock, `Ask ${id}`)] : []);
    if (random.chance(0.7)) return paths;
    const index = { [`agent:main:subagent:${id}`]: { sessionId: id, spawnedBy: 'agent:main:main' } };
    return [...paths, writeFile(path.join(home, SESSIONS, 'sessions.json'), JSON.stringify(index))];
  }

  function fork(name, { lines, log }) {
    const id = `f${clock}`;
    if (!log) return addSession(id, { parentSession: name }, lines.slice(1, random.pick([1, Infinity, Infinity])));
    if (random.chance(0.5)) return addLog(id, log.fork(id));
    const agent = new ClaudeLog(log.id, { agentId: id, time: START + clock * 1000 }).prompt('Count');
    return addLog(`${log.id}/subagents/agent-${id}`, agent);
  }

  function rename(name, file) {
    const to = file.log ? name.replace('garden', 'shed') : name.replace(/\.jsonl$/, `.jsonl${RESET}`);
    fs.rmSync(path.join(home, name));
    files.delete(name);
    return [path.join(home, name), ...write(to, file)];
  }

  const cut = (name, file) => (file.lines.splice(-random.pick([1, 1, 2])), write(name, file));
  const rewrite = (name, file) => (file.lines.splice(random.pick([0, 1, 2, 3]), 1), write(name, file));
  const damage = (name) => (fs.appendFileSync(path.join(home, name), '{"cut\n'), [path.join(home, name)]);
  const changes = [...Array(16).fill(append), create, create, fork, fork, rename, cut, cut, rewrite, damage];
  return () => (++clock <= 3 ? create() : random.pick(changes)(...random.pick([...files])));
}

test('an updated snapshot equals a fresh one after appends, forks, new files, renames, cuts and rewrites', async () => {
  let confined = 0;
  for (let seed = 1; seed <= 15; seed++) {
    const home = tempFolder({ [`${SESSIONS}/notes.txt`]: '', [`${PROJECT}/notes.txt`]: '' });
    const random = createRandom(seed);
    const [store, change] = [storeOf(home), changer(home, random)];
    let before = await store.update();
    for (let step = 0; step < 50; step++) {
      const paths = new Set([...change(), ...(random.chance(0.2) ? change() : [])]);
      const updated = await store.update(random.chance(0.8) ? paths : await store.list());
      expect(figuresOf(updated), `seed ${seed}, step ${step}`).toEqual(figuresOf(await storeOf(home).read()));
      if (updated !== before && updated.revised) confined++;
      before = updated;
    }
  }
  // Otherwise this would only compare full reads.
  expect(confined).toBeGreaterThan(100);
});

test('an append can link a native log to the session whose turn it ran', async () => {
  const usage = { input: 12, output: 1, cacheRead: 0, cacheWrite: 0 };
  const log = new ClaudeLog('c1', { time: START - 60_000 }).prompt('Water');
  const home = tempFolder({
    [`${SESSIONS}/s1.jsonl`]: [
      header(),
      user(1, 'Water'),
      reply(3, 'Done.', { api: 'cli', provider: 'claude-cli', usage }),
    ],
    [`${PROJECT}/c1.jsonl`]: String(log),
  });
  const store = storeOf(home);
  expect((await store.update()).sessions).toHaveLength(2);
  const file = writeFile(
    path.join(home, PROJECT, 'c1.jsonl'),
    String(log.wait(62).reply('m', [text('Done.')], [12, 9])),
  );
  expect((await store.update(new Set([file]))).sessions).toHaveLength(1);
});

test("an append to a sub-agent comes off what its parent's tool says that it spent", async () => {
  const state = stateFolder({
    'p.jsonl': [header('p'), reply(1, 'Asking.'), result(9, 'c', 'ok', { usage: { input: 99, output: 99 } })],
    'c.jsonl': [header('c', { timestamp: at(2), parentSession: 'p.jsonl' }), user(3, 'Count')],
  });
  const [store, file] = [storeOf(state), path.join(state, 'agents/main/sessions/c.jsonl')];
  await store.update();
  fs.appendFileSync(file, jsonl([reply(4, 'Four.')]));
  expect(figuresOf(await store.update(new Set([file])))).toEqual(figuresOf(await storeOf(state).read()));
});

test.each(['file', 'database'])('an append to a fork in a %s leaves the other sessions as they were', async (kind) => {
  const state = stateFolder({ 'other.jsonl': [header('other'), user(8, 'Sow'), reply(9, 'Sown.')] });
  const database = kind === 'database' ? new TestDatabase(state) : undefined;
  const fileOf = (id) => path.join(state, `agents/main/sessions/${id}.jsonl`);
  const add = (id, entries) => database?.add(id, entries) ?? writeFile(fileOf(id), entries);
  const shared = [user(1, 'Water'), reply(2, 'Watered.')];
  add('first', [header('first'), ...shared]);
  add('fork', [header('fork', { timestamp: at(3) }), ...shared]);
  const [store, paths] = [storeOf(state), new Set([database?.path ?? fileOf('fork')])];
  await store.update();
  const before = await store.update(paths);

  if (database) database.append('fork', [reply(10, 'Again.')]);
  else fs.appendFileSync(fileOf('fork'), jsonl([reply(10, 'Again.')]));
  const { sessions } = await store.update(paths);
  expect(sessions.map(({ session }) => `${session.id} ${session.usage.calls}`)).toEqual([
    'fork 1',
    'other 1',
    'first 1',
  ]);
  expect(sessions[1]).toBe(before.sessions[0]);
  database?.close();
});

test.each([false, true])(
  'an edit in the middle of a watched file reaches the next read, with an append: %s',
  async (appends) => {
    const lines = (input) => [
      header(),
      user(1, 'x'.repeat(6e5)),
      reply(2, 'Done.', { usage: { input } }),
      user(3, 'y'.repeat(6e5)),
    ];
    const folder = tempFolder({ 's.jsonl': lines(10) });
    const [file, cacheDir] = [path.join(folder, 's.jsonl'), tempFolder()];
    const inputOf = ({ sessions }) => sessions[0].session.usage.input;
    const store = new Store({ dirs: [folder], cacheDir });
    await store.update();
    fs.writeFileSync(file, jsonl([...lines(20), ...(appends ? [user(4, 'More')] : [])]));
    // A file has no stamp within a tick of being written.
    await setTimeout(30);
    expect(inputOf(await store.update(new Set([file])))).toBe(appends ? 10 : 20);
    expect(inputOf(await store.read())).toBe(20);
    expect(inputOf(await new Store({ dirs: [folder], cacheDir }).read())).toBe(20);
  },
);
