import { describe, expect, test } from 'vitest';
import { CodexLog, timeId } from '../../bench/native-logs.js';
import { createAdapters } from '../../src/index.js';
import { listSessions } from '../../src/reports/index.js';
import { compress } from '../support/database.js';
import { jsonl } from '../support/entries.js';
import { tempFolder } from '../support/files.js';
import { ofType, parse, summaryOf } from '../support/streams.js';

const FIRST = [10, 5, 100, 20];
const SECOND = [7, 3, 130, 0];

const chat = (options = {}) =>
  new CodexLog(options).prompt('Water the beans').answer('Done.').record(FIRST).count(FIRST).done();

const optionsFor = (files) => ({ dirs: [tempFolder(files)], cacheDir: false });
const filesOf = (...logs) => Object.fromEntries(logs.map((log) => [log.path, String(log)]));

test.each([
  [
    'a record before the outputs',
    (log) =>
      log
        .reason('Look.')
        .call('a')
        .record(FIRST)
        .output('a', 'no', 2)
        .count(FIRST)
        .answer('Done.')
        .record(SECOND)
        .count(SECOND),
  ],
  [
    'a count before the outputs',
    (log) =>
      log.count().reason('Look.').call('a').count(FIRST).output('a', 'no', 2).count().answer('Done.').count(SECOND),
  ],
  [
    'a count after the outputs',
    (log) => log.reason('Look.').call('a').output('a', 'no', 2).count(FIRST).answer('Done.').count(SECOND),
  ],
  [
    'a count before the reply',
    (log) => log.count(FIRST).reason('Look.').call('a').output('a', 'no', 2).count().count(SECOND).answer('Done.'),
  ],
])('each reply is one message with its own usage, from %s', async (_, turn) => {
  expect(await parse(String(turn(new CodexLog().prompt('Look')).done()))).toMatchObject([
    { type: 'session', cwd: '/home/ada/garden' },
    { role: 'user', title: 'Look' },
    {
      model: 'gpt-test-1',
      blocks: [{ thinking: 'Look.' }, { name: 'exec_command', input: { cmd: 'ls' } }],
      stopReason: 'toolUse',
      usage: { input: 10, output: 5, cacheRead: 100, cacheWrite: 20 },
    },
    { type: 'tool_result', linked: true, isError: true, details: { exitCode: 2 } },
    { blocks: [{ text: 'Done.' }], stopReason: 'stop', usage: { input: 7, cacheRead: 130 } },
    { type: 'summary', messages: 3, usage: { calls: 2, unmeteredCalls: 0 } },
  ]);
});

test('an empty model or provider is absent', async () => {
  const [reply] = ofType(await parse(String(chat({ model: '', meta: { model_provider: '' } }))), 'message').slice(1);
  expect(reply).toMatchObject({ role: 'assistant', usage: { input: 10 } });
  expect([reply.model, reply.provider]).not.toContain('');
});

test('a compaction that the server did is a call, and no message', async () => {
  const log = chat().record(SECOND).add('compacted', { message: '' }).count();
  expect((await parse(String(log))).slice(3)).toMatchObject([
    { type: 'usage', call: true, usage: { input: 7 } },
    { type: 'compaction' },
    { type: 'summary', messages: 2, usage: { calls: 2 } },
  ]);
});

test.each([
  ['Wall time: 0 seconds\nProcess exited with code 0\nOutput:\nProcess exited with code 1', false],
  ['Exit code: 1\nOutput:\n', true],
  ['apply_patch verification failed: no such line', true],
  [JSON.stringify({ output: 'no', metadata: { exit_code: 1 } }), true],
  [JSON.stringify({ output: 'Exit code: 1', metadata: { exit_code: 0 } }), false],
  [[{ type: 'input_text', text: 'Script failed\nOutput:\n' }], true],
])('the output %j has failed: %s', async (output, isError) => {
  const log = new CodexLog().call('a').item('function_call_output', { call_id: 'a', output });
  expect(ofType(await parse(String(log)), 'tool_result')).toMatchObject([{ isError }]);
});

