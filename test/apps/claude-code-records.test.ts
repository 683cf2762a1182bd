import { describe, expect, test } from 'vitest';
import { ClaudeLog, claudeUsage, text, thinking, toolUse } from '../../bench/native-logs.js';
import { listSessions, toolReport } from '../../src/reports/index.js';
import { createReader } from '../../transforms/reader.js';
import { groupTurns } from '../../transforms/stages/group-turns.js';
import { tempFolder } from '../support/files.js';
import { ofType, parse, summaryOf } from '../support/streams.js';

const asked = (id = 's1', options = {}) => new ClaudeLog(id, options).prompt('Water the beans');
const chat = (id, options) => asked(id, options).reply('m1', [text('Done.')], [10, 5]);
const eventsOf = async (log, type) => ofType(await parse(String(log)), type);
const usageOf = async (log) => (await summaryOf(String(log))).usage;
const turnsOf = async (log) => ofType(await parse(String(log), { stages: [groupTurns()] }), 'turn');
const promptsOf = async (log) => (await eventsOf(log, 'message')).filter(({ role }) => role === 'user');

/** Gives each line of the log's last reply these fields. */
function withListed(log, { iterations, pausedResponses }) {
  const { id } = log.lines.at(-1).message;
  for (const { message } of log.lines.filter((line) => line.message?.id === id))
    Object.assign(message, { pausedResponses }).usage.iterations = iterations;
  return log;
}

async function listOf(logs) {
  const files = Object.entries(logs).map(([name, log]) => [`projects/-garden/${name}`, String(log)]);
  const report = await listSessions({ dirs: [tempFolder(Object.fromEntries(files))], cacheDir: false });
  return { ...report, byId: Object.fromEntries(report.sessions.map((session) => [session.id, session])) };
}

