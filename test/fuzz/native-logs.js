// Random logs of the coding agents, damaged.
import { randomClaudeLog } from './claude-logs.js';
import { randomCodexLog } from './codex-logs.js';
import { randomCopilotLog } from './copilot-logs.js';
import { randomGeminiLog } from './gemini-logs.js';
import { randomOpenCodeLog } from './opencode-logs.js';

const ODD_VALUES = [null, 0, -1, 1e40, '', 'x', true, [], [null], {}, { type: 'text' }, '2026-02-30T00:00:00Z'];

/** The lines of one or two logs, with values of the wrong kind here and there, and some lines lost or repeated. */
export function randomOddLines(random) {
  const logs = Array.from({ length: 1 + random.below(2) }, (_, part) =>
    random.pick([randomClaudeLog, randomCodexLog, randomOpenCodeLog, randomGeminiLog, randomCopilotLog])(random, part),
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
