// Keeping the tables on disk changes no answer. The limit holds for a whole process, so it has this file to itself.
import { expect, test } from 'vitest';
import { ClaudeLog, text } from '../../bench/native-logs.js';
import { toolReport, usageReport } from '../../src/index.js';
import { callMath } from '../../src/scan/call-math.js';
import { limitMemory } from '../../src/scan/tables/memory-limit.js';
import { call, header, reply, user } from '../support/entries.js';
import { tempFolder, writeFile } from '../support/files.js';
import { stateFolder } from '../support/store.js';

test('a first read, the index that it writes, and a change to that give what a plain read does', async () => {
  // Enough to fill the temporary file, and each overlaps the next.
  const logOf = (n) => [
    header(`s${n}`),
    user(1, 'Go'),
    ...Array.from({ length: 4000 }, (_, at) => reply(2 + n * 3000 + at, [call('c')])),
  ];
  const state = stateFolder(Object.fromEntries(Array.from({ length: 14 }, (_, n) => [`s${n}.jsonl`, logOf(n)])));
  const copy = (id, output) => new ClaudeLog(id).prompt('Look').reply('m1', [text('Dry.')], [10, output]).lines;
  const claude = tempFolder({ 'projects/-garden/a.jsonl': copy('a', 1), 'projects/-garden/b.jsonl': copy('b', 9) });
  const read = async (cacheDir) => {
    const query = { dirs: [state, claude], cacheDir };
    const { totals, rows } = await usageReport({ ...query, by: ['hour', 'session'] });
    return { totals, rows, tools: (await toolReport(query)).totals };
  };
  const expected = await read(false);
  expect(expected.totals.calls).toBe(13 * 3000 + 4000 + 1);

  let collections = 0;
  limitMemory(() => collections++);
  const cacheDir = tempFolder();
  expect(await read(cacheDir)).toEqual(expected);
  writeFile(`${state}/agents/main/sessions/s3.jsonl`, logOf(3));
  expect(await read(cacheDir)).toEqual(expected);
  expect(collections).toBeGreaterThan(0);
});

test('millions of hashes are searched in shares, and each repeat is found in its place', () => {
  const distinct = (from) => new Uint32Array(1_100_000).map((_, at) => Math.imul(from + at, 0x9e3779b1) << 1);
  const [a, b] = [distinct(1), distinct(2_000_000)];
  for (const at of [5, 700_000, 700_001]) b[at + 1] = a[at];
  a[9] = 0;
  expect(callMath().findSuspects([a, new Uint32Array(), b], (hashes) => hashes)).toEqual([
    [5, 9, 700_000, 700_001],
    [],
    [6, 700_001, 700_002],
  ]);
});