describe('a call', () => {
  const step = (type, model, tokens) => ({ type, model, ...claudeUsage(tokens) });
  const cut = (log, tokens = [10, 5]) =>
    log
      .prompt('Go on')
      .block('msg_cut_m1', thinking('So.'), tokens, null, { isUnmetered: true })
      .block('msg_cut_m1', text('Done.'), tokens, 'end_turn', { isUnmetered: true });

  test('is not made again by a cut copy, however late that comes', async () => {
    const log = chat();
    for (let turn = 0; turn < 40; turn++) log.prompt('More').reply(`n${turn}`, [text('Yes.')], [1, 1]);
    expect(await usageOf(cut(log))).toMatchObject({ calls: 41, input: 50, unmeteredCalls: 0 });
    expect(await usageOf(cut(chat(), [10, 8]))).toMatchObject({ calls: 1, input: 10, output: 8 });
  });

  test('is counted from its cut copy only where no log has the original', async () => {
    const copy = cut(new ClaudeLog('s2').wait(60));
    expect((await listOf({ 's2.jsonl': copy })).byId.s2.usage.calls).toBe(1);
    const { byId } = await listOf({ 's1.jsonl': chat(), 's2.jsonl': copy });
    expect(byId).toMatchObject({ s1: { usage: { calls: 1 } }, s2: { usage: { calls: 0, unmeteredCalls: 0 } } });
  });

  test('is not any other unmetered line', async () => {
    const log = chat().prompt('More').block('m2', text('Yes.'), [7, 7], 'end_turn', { isUnmetered: true });
    expect(await usageOf(log)).toMatchObject({ calls: 1, input: 10, unmeteredCalls: 0 });
  });

  test.each([
    ['partway', 30, 'cyber', 100],
    ['at once, for a reason that is billed', 0, 'bio', 100],
    ['at once, for a reason that is free', 0, 'cyber', undefined],
  ])('that was declined %s counts on its own model as it is billed', async (_, output, category, input) => {
    const log = asked().reply('m1', [{ type: 'fallback', trigger: { category } }, text('Done.')], [10, 5]);
    const iterations = [
      step('message', 'strict', [100, output]),
      step('message', 'claude-test-1', [4, 2]),
      step('fallback_message', 'claude-test-1', [6, 3]),
    ];
    const { models } = await summaryOf(String(withListed(log, { iterations })));
    expect(Object.fromEntries(models.map((totals) => [totals.model, totals.input]))).toEqual({
      'claude-test-1': 10,
      strict: input,
    });
  });

  test('is each paused response, and a compaction that the server did', async () => {
    const log = withListed(asked().reply('m1', [thinking('So.'), text('Done.')], [10, 5]), {
      pausedResponses: [{ usage: claudeUsage([200, 20]) }, null, { usage: claudeUsage([200, 20]) }],
      iterations: [step('compaction', undefined, [3000, 300]), step('message', undefined, [10, 5])],
    });
    expect((await summaryOf(String(log))).models).toMatchObject([{ model: 'claude-test-1', calls: 4, input: 3410 }]);
  });

  const relayed = (id, time) =>
    asked(id, { time })
      .block('relay', thinking('Look.'), [0, 0])
      .block('relay', toolUse('a'), [100, 5])
      .result('a', 'ok')
      .block('relay', text('Done.'), [110, 5], 'end_turn')
      .prompt('More')
      .block('relay', text('Yes.'), [120, 5], 'end_turn');

  test('is each reply of a relay that gives all one id, in every session', async () => {
    expect(await usageOf(relayed('s1', 1e12))).toMatchObject({ calls: 3, input: 330, output: 15 });
    const { byId } = await listOf({
      's1.jsonl': relayed('s1', 1e12),
      's2.jsonl': relayed('s2', 2e12),
      'fork.jsonl': relayed('s1', 1e12).fork('fork'),
    });
    expect([byId.s1, byId.s2, byId.fork].map(({ usage }) => usage.calls)).toEqual([3, 3, 0]);
  });

  test('is one, where the counts of one request grow as it streams', async () => {
    const log = asked()
      .block('m1', toolUse('a'), [10, 1], null, { requestId: 'r' })
      .result('a', 'ok')
      .block('m1', toolUse('b'), [90, 9], 'tool_use', { requestId: 'r' });
    expect(await usageOf(log)).toMatchObject({ calls: 1, input: 90 });
  });

  test('leaves a gap where a record that is not understood has tokens, and none for progress', async () => {
    const usage = claudeUsage([5, 5]);
    const gapsOf = async (log) => (await listOf({ 's1.jsonl': log })).gaps.map(({ code }) => code);
    for (const log of [
      chat().add('system', { subtype: 'forecast', usage }),
      chat().attach('forecast', { usage }),
      chat().note('forecast', { usage }),
      withListed(chat(), { iterations: [step('forecast', 'any', [5, 5])] }),
    ])
      expect(await gapsOf(log)).toEqual(['unknown-records']);
    expect(await gapsOf(chat().add('progress', { data: { message: { usage } } }))).toEqual([]);
  });
});

test('records that are not understood name their writer, and those passed over give nothing', async () => {
  const log = new ClaudeLog('s1')
    .add('forecast', {})
    .prompt('Look')
    .reply('m1', [{ type: 'sketch' }], [1, 1]);
  log.note('pr-link').attach('todo_reminder').attach('moon').lines.push({ type: 'file-history-delta' });
  expect((await eventsOf(log, 'unknown')).map(({ kind, writerVersion }) => `${kind} ${writerVersion}`)).toEqual([
    'forecast 2.1.0',
    'content/sketch 2.1.0',
    'attachment/moon 2.1.0',
  ]);
});