describe('the calls in a script', () => {
  const changes = { 'bed.md': { type: 'update', unified_diff: '@@ -1 +1 @@\n-noon\n+six\n' } };
  const script = () =>
    new CodexLog().item('custom_tool_call', { name: 'exec', call_id: 's', input: 'run()' }).record(FIRST);
  const ending = (...texts) => ({ call_id: 's', output: texts.map((text) => ({ type: 'input_text', text })) });
  const resultsOf = async (log) => ofType(await parse(String(log)), 'tool_result');

  test('are tool calls of their own', async () => {
    const command = { command: ['/bin/bash', '-c', 'cat x'], aggregated_output: 'no', exit_code: 1 };
    const log = script()
      .event('item_completed', {
        item: { type: 'CommandExecution', id: 'exec-1', ...command, duration: { secs: 0, nanos: 4e7 } },
      })
      .event('item_completed', { item: { type: 'FileChange', id: 'exec-2', changes, status: 'completed' } })
      .item('custom_tool_call_output', ending('Script completed\nOutput:\n'));
    expect(await resultsOf(log)).toMatchObject([
      { toolName: 'exec', isError: false },
      { toolName: 'exec_command', isError: true, durationMs: 40, blocks: [{ text: 'no' }] },
      { toolName: 'apply_patch', isError: false, details: { diff: '@@ -1 +1 @@\n-noon\n+six' } },
    ]);
  });

  test('include a patch that did not apply', async () => {
    const failed = ending('Script failed\nOutput:\n', 'Script error:\napply_patch verification failed: no such line');
    expect(await resultsOf(script().item('custom_tool_call_output', failed))).toMatchObject([
      { toolName: 'exec', isError: true },
      { toolName: 'apply_patch', isError: true },
    ]);
  });

  test("are not confused with a direct call's event, which gives only its diff", async () => {
    const log = script()
      .event('item_completed', { item: { type: 'FileChange', id: 's', changes } })
      .item('custom_tool_call_output', { call_id: 's', output: 'Exit code: 0' });
    expect(await resultsOf(log)).toMatchObject([{ details: { diff: expect.stringContaining('+six') } }]);
  });
});

test('a turn that failed or was stopped says so, and a kind that is not known passes through', async () => {
  const log = new CodexLog()
    .event('task_complete', { error: { message: '{"error":{"message":"Refused"}}' } })
    .answer('Half')
    .event('turn_aborted', { reason: 'interrupted' })
    .add('forecast', { rain: true });
  expect((await parse(String(log))).slice(1)).toMatchObject([
    { stopReason: 'error', errorMessage: 'Refused', synthetic: true },
    { stopReason: 'aborted', blocks: [{ text: 'Half' }] },
    { type: 'unknown', kind: 'forecast' },
    { usage: { calls: 0, unmeteredCalls: 0 } },
  ]);
});

test.each([
  ['Sow the peas', 'Sow the peas'],
  ['# Context from my IDE setup:\n\nbed.ts\n\n## My request for Codex:\nSow the peas', 'Sow the peas'],
  ['<task>Sow the peas</task>', expect.stringContaining('Sow the peas')],
])('the prompt %j is given once, and titles the thread past what Codex put first', async (prompt, title) => {
  const log = new CodexLog()
    .said('developer', 'Be brief')
    .said('user', '# AGENTS.md instructions for /garden')
    .said('user', '<some_context>\n<cwd>/garden</cwd>\n</some_context>')
    .prompt(prompt);
  expect(await summaryOf(String(log))).toMatchObject({ title, messages: 1 });
});

test('the first releases have bare items, and replies with no usage', async () => {
  const said = (role, text) => ({ type: 'message', role, content: [{ type: 'input_text', text }] });
  const lines = [
    { id: 't', timestamp: '2026-03-01T00:00:00.000Z', instructions: null },
    { record_type: 'state' },
    said('user', 'Hi'),
    said('assistant', 'Hello'),
  ];
  expect(await summaryOf(jsonl(lines))).toMatchObject({
    sessionId: 't',
    title: 'Hi',
    messages: 2,
    diagnostics: 0,
    usage: { unmeteredCalls: 1 },
  });
});

