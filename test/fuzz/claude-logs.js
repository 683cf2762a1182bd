// Random logs of Claude Code, in the forms of old and new releases.
import { ClaudeLog, text, thinking, toolUse } from '../../bench/native-logs.js';
import { LONG, tokensOf, WORDS } from './log-parts.js';

/** `part` keeps it apart from the others in a joined file. It ends with a finished turn. */
export function randomClaudeLog(random, part) {
  const agentId = random.chance(0.2) ? `agent${part}` : undefined;
  let log = new ClaudeLog(`claude${part}`, { agentId, time: 1.8e12 + part * 1e6 });
  if (random.chance(0.3)) log.note('custom-title', { customTitle: 'Early' });
  if (!agentId && random.chance(0.5)) log.queue();
  for (let turn = random.below(3); turn >= 0; turn--) {
    log.prompt(
      random.pick([random.pick(WORDS), [text('<system-reminder>x</system-reminder>'), text(random.pick(WORDS))]]),
    );
    for (let step = random.below(4); step > 0; step--)
      random.pick(CLAUDE_STEPS)(log, `${log.id}:${log.lines.length}`, random);
    log.reply(`${log.id}:last${turn}`, [thinking(random.pick(WORDS)), text(random.pick(WORDS))], tokensOf(random));
    if (!agentId && turn === 1 && random.chance(0.3)) log = log.fork(`fork${part}`);
  }
  return log;
}

const CLAUDE_STEPS = [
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
