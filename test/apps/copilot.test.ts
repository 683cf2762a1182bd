import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { addRows, CopilotLog, RELEASES, withSessionStore } from '../../bench/copilot-logs.js';
import { generateCopilotStore } from '../../bench/generate-copilot.js';
import { tailSessions } from '../../src/index.js';
import { activityReport, listSessions, listTurns, toolReport, usageReport } from '../../src/reports/index.js';
import { tempFolder } from '../support/files.js';
import { ofType, parse, summaryOf } from '../support/streams.js';

const A = [10, 5, 100, 20];
const B = [7, 3, 130, 0];
const C = [2, 40, 301, 9];
const D = [1, 2, 3, 4];
const WITH_TOTALS = Object.keys(RELEASES).slice(1);

function sumOf(...calls) {
  const [input, output, cacheRead, cacheWrite] = [0, 1, 2, 3].map((at) => calls.reduce((sum, one) => sum + one[at], 0));
  return { calls: calls.length, input, output, cacheRead, cacheWrite, unmeteredCalls: 0 };
}

const chat = (release, id = 's1') => new CopilotLog(id, { release }).prompt('Water the beans').reply('Done.', A);
const again = (log, tokens = B) => log.prompt('And the peas').reply('Done too.', tokens);

function home(logs, { rows = logs.flatMap((log) => log.rows), files = {} } = {}) {
  const dir = tempFolder({ ...Object.fromEntries(logs.map((log) => [log.path, String(log)])), ...files });
  if (rows.length > 0) addRows(dir, rows);
  return { dirs: [dir], cacheDir: false };
}

async function spendIn(query) {
  const { totals, gaps, problems } = await usageReport(query);
  return { totals, gaps: gaps.map(({ code }) => code), problems };
}

const spent = (totals, gaps = []) => ({ totals, gaps, problems: [] });

const sessionsIn = async (query) =>
  Object.fromEntries((await listSessions(query)).sessions.map((one) => [one.id, one]));

describe.each(WITH_TOTALS)('what %s wrote', (release) => {
  test('counts resumes, a sub-agent, a compaction and a request with no reply, with or without the database', async () => {
    const log = chat(release)
      .shutdown()
      .resume()
      .prompt('Ask around')
      .reply('', B, [['t', 'task', {}]]);
    log.subagent('t', 'small', () =>
      log
        .reply('', C, [['v', 'view', {}]])
        .result('v', 'Dry')
        .reply('Dry.', C),
    );
    log.result('t', 'Dry.').request(D).reply('Dry.', B).compact(B).shutdown().resume().shutdown();
    for (const query of [home([log]), home([log], { rows: [] })]) {
      expect(await spendIn(query)).toMatchObject(spent(sumOf(A, B, C, C, D, B, B)));
      const { rows } = await usageReport({ ...query, by: ['model'] });
      expect(rows.find(({ model }) => model === 'small')).toMatchObject(sumOf(C, C));
    }
    expect((await summaryOf(String(log))).usage).toMatchObject(sumOf(A, B, C, C, D, B, B));
  });

  test('gives each call the day and the turn of its reply', async () => {
    const query = home([
      again(chat(release).wait(86_400))
        .wait(5 * 86_400)
        .shutdown(),
    ]);
    const { rows } = await usageReport({ ...query, by: ['day'], timeZone: 'UTC' });
    expect(rows.map(({ day, calls }) => [day, calls])).toEqual([
      ['2026-03-01', 1],
      ['2026-03-02', 1],
    ]);
    const { turns } = await listTurns(query);
    expect(turns.map(({ usage }) => [usage.calls, usage.output])).toEqual([
      [1, B[1]],
      [1, A[1]],
    ]);
  });

  test("counts a fork's copy once, also where its origin is gone", async () => {
    const origin = chat(release).compact(B).shutdown();
    const fork = again(origin.fork('s2').resume(), C).shutdown();
    const second = again(fork.fork('s3').resume(), A).shutdown();
    again(origin.resume()).shutdown();
    const { s1, s2, s3 } = await sessionsIn(home([origin, fork, second]));
    expect([s1, s2, s3]).toMatchObject([
      { usage: sumOf(A, B, B), title: 'Water the beans' },
      { usage: sumOf(C), parentId: 's1', title: 'And the peas' },
      { usage: sumOf(A), parentId: 's2' },
    ]);
    expect(await spendIn(home([fork, second]))).toMatchObject(spent(sumOf(A, B, C, A)));
  });

  test('counts a fork that was made during a run', async () => {
    const origin = chat(release);
    const fork = again(origin.fork('s2').resume(), C).shutdown();
    expect(await spendIn(home([again(origin).shutdown(), fork]))).toMatchObject(spent(sumOf(A, B, C)));
    const alone = RELEASES[release].records ? spent(sumOf(A, C)) : spent(sumOf(C), ['lost-parent']);
    expect(await spendIn(home([fork]))).toMatchObject(alone);
  });

  test.runIf(RELEASES[release].model)('takes AI credits as dollars, and premium requests as nothing', async () => {
    const log = chat(release).shutdown().resume();
    again(log, [...B, 3e9])
      .compact([...C, 5e8])
      .shutdown();
    again(log.resume(), [...B, 2e9]).shutdown();
    for (const rows of [log.rows, []])
      expect(await spendIn(home([log], { rows }))).toMatchObject(spent({ cost: 0.055, unpricedCalls: 1 }));
  });
});

