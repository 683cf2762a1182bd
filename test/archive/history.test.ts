// What the reports give with an archive: beside the logs, and after them.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { ClaudeLog, CodexLog, text, toolUse } from '../../bench/native-logs.js';
import { archive, listSessions, search, tailSessions, toolReport, usageReport } from '../../src/index.js';
import { TestDatabase } from '../support/database.js';
import { header, jsonl, reply, START, user } from '../support/entries.js';
import { ROOT, tempFolder, writeFile } from '../support/files.js';
import { drain } from '../support/live.js';
import { RESET } from '../support/store.js';
import { calls, chat, LOG, partsIn, reportsOf, SESSIONS, unpack, useHome, useSampleHome, wipe } from './support.js';

const CLAUDE_LOG = '.claude/projects/-home-ada-garden/c1.jsonl';
const sessions = async (query) => (await listSessions({ app: 'all', ...query })).sessions;

describe('every report is the same', () => {
  test('beside the logs, and after they and the index are wiped', async () => {
    const home = useSampleHome();
    const database = new TestDatabase(path.join(home, '.openclaw'), { agent: 'ops' });
    database.add('rows', chat(2, { id: 'rows', from: 50 }), { key: 'agent:ops:cron:j1', label: 'Frost check' }).close();
    const before = await reportsOf();
    expect(new Set(before.sessions.sessions.map(({ app }) => app)).size).toBe(3);
    expect(await archive()).toMatchObject({ transcripts: 8, changed: 8, problems: [] });
    expect(await reportsOf()).toEqual(before);
    wipe(home);
    expect(await reportsOf()).toEqual(before);
    expect(await calls({ archiveDir: false })).toBe(0);
  });

  test('for one app, and for a folder that is gone', async () => {
    const home = useSampleHome();
    const queries = [{ app: undefined }, { app: 'codex' }, { app: undefined, dirs: [path.join(home, '.claude')] }];
    const all = async () => Promise.all(queries.map((query) => reportsOf({ ...query, cacheDir: false })));
    const before = await all();
    await archive();
    wipe(home);
    expect(await all()).toEqual(before);
  });

  test('where Claude Code ran the turns, though only OpenClaw was archived', async () => {
    const log = new ClaudeLog('c1', { time: START + 1000 })
      .prompt('Water the beans')
      .attach('prompt_snapshot', { systemPrompt: ['Runtime: agent=main | sessionId=s1 | os=Linux'] })
      .reply('m1', [toolUse('a')], [11, 50])
      .result('a', 'Open')
      .reply('m2', [text('Done.')], [12, 60]);
    const mirror = reply(3, 'Done.', { provider: 'claude-cli', usage: { input: 12, output: 1 } });
    const own = new ClaudeLog('mine').prompt('Fix my blog').reply('m5', [text('Fixed.')], [1000, 5]);
    const home = useHome({
      [LOG]: [header(), user(1, 'Water the beans'), mirror],
      [CLAUDE_LOG]: log.lines,
      [CLAUDE_LOG.replace('c1', 'mine')]: own.lines,
    });
    const before = await reportsOf({ app: 'openclaw' });
    expect(before.usage.totals).toMatchObject({ calls: 2, output: 110 });
    await archive({ app: 'openclaw' });
    fs.rmSync(path.join(home, '.claude'), { recursive: true });
    expect(await reportsOf({ app: 'openclaw' })).toEqual(before);
    wipe(home);
    expect(await reportsOf({ app: 'openclaw' })).toEqual(before);
    expect(await calls({ app: 'claude-code' })).toBe(0);
  });

  test("where a team's folder and this machine both have the log that ran the turns", async () => {
    const log = new ClaudeLog('c1', { time: START + 1000 })
      .prompt('Water the beans')
      .attach('prompt_snapshot', { systemPrompt: ['Runtime: agent=main | sessionId=s1 | os=Linux'] })
      .reply('m1', [toolUse('a')], [11, 50])
      .result('a', 'Open')
      .reply('m2', [text('Done.')], [12, 60])
      .note('cost-state', { modelUsage: { 'claude-sonnet-4-6': { inputTokens: 23, outputTokens: 117 } } });
    const mirror = reply(3, 'Done.', { provider: 'claude-cli', usage: { input: 12, output: 1 } });
    useHome({ [LOG]: [header(), user(1, 'Water the beans'), mirror], [CLAUDE_LOG]: log.lines });
    const { totals, gaps } = await usageReport({ app: 'all' });
    expect(gaps).toMatchObject([{ code: 'unitemized', message: expect.stringMatching(/^7 tokens/) }]);
    const { tools } = await toolReport({ app: 'all' });
    const team = tempFolder();
    await archive({ to: team });
    expect(await usageReport({ dirs: [team] })).toMatchObject({ totals, gaps });
    expect((await toolReport({ dirs: [team] })).tools).toEqual(tools);
  });

  test("where an agent has Codex's logs in its own folder", async () => {
    const log = new CodexLog().prompt('Count the pots').answer('Four.').count([100, 0, 7]).done();
    const rollout = `.openclaw/agents/main/agent/codex-home/sessions/2026/03/01/rollout-2026-03-01T00-00-00-${log.id}.jsonl`;
    const home = useHome({ [LOG]: chat(1), [rollout]: log.lines });
    const before = await reportsOf({ app: 'openclaw' });
    expect(before.usage.totals.calls).toBe(2);
    await archive();
    expect(await reportsOf({ app: 'openclaw' })).toEqual(before);
    wipe(home);
    expect(await reportsOf({ app: 'openclaw' })).toEqual(before);
  });

  test("where the app's index has another id for a log that is gone", async () => {
    const index = {
      'agent:main:main': { sessionId: 'other', sessionFile: 's1.jsonl', inputTokens: 9, totalTokens: 9 },
    };
    const home = useHome({ [LOG]: chat(2), [`${SESSIONS}/sessions.json`]: JSON.stringify(index) });
    await archive();
    fs.rmSync(path.join(home, LOG));
    expect(await usageReport()).toMatchObject({ totals: { calls: 2 }, gaps: [], complete: true });
    await archive();
    wipe(home);
    expect(await usageReport()).toMatchObject({ totals: { calls: 2 }, gaps: [], complete: true });
  });

  test("with a transcript that only the app's index knew of, and with damage", async () => {
    const index = { 'agent:main:cron:j1': { sessionId: 'gone', inputTokens: 900, outputTokens: 9, totalTokens: 909 } };
    const packed = gzipSync(jsonl(chat(300, { id: 's2', from: 100 })));
    const home = useHome({
      [LOG]: `${jsonl(chat(1))}{"cut\n`,
      [`${SESSIONS}/s2.jsonl`]: packed.subarray(0, packed.length >> 1),
      [`${SESSIONS}/sessions.json`]: JSON.stringify(index),
    });
    const { totals, gaps } = await usageReport();
    expect(gaps).toMatchObject([{ code: 'missing-transcript', sessionId: 'gone' }]);
    await archive();
    expect((await usageReport()).gaps).toEqual(gaps);
    wipe(home);
    const problems = [{ code: 'damaged' }, { code: 'damaged' }];
    expect(await usageReport()).toMatchObject({ totals, gaps, problems, complete: false });
  });

  test('and a tail gives each entry once, also across the wipe', async () => {
    const home = useHome({ [LOG]: chat(2) });
    await archive();
    const tail = tailSessions();
    expect(await drain(tail)).toHaveLength(5);
    wipe(home);
    expect(await drain(tailSessions({ checkpoint: tail.checkpoint() }))).toEqual([]);
    expect(await drain(tailSessions())).toHaveLength(5);
  });
});

