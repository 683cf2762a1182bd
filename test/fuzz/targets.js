// What must hold for any input. Each target takes a random source and a scratch folder, and throws on a find.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { JsonLines } from '../../dist/src/render/json-lines.js';
import { unpackTables } from '../../dist/src/scan/tables/source-tables.js';
import { Indexer } from '../../dist/src/scan/indexer.js';
import { scanSource } from '../../dist/src/scan/scan-source.js';
import { OpenClawAdapter, eventSchema, groupTurns, listTurns, readEvents, tailEvents } from '../../dist/src/index.js';
import { readColdRecords } from '../../dist/src/apps/openclaw/database/cold-records.js';
import { DatabasePool } from '../../dist/src/sources/sqlite/database-pool.js';
import { groupCopies } from '../../dist/src/parts/copies.js';
import { creditCalls } from '../../dist/src/store/ownership/calls.js';
import { isDamage } from '../../dist/transforms/diagnostics.js';
import { toUtf8 } from '../../dist/transforms/input/to-utf8.js';
import { createParser } from '../../dist/transforms/pipeline.js';
import { createReader } from '../../dist/transforms/reader.js';
import { titleOf } from '../../dist/transforms/rules/session-facts.js';
import { isoTime } from '../../dist/transforms/rules/time.js';
import { isCall, primaryModel } from '../../dist/transforms/rules/usage.js';
import { coldRecords, compress } from '../support/database.js';
import { randomGeminiLog } from './gemini-logs.js';
import { randomOddLines } from './native-logs.js';
import { FORMS, mutate, randomBytes, randomChunks, randomEntries } from './transcripts.js';

async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

const eventsOf = async (chunks, parser = createParser()) => (await collect(parser.parse(toUtf8(chunks)))).flat();

const isCompressed = (events) => events.some(({ code }) => code === 'bad-compression');

/** What a session list needs, by way of the pipeline. */
function listFromEvents(events) {
  let [heartbeatCalls, isInHeartbeat] = [0, false];
  const sessions = [];
  for (const event of events) {
    if (event.type === 'message' && event.role === 'user' && !event.duplicate)
      isInHeartbeat = event.origin === 'heartbeat';
    const isOneCall = event.type === 'usage' ? event.call : event.role === 'assistant' && isCall(event.usage);
    if (isOneCall && isInHeartbeat && !event.duplicate) heartbeatCalls++;
    if (event.type !== 'summary') continue;
    const { sessionId, cwd, title, firstTimestamp, lastTimestamp, messages, primaryModel: model, models } = event;
    sessions.push([sessionId, cwd, title, firstTimestamp, lastTimestamp, messages, model, models, heartbeatCalls]);
    [heartbeatCalls, isInHeartbeat] = [0, false];
  }
  const damage = events.filter(({ type, code }) => type === 'diagnostic' && isDamage(code));
  return { sessions, damaged: damage.length, firstDamaged: damage[0]?.line };
}

/** The same, by way of the scanner. */
function listFromTables(tables) {
  const transcript = { app: {}, source: { kind: 'file' }, role: 'live' };
  const parts = groupCopies([{ transcript, tables }]).flat();
  const sessions = parts
    .sort((a, b) => tables.sessions.indexOf(a.session) - tables.sessions.indexOf(b.session))
    .map((part) => {
      const { facts, first, last, messages, lastModel } = part.session;
      const [sessionUsage] = creditCalls([[part]]);
      const heartbeatCalls = sessionUsage
        .runs()
        .reduce((sum, run) => sum + (run.isHeartbeat ? run.totals.calls : 0), 0);
      const [model, models] = [primaryModel(sessionUsage.models()) ?? lastModel, sessionUsage.models()];
      return [
        facts.id,
        facts.cwd,
        titleOf(facts),
        isoTime(first),
        isoTime(last),
        messages,
        model,
        models,
        heartbeatCalls,
      ];
    });
  return { sessions, damaged: tables.head.damage?.count ?? 0, firstDamaged: tables.head.damage?.line };
}

/** All that the tables say, without where reading it could begin. */
function contentOf(packed) {
  const { head, hashes, calls, tools, turns, names, notes } = unpackTables(packed);
  return { ...head, names, hashes, calls, tools, turns, ...notes, marks: [] };
}

function indexOf(pieces, scanning) {
  const indexer = new Indexer(undefined, undefined, scanning);
  for (const piece of pieces) indexer.write(piece);
  indexer.end();
  return indexer.pack();
}

/** The turns that a store gives for a file of one session are those of `groupTurns`. */
async function assertTurnsEqualStage(bytes, file) {
  const events = await eventsOf([bytes], createParser({ stages: [groupTurns] }));
  const [, ...others] = events.filter(({ type }) => type === 'summary');
  // The stage begins anew at a header that comes late.
  if (
    events[0]?.type !== 'session' ||
    others.length > 0 ||
    events.some((event) => event.copiedFrom ?? event.parentSession)
  )
    return;
  const { turns } = await listTurns({ dirs: [path.dirname(file)], cacheDir: false });
  const fields = [
    'number',
    'timestamp',
    'promptId',
    'prompt',
    'origin',
    'sender',
    'outcome',
    'error',
    'durationMs',
    'model',
  ];
  fields.push(
    'tools',
    'toolErrors',
    'repeated',
    'contextStart',
    'contextPeak',
    'compactions',
    'cacheMisses',
    'missedTokens',
  );
  const describe = (turn) => Object.fromEntries(fields.map((field) => [field, turn[field]]));
  const staged = events.filter(({ type }) => type === 'turn');
  assert.deepEqual(turns.sort((a, b) => a.number - b.number).map(describe), staged.map(describe));
}