test.each(WITH_TOTALS.flatMap((first) => WITH_TOTALS.map((second) => [first, second])))(
  'a log that %s began and %s resumed',
  async (first, second) => {
    const log = again(again(chat(first).shutdown().resume(second), C).shutdown().resume(first), C).shutdown();
    for (const rows of [log.rows, []])
      expect(await spendIn(home([log], { rows }))).toMatchObject(spent(sumOf(A, C, C)));
  },
);

describe('a run with no shutdown', () => {
  test('keeps its calls and their output, and is a gap', async () => {
    const log = again(chat('1.0.60').resume()).shutdown();
    expect(await spendIn(home([log]))).toMatchObject(spent(sumOf([0, A[1], 0, 0], B), ['partial-usage']));
    expect(await spendIn(home([chat('1.0.60')]))).toMatchObject(spent(sumOf([0, A[1], 0, 0]), ['partial-usage']));
  });

  test('is whole with its rows, and unmetered without them', async () => {
    const log = again(chat('1.0.83').resume()).shutdown();
    expect(await spendIn(home([log]))).toMatchObject(spent(sumOf(A, B)));
    expect(await spendIn(home([log], { rows: [] }))).toMatchObject(
      spent({ ...sumOf(B), unmeteredCalls: 1 }, ['unmetered']),
    );
  });

  test('is not counted again by the totals of the next', async () => {
    expect(await spendIn(home([chat('1.0.102').resume().shutdown()]))).toMatchObject(spent(sumOf(A)));
  });

  test('may belong to a process that is still running', async () => {
    const [first, second] = [
      chat('1.0.60'),
      again(chat('1.0.60').shutdown().resume(undefined, { alreadyInUse: true })),
    ];
    first.lines.push(...second.shutdown().lines.slice(5), { ...second.lines[4], timestamp: '2026-03-02T00:00:00Z' });
    expect(await spendIn(home([first]))).toMatchObject(spent(sumOf(A, B)));
  });

  test('of a release that wrote no totals is unmetered', async () => {
    const log = again(chat('0.0.400').resume('1.0.60')).shutdown();
    expect(await spendIn(home([log]))).toMatchObject(spent({ ...sumOf(B), unmeteredCalls: 1 }, ['unmetered']));
  });
});

