// Random logs of Copilot CLI, which old and new releases wrote in turn.
import { CopilotLog, RELEASES } from '../../bench/copilot-logs.js';
import { LONG, tokensOf, WORDS } from './log-parts.js';

export function randomCopilotLog(random, part) {
  const release = () => random.pick(Object.keys(RELEASES));
  let log = new CopilotLog(`c${part}`, { release: release(), time: 1.8e12 + part * 1e6 });
  for (let turn = random.below(4); turn >= 0; turn--) {
    if (turn === 1) log.add('session.context_changed', { cwd: log.cwd, branch: `work/${part}` });
    log.prompt(random.pick(WORDS));
    for (let calls = random.below(3); calls > 0; calls--) {
      const id = `call${log.lines.length}`;
      const call = [id, random.pick(['bash', 'create', 'str_replace_editor']), { command: 'ls', path: '/a' }];
      log.reply(random.pick(WORDS), tokensOf(random), [call], { reasoningText: random.pick(['', ...WORDS]) });
      if (random.chance(0.5)) random.pick(ASIDES)(log, id, random);
      log.result(id, random.pick([...WORDS, 'no\n<exited with exit code 2>']), random.pick(ENDINGS));
    }
    log.reply(random.pick(WORDS), tokensOf(random));
    if (random.chance(0.6)) log.shutdown();
    if (turn === 1 && random.chance(0.3)) log = log.fork(`f${part}`);
    if (turn > 0 && random.chance(0.6)) log.resume(release(), { alreadyInUse: random.chance(0.1) });
  }
  if (random.chance(0.5)) log.lines[0].usageRows = { rows: log.rows.map(rowOf) };
  return log;
}

/** As the app's source gives it. */
function rowOf([, parentToolCallId, model, inputTokens, outputTokens, cacheReadTokens, , , initiator, time]) {
  return { time, model, inputTokens, outputTokens, cacheReadTokens, parentToolCallId, initiator };
}

const IMAGE = { type: 'image', mimeType: 'image/png', data: 'QUJD' };

const ENDINGS = [
  {},
  { success: false, result: undefined, error: { message: LONG } },
  { shellExecution: { exitCode: 1 } },
  { result: { content: 'Saved', detailedContent: LONG }, toolTelemetry: { metrics: { linesAdded: 1 } } },
  { result: { content: '', binaryResultsForLlm: [IMAGE] } },
];

const TIMELINE = [
  { type: 'user', id: 'u', text: LONG },
  { type: 'tool_call_completed', id: 't', callId: 'old', name: 'bash', arguments: {}, result: { type: 'denied' } },
  { type: 'something_new' },
];

const ASIDES = [
  (log, id, random) => log.subagent(id, 'small', () => log.prompt('Look').reply(LONG, tokensOf(random))),
  (log, id, random) => log.compact(tokensOf(random)),
  (log, id, random) => log.request(tokensOf(random)),
  (log) => log.add('assistant.message', { content: 'More', chunkIndex: 1, outputTokens: 4 }),
  (log) => log.add('assistant.turn_start').add('assistant.reasoning', { content: LONG }),
  (log) => log.add('abort').add('session.error', { message: 'No' }),
  (log) => log.prompt(LONG, { source: 'skill-beds' }).prompt('See', { attachments: [IMAGE] }),
  (log) => log.add('tool.user_requested', { toolCallId: 'own', arguments: { command: 'ls' } }).result('own', LONG),
  (log, id) => log.add('tool.execution_start', { toolCallId: `${id}b`, toolName: 'view', parentToolCallId: id }),
  (log) => log.add('session.model_change', { newModel: (log.model = 'other') }),
  (log) => log.add('session.task_complete', { summary: LONG }).add('session.truncation', { tokenLimit: 5 }),
  (log) => log.add('session.import_legacy', { legacySession: { timeline: TIMELINE, chatMessages: [] } }),
  (log) => log.add('session.something_new', { inputTokens: 4 }),
];
