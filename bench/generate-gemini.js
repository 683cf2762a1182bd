// A seeded Gemini CLI folder. A third of its sessions are in each layout, and some start sub-agents. It has no forks,
// which the peers count twice.
import fs from 'node:fs';
import path from 'node:path';
import { GeminiLog } from './gemini-log.js';
import { PROJECTS, QUANTILES, WORDS } from './generate-native.js';
import { createRandom } from './random.js';

/** Writes about that many bytes. Returns its true totals. */
export function generateGeminiStore(folder, bytes, seed = 1) {
  const random = createRandom(seed);
  const pool = Array.from({ length: 60_000 }, () => random.pick(WORDS)).join(' ');
  const totals = { files: 0, bytes: 0, calls: 0, input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  const draw = (name) => random.fromQuantiles(QUANTILES[name]);
  const uuid = () => [8, 4, 4, 4, 12].map((digits) => random.hex(digits)).join('-');

  function text(name) {
    const length = draw(name);
    const start = random.below(pool.length - length);
    return pool.slice(start, start + length);
  }

  function tokens() {
    const [input, output, cached, thoughts] = [900, 1500, 150_000, 400].map((most) => 1 + random.below(most));
    totals.calls++;
    totals.input += input;
    totals.output += output + thoughts;
    totals.cacheRead += cached;
    return [input + cached, output, cached, thoughts];
  }

  function call(cwd) {
    const output = text('output');
    if (random.chance(0.6)) return { name: 'read_file', args: { file_path: `${cwd}/src/bed.ts` }, output };
    const printed = `Output: ${output}\nProcess Group PGID: ${random.below(1e5)}`;
    return { name: 'run_shell_command', args: { command: text('input') }, output: printed, resultDisplay: output };
  }

  function converse(log, turns) {
    for (let turn = 0; turn < turns; turn++) {
      if (log.layout === 'history' && turn > 0 && random.chance(0.1)) log.resume();
      log.wait(30).prompt(text('prompt'));
      for (let step = draw('steps'); step > 0; step--) {
        const calls = Array.from({ length: step > 1 ? 1 + random.below(2) : 0 }, () => call(log.cwd));
        const thoughts = random.chance(0.5)
          ? [{ subject: 'Plan', description: text('reply'), timestamp: log.stamp() }]
          : [];
        log.reply(step === 1 || random.chance(0.4) ? text('reply') : '', tokens(), { thoughts, calls });
      }
    }
    write(log.path, String(log));
    return log;
  }

  function write(name, content) {
    fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
    fs.writeFileSync(path.join(folder, name), content);
    totals.files++;
    totals.bytes += Buffer.byteLength(content);
  }

  for (const name of PROJECTS) write(`tmp/${name}/.project_root`, `/home/ada/${name}`);
  for (let time = Date.UTC(2026, 0, 5); totals.bytes < bytes; time += 600_000 + random.below(3_600_000)) {
    const layout = random.pick(['document', 'lines', 'history']);
    const log = converse(
      new GeminiLog(uuid(), { layout, time, cwd: `/home/ada/${random.pick(PROJECTS)}` }),
      draw('turns'),
    );
    while (layout === 'history' && random.chance(0.3)) converse(log.subagent(uuid()), 1);
  }
  return totals;
}
