import { describe, expect, test } from 'vitest';
import { ClaudeLog, claudeUsage, text, thinking, toolUse } from '../../bench/native-logs.js';
import { describeGaps } from '../../src/render/spend.js';
import { listSessions } from '../../src/reports/index.js';
import { tempFolder } from '../support/files.js';
import { ofType, parse, summaryOf } from '../support/streams.js';

const PROJECT = 'projects/-home-ada-garden';

const chat = (id = 's1', options = {}) =>
  new ClaudeLog(id, options)
    .queue()
    .prompt('Water the beans')
    .reply(`${id}-1`, [text('Done.')], [10, 5, 100, 2]);

const messagesOf = async (log) => ofType(await parse(String(log)), 'message');

async function listOf(logs) {
  const files = Object.entries(logs).map(([name, log]) => [`${PROJECT}/${name}`, String(log)]);
  const report = await listSessions({ dirs: [tempFolder(Object.fromEntries(files))], cacheDir: false });
  return { ...report, byId: Object.fromEntries(report.sessions.map((session) => [session.id, session])) };
}

describe('a reply', () => {
  test('is one message, with its results after it, although they lie between its blocks', async () => {
    const log = new ClaudeLog('s1')
      .prompt('Look')
      .block('m1', thinking('Both.'), [10, 1, 100, 2])
      .block('m1', toolUse('a'), [10, 1, 100, 2])
      .result('a', 'Exit code 2\nno', { isError: true, details: 'Error: Exit code 2\nno' })
      .attach('hook_success')
      .block('m1', toolUse('b', 'Read'), [10, 40, 100, 2], 'tool_use')
      .note('api-request-blob', { message: { role: 'assistant', content: [toolUse('a')] } })
      .result('b', [text('yes')]);
    expect(await parse(String(log))).toMatchObject([
      { type: 'session', sessionId: 's1', cwd: '/home/ada/garden' },
      { role: 'user', title: 'Look' },
      {
        blocks: [{ thinking: 'Both.' }, { id: 'a' }, { id: 'b' }],
        responseId: 'm1',
        stopReason: 'toolUse',
        usage: { input: 10, output: 40, cacheRead: 100, cacheWrite: 2 },
      },
      { type: 'tool_result', toolName: 'Bash', linked: true, isError: true, details: { exitCode: 2 } },
      { type: 'custom', customType: 'hook_success' },
      { type: 'tool_result', toolName: 'Read', linked: true, isError: false },
      { type: 'summary', messages: 2, toolCalls: 2, toolErrors: 1, usage: { calls: 1 } },
    ]);
  });

  test('counts once when a block comes after another reply, with the output that the block adds', async () => {
    const log = new ClaudeLog('s1')
      .block('m1', text('a'), [10, 1])
      .block('m2', text('b'), [20, 5])
      .block('m1', text('c'), [10, 30], 'end_turn');
    expect((await summaryOf(String(log))).usage).toMatchObject({ calls: 2, input: 30, output: 35, unmeteredCalls: 0 });
  });

  test('has no model if the name is empty', async () => {
    const [, reply] = await messagesOf(chat('s1', { model: '' }));
    expect(reply).toMatchObject({ role: 'assistant', usage: { input: 10 } });
    expect(reply.model).toBeUndefined();
  });

  test("has its advisor's call beside it, once", async () => {
    const log = new ClaudeLog('s1').reply('m1', [thinking('Ask.'), text('So.')], [10, 5]);
    const iterations = [{ type: 'message' }, { type: 'advisor_message', model: 'big', ...claudeUsage([70, 7]) }];
    for (const line of log.lines) line.message.usage.iterations = iterations;
    expect((await summaryOf(String(log))).models).toMatchObject([
      { model: 'claude-test-1', calls: 1, input: 10 },
      { model: 'big', calls: 1, input: 70 },
    ]);
  });

  test('that failed or was stopped says so, and is no unmetered call', async () => {
    const failure = { model: '<synthetic>', content: [text('API Error: 400')], usage: claudeUsage([0, 0]) };
    const log = new ClaudeLog('s1')
      .add('assistant', { message: failure, isApiErrorMessage: true })
      .prompt('Again')
      .prompt([text('[Request interrupted by user]')])
      .prompt('Once more')
      .block('m1', text('Half'), [10, 1], null, { isAbortedMidStream: true })
      .prompt([text('[Request interrupted by user]')]);
    expect((await messagesOf(log)).filter(({ role }) => role === 'assistant')).toMatchObject([
      { stopReason: 'error', errorMessage: 'API Error: 400', synthetic: true },
      { stopReason: 'aborted', synthetic: true },
      { stopReason: 'aborted', blocks: [{ text: 'Half' }] },
    ]);
    expect((await summaryOf(String(log))).usage).toMatchObject({ calls: 1, unmeteredCalls: 0 });
  });
});