describe('the conversation', () => {
  test('takes nothing from lines that are stored again, also across a checkpoint', () => {
    const log = chat()
      .prompt('Sow the peas')
      .reply('m2', [text('Sown.')], [20, 5]);
    const before = String(log);
    log.lines.push(...log.lines.slice(0, 2));
    log.prompt('Rest', { parentUuid: log.lines.at(-1).uuid });

    const events = [];
    const first = createReader((event) => events.push(event));
    first.write(Buffer.from(before));
    const second = createReader((event) => events.push(event), {}, {}, JSON.parse(JSON.stringify(first.state())));
    second.write(Buffer.from(String(log).slice(before.length)));
    second.finish();
    expect(ofType(events, 'message').map(({ blocks, parentId }) => [blocks[0].text, parentId])).toEqual(
      ['Water the beans', 'Done.', 'Sow the peas', 'Sown.', 'Rest'].map((words) => [words, undefined]),
    );
  });

  test('does not branch at a line of progress', async () => {
    const log = asked().add('progress', {});
    const parentUuid = log.lastUuid;
    log.reply('m1', [text('Done.')], [1, 1]).prompt('More', { parentUuid });
    expect((await promptsOf(log))[1].parentId).toBeUndefined();
  });

  test("has its inline sub-agents' work under their calls, in its own turn", async () => {
    const side = (parentUuid) => ({ isSidechain: true, parentUuid });
    const log = new ClaudeLog('s1').prompt('Warmup', side(null)).prompt('Water the beans');
    log.reply('m1', [toolUse('a', 'Task'), toolUse('b', 'Task')], [10, 5]);
    const [first, second] = [log.prompt('North', side(null)).lastUuid, log.prompt('South', side(null)).lastUuid];
    log.block('m2', text('South is wet'), [1, 1], 'end_turn', side(second));
    log.block('m3', text('North is wet'), [1, 1], 'end_turn', side(first));
    expect((await eventsOf(log, 'message')).slice(3).map((message) => message.parentToolUseId)).toEqual([
      'a',
      'b',
      'b',
      'a',
    ]);
    expect(await turnsOf(log)).toMatchObject([{ outcome: 'unfinished', usage: { calls: 3 } }]);
    expect((await listOf({ 's1.jsonl': log })).sessions).toMatchObject([{ kind: 'chat', title: 'Water the beans' }]);
  });

  test('of a forked sub-agent begins at its directive', async () => {
    const agent = chat()
      .fork('s1', () => ({ agentId: 'a7', isSidechain: true }))
      .prompt([text('<fork-boilerplate>\nYou are a fork.\n</fork-boilerplate>\n\nYour directive: Count the beds')], {
        agentId: 'a7',
        isSidechain: true,
      });
    const { byId } = await listOf({ 's1.jsonl': chat(), 's1/subagents/agent-a7.jsonl': agent });
    expect(byId).toMatchObject({ s1: { usage: { calls: 1 } }, a7: { title: 'Count the beds', usage: { calls: 0 } } });
  });

  test('keeps the tool calls that a side question copies with no mark', async () => {
    const main = asked('z')
      .reply('m1', [toolUse('a')], [10, 5])
      .result('a', 'ok');
    const aside = main.fork('z', () => ({ agentId: 'aside', isSidechain: true }));
    const files = { 'projects/-g/z.jsonl': String(main), 'projects/-g/z/subagents/agent-aside.jsonl': String(aside) };
    const { totals } = await toolReport({ dirs: [tempFolder(files)], cacheDir: false, session: 'z' });
    expect(totals.calls).toBe(1);
  });

  test('has a failed turn where a run fails before any reply', async () => {
    const message = { model: '<synthetic>', content: [text('API Error: 401')] };
    expect(await turnsOf(asked().add('assistant', { message }))).toMatchObject([
      { outcome: 'error', error: 'API Error: 401' },
    ]);
  });
});

describe('a prompt', () => {
  const TEAMMATE = '<teammate-message teammate_id="lead">\nDig\n</teammate-message>';

  test.each([
    ['<ide_selection>a</ide_selection>\nDig\n<system-reminder>b</system-reminder>', {}, 'Dig', 'person'],
    [TEAMMATE, {}, 'Dig', 'subagent'],
    [
      'Mail:\n<peer-note>Dig</peer-note>\nReply soon',
      { isMeta: true, origin: { kind: 'peer', body: 'Dig' } },
      'Dig',
      'subagent',
    ],
    ['<channel source="chat">Dig</channel>', { isMeta: true, origin: { kind: 'channel' } }, 'Dig', 'person'],
    ['<local-command-caveat>a</local-command-caveat>\n<command-name>/dig</command-name>', {}, '/dig', 'command'],
    ['Go on', { origin: { kind: 'auto-continuation' } }, 'Go on', 'system'],
    ['<task>Dig</task>', {}, '<task>Dig</task>', 'person'],
  ])('%j with %j is %j from %s', async (content, marks, words, origin) => {
    expect(await promptsOf(new ClaudeLog('s1').prompt(content, marks))).toMatchObject([
      { blocks: [{ text: words }], origin },
    ]);
  });

  test("that is wholly a person's markup names its session and its turn", async () => {
    const words = '<bug_report>The gate sticks</bug_report>';
    const log = new ClaudeLog('s1').prompt(words);
    expect([(await summaryOf(String(log))).title, (await turnsOf(log))[0].prompt]).toEqual([words, words]);
  });

  test('from a teammate does not make its leader a sub-agent', async () => {
    const log = new ClaudeLog('s1').prompt('<command-name>/team</command-name>').reply('m1', [text('Begun.')], [1, 1]);
    expect((await listOf({ 's1.jsonl': log.prompt(TEAMMATE) })).sessions).toMatchObject([{ kind: 'chat' }]);
  });
});