test('a response that is stored as several messages is one call', async () => {
  for (const release of ['1.0.20', '1.0.102']) {
    const log = chat(release);
    log.add('assistant.message', { content: 'More.', apiCallId: log.lines.at(-1).data.apiCallId });
    expect(await spendIn(home([log.shutdown()]))).toMatchObject(spent(sumOf(A)));
  }
});

test('so is one whose messages have tool results between them', async () => {
  const log = chat('1.0.20')
    .reply('', B, [['a', 'view', {}]])
    .result('a', 'ok');
  expect(await spendIn(home([log.add('assistant.message', { content: 'More.' }).shutdown()]))).toMatchObject(
    spent(sumOf(A, B)),
  );
});

describe('the database', () => {
  test.each(['1.0.83', '1.0.102'])('of %s keeps a turn that was rewound, which a fork has too', async (release) => {
    const origin = again(chat(release));
    const fork = origin.fork('s2');
    origin.lines.length = origin.lines.findLastIndex(({ type }) => type === 'user.message');
    expect(await spendIn(home([again(origin, C)]))).toMatchObject(spent(sumOf(A, B, C)));
    expect(await spendIn(home([origin, fork]))).toMatchObject(spent(sumOf(A, B, C)));
  });

  test.each(['1.0.83', '1.0.102'])('of %s may lag behind the log that a tail follows', async (release) => {
    const log = new CopilotLog('s1', { release });
    const query = home([log]);
    const [dir] = query.dirs;
    addRows(dir, []);
    const given = [];
    let checkpoint;
    for (const tokens of [A, B, C, undefined]) {
      addRows(dir, log.rows.splice(0));
      const before = String(log).length;
      if (tokens)
        log
          .wait(30)
          .reply('', tokens, [['t', 'view', {}]])
          .result('t', 'ok');
      else log.add('assistant.turn_end');
      fs.appendFileSync(path.join(dir, log.path), String(log).slice(before));
      const tail = tailSessions({ ...query, from: 'start', follow: false, checkpoint });
      for await (const { usage, timestamp } of tail) if (usage) given.push([usage.output, timestamp.slice(14, 19)]);
      checkpoint = tail.checkpoint();
    }
    expect(given).toEqual([
      [A[1], '00:30'],
      [B[1], '01:00'],
      [C[1], '01:31'],
    ]);
  });

  test('shows that a log is gone', async () => {
    expect(
      await spendIn(
        home([chat('1.0.83')], { rows: [chat('1.0.83'), chat('1.0.83', 's9')].flatMap(({ rows }) => rows) }),
      ),
    ).toMatchObject(spent(sumOf(A), ['missing-transcript']));
  });

  test("changes the stored index, though the log's file is the same", async () => {
    const log = again(chat('1.0.83'));
    const query = { ...home([log], { rows: log.rows.slice(0, 1) }), cacheDir: tempFolder() };
    await new Promise((done) => setTimeout(done, 30));
    expect(await spendIn(query)).toMatchObject(spent({ ...sumOf(A), unmeteredCalls: 1 }, ['unmetered']));
    addRows(query.dirs[0], log.rows.slice(1));
    expect(await spendIn(query)).toMatchObject(spent(sumOf(A, B)));
  });

  test('of an unknown layout is a problem, and the logs are still read', async () => {
    const query = home([chat('1.0.83').shutdown()]);
    withSessionStore(query.dirs[0], (store) => store.exec('ALTER TABLE assistant_usage_events DROP input_tokens'));
    const { totals, problems } = await usageReport(query);
    expect(totals).toMatchObject(sumOf(A));
    expect(problems).toMatchObject([{ code: 'unreadable', message: expect.stringContaining('lacks input_tokens') }]);
  });

  test('goes with a compressed log, and moves no damaged line', async () => {
    const log = chat('1.0.83');
    const files = { [`${log.path}.gz`]: gzipSync(`${log}{"type":"abort","da\n`) };
    const { totals, problems } = await usageReport(home([], { rows: log.rows, files }));
    expect(totals).toMatchObject(sumOf(A));
    expect(problems).toMatchObject([{ code: 'damaged', message: expect.stringMatching(/line 5\b/i) }]);
  });
});