test("an edit's result has its diff", async () => {
  const structuredPatch = [{ oldStart: 3, oldLines: 1, newStart: 3, newLines: 1, lines: ['-noon', '+six'] }];
  const log = new ClaudeLog('s1')
    .reply('m1', [toolUse('a', 'Edit')], [1, 1])
    .result('a', 'ok', { details: { structuredPatch } });
  expect(ofType(await parse(String(log)), 'tool_result')[0].details.diff).toBe('@@ -3,1 +3,1 @@\n-noon\n+six');
});

test('a compaction is one event, and a kind that is not known passes through', async () => {
  const log = chat()
    .add('system', { subtype: 'compact_boundary', parentUuid: null, compactMetadata: { preTokens: 900 } })
    .prompt('So far: beans.', { isCompactSummary: true })
    .add('forecast', { rain: true });
  expect((await parse(String(log))).slice(3)).toMatchObject([
    { type: 'compaction', summary: 'So far: beans.', tokensBefore: 900 },
    { type: 'unknown', kind: 'forecast', entry: { rain: true } },
    { type: 'summary', messages: 2 },
  ]);
});

test('a prompt that goes back to an earlier reply starts a branch', async () => {
  const log = chat();
  const { lastUuid } = log;
  log
    .prompt('Peas')
    .reply('m2', [text('Sown.')], [1, 1])
    .prompt('Leeks', { parentUuid: lastUuid });
  const [, first, peas, , leeks] = await messagesOf(log);
  expect([peas.parentId, leeks.parentId]).toEqual([undefined, first.id]);
});

describe('the title', () => {
  const titleOf = async (log) => (await summaryOf(String(log))).title;

  test('is the first prompt that the user typed', async () => {
    const log = new ClaudeLog('s1')
      .prompt('Caveat: local commands', { isMeta: true })
      .prompt('<command-name>/model</command-name>\n<command-args>big</command-args>')
      .prompt('<local-command-stdout>Set</local-command-stdout>')
      .prompt('<bash-input>ls</bash-input>')
      .prompt('<task-notification>Finished</task-notification> Read it')
      .prompt([text('<ide_opened_file>bed.ts</ide_opened_file>'), text('Sow the peas')]);
    expect(await titleOf(log)).toBe('Sow the peas');
  });

  test("is the user's name for the session before one that was made up", async () => {
    const log = chat().note('ai-title', { aiTitle: 'Watering' });
    expect(await titleOf(log)).toBe('Watering');
    expect(await titleOf(log.note('custom-title', { customTitle: 'beans' }).note('ai-title', { aiTitle: 'x' }))).toBe(
      'beans',
    );
  });

  test('is a name given at the start, unless that was carried over from the session before', async () => {
    const named = (first) =>
      new ClaudeLog('s1')
        .note('custom-title', { customTitle: 'beans' })
        .prompt(first)
        .prompt('Sow the peas')
        .reply('m1', [text('Sown.')], [1, 1])
        .note('custom-title', { customTitle: 'beans' });
    expect(await titleOf(named('Hello'))).toBe('beans');
    expect(await titleOf(named('<command-name>/clear</command-name>'))).toBe('Sow the peas');
  });
});

describe('a fork', () => {
  const goOn = (fork) => fork.prompt('Try peas').reply('own', [text('Sown.')], [7, 3]);
  const expected = { parentId: 'z', title: 'Try peas', usage: { calls: 1, input: 7, unmeteredCalls: 0 } };

  test('has only its own calls, although it begins when its parent does and its id sorts first', async () => {
    const { byId } = await listOf({ 'z.jsonl': chat('z'), 'a.jsonl': goOn(chat('z').fork('a')) });
    expect(byId).toMatchObject({ z: { title: 'Water the beans', usage: { calls: 1, input: 10 } }, a: expected });
  });

  test('of an older release is told by the prompts that keep their old id', async () => {
    const copy = chat('z').fork('a', (line) => (line.type === 'user' ? { sessionId: 'z' } : {}));
    const queued = new ClaudeLog('a', copy).queue();
    const { byId } = await listOf({ 'z.jsonl': chat('z'), 'a.jsonl': `${queued}${goOn(copy.wait(1))}` });
    expect(byId).toMatchObject({ z: { usage: { calls: 1, input: 10 } }, a: expected });
  });

  test('does not take a copy whose counts were zeroed for an unmetered call', async () => {
    const zeroed = (line) =>
      line.type === 'assistant'
        ? { requestSessionId: 'z', message: { ...line.message, usage: claudeUsage([0, 0]) } }
        : {};
    const { byId } = await listOf({ 'z.jsonl': chat('z'), 'a.jsonl': goOn(chat('z').fork('a', zeroed)) });
    expect(byId.a).toMatchObject(expected);
  });

  test('gives its parent the final output count, where only the copy has it', async () => {
    const parent = new ClaudeLog('z').prompt('Water the beans').reply('m1', [text('Done.')], [10, 1]);
    const final = (line) =>
      line.type === 'assistant'
        ? { requestSessionId: 'z', message: { ...line.message, usage: claudeUsage([10, 90]) } }
        : {};
    const { byId } = await listOf({ 'z.jsonl': parent, 'a.jsonl': goOn(parent.fork('a', final)) });
    expect(byId).toMatchObject({ z: { usage: { calls: 1, output: 90 } }, a: expected });
  });

  test("keeps its parent's calls once the parent is gone", async () => {
    expect((await listOf({ 'a.jsonl': goOn(chat('z').fork('a')) })).byId.a.usage.calls).toBe(2);
  });
});

