import fs from 'node:fs';
import path from 'node:path';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { GeminiLog, hashOfPath, responseTo } from '../../bench/gemini-log.js';
import { generateGeminiStore } from '../../bench/generate-gemini.js';
import { groupTurns, listSessions, readEvents, tailSessions, toolReport, usageReport } from '../../src/index.js';
import { clawparse } from '../support/cli.js';
import { tempFolder, writeFile } from '../support/files.js';
import { drain } from '../support/live.js';

const ID = 'aaaa1111-0000-4000-8000-000000000001';
const OTHER = 'bbbb2222-0000-4000-8000-000000000002';
const READ = { name: 'read_file', args: { file_path: '/home/ann/garden/beds/beans.txt' }, output: 'Dry' };
const shell = (output) => ({ name: 'run_shell_command', args: { command: 'water' }, output });

/** Three calls, with 600 tokens of input. */
const watering = (layout = 'history', id = ID) =>
  new GeminiLog(id, { layout })
    .prompt('Water the beans')
    .reply('I will look.', [1100, 10, 1000, 5], { thoughts: [{ subject: 'Plan', description: 'Look' }], calls: [READ] })
    .reply('', [200, 20], { calls: [shell('Output: no hose\nExit Code: 2\nProcess Group PGID: 41')] })
    .reply('There is no hose.', [300, 30]);

const TOTALS = { calls: 3, input: 600, output: 65, cacheRead: 1000, cacheWrite: 0, unmeteredCalls: 0 };

function store(logs, files = {}) {
  const all = { ...Object.fromEntries(logs.map((log) => [log.path, String(log)])), ...files };
  const home = tempFolder(Object.fromEntries(Object.entries(all).map(([name, text]) => [`.gemini/${name}`, text])));
  return { dirs: [path.join(home, '.gemini')], cacheDir: false as const };
}

const eventsOf = (log, options = {}) => drain(readEvents(Readable.from([String(log)]), options));
const ofType = async (log, type) => (await eventsOf(log, { stages: [groupTurns] })).filter((one) => one.type === type);
const promptsOf = async (log) => (await ofType(log, 'turn')).map(({ prompt }) => prompt);
const sessionsOf = async (query) => (await listSessions(query)).sessions;

