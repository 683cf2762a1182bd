// The exports, as a real engine reads them.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { exportTable, usageReport } from '../../src/index.js';
import { cleanEnv } from '../support/cli.js';
import { at, conversation, header, reply, START, user } from '../support/entries.js';
import { ROOT, tempFolder } from '../support/files.js';
import { stateFolder } from '../support/store.js';
import { rowsOf } from './support.js';

const HOME = path.join(ROOT, 'fixtures/home');

function query(cwd, sql, setUp = '') {
  const options = {
    cwd,
    env: cleanEnv({ TZ: 'Asia/Tokyo' }),
    input: `${setUp} COPY (${sql}) TO 'answer.json' (FORMAT json, ARRAY);`,
    encoding: 'utf8',
  };
  const { stderr } = spawnSync('duckdb', ['-bail'], options);
  expect(stderr).toBe('');
  return JSON.parse(fs.readFileSync(path.join(cwd, 'answer.json'), 'utf8'));
}

const write = (table, out, options) => exportTable(table, { cacheDir: false, out, ...options });
const typesOf = (cwd, file) =>
  Object.fromEntries(query(cwd, `FROM (DESCRIBE FROM '${file}')`).map((row) => [row.column_name, row.column_type]));

const numbersOf = (types) => Object.entries(types).filter(([, type]) => type === 'DOUBLE' || type === 'BIGINT');

describe.skipIf(!process.env.CI && spawnSync('duckdb', ['--version']).status !== 0)('DuckDB (needs duckdb)', () => {
  test('counts what `usage` does, from machines that share a session and exports that overlap', async () => {
    const cwd = tempFolder();
    const fork = [header('fork', { timestamp: at(20) }), ...conversation().slice(1), reply(21, 'More')];
    const machines = {
      a: HOME,
      b: stateFolder({ 's1.jsonl': conversation() }),
      c: stateFolder({ 'fork.jsonl': fork }),
    };
    for (const [machine, dir] of Object.entries(machines)) {
      for (const run of [1, 2])
        await write('calls', path.join(cwd, `calls/${machine}-${run}.parquet`), {
          dirs: [dir],
          machine,
          estimate: true,
        });
    }
    const view =
      "CREATE VIEW calls AS SELECT DISTINCT ON (callId) * FROM 'calls/*.parquet' ORDER BY callId, output DESC;";
    const sql = `
      SELECT model, sum(calls)::INT AS calls, sum(output)::INT AS output, round(sum(totalCost), 10) AS totalCost
      FROM calls GROUP BY ALL ORDER BY totalCost DESC`;
    const { rows } = await usageReport({
      dirs: Object.values(machines),
      by: ['model'],
      estimate: true,
      cacheDir: false,
    });
    expect(query(cwd, sql, view)).toEqual(
      rows.map(({ model, calls, output, totalCost }) => ({ model, calls, output, totalCost })),
    );
  });

  test.each(['calls', 'turns', 'tools', 'sessions'])('reads the same %s in every format', async (table) => {
    const cwd = tempFolder();
    const odd = stateFolder({ 'odd.jsonl': [header('odd'), user(1, 'Sow "peas", 🌱 \ud83c now'), reply(2, 'No')] });
    const options = { dirs: [HOME, odd], estimate: true };
    for (const name of ['t.parquet', 't.csv', 't.jsonl']) await write(table, path.join(cwd, name), options);
    await write(table, path.join(cwd, 'empty.parquet'), { ...options, agent: 'nobody' });

    const types = typesOf(cwd, 't.parquet');
    expect(typesOf(cwd, 'empty.parquet')).toEqual(types);
    const times = Object.keys(types).filter((name) => types[name] === 'TIMESTAMP WITH TIME ZONE');
    expect(times).toEqual(table === 'sessions' ? ['createdAt', 'updatedAt'] : ['timestamp']);
    const inMilliseconds = (row) => ({
      ...row,
      ...Object.fromEntries(times.map((name) => [name, Date.parse(row[name])])),
    });
    const expected = (await rowsOf(table, options)).map(inMilliseconds);
    for (const file of ['t.parquet', 't.csv', 't.jsonl']) {
      const replaced = times.map((name) => `epoch_ms("${name}"::TIMESTAMPTZ) AS "${name}"`).join();
      expect(query(cwd, `SELECT * REPLACE (${replaced}) FROM '${file}'`)).toEqual(expected);
      expect(numbersOf(typesOf(cwd, file))).toEqual(numbersOf(types));
    }
  });

  test('reads a file of several row groups', async () => {
    const [cwd, calls] = [tempFolder(), 40_000];
    const log = [header(), user(1, 'Go'), ...Array.from({ length: calls }, (_, n) => reply(n + 2, 'On'))];
    await write('calls', path.join(cwd, 'calls.parquet'), { dirs: [stateFolder({ 's1.jsonl': log })] });
    const sql = `SELECT count(DISTINCT callId) AS ids, sum(cost) AS cost, epoch_ms(max(timestamp)) AS last,
      (SELECT num_row_groups > 1 FROM parquet_file_metadata('calls.parquet')) AS several FROM 'calls.parquet'`;
    expect(query(cwd, sql)).toEqual([{ ids: calls, cost: calls / 4, last: START + (calls + 1) * 1000, several: true }]);
  });
});