describe("a session's other files", () => {
  const agent = () =>
    new ClaudeLog('s1', { agentId: 'b7' }).prompt('Count the beds').reply('m9', [text('Four.')], [20, 4]);
  const modelCalls = () =>
    new ClaudeLog('s1', { agentId: 'model-calls' })
      .attach('model_call', { source: 'compact', sent: { model: 'small' } })
      .attach('model_call', { source: 'compact', came: { requestId: 'r1', usage: claudeUsage([300, 30]) } });
  const withTotal = (inputTokens) => ({
    's1.jsonl': chat().note('cost-state', {
      modelUsage: { any: { inputTokens, outputTokens: 39, cacheReadInputTokens: 102 } },
    }),
    's1/subagents/agent-b7.jsonl': agent(),
    's1/subagents/model-calls/calls.jsonl.record': modelCalls(),
  });

  test("hold its sub-agents, and its compactions' calls", async () => {
    const { sessions, gaps } = await listOf(withTotal(330));
    expect(sessions.toSorted((a, b) => a.id.localeCompare(b.id))).toMatchObject([
      { id: 'b7', app: 'claude-code', kind: 'subagent', parentId: 's1', title: 'Count the beds', usage: { calls: 1 } },
      { id: 's1', kind: 'chat', messages: 2, usage: { calls: 2, input: 310 } },
    ]);
    expect(gaps).toEqual([]);
  });

  test('leave a gap where the running total has more than they do', async () => {
    const { byId, gaps, complete } = await listOf(withTotal(380));
    expect(gaps).toMatchObject([{ code: 'unitemized', sessionId: 's1', message: expect.stringMatching(/^50 tokens/) }]);
    expect(describeGaps(gaps).join()).toContain('In 1 session, the app counted 50 tokens more than');
    expect([byId.s1.usage.input, complete]).toEqual([310, true]);
  });

  test('do not take the replies that a side question repeats', async () => {
    const main = new ClaudeLog('s1').prompt('Water the beans').reply('m1', [text('Done.')], [10, 5]);
    const aside = main.fork('s1', () => ({ agentId: 'aside', isSidechain: true, requestId: 'other' }));
    const { byId } = await listOf({ 's1.jsonl': main, 's1/subagents/agent-aside.jsonl': aside });
    expect(byId).toMatchObject({ s1: { usage: { calls: 1 } }, aside: { usage: { calls: 0 } } });
  });

  test('are told apart when they are joined', async () => {
    const summaries = ofType(await parse(`${chat()}${agent()}${chat('s2')}`), 'summary');
    expect(summaries.map(({ sessionId, usage }) => [sessionId, usage.input])).toEqual([
      ['s1', 10],
      ['b7', 20],
      ['s2', 10],
    ]);
  });
});

test('a log with no conversation is no problem, and a damaged one costs only its own lines', async () => {
  const { sessions, problems } = await listOf({
    'empty.jsonl': '',
    'titles.jsonl': '{"type":"summary","summary":"Beans","leafUuid":"u"}\n',
    's1.jsonl': `${chat()}{"type":"assistant","mess\n${new ClaudeLog('s1').wait(9).reply('m2', [text('More.')], [1, 1])}`,
  });
  expect(sessions).toMatchObject([{ id: 's1', usage: { calls: 2 } }]);
  expect(problems).toMatchObject([{ code: 'damaged', source: expect.stringContaining('s1.jsonl') }]);
});