describe('events', () => {
  test.each(['history', 'lines', 'document'])(
    'each part of a reply is given once, from the layout %s',
    async (layout) => {
      const events = (await eventsOf(watering(layout))).filter(({ type }) => type !== 'custom_message');
      expect(events).toMatchObject([
        { type: 'session', sessionId: ID },
        { role: 'user', title: 'Water the beans' },
        {
          provider: 'google',
          blocks: [{ thinking: 'Plan\nLook' }, { text: 'I will look.' }],
          usage: { input: 100, output: 15 },
        },
        { continues: true, blocks: [{ name: 'read_file', input: READ.args }] },
        { toolName: 'read_file', isError: false, blocks: [{ text: 'Dry' }], durationMs: 1000 },
        { blocks: [{ action: 'command' }], usage: { input: 200 } },
        { isError: true, details: { exitCode: 2 }, blocks: [{ text: 'Output: no hose\nExit Code: 2' }] },
        { blocks: [{ text: 'There is no hose.' }] },
        { type: 'summary', usage: TOTALS, toolCalls: 2, toolResults: 2, toolErrors: 1, diagnostics: 0 },
      ]);
    },
  );

  test.each([
    ['<untrusted_context>\nOutput: x\nExit Code: 1\nProcess Group PGID: 9\n</untrusted_context>', true],
    ['Output: x\nExit Code: 1\nProcess Group PGID: 9\n\n<hook_context>Note</hook_context>', true],
    ['Output: x\nError: (none)\nExit Code: 127\nSignal: (none)\nBackground PIDs: (none)\nProcess Group PGID: 9', true],
    ['Output: x\nError: (none)\nExit Code: 0\nSignal: (none)\nBackground PIDs: (none)\nProcess Group PGID: 9', false],
    ['Output: the log says\nExit Code: 3\nand goes on\nProcess Group PGID: 9', false],
  ])('a command fails by the exit code at the end of %j', async (output, isError) => {
    const [result] = await ofType(
      new GeminiLog(ID).prompt('Go').reply('', [1, 1], { calls: [shell(output)] }),
      'tool_result',
    );
    expect(result.isError).toBe(isError);
    expect(result.blocks[0].text).not.toMatch(/PGID|untrusted/);
  });

  test('a call that was given the results of all takes its own, with its attachments', async () => {
    const image = { inlineData: { mimeType: 'image/png', data: 'QUJD' } };
    const calls = [
      { ...READ, attached: [image] },
      { name: 'glob', error: 'No such folder' },
    ];
    const log = new GeminiLog(ID, { layout: 'document' }).prompt('Look').reply('', [1, 1], { calls });
    const all = log.last.toolCalls.flatMap(({ result }) => result);
    for (const call of log.last.toolCalls) call.result = all;
    expect(await ofType(log, 'tool_result')).toMatchObject([
      { isError: false, blocks: [{ text: 'Dry' }, { type: 'image', size: 3 }] },
      { isError: true, blocks: [{ text: 'No such folder' }] },
    ]);
  });

  test('a result that only a user message has still answers its call', async () => {
    const log = new GeminiLog(ID).prompt('Look').reply('', [1, 1]);
    const call = { id: 'c1', name: 'glob', status: 'scheduled' };
    log.store({ ...log.last, toolCalls: [call] }).add('user', [responseTo(call, { error: 'Interrupted' })]);
    expect((await eventsOf(log)).at(-1)).toMatchObject({ messages: 2, toolErrors: 1, unansweredCalls: 0 });
  });

  test('tokens that come in a later form of a reply count once', async () => {
    const log = new GeminiLog(ID).prompt('Hello').reply('Hi', null);
    const metered = { ...log.last, tokens: { input: 10, output: 2, cached: 4, thoughts: 1, tool: 3 } };
    const { usage } = (await eventsOf(log.store(metered).store(metered))).at(-1);
    expect(usage).toMatchObject({ calls: 1, input: 9, output: 3, cacheRead: 4, unmeteredCalls: 0 });
  });

  test('a prompt is what was typed', async () => {
    const files = '\n--- Content from referenced files ---';
    const log = new GeminiLog(ID)
      .add('user', [{ text: 'See @a' }, { text: files }, { text: 'A' }])
      .add('user', `See @b${files}\nB`)
      .add('user', '[Function Response: read_file]<image/png>')
      .add('user', [{ text: '<hook_context>Rain</hook_context>\n\nWeed' }])
      .add('user', [{ text: 'Review all of the beds' }], { displayContent: [{ text: '/review' }] });
    expect(await promptsOf(log)).toEqual(['See @a', 'See @b', 'Weed', '/review']);
  });

  test.each([
    [
      'an error',
      (log) => log.add('error', '[API Error: Quota exceeded]'),
      { outcome: 'error', error: 'Quota exceeded' },
    ],
    ['a prompt that was taken back', (log) => log.raw({ $rewindTo: log.last.id }), { outcome: 'error' }],
    ['the same by a patch', (log) => log.raw({ $patch: { removeIds: [log.last.id] } }), { outcome: 'error' }],
    [
      'a cancel',
      (log) => log.raw({ $rewindTo: log.last.id }).add('info', 'Request cancelled.'),
      { outcome: 'aborted' },
    ],
    [
      'a cancelled call under a new id',
      (log) =>
        log
          .reply('', [1, 1])
          .add('info', 'Request cancelled.')
          .add('gemini', '', { model: 'm' })
          .call([{ ...READ, status: 'cancelled' }]),
      { outcome: 'aborted', toolCalls: 1, usage: { calls: 1, unmeteredCalls: 0 } },
    ],
  ])('a turn ends with %s', async (_name, end, turn) => {
    expect(await ofType(end(new GeminiLog(ID, { layout: 'lines' }).prompt('Dig')), 'turn')).toMatchObject([turn]);
  });

  test.each([
    ['a resume', (log) => log.raw({ ...log.header, startTime: log.stamp() }).resume(), 0],
    ['the whole list', (log) => log.raw({ $set: { messages: [...log.messages.values()] } }), 0],
    ['a trim', (log) => log.restate(), 0],
    ['a compaction', (log) => log.prompt('Thanks').compact('Dry beans').add('info', ''), 1],
    ['a compaction in one line', (log) => log.prompt('Thanks').compact('Dry beans', { isInOneLine: true }), 1],
  ])('history that %s stores again is not new', async (_name, edit, compactions) => {
    const log = watering().prompt('And the peas?').reply('Fine.', [7, 0]);
    edit(log).wait(-1.99).prompt('Go on');
    const typed = ['Water the beans', 'And the peas?', ...(compactions ? ['Thanks'] : []), 'Go on'];
    expect(await promptsOf(log)).toEqual(typed);
    expect(await ofType(log, 'compaction')).toHaveLength(compactions);
    expect(await ofType(log, 'summary')).toMatchObject([
      { toolCalls: 2, toolResults: 2, usage: { calls: 4, input: 607, unmeteredCalls: compactions } },
    ]);
  });

  test("other programs' records are not claimed, and an unknown message is named", async () => {
    const foreign = { type: 'user', id: 'x', parentId: null, timestamp: '2026-03-01T00:00:00Z', content: 'Hello' };
    const log = watering().add('hologram', 'x').raw(foreign);
    expect(await ofType(log, 'unknown')).toMatchObject([{ kind: 'hologram' }, { kind: 'user' }]);
  });
});

