// Random logs of Claude Code and Codex, in the forms of old and new releases.
import { ClaudeLog, CodexLog, text, thinking, toolUse } from '../../bench/native-logs.js';

const LONG = `Process exited with code 3\n${'a "long" text, señor 🌱\n'.repeat(60)}`;
const WORDS = ['Water the beans', 'é😀\n"quoted"', '/review 12', LONG];
const ODD_VALUES = [null, 0, -1, 1e40, '', 'x', true, [], [null], {}, { type: 'text' }, '2026-02-30T00:00:00Z'];

const tokensOf = (random) => [random.below(3), 1 + random.below(900), random.below(2) * 5000, random.below(2) * 70];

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

export function randomCodexLog(random, part) {
  let log = new CodexLog({ time: 1.8e12 + part * 1e6 }).said('developer', LONG);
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
      if (random.chance(0.4)) random.pick(CODEX_ASIDES)(log, id, random);
    }
    step(
      log,
      tokensOf(random),
      () => log.answer(random.pick(WORDS)),
      () => {},
    );
    log.done();
    if (turn === 1 && random.chance(0.3)) log = log.fork();
  }
  return log;
}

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
  (log, id) => log.add('something_new', { note: id }),
];

/** The lines of one or two logs, with values of the wrong kind here and there, and some lines lost or repeated. */
export function randomOddLines(random) {
  const logs = Array.from({ length: 1 + random.below(2) }, (_, part) =>
    random.pick([randomClaudeLog, randomCodexLog])(random, part),
  );
  const lines = JSON.parse(JSON.stringify(logs.flatMap((log) => log.lines)));
  for (let changes = random.below(12); changes > 0; changes--) {
    let holder = random.pick(lines);
    let key = random.pick(Object.keys(holder));
    while (Object.keys(holder[key] ?? 0).length > 0 && typeof holder[key] === 'object' && random.chance(0.8)) {
      holder = holder[key];
      key = random.pick(Object.keys(holder));
    }
    holder[key] = structuredClone(random.pick(ODD_VALUES));
  }
  return lines.flatMap((line) => (random.chance(0.06) ? random.pick([[], [line, line]]) : [line]));
}