describe('events', () => {
  test.each([
    [{ success: false, result: undefined, error: { message: 'No such path' } }, true],
    [{ shellExecution: { exitCode: 2 } }, true],
    [{ toolTelemetry: { metrics: { exit_code: 2 } } }, true],
    [{ result: { content: 'no\n<exited with exit code 2>' } }, true],
    [{ result: { content: '<exited with exit code 2>\nyes\n<exited with exit code 0>' } }, false],
  ])('a result with %j', async (fields, isError) => {
    const log = chat('1.0.60')
      .reply('', B, [['t', 'bash', { command: 'ls' }]])
      .result('t', 'out', fields);
    expect(ofType(await parse(String(log)), 'tool_result')).toMatchObject([{ toolName: 'bash', isError }]);
  });

  test('the reports find the calls of a reply that thought, and a call that is in no reply', async () => {
    const calls = [
      ['a', 'create', { path: '/beds.md' }],
      ['b', 'str_replace_editor', { command: 'view', path: '/seen.md' }],
      ['c', 'str_replace_editor', { command: 'str_replace', path: '/peas.md' }],
    ];
    const log = chat('1.0.83').reply('', B, calls, { reasoningText: 'Three files.' });
    log.add('tool.execution_start', { toolCallId: 'd', toolName: 'bash', arguments: { command: 'ls' } });
    for (const id of 'abcd') log.result(id, 'ok');
    const query = { ...home([log]), since: new Date(1) };
    expect((await toolReport(query)).totals).toMatchObject({ calls: 4, unanswered: 0 });
    const activity = JSON.stringify(await activityReport(query));
    expect(['/beds.md', '/seen.md', '/peas.md', '"ls"'].map((text) => activity.includes(text))).toEqual([
      true,
      false,
      true,
      true,
    ]);
  });

  test('only what was typed begins a turn, and an error or a stop ends one', async () => {
    const log = new CopilotLog('s1').prompt('Sow the peas\n\n<current_datetime>now</current_datetime>');
    log.prompt('How to sow', { source: 'skill-sowing' }).add('session.error', { message: '400 No.' });
    log
      .prompt('Again')
      .reply('', A, [['t', 'task', {}]])
      .subagent('t', 'small', () => log.prompt('Look'));
    log
      .add('abort')
      .prompt('Finish')
      .reply('', B, [['u', 'task_complete', {}]])
      .result('u', 'ok');
    const { turns } = await listTurns(home([log.add('session.task_complete', { summary: 'Sown.' })]));
    expect(turns.toReversed()).toMatchObject([
      { prompt: 'Sow the peas', outcome: 'error', error: '400 No.' },
      { prompt: 'Again', outcome: 'aborted' },
      { prompt: 'Finish', outcome: 'done' },
    ]);
  });

  test("a sub-agent's events name its call, and a user's command is no tool call", async () => {
    const log = chat('1.0.102').subagent('t', 'small', (own) => own.prompt('Look').reply('Dry.', B));
    log.add('tool.user_requested', { toolCallId: 'u', toolName: 'local_shell', arguments: { command: 'ls' } });
    expect(
      ofType(await parse(String(log.result('u', 'No', { shellExecution: { exitCode: 2 } }))), 'message').slice(2),
    ).toMatchObject([
      { role: 'user', origin: 'subagent', parentToolUseId: 't' },
      { role: 'assistant', model: 'small', parentToolUseId: 't' },
      { role: 'bashExecution', command: 'ls', exitCode: 2 },
    ]);
  });

  test('a record of a new type that has tokens is a gap', async () => {
    expect(await spendIn(home([chat('1.0.102').add('session.tally', { inputTokens: 4 })]))).toMatchObject(
      spent(sumOf(A), ['unknown-records']),
    );
  });
});

