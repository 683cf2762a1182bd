// A JSON document as a source, and a working directory that only the app knows, through a plugin.
import fs from 'node:fs';
import path from 'node:path';
import { Readable } from 'node:stream';
import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test, vi } from 'vitest';
import { checkConformance } from '../../src/conformance/index.js';
import {
  createAdapters,
  createPipeline,
  groupTurns,
  listSessions,
  readEvents,
  registerApp,
  registerFormat,
  tailSessions,
  usageReport,
} from '../../src/index.js';
import { almanacApp, almanacFormat } from '../support/almanac-plugin.js';
import { at } from '../support/entries.js';
import { tempFolder } from '../support/files.js';

registerApp(almanacApp);
registerFormat(almanacFormat);

const day = (n) => ({ day: `d${n}`, at: at(n), note: `Sow [row] {${n}} é`, tokens: 2 ** n, rain: [{ mm: n }] });
const almanac = (count, more = {}) => ({
  almanac: 'north',
  at: at(0),
  crops: ['peas'],
  days: Array.from({ length: count }, (_, n) => day(n + 1)),
  ...more,
});
const pretty = (value) => JSON.stringify(value, null, 2);
const queryOf = (dir) => ({ app: 'almanac', dirs: [dir], cacheDir: false as const });

async function collect(events) {
  const all: unknown[] = [];
  for await (const event of events) all.push(event);
  return all;
}

const summarize = (events) =>
  events.flatMap(({ type, id, code, line }) => (type === 'summary' ? [] : code ? `${code} ${line}` : id));

/** As a source, having checked that the pipe gives the same. */
async function read(bytes) {
  const file = path.join(tempFolder({}), 'north.json');
  fs.writeFileSync(file, bytes);
  fs.utimesSync(file, 1, 1);
  const given = summarize(await collect(readEvents({ kind: 'document', path: file })));
  expect(summarize(await collect(readEvents(Readable.from([Buffer.from(bytes)]))))).toEqual(given);
  return given;
}

const NAMED = almanac(3, { name: 'Spring' });

test.each([
  ['indented', pretty(NAMED)],
  ['with tabs and CRLF', JSON.stringify(NAMED, null, '\t').replaceAll('\n', '\r\n')],
  ['with a byte order mark and blank lines', `\ufeff${pretty(NAMED).replaceAll(',\n', ',\n\n')}\n`],
  ['in UTF-16', Buffer.from(`\ufeff${pretty(NAMED)}`, 'utf16le')],
  ['gzipped', gzipSync(pretty(NAMED))],
  ['on one line', JSON.stringify(NAMED)],
  ['with its list first', pretty({ days: [], ...(NAMED as object) })],
])('a document %s gives its header and entries', async (_name, bytes) => {
  expect((await read(bytes)).toSorted()).toEqual(['Spring', 'd1', 'd2', 'd3', 'north']);
});

test.each([
  ['an entry', (text) => text.replace('"tokens": 4,', '"tokens": 4'), ['north', 'd1', 'invalid-json 19', 'd3']],
  ["an entry's end", (text) => text.replace('    },\n', ''), ['north', 'invalid-json 8', 'd2', 'd3']],
  ['a line of NULs', (text) => text.replace('      "day": "d2",', '\0\0\0'), ['north', 'd1', 'invalid-json 19', 'd3']],
  ['the header', (text) => text.replace('"north",', '"north'), ['invalid-json 1', 'd1', 'd2', 'd3']],
  ['an end inside an entry', (text) => text.slice(0, text.indexOf('"d3"')), ['north', 'd1', 'd2', 'invalid-json 30']],
  [
    'an end between two',
    (text) => text.slice(0, text.lastIndexOf('\n    {')),
    ['north', 'd1', 'd2', 'invalid-json 29'],
  ],
])('damage to %s costs nothing else, and is reported on its line', async (_name, damage, expected) => {
  expect(await read(damage(pretty(almanac(3))))).toEqual(expected);
});

test('a one-line document that is cut after an entry keeps its entries', async () => {
  const dir = tempFolder({ 'north.json': JSON.stringify(almanac(2)).slice(0, -2) });
  expect(await usageReport(queryOf(dir))).toMatchObject({ totals: { input: 6 }, complete: false });
});

test('the pipe gives entries before the document has ended, and resumes from any byte', async () => {
  const bytes = Buffer.from(pretty(NAMED) + pretty({ ...almanac(1), almanac: 'south' }));
  const given: unknown[] = [];
  let checkpoint;
  for (let from = 0; from < bytes.length; from += 7) {
    const stage = createPipeline({ checkpoint, suspend: true });
    given.push(...summarize(await collect(Readable.from([bytes.subarray(from, from + 7)]).pipe(stage))));
    checkpoint = JSON.parse(JSON.stringify(stage.checkpoint()));
  }
  expect(given).toEqual(['north', 'd1', 'd2', 'd3', 'Spring', 'south', 'd1']);
});

