import { describe, expect, test } from 'vitest';
import { CodexLog } from '../../bench/native-logs.js';
import { alertReport, listTurns, toolReport } from '../../src/reports/index.js';
import { clawparse } from '../support/cli.js';
import { tempFolder } from '../support/files.js';
import { ofType, parse, summaryOf } from '../support/streams.js';

const TOKENS = [10, 5, 100, 20];
const content = [{ type: 'text', text: 'No such bed' }];
const completed = (item) => ['item_completed', { item }];
const resultsOf = async (log) => ofType(await parse(String(log)), 'tool_result');
const optionsFor = (log) => ({ dirs: [tempFolder({ [log.path]: String(log) })], cacheDir: false });

/** Each with the tool's name, and whether it failed. */
// oxfmt-ignore
const RUNS = [
  ['find', false, (id) => ['mcp_tool_call_end', { call_id: id, invocation: { tool: 'find' }, result: { Ok: { content, isError: false } } }]],
  ['find', true, (id) => ['mcp_tool_call_end', { call_id: id, invocation: { tool: 'find' }, result: { Ok: { content, isError: true } } }]],
  ['find', true, (id) => ['mcp_tool_call_end', { call_id: id, invocation: { tool: 'find' }, result: { Err: 'gone' } }]],
  ['find', false, (id) => completed({ type: 'McpToolCall', id, tool: 'find', status: 'completed', error: null })],
  ['find', true, (id) => completed({ type: 'McpToolCall', id, tool: 'find', status: 'completed', result: { content, isError: true } })],
  ['find', true, (id) => completed({ type: 'McpToolCall', id, tool: 'find', error: { message: 'gone' } })],
  ['ask', true, (id) => ['dynamic_tool_call_response', { call_id: id, tool: 'ask', success: false }]],
  ['ask', true, (id) => completed({ type: 'DynamicToolCall', id, tool: 'ask', status: 'failed' })],
  ['wait', false, (id) => ['collab_waiting_end', { call_id: id, statuses: { t: { completed: 'Dug' } } }]],
  ['spawn_agent', true, (id) => ['collab_agent_spawn_end', { call_id: id, status: { errored: 'full' } }]],
  ['wait', true, (id) => completed({ type: 'CollabAgentToolCall', id, tool: 'wait', status: 'failed' })],
  ['exec_command', true, (id) => ['exec_command_end', { call_id: id, command: ['ls'], exit_code: 2 }]],
  ['exec_command', true, (id) => completed({ type: 'CommandExecution', id, command: ['ls'], status: 'declined' })],
  ['apply_patch', true, (id) => ['patch_apply_end', { call_id: id, success: false }]],
  ['view_image', false, (id) => ['view_image_tool_call', { call_id: id, path: '/bed.png' }]],
  ['view_image', false, (id) => completed({ type: 'ImageView', id, path: '/bed.png' })],
  ['web_search', false, (id) => ['web_search_end', { call_id: id, query: 'peas' }]],
  ['web_search', false, (id) => completed({ type: 'Extension', kind: 'web.search', id, query: 'peas' })],
  ['image_generation', true, (id) => completed({ type: 'Extension', kind: 'image_gen.generation', id, failure: { type: 'limit' } })],
  ['sleep', false, (id) => completed({ type: 'Extension', kind: 'clock.sleep', id, durationMs: 5 })],
];

test.each(RUNS)('%#: a call of %s has failed: %s, wherever its event lies', async (name, isError, eventOf) => {
  const steps = {
    call: (log) => log.item('function_call', { name, arguments: '{}', call_id: 'a' }),
    event: (log) => log.event(...eventOf('a')),
    output: (log) => log.item('function_call_output', { call_id: 'a', output: 'Wall time: 1 seconds\nOutput:\n' }),
    count: (log) => log.count(TOKENS),
  };
  const orders = [
    'event call output count',
    'call count event output',
    'call output event count',
    'call output count event',
    'call count output event',
  ];
  for (const order of orders) {
    const log = order.split(' ').reduce((so, step) => steps[step](so), new CodexLog().prompt('Go'));
    expect({ [order]: await resultsOf(log.answer('Done.').done()) }).toMatchObject({
      [order]: [{ toolName: name, isError }],
    });
  }
  const inScript = new CodexLog().event(...eventOf('exec-1'));
  expect(await resultsOf(inScript)).toMatchObject([{ toolName: name, isError }]);
});

test.each([
  [{ content: 'no', success: false }, true],
  [{ content: 'yes', success: true }, false],
  [JSON.stringify({ content, isError: true }), true],
  ['unable to locate image at `/bed.png`', true],
  ['Wall time: 3.1 seconds\naborted by user', true],
  ['aborted runs are listed below', false],
])('the output %j has failed: %s', async (output, isError) => {
  const log = new CodexLog().call('a').item('function_call_output', { call_id: 'a', output });
  expect(await resultsOf(log)).toMatchObject([{ isError, blocks: [{ type: 'text' }] }]);
});

test("a call fails by its own item's status", async () => {
  const log = new CodexLog()
    .item('local_shell_call', { call_id: 'a', status: 'incomplete', action: { command: ['ls'] } })
    .item('function_call_output', { call_id: 'a', output: '' });
  expect(await resultsOf(log)).toMatchObject([{ toolName: 'shell', isError: true }]);
});