describe('a fork', () => {
  const goOn = (fork) => fork.prompt('Try peas').count().answer('Sown.').count(SECOND).done();
  const own = { title: 'Try peas', messages: 2, usage: { calls: 1, input: 7 } };

  test('has none of the copy that it begins with, also when its parent follows it in the input', async () => {
    const grandchild = goOn(goOn(chat().fork()).fork());
    expect(ofType(await parse(`${grandchild}${chat()}`), 'summary')).toMatchObject([own, { title: 'Water the beans' }]);
  });

  test('from before turns had ids ends its copy at the first pause', async () => {
    const fork = goOn(chat().fork().wait(5));
    fork.lines = fork.lines.filter(({ payload }) => payload.type !== 'task_started');
    expect(await summaryOf(String(fork))).toMatchObject(own);
  });

  test("that copies nothing does not count its parent's last call again", async () => {
    const fork = new CodexLog({ meta: { forked_from_id: 'p', history_base: { thread_id: 'p' } } });
    expect(await summaryOf(String(goOn(Object.assign(fork, { last: FIRST, total: FIRST }))))).toMatchObject(own);
  });
});

test('a sub-agent has its parent, and its path as its title where its task cannot be read', async () => {
  const parent = chat();
  const content = [
    { type: 'input_text', text: 'Message Type: NEW_TASK\nPayload:\n' },
    { type: 'encrypted_content', encrypted_content: 'gAAAA'.repeat(20) },
  ];
  const child = parent
    .fork({ source: { subagent: { thread_spawn: { parent_thread_id: parent.id } } } })
    .event('task_started', { turn_id: timeId(2e12) })
    .item('agent_message', { recipient: '/root/beds', content });
  const { sessions } = await listSessions({ ...optionsFor(filesOf(parent, child)), kind: 'subagent' });
  expect(sessions).toMatchObject([{ id: child.id, parentId: parent.id, title: '/root/beds', usage: { calls: 0 } }]);
});

test("a home's threads are found when archived or compressed, with their last names", async () => {
  const [plain, archived, packed] = [0, 1, 2].map((day) => chat({ time: Date.UTC(2026, 2, 3 - day) }));
  const { sessions } = await listSessions(
    optionsFor({
      ...filesOf(plain),
      [`${plain.path}.zst`]: 'still being written',
      [`archived_sessions/${archived.path.split('/').at(-1)}`]: String(archived),
      [`${packed.path}.zst`]: compress(String(packed)),
      'session_index.jsonl': [
        { id: plain.id, thread_name: 'First' },
        { id: plain.id, thread_name: 'Beans' },
      ],
      'history.jsonl': [{ session_id: plain.id, text: 'Water the beans' }],
    }),
  );
  expect(sessions).toMatchObject([
    { id: plain.id, app: 'codex', title: 'Beans', archived: false },
    { id: archived.id, archived: true },
    { id: packed.id, usage: { calls: 1 } },
  ]);
});

test('a thread that goes on in a second file after an undo is one session', async () => {
  const first = chat();
  const second = new CodexLog({
    id: first.id,
    time: first.time + 9000,
    meta: { history_base: { thread_id: first.id } },
  });
  second.prompt('Try peas').answer('Sown.').record(SECOND).count(SECOND);
  second.path = second.path.replace('.jsonl', `_${timeId(2e12)}.jsonl`);
  const codex = createAdapters(optionsFor(filesOf(first, second))).find(({ id }) => id === 'codex');
  expect(await codex.sessions()).toMatchObject([
    { id: first.id, messages: 4, updatedAt: second.lines.at(-3).timestamp, usage: { calls: 2 } },
  ]);
  expect((await codex.messages(first.id)).map(({ blocks }) => blocks[0].text)).toEqual([
    'Water the beans',
    'Done.',
    'Try peas',
    'Sown.',
  ]);
});