test('entries that span the pieces of a large document are read', async () => {
  const days = Array.from({ length: 9 }, (_, n) => ({ ...day(n + 1), note: 'x'.repeat(300_000) }));
  const dir = tempFolder({ 'north.json': pretty({ ...almanac(0), days }) });
  expect(await usageReport(queryOf(dir))).toMatchObject({ totals: { calls: 9, input: 1022 }, complete: true });
});

test('a tail gives each entry once, and nothing for a half-written document', async () => {
  const dir = tempFolder({});
  const given: unknown[] = [];
  let checkpoint;
  const texts = [pretty(almanac(1)), pretty(almanac(2)), pretty(NAMED)];
  for (const text of texts.flatMap((whole) =>
    [0, 0.1, 0.5, 0.8, 1].map((part) => whole.slice(0, whole.length * part)),
  )) {
    fs.writeFileSync(path.join(dir, 'north.json'), text);
    fs.utimesSync(path.join(dir, 'north.json'), 1, 1);
    const tail = tailSessions({ ...queryOf(dir), checkpoint });
    given.push(...summarize(await collect(tail)));
    checkpoint = tail.checkpoint();
  }
  expect(given).toEqual(['north', 'd1', 'd2', 'd3', 'Spring']);
});

test('a read waits for a document that is being written', async () => {
  const text = pretty(almanac(3));
  const file = path.join(tempFolder({ 'north.json': text.slice(0, 200) }), 'north.json');
  const clock = vi.spyOn(Date, 'now').mockReturnValue(fs.statSync(file).mtimeMs);
  onTestFinished(() => clock.mockRestore());
  setTimeout(() => fs.writeFileSync(file, text), 30);
  expect(summarize(await collect(readEvents({ kind: 'document', path: file })))).toEqual(['north', 'd1', 'd2', 'd3']);
});

test('it passes the conformance suite', async () => {
  const writes = [1, 2, 3].map((n) => (dir) => fs.writeFileSync(path.join(dir, 'north.json'), pretty(almanac(n))));
  expect(await checkConformance({ app: 'almanac', writes })).toMatchObject({ calls: 3, input: 14 });
});

test("the app's cwd holds in lists, filters, groups, tails and the adapter", async () => {
  const south = { almanac: 'south', at: at(5), days: [day(6)] };
  const query = queryOf(tempFolder({ 'north.json': pretty(almanac(1)), 'south.json': pretty(south) }));
  const inSouth = { ...query, project: '/fields/south' };
  expect((await listSessions(inSouth)).sessions).toMatchObject([{ id: 'south', cwd: '/fields/south' }]);
  const { rows } = await usageReport({ ...query, by: ['project'] });
  expect(rows.map(({ project }) => project)).toEqual(expect.arrayContaining(['/fields/north', '/fields/south']));
  expect(await collect(tailSessions(inSouth))).toMatchObject([{ id: 'south' }, { id: 'd6', cwd: '/fields/south' }]);

  const adapter = createAdapters(query).find(({ id }) => id === 'almanac')!;
  expect([await adapter.detect('/fields/south'), await adapter.detect('/fields/west')]).toEqual([true, false]);
  expect(await adapter.messages('south')).toMatchObject([{ id: 'd6', cwd: '/fields/south' }]);
});

test('an app reads the start of a file in any encoding', async () => {
  const early = gzipSync(Buffer.from(`\ufeff${pretty({ by: 'post', ...almanac(1) })}`, 'utf16le'));
  const late = pretty({ ...almanac(3), almanac: 'south', by: 'post' });
  const query = queryOf(tempFolder({ 'north.json.gz': early, 'south.json': late }));
  expect((await listSessions({ ...query, channel: 'post' })).sessions).toMatchObject([{ id: 'north' }]);
});

test('a request with no tokens is unmetered, and a format can take wrappers off', async () => {
  const wrapped = { ...day(1), note: '<moon_context>full</moon_context>\nSow' };
  const dir = tempFolder({ 'north.json': pretty({ ...almanac(0), days: [wrapped, { day: 'd2', at: at(2) }] }) });
  const totals = { calls: 1, unmeteredCalls: 1 };
  expect(await usageReport(queryOf(dir))).toMatchObject({ totals, gaps: [{ code: 'unmetered', sessionId: 'north' }] });
  const events = await collect(readEvents(path.join(dir, 'north.json'), { stages: [groupTurns] }));
  expect(events).toContainEqual(expect.objectContaining({ id: 'd1', blocks: [{ type: 'text', text: 'Sow' }] }));
  expect(events.slice(-2)).toMatchObject([{ usage: totals }, { usage: totals }]);
});

test('an app says that a part of its store cannot be read', async () => {
  const query = queryOf(tempFolder({ 'north.json': pretty(almanac(1)), 'south.scroll': '' }));
  const problems = [{ code: 'unreadable', message: 'Cannot be read: it is rolled up.' }];
  expect(await usageReport(query)).toMatchObject({ complete: false, totals: { calls: 1 }, problems });
});
