// Run by ./spark. Each machine has sessions of its own and a copy of its neighbour's first, and exports twice.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { ClaudeLog, text, toolUse } from '../../bench/native-logs.js';
import { createRandom } from '../../bench/random.js';
import { CLI, scratchFolder } from '../../bench/support.js';

const MACHINES = 12;
const SESSIONS = 20;
const TURNS = 50;
const TABLES = ['calls', 'turns', 'tools', 'sessions'];
const FIGURES = ['calls', 'input', 'output', 'cacheRead', 'cacheWrite', 'totalTokens', 'estimatedCalls'];

const [python] = process.argv.slice(2);
const cwd = scratchFolder();
const env = { PATH: process.env.PATH, HOME: cwd };
const clawparse = (...args) => execFileSync(process.execPath, [CLI, ...args], { cwd, env, stdio: 'pipe' });

function writeSession(home, number) {
  const random = createRandom(number);
  const tokens = () => [1 + random.below(50), 1 + random.below(900), random.below(90_000), random.below(3000)];
  const log = new ClaudeLog(`s${number}`, { time: Date.UTC(2026, 2, 1) + number * 3_500_000 });
  for (let turn = 0; turn < TURNS; turn++) {
    const id = `${number}-${turn}`;
    log
      .wait(60)
      .prompt(`Water bed ${turn}`)
      .reply(`a${id}`, [toolUse(id)], tokens());
    log.result(id, 'Done', { isError: random.chance(0.1) }).reply(`b${id}`, [text('Watered.')], tokens());
  }
  const file = path.join(cwd, home, `projects/garden/s${number}.jsonl`);
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, String(log));
}

const machines = Array.from({ length: MACHINES }, (_, number) => `host${number}`);
for (const [number, machine] of machines.entries()) {
  for (let session = 0; session <= SESSIONS; session++) writeSession(machine, number * SESSIONS + session);
  const flags = ['--dir', machine, '--machine', machine, '--estimate'];
  for (const table of TABLES) clawparse('export', table, ...flags, '--out', `${table}/${machine}.parquet`);
  // The first machine has nothing so late, and gives a file with no rows.
  clawparse('export', 'calls', ...flags, '--since', '2026-03-02', '--out', `calls/${machine}-again.parquet`);
}
const everywhere = ['--json', '--timezone', 'Asia/Tokyo', ...machines.flatMap((machine) => ['--dir', machine])];
const usage = JSON.parse(clawparse('usage', '--estimate', ...everywhere));
const tools = JSON.parse(clawparse('tools', ...everywhere)).totals;

const sums = `${FIGURES.map((name) => `sum(${name}) AS ${name}`).join()}, sum(totalCost) AS totalCost`;
const queries = {
  days: `SELECT date_format(timestamp, 'yyyy-MM-dd') AS day, ${sums} FROM calls GROUP BY 1 ORDER BY 1`,
  turns: `SELECT ${sums} FROM turns`,
  sessions: `SELECT ${sums} FROM sessions WHERE NOT archived`,
  tools: `SELECT count(*) AS calls, count_if(tools.outcome = 'failed') AS failed FROM tools JOIN turns USING (turnId)`,
  shape: 'SELECT count(DISTINCT machine) AS machines, max(typeof(timestamp)) AS time FROM calls',
};
const answers = JSON.parse(
  execFileSync(python, [path.join(import.meta.dirname, 'spark.py')], {
    cwd,
    env: {
      ...env,
      JAVA_HOME: process.env.JAVA_HOME,
      SPARK_LOCAL_IP: '127.0.0.1',
      SPARK_LOCAL_HOSTNAME: 'localhost',
      PYSPARK_PYTHON: python,
    },
    input: JSON.stringify(queries),
  }),
);

const figuresOf = (row) => [row.day, ...FIGURES.map((name) => row[name]), row.totalCost.toFixed(7)];
assert.equal(usage.totals.calls, (MACHINES * SESSIONS + 1) * TURNS * 2);
assert.deepEqual(answers.days.map(figuresOf), usage.rows.map(figuresOf));
for (const table of ['turns', 'sessions']) assert.deepEqual(answers[table].map(figuresOf), [figuresOf(usage.totals)]);
assert.deepEqual(answers.tools, [{ calls: tools.calls, failed: tools.failed }]);
assert.deepEqual(answers.shape, [{ machines: MACHINES, time: 'timestamp' }]);
console.log(
  `Spark ${answers.version} agrees with usage: ${usage.totals.calls} calls from ${MACHINES} machines, on each of ${usage.rows.length} days.`,
);
