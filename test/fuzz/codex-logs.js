// Random logs of Codex, in the forms of old and new releases.
import { CodexLog, text } from '../../bench/native-logs.js';
import { LONG, tokensOf, WORDS } from './log-parts.js';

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