describe('a tool', () => {
  const page = { type: 'document', source: { type: 'text', data: 'Sow in May' } };

  test.each([
    [
      'web_search',
      [{ title: 'Beans', url: 'https://a.example', encrypted_content: 'x' }],
      'Beans https://a.example',
      false,
    ],
    ['web_search', { type: 'web_search_tool_result_error', error_code: 'unavailable' }, 'unavailable', true],
    ['web_fetch', { type: 'web_fetch_result', content: page }, 'Sow in May', false],
    ['bash_code_execution', { stdout: '', stderr: 'no such bed', return_code: 2, content: [] }, 'no such bed', true],
    ['advisor', { type: 'advisor_result', text: 'Wait' }, 'Wait', false],
    ['tool_search', { tool_references: [{ tool_name: 'Hoe' }] }, 'Hoe', false],
  ])('that the server ran, %s, has its call and its result', async (name, content, words, isError) => {
    const blocks = [
      { ...toolUse('a', name), type: 'server_tool_use' },
      { type: `${name}_tool_result`, tool_use_id: 'a', content },
      text('Done.'),
    ];
    const byLine = asked()
      .block('m1', blocks[0], [10, 1])
      .block('m1', blocks[1], [10, 1])
      .block('m1', blocks[2], [90, 9], 'end_turn');
    const inOneLine = asked().block('m1', blocks[0], [90, 9], 'end_turn');
    inOneLine.lines.at(-1).message.content = blocks;
    for (const log of [byLine, inOneLine]) {
      expect((await parse(String(log))).slice(2)).toMatchObject([
        { blocks: [{ type: 'tool_use', name }], stopReason: 'toolUse' },
        { type: 'tool_result', toolName: name, isError },
        { blocks: [{ text: 'Done.' }], continues: true },
        { toolCalls: 1, usage: { calls: 1, input: 90, unmeteredCalls: 0 } },
      ]);
      expect((await eventsOf(log, 'tool_result'))[0].blocks.map((block) => block.text).join(' ')).toBe(words);
      expect(await turnsOf(log)).toMatchObject([{ outcome: 'done' }]);
    }
  });

  test("of a connector has its server's name, and its result can open the next reply", async () => {
    const log = asked()
      .block('m1', { ...toolUse('a', 'open'), type: 'mcp_tool_use', server_name: 'shed' }, [10, 5], 'pause_turn')
      .reply(
        'm2',
        [{ type: 'mcp_tool_result', tool_use_id: 'a', is_error: true, content: 'Locked' }, text('No.')],
        [20, 5],
      );
    expect((await parse(String(log))).slice(3, -1)).toMatchObject([
      { toolName: 'mcp__shed__open', isError: true, blocks: [{ text: 'Locked' }] },
      { blocks: [{ text: 'No.' }], usage: { input: 20 } },
    ]);
  });

  test('that a script called counts once', async () => {
    const log = asked().reply('m1', [toolUse('a', 'REPL')], [10, 5]);
    log.note('host-row', { rowUuid: 'r1', block: toolUse('b') });
    log.note('host-row', { rowUuid: 'r2', block: { type: 'tool_result', tool_use_id: 'b', is_error: true } });
    log.block('v', toolUse('b'), [0, 0], null, { uuid: 'r1', isVirtual: true }).result('a', 'ok');
    expect(await summaryOf(String(log))).toMatchObject({ toolCalls: 2, toolErrors: 1, unansweredCalls: 0 });
  });

  test.each([
    ['ok', { interrupted: true }, true],
    ['ok', { success: false }, true],
    ['ok', { status: 'failed' }, true],
    ['no', 'Error: no', true],
    ['<tool_use_error>no</tool_use_error>', undefined, true],
    ['Error: is in the log', { interrupted: false, status: 'completed' }, false],
  ])('that gave %j and %j has failed: %s', async (content, details, isError) => {
    const log = asked()
      .reply('m1', [toolUse('a')], [1, 1])
      .result('a', content, { details });
    expect(await eventsOf(log, 'tool_result')).toMatchObject([{ isError }]);
  });
});