test.each(['a', null])('a search for tools with the id %s has their names as its result', async (id) => {
  const log = new CodexLog()
    .item('tool_search_call', { call_id: id, arguments: { query: 'dig' } })
    .item('tool_search_output', {
      call_id: id,
      status: 'completed',
      tools: [{ name: 'beds', tools: [{ name: 'dig' }] }],
    });
  expect(await resultsOf(log)).toMatchObject([
    { toolName: 'tool_search', isError: false, blocks: [{ text: 'beds' }, { text: 'dig' }] },
  ]);
});

describe('a call that the server makes', () => {
  const action = { type: 'search', query: 'early peas' };
  const item = (status) => (log) => log.item('web_search_call', { status, action });
  const legacy = (log) =>
    log.event('web_search_end', { call_id: `ws_${log.lines.length}`, query: action.query, action });
  const paginated = (log) => log.event(...completed({ type: 'WebSearch', id: `w${log.lines.length}`, action }));
  const turnOf = (...steps) =>
    steps
      .reduce((log, step) => step(log), new CodexLog().prompt('Go').reason('Look.'))
      .answer('March.')
      .count(TOKENS)
      .done();

  test.each([
    [[item('completed'), item('failed')]],
    [[legacy, item('completed'), legacy, item('failed')]],
    [[legacy, legacy, item('completed'), item('failed')]],
    [[item('completed'), paginated, item('failed'), paginated]],
    [[paginated, item('completed'), paginated, item('failed')]],
  ])('%#: counts once, and leaves the reply one call that ends its turn', async (steps) => {
    const options = optionsFor(turnOf(...steps));
    expect((await toolReport(options)).totals).toMatchObject({ calls: 2, failed: 1, unanswered: 0 });
    expect((await listTurns(options)).turns).toMatchObject([
      { outcome: 'done', usage: { calls: 1, unmeteredCalls: 0 } },
    ]);
  });

  test('is shown and found', () => {
    const [folder] = optionsFor(turnOf(item('completed'))).dirs;
    for (const command of [
      ['show', 'latest'],
      ['search', 'early'],
    ])
      expect(clawparse([...command, '--dir', folder]).stdout).toContain('early peas');
  });

  test('gives the data of its image only on request', async () => {
    const drawn = { status: 'completed', revised_prompt: 'A bean', result: 'QUJDQUJD' };
    const log = String(
      new CodexLog()
        .event('image_generation_end', { call_id: 'ig_1', ...drawn })
        .item('image_generation_call', { id: 'ig_1', ...drawn }),
    );
    const events = await parse(log);
    expect(JSON.stringify(events)).not.toContain('QUJD');
    expect(ofType(events, 'tool_result')).toMatchObject([
      { toolName: 'image_generation', blocks: [{ type: 'image', size: 6 }] },
    ]);
    expect(clawparse(['--images'], { input: log }).stdout).toContain('QUJDQUJD');
  });
});

describe('a run that fails before any reply', () => {
  const error = { message: 'Out of credit' };
  test.each([
    [
      'with its error stored twice',
      (log) => log.prompt('Again').event('error', error).event('task_complete', { error }),
    ],
    ['with no error stored', (log) => log.prompt('Again').count().done()],
    ['with no prompt', (log) => log.event('task_started').event('task_complete', { error })],
  ])('%s is a failed turn, and alerts', async (_, fail) => {
    const log = fail(fail(new CodexLog().prompt('Go').answer('Done.').count(TOKENS).done()));
    const options = { ...optionsFor(log), since: new Date(0) };
    const { turns } = await listTurns(options);
    expect(turns.map(({ outcome }) => outcome).sort()).toEqual(['done', 'error', 'error']);
    expect((await alertReport(options)).alerts).toMatchObject([{ code: 'failing' }]);
    expect(ofType(await parse(String(log)), 'message').filter(({ stopReason }) => stopReason === 'error')).toHaveLength(
      2,
    );
  });

  test('is not a compaction, nor words that came as the turn ended', async () => {
    const log = new CodexLog().prompt('Go').answer('Done.').said('user', 'And peas').done();
    log.event('task_started').add('compacted', { message: '' }).done();
    expect(JSON.stringify(await parse(String(log)))).not.toContain('"error"');
  });
});

test('only the types that are not in the schema are unknown', async () => {
  const log = new CodexLog()
    .add('retained_context', {})
    .item('ghost_snapshot')
    .event('thread_goal_updated', { goal: { tokensUsed: 9 } })
    .event(...completed({ type: 'Plan', text: 'Dig' }))
    .add('realtime_item', { type: 'realtime_session_started' })
    .add('realtime_item', { type: 'transcript_segment', role: 'user', text: 'Dig here' })
    .add('inter_agent_communication', { content: 'Dug' })
    .item('hologram_call_output')
    .event(...completed({ type: 'Hologram' }))
    .event(...completed({ type: 'Extension', kind: 'rain.dance' }));
  const events = await parse(String(log));
  expect(ofType(events, 'unknown').map(({ kind }) => kind)).toEqual(['hologram_call_output', 'Hologram', 'rain.dance']);
  expect(ofType(events, 'custom_message').map(({ blocks }) => blocks[0].text)).toEqual(['Dig here', 'Dug']);
});

test('what a goal or a hook adds is no prompt', async () => {
  const log = new CodexLog()
    .said('user', '<codex_internal_context source="goal">\nGo on\n</codex_internal_context>')
    .said('user', '<hook_prompt hook_run_id="1">Run the tests</hook_prompt>')
    .prompt('\n# Files mentioned by the user:\n\n## a.png: /a.png\n\n## My request for Codex:\nSow the peas\n');
  expect(await summaryOf(String(log))).toMatchObject({ title: 'Sow the peas', messages: 1 });
});
