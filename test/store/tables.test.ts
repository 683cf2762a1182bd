import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { checkReport, toolReport, usageReport } from '../../src/index.js';
import { SourceTables } from '../../src/scan/tables/source-tables.js';
import { Indexer } from '../../src/scan/indexer.js';
import { call, conversation, header, jsonl, reply, result } from '../support/entries.js';
import { tempFolder } from '../support/files.js';
import { stateFolder } from '../support/store.js';

async function store(files) {
  const [state, cacheDir] = [stateFolder(files), tempFolder()];
  await setTimeout(30);
  const query = { dirs: [state], cacheDir, bytesRead: 0, onProgress: (_, all) => (query.bytesRead = all) };
  return { query, fileOf: (name) => path.join(state, 'agents/main/sessions', name) };
}

test.each([toolReport, checkReport])('%o reads a transcript again only when it has changed', async (report) => {
  const { query, fileOf } = await store({
    'a.jsonl': conversation('a'),
    'b.jsonl': [header('b'), reply(9, [call('secret-id')])],
  });
  const first = await report(query);
  query.bytesRead = 0;
  expect([await report(query), query.bytesRead]).toEqual([first, 0]);

  fs.appendFileSync(fileOf('b.jsonl'), jsonl([result(10, 'secret-id')]));
  await setTimeout(30);
  const grown = await report(query);
  expect([grown, query.bytesRead]).toEqual([
    await report({ dirs: query.dirs, cacheDir: false }),
    fs.statSync(fileOf('b.jsonl')).size,
  ]);
  expect(grown).not.toEqual(first);
});

test('the sessions of a joined file share one read of each table', () => {
  const indexer = new Indexer();
  indexer.write(Buffer.from(jsonl(['a', 'b', 'c'].flatMap((id, at) => conversation(id, at * 10)))));
  indexer.end();
  const { head, body } = indexer.pack();
  let reads = 0;
  const bodies = { read: (start, end) => (reads++, body.subarray(start, end)) };
  const tables = new SourceTables(JSON.parse(head), new Uint32Array(body.buffer), 0, bodies, 0);
  const loaded = tables.sessions.flatMap(() => [tables.tools, tables.turns, tables.notes]);
  expect([loaded.length, reads]).toEqual([9, 3]);
});

test('a deleted transcript leaves no table behind, whichever report reads next', async () => {
  const { query, fileOf } = await store({
    'a.jsonl': conversation('a'),
    'b.jsonl': [header('b'), reply(9, [call('c', 'rare-tool')])],
  });
  const holding = () =>
    fs
      .readdirSync(query.cacheDir)
      .filter((name) => fs.readFileSync(path.join(query.cacheDir, name)).includes('rare-tool'));
  await toolReport(query);
  expect(holding()).toHaveLength(1);
  fs.rmSync(fileOf('b.jsonl'));
  await usageReport(query);
  expect(holding()).toEqual([]);
});

test('calls that are loaded late give the same days, and are never believed if damaged', async () => {
  const { query } = await store({ 'a.jsonl': [header('a'), reply(1, 'x'), reply(90_000, 'y')] });
  const days = async () =>
    (await usageReport({ ...query, isShortLived: true, timezone: 'UTC' })).rows.map(({ input }) => input);
  expect([await days(), await days()]).toEqual([
    [10, 10],
    [10, 10],
  ]);

  const index = path.join(
    query.cacheDir,
    fs.readdirSync(query.cacheDir).find((name) => name.endsWith('.bin')),
  );
  function damage() {
    const [bytes, { mtime }] = [fs.readFileSync(index), fs.statSync(index)];
    // The first call's time, and then its input.
    const at = bytes.indexOf(new Uint8Array(Float64Array.of(Date.parse(reply(1, 'x').timestamp), 10).buffer)) + 14;
    fs.writeFileSync(index, bytes.fill(0x41, at, at + 1));
    return mtime;
  }
  damage();
  expect(await days()).toEqual([10, 10]);
  // As a failing disk would, with no sign of a write.
  const mtime = damage();
  fs.utimesSync(index, mtime, mtime);
  await expect(days()).rejects.toThrow('damaged the index');
  expect(await days()).toEqual([10, 10]);
});