test('images and documents keep their data only on request', async () => {
  const data = 'U0VDUkVU';
  const pdf = { type: 'document', source: { type: 'base64', media_type: 'application/pdf', data } };
  const logs = [
    new ClaudeLog('s1').prompt([pdf, text('Read it')]),
    asked().result('a', [pdf]),
    asked().result('a', 'PDF', { details: { type: 'pdf', file: { base64: data } } }),
    asked().result('a', 'Plot', { details: { cells: [{ image: { image_data: data } }] } }),
    asked().result('a', 'Shot', { details: { parts: [{ type: 'image', data }, { resource: { blob: data } }] } }),
    asked().result('a', 'Shot', { details: { stdout: `data:image/png;base64,${data}` } }),
    asked().attach('file', { content: { type: 'image', file: { base64: data } } }),
    asked().add('forecast', { map: pdf }),
  ];
  for (const log of logs) {
    expect(JSON.stringify(await parse(String(log)))).not.toContain(data);
    expect(JSON.stringify(await parse(String(log), { imageData: true }))).toContain(data);
  }
});

describe('a request that is tried again', () => {
  const retry = (log, retryAttempt = 1) => {
    log.add('system', { subtype: 'api_error', error: { status: 529 }, retryAttempt, maxRetries: 2 });
    return log;
  };
  const failuresOf = async (log) => (await turnsOf(log)).map(({ outcome }) => outcome === 'error');

  test('fails its turn if the next prompt comes before any reply', async () => {
    const log = retry(asked())
      .prompt('Hello?')
      .reply('m1', [text('Here.')], [1, 1]);
    expect(await failuresOf(log)).toEqual([true, false]);
    expect(await eventsOf(log, 'message')).toContainEqual(expect.objectContaining({ errorMessage: 'API Error: 529' }));
  });

  test('fails its turn if the log ends with no tries left', async () => {
    const working = () =>
      asked()
        .reply('m1', [toolUse('a')], [1, 1])
        .result('a', 'ok');
    expect(await failuresOf(retry(retry(working()), 2))).toEqual([true]);
    expect(await failuresOf(retry(working()))).toEqual([false]);
  });

  test('does not fail a turn that has its reply, or that was stopped', async () => {
    expect(await failuresOf(retry(asked(), 2).reply('m1', [text('Done.')], [1, 1]))).toEqual([false]);
    expect(await failuresOf(retry(chat(), 2).prompt('More'))).toEqual([false, false]);
    expect(await failuresOf(retry(asked(), 2).prompt('[Request interrupted by user]'))).toEqual([false]);
  });
});

test('a typed component before a question is part of the title', async () => {
  const log = new ClaudeLog('s1').prompt('<Gate>open</Gate>\nWhy no render?').reply('m1', [text('So.')], [1, 1]);
  expect((await listOf({ 's1.jsonl': log })).byId.s1.title).toBe('<Gate>open</Gate> Why no render?');
});

test("a relay's usage in another API's spellings is read", async () => {
  const log = new ClaudeLog('c1').prompt('Hi').reply('m1', [text('Hello')], [1, 1]);
  log.lines.at(-1).message.usage = { prompt_tokens: 30, completion_tokens: 4, cached_tokens: 20 };
  expect((await parse(String(log))).at(-1).usage).toMatchObject({ input: 10, output: 4, cacheRead: 20 });
});