describe('it only adds', () => {
  test('the original records, and then only what is new', async () => {
    const home = useHome({ [LOG]: chat(2) });
    const { folder } = await archive();
    expect(await archive()).toMatchObject({ changed: 0, bytesWritten: 0 });
    fs.utimesSync(path.join(home, LOG), 5, 5);
    expect(await archive()).toMatchObject({ changed: 0, bytesWritten: 0 });
    writeFile(path.join(home, LOG), chat(3));
    expect(await calls()).toBe(3);
    expect(await archive()).toMatchObject({ changed: 1 });
    const records = partsIn(folder).map((part) => unpack(part).replace(/^.*\n/, ''));
    expect(records).toEqual([jsonl(chat(2)), jsonl(chat(3).slice(-2))]);
  });

  test('a line that was half written is archived again whole', async () => {
    const home = useHome({ [LOG]: jsonl(chat(2)).slice(0, -40) });
    await archive();
    writeFile(path.join(home, LOG), jsonl(chat(2)).trimEnd());
    expect(await usageReport()).toMatchObject({ totals: { calls: 2 }, problems: [] });
    await archive();
    wipe(home);
    expect(await usageReport()).toMatchObject({ totals: { calls: 2 }, problems: [] });
  });

  test.each([
    ['no counts', undefined],
    ['some of its counts', { input: 100, output: 1, total: 101 }],
  ])('a reply that had %s in a document counts as it was finished', async (_name, early) => {
    const timestamp = new Date(START).toISOString();
    const documentWith = (tokens) =>
      JSON.stringify({
        sessionId: 'g1',
        projectHash: 'garden',
        startTime: timestamp,
        messages: [
          { id: 'u1', timestamp, type: 'user', content: 'Water the beans' },
          { id: 'm1', timestamp, type: 'gemini', content: 'Done.', model: 'gemini-2.5-pro', tokens },
        ],
      });
    const name = '.gemini/tmp/garden/chats/session-2026-01-01T00-00-g1.json';
    const home = useHome({ [name]: documentWith(early) });
    await archive();
    writeFile(path.join(home, name), documentWith({ input: 100, output: 50, total: 150 }));
    const finished = { totals: { calls: 1, output: 50, unmeteredCalls: 0 }, gaps: [] };
    expect(await usageReport({ app: 'gemini' })).toMatchObject(finished);
    await archive();
    wipe(home);
    expect(await usageReport({ app: 'gemini' })).toMatchObject(finished);
  });

  test('a log that was renamed, compressed or migrated is not stored again', async () => {
    const home = useHome({ [LOG]: chat(3) });
    const { folder } = await archive();
    fs.rmSync(path.join(home, LOG));
    const database = new TestDatabase(path.join(home, '.openclaw')).add('s1', chat(3));
    await archive();
    database.close();
    fs.rmSync(path.dirname(database.path), { recursive: true });
    writeFile(path.join(home, `${LOG}${RESET}`), gzipSync(jsonl(chat(3))));
    const expected = [{ id: 's1', archived: true, usage: { calls: 3 }, key: 'agent:main:s1' }];
    expect(await sessions()).toMatchObject(expected);
    await archive();
    expect(partsIn(folder).map((part) => unpack(part).split('Water bed').length - 1)).toEqual([3, 0, 0]);
    wipe(home);
    expect(await sessions()).toMatchObject(expected);
  });

  test.each([
    ['cut at its end', chat(1), 4],
    ['emptied', [], 4],
    ['trimmed', chat(1, { from: 3 }), 4],
    ['trimmed with its header', chat(1, { from: 3 }).slice(1), 4],
    ['trimmed, and written on', chat(3, { from: 3 }), 6],
  ])('a log that was %s never replaces the fuller copy', async (_how, entries, total) => {
    const home = useHome({ [LOG]: chat(4) });
    await archive();
    writeFile(path.join(home, LOG), entries);
    for (const next of [archive, () => wipe(home), () => {}]) {
      expect(await sessions()).toMatchObject([{ id: 's1', title: 'Water bed 0', usage: { calls: total } }]);
      expect(await drain(search('Water bed'))).toHaveLength(total);
      await next();
    }
  });

  test("Claude Code's log is one session after it loses its beginning", async () => {
    const log = new ClaudeLog('c1')
      .prompt('Sow')
      .reply('m1', [toolUse('a')], [1, 1])
      .result('a', 'Sown');
    const cut = log.lines.length;
    log
      .wait(9)
      .prompt('Reap')
      .reply('m2', [toolUse('b')], [2, 2])
      .result('b', 'Reaped');
    const home = useHome({ [CLAUDE_LOG]: log.lines });
    await archive();
    writeFile(path.join(home, CLAUDE_LOG), log.lines.slice(cut));
    expect(await sessions()).toMatchObject([{ id: 'c1', title: 'Sow', usage: { calls: 2 } }]);
    expect((await toolReport({ app: 'all' })).totals.calls).toBe(2);
  });

  test("a new title is kept, and so is one that the app's index has forgotten", async () => {
    const index = (label) => JSON.stringify({ 'agent:main:main': { sessionId: 's1', label } });
    const home = useHome({ [LOG]: chat(1), [`${SESSIONS}/sessions.json`]: index('Beans') });
    await archive();
    writeFile(path.join(home, SESSIONS, 'sessions.json'), index('Peas'));
    await archive();
    writeFile(path.join(home, SESSIONS, 'sessions.json'), '{}');
    await archive();
    wipe(home);
    expect(await sessions()).toMatchObject([{ title: 'Peas', key: 'agent:main:main' }]);
  });
});

