// A seeded Copilot CLI folder, written by older and newer releases. Some sessions are resumed, compacted or forked, and
// some start sub-agents.
import fs from 'node:fs';
import path from 'node:path';
import { addRows, CopilotLog } from './copilot-logs.js';
import { createRandom } from './random.js';

// oxfmt-ignore
const QUANTILES = {
  turns: [[0, 1], [0.5, 3], [0.9, 15], [1, 80]],
  steps: [[0, 1], [0.5, 4], [0.9, 14], [1, 50]],
  prompt: [[0, 10], [0.5, 150], [0.9, 1200], [1, 12_000]],
  reply: [[0, 10], [0.5, 250], [0.9, 1800], [1, 12_000]],
  output: [[0, 10], [0.5, 700], [0.9, 7000], [1, 20_000]],
  instructions: [[0, 20_000], [1, 30_000]],
};
const WORDS = ['the', 'seed', 'tray', 'water', 'const', '"name":', '=>', '});', '\n', '\n  ', 'src/bed.ts', '42', '—'];
const RELEASES = ['1.0.20', '1.0.60', '1.0.60', '1.0.83', '1.0.102'];

/** Writes a home folder of about that many bytes. Returns its true totals. */
export function generateCopilotStore(folder, bytes, seed = 1) {
  const random = createRandom(seed);
  const pool = Array.from({ length: 60_000 }, () => random.pick(WORDS)).join(' ');
  const totals = { files: 0, bytes: 0, calls: 0, input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const draw = (name) => random.fromQuantiles(QUANTILES[name]);
  const uuid = () => [8, 4, 4, 4, 12].map(random.hex).join('-');

  function words(name) {
    const start = random.below(pool.length - 30_000);
    return pool.slice(start, start + draw(name));
  }

  function tokens(cacheWrite = random.below(3000)) {
    const counts = { input: 1 + random.below(400), output: 1 + random.below(1500), cacheRead: random.below(90_000) };
    for (const [name, count] of Object.entries({ calls: 1, ...counts, cacheWrite })) totals[name] += count;
    return [...Object.values(counts), cacheWrite];
  }

  function addSteps(log) {
    for (let steps = draw('steps'); steps > 1; steps--) {
      const [id, output] = [`toolu_${random.hex(24)}`, words('output')];
      const isTask = !log.parent && random.chance(0.02);
      const call = [id, isTask ? 'task' : 'bash', { command: words('prompt') }];
      log.wait(3).reply(words('reply'), tokens(), [call], random.chance(0.3) ? { reasoningText: words('reply') } : {});
      if (isTask) log.subagent(id, 'claude-haiku-4.5', addSteps);
      const toolTelemetry = {
        properties: { executionMode: 'sync' },
        metrics: { exit_code: Number(random.chance(0.05)) },
      };
      log.result(id, output, { result: { content: output, detailedContent: output }, toolTelemetry });
      log.add('assistant.turn_end', { turnId: '0' });
    }
    log.wait(3).reply(words('reply'), tokens()).add('assistant.turn_end', { turnId: '0' });
  }

  function addRun(log) {
    log.model = 'claude-sonnet-4.5';
    log.add('system.message', { role: 'system', content: words('instructions') });
    for (let turns = draw('turns'); turns > 0; turns--) {
      addSteps(log.wait(40).prompt(words('prompt')));
      if (random.chance(0.03)) log.compact(tokens(0));
    }
    return log.shutdown();
  }

  const rows = [];
  for (let time = Date.UTC(2026, 0, 5); totals.bytes < bytes; time += random.below(4 * 3_600_000)) {
    const logs = [addRun(new CopilotLog(uuid(), { release: random.pick(RELEASES), time }))];
    if (random.chance(0.2)) addRun(logs[0].resume());
    if (random.chance(0.05)) logs.push(addRun(logs[0].fork(uuid()).resume()));
    for (const log of logs) {
      const [file, content] = [path.join(folder, log.path), Buffer.from(String(log))];
      fs.mkdirSync(path.dirname(file), { recursive: true });
      fs.writeFileSync(file, content);
      const workspace = `id: ${log.id}\ncwd: ${log.cwd}\nname: Beds ${totals.files++}\nuser_named: false\n`;
      fs.writeFileSync(path.join(path.dirname(file), 'workspace.yaml'), workspace);
      totals.bytes += content.length;
      rows.push(...log.rows);
    }
  }
  addRows(folder, rows);
  return totals;
}