describe('the store', () => {
  test('a rewind takes turns off the active branch, and they still count', async () => {
    const log = watering().prompt('Flood them');
    const undone = log.last.id;
    log.reply('Flooded.', [7, 0]).raw({ $rewindTo: undone }).prompt('Mist them').reply('Misted.', [1, 0]);
    const query = store([log]);
    const shown = clawparse(['show', ID, '--dir', query.dirs[0]]).stdout;
    expect(shown).toMatch(/no hose[^]*Mist them/);
    expect(shown).not.toContain('Flood');
    expect((await usageReport(query)).totals.input).toBe(608);
  });

  test('requests that were never logged are a gap', async () => {
    const merged = new GeminiLog(OTHER, { layout: 'document' }).prompt('Look').reply('', [1, 1], { calls: [READ] });
    const query = store([watering().compact('Dry'), merged.call([READ, READ]).add('info', '')]);
    const { totals, gaps } = await usageReport(query);
    expect(totals).toMatchObject({ calls: 4, unmeteredCalls: 3 });
    expect(gaps.map(({ code, sessionId }) => `${code} ${sessionId}`).toSorted()).toEqual([
      `unmetered ${ID}`,
      `unmetered ${OTHER}`,
    ]);
  });

  test('a compaction and a reply with no tokens at the same time are two requests', async () => {
    const log = new GeminiLog(ID, { layout: 'lines' }).prompt('Hello').reply('Hi', null).add('info', '');
    expect((await usageReport(store([log]))).totals.unmeteredCalls).toBe(2);
  });

  test("a fork's copies count for its origin, or once for the forks where that is gone", async () => {
    const origin = watering();
    const forks = [OTHER, 'cccc3333'].map((id) => origin.wait(9).fork(id).prompt(`Try ${id}`).reply('Yes.', [7, 0]));
    const query = store([origin, ...forks]);
    expect(await sessionsOf(query)).toMatchObject([
      { id: 'cccc3333', usage: { input: 7 } },
      { id: OTHER, parentId: ID, kind: 'chat', title: `Try ${OTHER}`, usage: { input: 7 } },
      { id: ID, usage: TOTALS },
    ]);
    expect((await toolReport(query)).totals).toMatchObject({ calls: 2, failed: 1 });
    expect((await usageReport(store(forks))).totals).toMatchObject({ calls: 5, input: 614 });
  });

  test('a sub-agent is a session of its own, and a summary is a title only for a chat', async () => {
    const parent = watering().raw({ $set: { summary: 'Watering' } });
    const agent = parent.subagent(OTHER).prompt('Find a hose');
    agent.reply('', [7, 0], { calls: [{ name: 'complete_task', output: 'Done' }] }).raw({ $set: { summary: 'None' } });
    expect(await sessionsOf(store([parent, agent]))).toMatchObject([
      { id: OTHER, kind: 'subagent', parentId: ID, title: 'Find a hose', usage: { input: 7 } },
      { id: ID, kind: 'chat', title: 'Watering', usage: TOTALS },
    ]);
    expect(await ofType(agent, 'turn')).toMatchObject([{ origin: 'subagent', outcome: 'done' }]);
  });

  test('a document that was copied to a new folder and resumed is one session, also for a tail', async () => {
    const old = watering('document');
    const query = store([old]);
    const tail = tailSessions(query);
    await drain(tail);
    const resumed = old.migrate().prompt('And the peas?').reply('Fine.', [7, 0]);
    writeFile(path.join(query.dirs[0], resumed.path.slice(0, -1)), String(old));
    writeFile(path.join(query.dirs[0], resumed.path), String(resumed));
    expect(await sessionsOf(query)).toMatchObject([
      { id: ID, archived: false, usage: { calls: 4, input: 607 }, source: { path: expect.stringMatching(/jsonl$/) } },
    ]);
    expect((await toolReport(query)).totals.calls).toBe(2);
    const later = await drain(tailSessions({ ...query, checkpoint: tail.checkpoint() }));
    expect(later.map(({ blocks }) => blocks[0].text)).toEqual(['And the peas?', 'Fine.']);
  });

  test('the files that older releases began at each compaction are one session', async () => {
    const first = watering('document');
    const second = new GeminiLog(ID, { layout: 'document', time: first.time + 120_000 });
    const query = store([first, second.prompt('Go on').reply('Yes.', [7, 0])]);
    expect(await sessionsOf(query)).toMatchObject([{ id: ID, title: 'Water the beans', usage: { input: 607 } }]);
  });

  test('the empty file that a resume begins is not followed', async () => {
    const log = watering();
    const query = store([log, new GeminiLog(ID, { time: log.time + 120_000 })]);
    const ids = (await drain(tailSessions(query))).map(({ id }) => id);
    expect(ids).toEqual([...new Set(ids)]);
  });

  test('a tail has the cwd from when a file tells it', async () => {
    const log = new GeminiLog(ID, { layout: 'document' }).prompt('Look');
    const query = { ...store([log]), project: log.cwd };
    const tail = tailSessions(query);
    expect(await drain(tail)).toEqual([]);
    writeFile(path.join(query.dirs[0], log.path), String(log.reply('', [1, 1], { calls: [READ] })));
    const later = await drain(tailSessions({ ...query, checkpoint: tail.checkpoint() }));
    expect(later).toMatchObject([{ type: 'message', cwd: log.cwd }, { type: 'tool_result' }]);
  });

  const unnamed = (layout) => new GeminiLog(ID, { layout }).prompt('Hello');
  const windows = new GeminiLog(ID, { layout: 'document', cwd: 'C:\\My Beds\\é' }).prompt('Look');
  test.each([
    ['its marker', unnamed('history'), { 'tmp/garden/.project_root': '\ufeff/home/ann/garden\r\n' }],
    ['the registry', unnamed('history'), { 'projects.json': '{"projects":{"/home/ann/garden":"garden"}}' }],
    ["a hash of the registry's", unnamed('document'), { 'projects.json': '{"projects":{"/home/ann/garden":"g"}}' }],
    ["a hash of another folder's marker", unnamed('document'), { 'tmp/g/.project_root': '/home/ann/garden' }],
    [
      'a hash of a trusted folder',
      unnamed('document'),
      { 'trustedFolders.json': '{"/home/ann/garden":"TRUST_FOLDER"}' },
    ],
    ["a hash of a tool's path", watering('document'), {}],
    [
      'the same on Windows',
      windows.reply('', [1, 1], { calls: [{ ...READ, args: { path: 'C:\\My Beds\\é\\a' } }] }),
      {},
    ],
  ])('the cwd comes from %s', async (_name, log, files) => {
    expect(await sessionsOf(store([log], files))).toMatchObject([{ cwd: log.cwd }]);
  });

  test('a cwd that nothing tells is left out, and a damaged registry costs nothing else', async () => {
    const { sessions, problems } = await listSessions(store([unnamed('document')], { 'projects.json': '{"proj' }));
    expect(sessions.map(({ id, cwd }) => [id, cwd])).toEqual([[ID, undefined]]);
    expect(problems).toMatchObject([{ code: 'bad-index' }]);
  });

  test('it is found in its default and its moved folders, and by any part of them', async () => {
    const log = watering();
    const files = {
      [`${log.path}.gz`]: gzipSync(String(log)),
      'tmp/garden/.project_root': log.cwd,
      'tmp/garden/logs.json': '[]',
    };
    const [dir] = store([], files).dirs;
    const home = path.dirname(dir);
    const found = [{ app: 'gemini', cwd: log.cwd, usage: TOTALS }];
    for (const env of [{ HOME: home, USERPROFILE: home }, { GEMINI_CLI_HOME: home }])
      expect(clawparse(['sessions', '--json', '--app', 'gemini'], { env }).json().sessions).toMatchObject(found);
    const copy = path.join(home, 'backup');
    fs.renameSync(dir, copy);
    for (const part of ['..', '', 'tmp', 'tmp/garden', 'tmp/garden/chats', `${log.path}.gz`])
      expect(await listSessions({ dirs: [path.join(copy, part)], cacheDir: false })).toMatchObject({
        sessions: found,
        problems: [],
      });
  });

  test("a fork of the program's folder is not taken for it", async () => {
    const log = watering('document');
    const home = tempFolder({ [`.other/tmp/${hashOfPath(log.cwd)}/chats/${log.name}.json`]: String(log) });
    expect(await sessionsOf({ dirs: [home], cacheDir: false })).toEqual([]);
  });

  test("the benchmark's store reads as its generator says", async () => {
    const dir = path.join(tempFolder(), '.gemini');
    const { calls, input, output, cacheRead } = generateGeminiStore(dir, 3e6);
    const totals = { calls, input, output, cacheRead, unmeteredCalls: 0 };
    expect(await usageReport({ dirs: [dir], cacheDir: false })).toMatchObject({ totals, problems: [] });
  });
});