/** Scanned lines give the tables that parsed ones do, and those the figures of the stages. */
export async function assertScannerEqualsPipeline(bytes, folder) {
  const file = path.join(folder, 'scanned', 'session.jsonl');
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, bytes);
  const packed = await scanSource({ source: { kind: 'file', path: file }, size: bytes.length }, new DatabasePool());
  assert.deepEqual(listFromTables(unpackTables(packed)), listFromEvents(await eventsOf([bytes])));
  const parsed = indexOf(await collect(toUtf8([bytes])), null);
  assert.deepEqual({ ...contentOf(packed), foreign: undefined }, { ...contentOf(parsed), foreign: undefined });
  await assertTurnsEqualStage(bytes, file);
}

function randomLog(random) {
  if (random.below(2) === 0) return randomBytes(random);
  return Buffer.from(
    randomOddLines(random)
      .map((line) => `${JSON.stringify(line)}\n`)
      .join(''),
  );
}

export const TARGETS = {
  /** Any chunking gives the same events, and they fit the published schema. */
  async framing(random) {
    const bytes = randomBytes(random);
    const events = await eventsOf([bytes]);
    for (const event of events) assert.deepEqual(eventSchema.parse(event), event);
    // How much zlib gives before a fault depends on how much it was fed.
    if (!isCompressed(events)) assert.deepEqual(await eventsOf(randomChunks(random, bytes)), events);
  },

  /** Damage to one line costs no other record. */
  async salvage(random) {
    const entries = randomEntries(random).map((entry, index) => ({
      ...entry,
      type: 'label',
      id: `e${index}`,
      traceSchema: undefined,
    }));
    const lines = entries.map((entry) => Buffer.from(`${JSON.stringify(entry)}\n`));
    const victim = random.below(lines.length);
    const damaged = mutate(random, lines[victim], 1 + random.below(3));
    // The start of a compressed or UTF-16 file rightly changes how what follows is read.
    if (/\x1f\x8b\x08|\xb5\x2f\xfd|\xff\xfe|\xfe\xff|^.?\0/s.test(damaged.toString('latin1'))) return; // oxlint-disable-line no-control-regex
    const ids = new Set((await eventsOf(lines.with(victim, damaged))).map(({ id }) => id));
    assert.deepEqual(
      entries.filter(({ id }, index) => index !== victim && !ids.has(id)),
      [],
    );
  },

  async scanner(random, folder) {
    const bytes = randomBytes(random);
    await assertScannerEqualsPipeline(bytes, folder);
    const pieces = await collect(toUtf8(randomChunks(random, bytes)));
    assert.deepEqual(contentOf(indexOf(pieces)), contentOf(indexOf(pieces, null)));
  },

  /** Claude Code's and Codex's logs, with odd values, fit the schema, scan as they read, and resume at any line. */
  async nativeLogs(random, folder) {
    const lines = randomOddLines(random).map((line) => Buffer.from(`${JSON.stringify(line)}\n`));
    const events = await eventsOf(lines);
    for (const event of events) assert.deepEqual(eventSchema.parse(event), event);
    await assertScannerEqualsPipeline(Buffer.concat(lines), folder);
    const resumed = [];
    const cut = random.below(lines.length);
    const first = createReader((event) => resumed.push(event));
    first.write(Buffer.concat(lines.slice(0, cut)));
    const second = createReader((event) => resumed.push(event), {}, {}, JSON.parse(JSON.stringify(first.state())));
    second.write(Buffer.concat(lines.slice(cut)));
    second.finish();
    assert.deepEqual(resumed, events);
  },

  /** A damaged document gives the same messages as a source as it does in the pipe, in any chunks. */
  async document(random, folder) {
    const text = String(randomGeminiLog(random, 0, 'document'));
    const at = random.below(text.length);
    const bytes = Buffer.from(
      random.pick([text, text.slice(0, at), text.slice(0, at) + text.slice(at + 1 + random.below(9))]),
    );
    const source = { kind: 'document', path: path.join(folder, 'document.json') };
    fs.writeFileSync(source.path, bytes);
    fs.utimesSync(source.path, 1, 1);
    const said = (events) => events.flatMap(({ id, blocks, usage }) => (blocks ? { id, blocks, usage } : []));
    assert.deepEqual(said(await collect(readEvents(source))), said(await eventsOf(randomChunks(random, bytes))));
  },

  /** The pipe gives the same events from scanned lines as from parsed ones, in any chunks. */
  async pipe(random) {
    const pieces = await collect(toUtf8(randomChunks(random, randomLog(random))));
    const [lines, written] = [new JsonLines(), []];
    for await (const batch of createParser({ lineNumbers: true }, { scanning: 'spans' }).parse(pieces)) {
      for (const event of batch) lines.add(event);
      written.push(...String(lines.take()).split('\n').slice(0, -1));
    }
    const events = (await collect(createParser({ lineNumbers: true }).parse(pieces))).flat();
    assert.deepEqual(
      written.map((line) => JSON.parse(line)),
      JSON.parse(JSON.stringify(events)),
    );
  },

  /** Resumed tables equal fresh ones, after any append, cut or rewrite. */
  async resume(random, folder) {
    const source = { kind: 'file', path: path.join(folder, 'resumed.jsonl') };
    const whole = Buffer.concat([randomLog(random), randomLog(random)]);
    let [earlier, length] = [undefined, 0];
    for (let change = 0; change < 6; change++) {
      length = random.below(5) === 0 ? random.below(length + 1) : length + random.below(whole.length / 2);
      if (random.below(2) === 0) length = whole.lastIndexOf('\n', length) + 1;
      if (random.below(8) === 0) whole[random.below(whole.length)] = 0x31;
      fs.writeFileSync(source.path, whole.subarray(0, length));
      const job = { source, size: fs.statSync(source.path).size };
      const resumed = await scanSource({ ...job, cursors: 'all', earlier }, new DatabasePool());
      assert.deepEqual(contentOf(resumed), contentOf(await scanSource(job, new DatabasePool())));
      earlier = unpackTables(resumed).canResume ? resumed : undefined;
    }
  },

  /** A checkpoint at any byte resumes exactly. A damaged one is refused with a clear error, or still works. */
  async checkpoint(random, folder) {
    const form = random.pick([FORMS.plain, FORMS.pretty, FORMS.huggedArray, FORMS.crlfWithBom]);
    const bytes = Buffer.concat(
      (await collect(toUtf8([mutate(random, Buffer.from(form(randomEntries(random))), random.below(3))]))).filter(
        (piece) => Buffer.isBuffer(piece),
      ),
    );
    const parse = async (parser, piece) => (await collect(parser.parse([piece]))).flat();
    const cut = random.below(bytes.length + 1);
    const first = createParser({ suspend: true });
    const before = await parse(first, bytes.subarray(0, cut));
    const stored = JSON.stringify(first.checkpoint());
    const after = await parse(createParser({ checkpoint: JSON.parse(stored) }), bytes.subarray(cut));
    assert.deepEqual([...before, ...after], await parse(createParser(), bytes));

    const file = path.join(folder, 'tailed.jsonl');
    fs.writeFileSync(file, bytes.subarray(0, cut));
    const tail = tailEvents(file);
    await collect(tail);
    fs.appendFileSync(file, bytes.subarray(cut));
    const resumers = [
      [stored, (checkpoint) => createParser({ checkpoint }).parse([bytes.subarray(cut)])],
      [JSON.stringify(tail.checkpoint()), (checkpoint) => tailEvents(file, { checkpoint })],
    ];
    for (const [text, resume] of resumers) {
      try {
        await collect(resume(JSON.parse(mutate(random, Buffer.from(text), 1).toString())));
      } catch (error) {
        assert.ok(error instanceof SyntaxError || /checkpoint/.test(error.message), error);
      }
    }
  },

  /** A damaged index never changes an answer. */
  async index(random, folder) {
    const [dirs, cacheDir] = [[path.join(folder, 'store')], path.join(folder, 'cache')];
    fs.mkdirSync(dirs[0], { recursive: true });
    fs.writeFileSync(path.join(dirs[0], `${random.below(4)}.jsonl`), randomBytes(random));
    const expected = await new OpenClawAdapter({ dirs, cacheDir: false }).sessions();
    assert.deepEqual(await new OpenClawAdapter({ dirs, cacheDir }).sessions(), expected);
    for (const name of fs.readdirSync(cacheDir)) {
      fs.writeFileSync(
        path.join(cacheDir, name),
        mutate(random, fs.readFileSync(path.join(cacheDir, name)), random.below(3)),
      );
    }
    assert.deepEqual(await new OpenClawAdapter({ dirs, cacheDir }).sessions(), expected);
  },

  /** A cold archive gives its transcript; a damaged one ends, and one cut short says so. */
  async cold(random) {
    const entries = randomEntries(random);
    const records = Buffer.from(coldRecords(entries));
    const archive = compress(records);
    const read = (bytes) => collect(readColdRecords(toUtf8(randomChunks(random, bytes))));
    assert.equal(Buffer.concat(await read(archive)).toString(), FORMS.plain(entries));
    const cutShort = await read(archive.subarray(0, 4 + random.below(archive.length - 4)));
    assert.ok(cutShort.some((piece) => !Buffer.isBuffer(piece)));
    for (const damaged of [mutate(random, archive, 1 + random.below(3)), compress(mutate(random, records, 3))]) {
      await collect(createParser().parse(await read(damaged)));
    }
  },
};
