// Random logs of Claude Code, in the forms of old and new releases.
import { ClaudeLog, claudeUsage, text, thinking, toolUse } from '../../bench/native-logs.js';
import { LONG, tokensOf, WORDS } from './log-parts.js';

/** `part` keeps it apart from the others in a joined file. It ends with a finished turn. */
export function randomClaudeLog(random, part) {
  const agentId = random.chance(0.2) ? `agent${part}` : undefined;
  let log = new ClaudeLog(`claude${part}`, { agentId, time: 1.8e12 + part * 1e6 });
  if (random.chance(0.3)) log.note('custom-title', { customTitle: 'Early' });
  if (!agentId && random.chance(0.5)) log.queue();
  for (let turn = random.below(3); turn >= 0; turn--) {
    log.prompt(random.pick(WRAPPERS)(random.pick(WORDS)), random.pick(PROMPT_MARKS));
    for (let step = random.below(4); step > 0; step--)
      random.pick(CLAUDE_STEPS)(log, `${log.id}:${log.lines.length}`, random);
    log.reply(`${log.id}:last${turn}`, [thinking(random.pick(WORDS)), text(random.pick(WORDS))], tokensOf(random));
    if (!agentId && turn === 1 && random.chance(0.3)) log = log.fork(`fork${part}`);
  }
  return log;
}

const WRAPPERS = [
  (words) => words,
  (words) => words,
  (words) => [text('<system-reminder>x</system-reminder>'), text(words)],
  (words) => `<ide_selection a="é">x</ide_selection>\n${words}\n<open_tabs/>`,
  (words) => `<teammate-message teammate_id="lead">\n${words}\n</teammate-message>`,
  (words) => `<bug_report>${words}</bug_report>`,
  (words) => `<fork-boilerplate>x</fork-boilerplate>\n\nYour directive: ${words}`,
  (words) => [PDF, text(words)],
];

const PROMPT_MARKS = [
  {},
  {},
  { promptSource: 'typed' },
  { promptSource: 'system' },
  { isMeta: true, origin: { kind: 'peer', body: 'Hello' } },
];

const PDF = { type: 'document', source: { type: 'base64', media_type: 'application/pdf', data: 'JVBERi0x' } };

const SERVER_RESULTS = [
  { type: 'web_search_tool_result', content: [{ type: 'web_search_result', title: LONG, url: 'https://a.example' }] },
  { type: 'web_fetch_tool_result', content: { type: 'web_fetch_result', content: PDF } },
  { type: 'code_execution_tool_result', content: { stdout: 'a', return_code: 1 } },
  { type: 'advisor_tool_result', content: { type: 'advisor_tool_result_error', error_code: 'overloaded' } },
  { type: 'mcp_tool_result', is_error: true, content: [text('no')] },
];

const lastMessage = (log) => log.lines.at(-1).message;

const CLAUDE_STEPS = [
  (log, id, random) =>
    log.block(id, text('Switched'), tokensOf(random), 'end_turn', { gitBranch: random.pick(['é/"x', 'HEAD', '', 7]) }),
  (log, id, random) =>
    Object.assign(lastMessage(log.reply(id, [text('Found')], tokensOf(random))).usage, {
      speed: random.pick(['fast', 'standard', null]),
      service_tier: random.pick(['batch', 'standard', 7]),
      inference_geo: random.pick(['us', '']),
      server_tool_use: { web_search_requests: random.below(3) },
    }),
  (log, id, random) => {
    const call = { ...toolUse(id), type: random.pick(['server_tool_use', 'mcp_tool_use']), server_name: 'shed' };
    const blocks = [call, { ...random.pick(SERVER_RESULTS), tool_use_id: id }, text(random.pick(WORDS))];
    if (random.chance(0.5)) return log.reply(id, blocks, tokensOf(random));
    lastMessage(log.block(id, call, tokensOf(random), 'end_turn')).content = blocks;
  },
  (log, id, random) => {
    const fallback = { type: 'fallback', trigger: { category: random.pick(['bio', 'cyber']) } };
    const message = lastMessage(log.reply(id, [fallback, { type: 'new_block' }, text('So')], tokensOf(random)));
    message.pausedResponses = [{ usage: claudeUsage(tokensOf(random)) }];
    message.usage.iterations = ['message', 'compaction', 'advisor_message', 'new_step', 'fallback_message'].map(
      (type) => ({ type, model: type, ...claudeUsage([9, random.below(2)]) }),
    );
  },
  (log, id, random) => {
    const tokens = tokensOf(random);
    if (random.chance(0.7)) log.reply(id, [text('Cut')], tokens).prompt('Go on');
    log.block(random.pick([`msg_cut_${id}`, `${id}b`]), text('Cut'), tokens, 'end_turn', { isUnmetered: true });
  },
  (log, id, random) => log.block('relay', toolUse(id), tokensOf(random), 'tool_use').result(id, 'ok'),
  (log, id, random) => log.lines.push(...log.lines.filter(({ uuid }) => uuid).slice(-1 - random.below(6))),
  (log) => log.add('progress', { data: { usage: claudeUsage([5, 5]) } }).attach('date'),
  (log, id, random) =>
    log
      .reply(id, [toolUse(id, 'Task')], tokensOf(random))
      .prompt('Count', { isSidechain: true, parentUuid: null })
      .block(`${id}a`, text('Nine'), tokensOf(random), 'end_turn', { isSidechain: true })
      .result(id, [{ type: 'tool_reference', tool_name: 'Read' }], { details: { status: 'failed' } }),
  (log, id, random) =>
    log
      .reply(id, [toolUse(id, 'Read')], tokensOf(random))
      .note('host-row', { rowUuid: `${id}:call`, block: toolUse(`${id}a`), timestamp: log.stamp() })
      .note('host-row', { rowUuid: `${id}:result`, block: { type: 'tool_result', tool_use_id: `${id}a` } })
      .result(id, [PDF], { details: { file: { base64: 'JVBERi0x' } } }),
  (log) => log.add('system', { subtype: 'new_notice' }).attach('new_context', { usage: claudeUsage([5, 5]) }),
  (log, id, random) => log.attach('queued_command', { commandMode: 'prompt', prompt: random.pick(WRAPPERS)('Also') }),
  (log, id, random) =>
    log
      .reply(id, [text(random.pick(WORDS)), toolUse(id)], tokensOf(random))
      .result(id, random.pick(WORDS), { details: { stdout: LONG } }),
  (log, id, random) => {
    const tokens = tokensOf(random);
    log
      .block(id, toolUse(`${id}a`), tokens.with(1, 1))
      .result(`${id}a`, 'Exit code 2', { isError: true, details: 'Error: Exit code 2' });
    log
      .attach('hook_success')
      .block(id, toolUse(`${id}b`), tokens, 'tool_use')
      .result(`${id}b`, [text(LONG)]);
  },
  (log) => log.note('api-request').note('api-request-blob', { message: { role: 'user', content: 'again' } }),
  (log, id) => log.note('ai-title', { aiTitle: `Title ${id}` }),
  (log) =>
    log.add('system', { subtype: 'compact_boundary', parentUuid: null }).prompt(LONG, { isCompactSummary: true }),
  (log) => log.prompt([text('[Request interrupted by user]')]),
  (log) => log.prompt(`<local-command-stdout>${LONG}</local-command-stdout>`),
  (log, id) => log.add('something-new', { note: id }),
];