describe('machines', () => {
  const byMachine = async (query) =>
    (await usageReport({ ...query, by: ['machine'] })).rows.map((row) => `${row.machine} ${row.calls}`).sort();

  test('each writes under its own name, and a session that two hold counts once', async () => {
    const team = tempFolder();
    useHome({ [LOG]: chat(2), [`${SESSIONS}/s2.jsonl`]: chat(1, { id: 's2', from: 10 }) });
    await archive({ to: team, machine: 'attic' });
    const attics = partsIn(team);
    useHome({ [LOG]: chat(3), [`${SESSIONS}/s2.jsonl`]: chat(1, { id: 's2', from: 10 }) });
    await archive({ to: team, machine: 'shed' });
    expect(fs.readdirSync(team).sort()).toEqual(['attic', 'shed']);
    expect(partsIn(path.join(team, 'attic'))).toEqual(attics);
    useHome();
    expect(await byMachine({ dirs: [team] })).toEqual(['attic 1', 'shed 3']);
    expect(await byMachine({ dirs: [path.join(team, 'attic')] })).toEqual(['attic 3']);
    expect(await calls({ dirs: [team], app: 'codex' })).toBe(0);
  });

  test('this one goes by its host name, until its own archive names it', async () => {
    const home = useHome({ [LOG]: chat(1) });
    expect(await byMachine()).toEqual([`${os.hostname()} 1`]);
    await archive({ machine: 'shed' });
    writeFile(path.join(home, SESSIONS, 's2.jsonl'), chat(1, { id: 's2', from: 10 }));
    expect(await byMachine()).toEqual(['shed 2']);
    expect(await archive()).toMatchObject({ machine: 'shed', changed: 1 });
  });

  test.each(['', '..', 'a/b', '.hidden', 'a\\b'])('"%s" names none', async (machine) => {
    useHome({ [LOG]: chat(1) });
    await expect(archive({ machine })).rejects.toThrow('cannot name a machine');
  });
});

