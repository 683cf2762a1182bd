// Random logs of Codex, in the forms of old and new releases.
import { CodexLog, text } from '../../bench/native-logs.js';
import { LONG, tokensOf, WORDS } from './log-parts.js';

export function randomCodexLog(random, part) {
  let log = new CodexLog({ time: 1.8e12 + part * 1e6, meta: { git: { branch: `work/${part}` } } }).said(
    'developer',
    LONG,
  );
  const step = random.pick(CODEX_STEPS);
  for (let turn = random.below(3); turn >= 0; turn--) {
    log.prompt(random.pick(WORDS));
    for (let calls = random.below(4); calls > 0; calls--) {
      const id = `call${log.lines.length}`;
      step(
        log,
        tokensOf(random),
        () => log.reason(random.pick(WORDS)).call(id),
        () => log.output(id, random.pick(WORDS), random.below(2)),
      );
      if (random.chance(0.4)) addCall(log, `${id}b`, step, random);
      if (random.chance(0.4)) random.pick(CODEX_ASIDES)(log, id, random);
    }
    step(
      log,
      tokensOf(random),
      () => log.answer(random.pick(WORDS)),
      () => {},
    );
    log.done();
    if (random.chance(0.3)) random.pick(CODEX_TURNS)(log, random);
    if (turn === 1 && random.chance(0.4)) log = random.pick(CODEX_FORKS)(log);
  }
  return log;
}

/** A call whose records come in any order, as a legacy or a paginated file has them. */
function addCall(log, callId, step, random) {
  const id = random.chance(0.2) ? `exec-${callId}` : callId;
  const status = random.pick(['completed', 'failed']);
  const content = [text(random.pick(WORDS))];
  const [item, output, type, legacy, paginated] = random.pick(CODEX_CALLS)(id, status, content);
  const run = () => {
    if (type && random.chance(0.5)) log.event(type, { call_id: id, ...legacy });
    else if (type) log.event('item_completed', { item: { id, ...paginated } });
  };
  const parts = [run, () => output && log.add('response_item', output)];
  if (random.chance(0.5)) parts.reverse();
  step(
    log,
    tokensOf(random),
    () => log.add('response_item', item),
    () => parts.forEach((part) => part()),
  );
}

const direct = (id, name) => [
  { type: 'function_call', name, arguments: '{"n":1}', call_id: id },
  { type: 'function_call_output', call_id: id, output: 'Wall time: 1 seconds\nOutput:\n[]' },
];

// oxfmt-ignore
const CODEX_CALLS = [
  (id, status, content) => [
    ...direct(id, 'find'), 'mcp_tool_call_end',
    { invocation: { tool: 'find', arguments: {} }, result: status === 'failed' ? { Err: LONG } : { Ok: { content, isError: true } } },
    { type: 'McpToolCall', tool: 'find', arguments: { n: 1 }, status, result: { content }, error: null },
  ],
  (id, status, content) => [
    ...direct(id, 'ask'), 'dynamic_tool_call_response', { tool: 'ask', content_items: content, success: status !== 'failed' },
    { type: 'DynamicToolCall', tool: 'ask', status, error: 'gone' },
  ],
  (id, status) => [
    ...direct(id, 'wait'), 'collab_waiting_end', { statuses: { t: { errored: 'no' } } }, { type: 'CollabAgentToolCall', tool: 'wait', status },
  ],
  (id, status) => [
    ...direct(id, 'exec_command'), 'exec_command_end', { command: ['ls'], exit_code: 2, status },
    { type: 'CommandExecution', command: ['ls'], status },
  ],
  (id) => [...direct(id, 'view_image'), 'view_image_tool_call', { path: '/a.png' }, { type: 'ImageView', path: '/a.png' }],
  (id) => [...direct(id, 'sleep'), 'item_started', {}, { type: 'Extension', kind: 'clock.sleep', durationMs: 5 }],
  (id, status) => [
    { type: 'web_search_call', status, action: { type: 'search', query: LONG, queries: null } }, undefined,
    'web_search_end', { call_id: `ws_${id}`, query: LONG }, { type: 'WebSearch', query: LONG },
  ],
  (id, status) => [
    { type: 'image_generation_call', id: `ig_${id}`, status, revised_prompt: 'A bean', result: 'QUJD' }, undefined,
    'image_generation_end', { call_id: `ig_${id}`, status, result: 'QUJD' },
    { type: 'Extension', kind: 'image_gen.generation', status, revisedPrompt: 'A bean', savedPath: '/a.png' },
  ],
  (id, status) => [
    { type: 'tool_search_call', call_id: id, arguments: { query: 'beds' } },
    { type: 'tool_search_output', call_id: id, status, tools: [{ name: 'garden', tools: [{ name: 'dig' }] }] },
  ],
  (id, status) => [
    { type: 'tool_search_call', call_id: null, arguments: { paths: [id] } }, { type: 'tool_search_output', call_id: null, status, tools: [] },
  ],
  (id, status) => [
    { type: 'local_shell_call', call_id: id, status, action: { command: ['ls'] } },
    { type: 'function_call_output', call_id: id, output: { content: LONG, success: false } },
  ],
];