describe('folders', () => {
  const at = (second) => `2025-10-01T00:00:0${second}.000Z`;
  const legacySession = {
    sessionId: 'old',
    startTime: at(0),
    chatMessages: [{ role: 'assistant', content: 'Looking.', tool_calls: [{ id: 'a' }] }],
    timeline: [
      { type: 'info', text: 'Logged in', id: '0', timestamp: at(0) },
      { type: 'user', text: 'Count the beds', id: '1', timestamp: at(1) },
      { type: 'copilot', text: 'Looking.', id: '2', timestamp: at(2) },
      {
        type: 'tool_call_completed',
        callId: 'a',
        name: 'bash',
        arguments: {},
        result: { type: 'failure', log: 'no' },
        id: '3',
        timestamp: at(3),
      },
      { type: 'copilot', text: 'None.', id: '4', timestamp: at(4) },
    ],
  };
  const legacy = { 'history-session-state/session_old_1759276800000.json': JSON.stringify(legacySession, null, 2) };

  test('the earliest layouts are read, and a session that moved on is read once', async () => {
    const imported = new CopilotLog('old', { release: '0.0.400', time: Date.parse(at(0)) });
    imported.wait(60).add('session.import_legacy', { legacySession });
    for (const files of [legacy, { ...legacy, 'session-state/old.jsonl': String(imported) }]) {
      const query = home([], { files });
      expect((await listSessions(query)).sessions).toMatchObject([
        { id: 'old', app: 'copilot', title: 'Count the beds', usage: { unmeteredCalls: 2 } },
      ]);
      expect(await toolReport({ ...query, errors: true })).toMatchObject({
        totals: { calls: 1, failed: 1 },
        problems: [],
      });
    }
    const files = { 'session-state/s1.jsonl': String(chat('1.0.60')) };
    expect(await spendIn(home([chat('1.0.60').shutdown()], { files }))).toMatchObject(spent(sumOf(A)));
  });

  test.each([
    ["name: 'Ada''s: beds'\nuser_named: true", "Ada's: beds"],
    ['\ufeffname: "Beds \\"north\\""\r\nuser_named: true\r\n', 'Beds "north"'],
    ['name: A name that is\n  folded\nsummary: Other', 'A name that is folded'],
    ['summary: |-\n  Watering\nsummary_count: 0', 'Watering'],
    ['name: Watering\nuser_named: false', 'Watering'],
    ['name: Beds (fork 2)\nuser_named: false', 'Water the beans'],
    [`name: ${'Long '.repeat(40)}\nuser_named: false`, 'Water the beans'],
  ])('the title with %j', async (yaml, title) => {
    const { s1 } = await sessionsIn(home([chat()], { files: { 'session-state/s1/workspace.yaml': yaml } }));
    expect(s1.title).toBe(title);
  });

  test('COPILOT_HOME moves the folder, and any part of it can be named', async () => {
    const log = chat('1.0.83');
    const [dir] = home([log]).dirs;
    vi.stubEnv('COPILOT_HOME', dir);
    onTestFinished(() => vi.unstubAllEnvs());
    expect(await spendIn({ app: 'copilot', cacheDir: false })).toMatchObject(spent(sumOf(A)));
    for (const part of ['session-state', 'session-state/s1', log.path])
      expect(await spendIn({ dirs: [path.join(dir, part)], cacheDir: false })).toMatchObject(spent(sumOf(A)));
  });

  test("the benchmark's store has the totals that it says", async () => {
    const dir = tempFolder();
    const { files, bytes: _, ...totals } = generateCopilotStore(dir, 3e6);
    expect(fs.readdirSync(path.join(dir, 'session-state'))).toHaveLength(files);
    expect(await spendIn({ dirs: [dir], cacheDir: false })).toMatchObject(spent(totals));
  });
});