test('it is read in another home folder', async () => {
  const first = useHome({ [LOG]: chat(2) });
  await archive();
  fs.cpSync(path.join(first, '.local'), path.join(useHome(), '.local'), { recursive: true });
  expect(await calls()).toBe(2);
});

test("a profile's history stays its own", async () => {
  const home = useHome({ [LOG]: chat(1), [LOG.replace('.openclaw', '.openclaw-work')]: chat(2, { from: 10 }) });
  await archive();
  await archive({ profile: 'work' });
  fs.rmSync(path.join(home, '.openclaw-work/agents'), { recursive: true });
  expect([await calls(), await calls({ profile: 'work' })]).toEqual([1, 2]);
});

test('version 1 opens whole', async () => {
  const query = { dirs: [path.join(ROOT, 'fixtures/formats/archive-1')], cacheDir: false };
  const { rows, problems, gaps } = await usageReport({ ...query, by: ['machine', 'app'] });
  expect(rows.map(({ machine, app, calls: count, input }) => [machine, app, count, input]).sort()).toEqual([
    ['attic', 'claude-code', 1, 7],
    ['attic', 'openclaw', 3, 30],
    ['shed', 'openclaw', 2, 20],
  ]);
  expect([problems, gaps]).toMatchObject([[], [{ code: 'missing-transcript', sessionId: 'pruned' }]]);
  expect((await sessions(query)).find(({ id }) => id === 's1')).toMatchObject({ agent: 'main', title: 'Beans' });
  expect(await drain(search('Water bed', query))).toHaveLength(3);
});