const GOAL = '<codex_internal_context source="goal">Go on</codex_internal_context>';
const startUndated = (log) => log.event('task_started', { turn_id: 'a-goal', started_at: Math.floor(log.time / 1000) });

/** Turns with no prompt, or with no reply. */
const CODEX_TURNS = [
  (log, random) => startUndated(log).said('user', GOAL).answer('Going').count(tokensOf(random)).done(),
  (log) =>
    startUndated(log)
      .event('error', { message: 'No' })
      .event('task_complete', { error: { message: 'No' } }),
  (log) => log.prompt('# Files mentioned by the user:\n\n## My request for Codex:\nLook').done(),
];

const CODEX_FORKS = [
  (log) => log.fork(),
  (log) => log.add('session_meta', log.lines[0].payload).fork(),
  (log) => log.fork({ forked_from_id: undefined }).wait(2),
  (log) => {
    const child = log.fork({ forked_from_id: undefined, parent_thread_id: log.id });
    child.lines.splice(1, 1);
    return child;
  },
];

/** The orders in which releases store a reply, its usage and its tools' outputs. */
const CODEX_STEPS = [
  (log, tokens, reply, output) => [reply(), log.record(tokens), output(), log.count(tokens)],
  (log, tokens, reply, output) => [log.count(), reply(), log.count(tokens), output()],
  (log, tokens, reply, output) => [reply(), output(), log.count(tokens)],
  (log, tokens, reply, output) => [log.count(), log.count(tokens), reply(), output()],
];

const CODEX_ASIDES = [
  (log, id) =>
    log.event('item_completed', {
      item: { type: 'CommandExecution', id: `exec-${id}`, command: ['ls'], aggregated_output: LONG, exit_code: 1 },
    }),
  (log, id, random) => log.record(tokensOf(random)).add('compacted', { message: id }).count(),
  (log, id) => {
    const output = ['Script failed', 'Script error:\napply_patch verification failed'].map((words) => text(words));
    log.item('custom_tool_call_output', { call_id: id, output });
  },
  (log) => log.event('turn_aborted', { reason: 'interrupted' }),
  (log) => {
    const primary = { used_percent: log.lines.length / 2, window_minutes: 300, resets_at: 1_772_373_600 };
    log.count(undefined, { limit_id: 'codex', primary, secondary: { used_percent: 3, resets_in_seconds: 60 } });
  },
  (log) => log.count(undefined, { primary_used_percent: 9, primary_window_minutes: 299, secondary: null }),
  (log, _id, random) =>
    log.event('thread_settings_applied', {
      thread_settings: { service_tier: random.pick(['priority', 'default', null]) },
    }),
  (log, id) => log.add('something_new', { note: id }),
  (log) => log.event('item_completed', { item: { type: 'SomethingNew', usage: { input_tokens: 4 } } }),
  (log) => log.add('inter_agent_communication', { recipient: '/root', content: LONG }),
  (log) => log.add('realtime_item', { type: 'transcript_segment', role: 'user', text: LONG }),
];
