import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import {
  listSessions,
  listTurns,
  readEvents,
  search,
  tailSessions,
  toolReport,
  usageReport,
} from '../../dist/src/index.js';
import { createRandom } from '../../bench/random.js';
import { createReader } from '../../dist/transforms/reader.js';
import { randomClaudeLog } from '../fuzz/claude-logs.js';
import { randomCodexLog } from '../fuzz/codex-logs.js';
import { randomCopilotLog } from '../fuzz/copilot-logs.js';
import { randomGeminiLog } from '../fuzz/gemini-logs.js';
import { randomOpenCodeLog } from '../fuzz/opencode-logs.js';
import { clawparse } from '../support/cli.ts';
import { conversation, header, jsonl, reply, user } from '../support/entries.ts';
import { ROOT, tempFolder } from '../support/files.ts';
import { ofType } from '../support/streams.ts';

const HOME = path.join(ROOT, 'fixtures/home');

async function collect(iterable) {
  const items = [];
  for await (const item of iterable) items.push(item);
  return items;
}

async function* streamOf(text) {
  yield text;
}

const piped = async (text) => JSON.parse(JSON.stringify(await collect(readEvents(streamOf(text)))));
const queryOf = (...dirs) => ({ dirs, cacheDir: false, archiveDir: false });
const tailOf = (...dirs) => collect(tailSessions(queryOf(...dirs)));
const summariesOf = (events) => ofType(events, 'summary').sort((a, b) => a.sessionId.localeCompare(b.sessionId));

/** Every report, without the places that it was read from. */
async function reportsOf(query) {
  const reports = {
    sessions: await listSessions(query),
    tools: await toolReport(query),
    turns: await listTurns(query),
    hits: await collect(search('the', query)),
  };
  for (const by of ['day', 'model', 'agent', 'app', 'session', 'kind', 'channel'])
    reports[by] = await usageReport({ ...query, by: [by] });
  const places = new Set(['source', 'searched', 'line', 'file', 'command']);
  return JSON.parse(JSON.stringify(reports, (key, value) => (places.has(key) ? undefined : value)));
}

/** As a tail that follows them all would give them: each session's in their order. */
function interleave(events, random) {
  const queues = [...new Set(events.map(({ sessionId }) => sessionId))].map((id) =>
    events.filter(({ sessionId }) => sessionId === id),
  );
  return events.map(() => random.pick(queues.filter(({ length }) => length > 0)).shift());
}

const tailed = await tailOf(HOME);
const mixed = interleave(tailed, createRandom(1));
const [third, half] = [Math.floor(mixed.length / 3), Math.floor(mixed.length / 2)];
const original = await reportsOf(queryOf(HOME));

describe('through --dir', () => {
  test.each([
    ['as printed', { 'events.jsonl': jsonl(tailed) }],
    ['interleaved', { 'events.jsonl': jsonl(mixed) }],
    ['compressed', { 'events.jsonl.gz': gzipSync(jsonl(mixed)) }],
    ['indented', { 'events.jsonl': mixed.map((event) => JSON.stringify(event, null, 2)).join('\n') }],
    ['overlapping in one file', { 'events.jsonl': jsonl([...mixed.slice(0, half), ...mixed.slice(third)]) }],
    ['twice', { 'a.jsonl': jsonl(tailed), 'b.jsonl': jsonl(mixed) }],
    [
      'resumed in further files',
      {
        'c.jsonl': jsonl(mixed.slice(0, third)),
        'b.jsonl': jsonl(mixed.slice(third, half)),
        'a.jsonl': jsonl(mixed.slice(half - 5)),
      },
    ],
  ])("a tail's events give every report of the store: %s", async (_name, files) => {
    expect(new Set(original.sessions.sessions.map(({ app }) => app)).size).toBe(3);
    expect(original.hits.length).toBeGreaterThan(0);
    expect(await reportsOf(queryOf(tempFolder(files)))).toEqual(original);
  });

  test.each([
    ['all of them', tailed],
    ['with no header', tailed.filter(({ type }) => type !== 'session')],
    ['with no app, as from the pipe', tailed.map((event) => ({ ...event, app: undefined, agent: undefined }))],
  ])('beside their logs, nothing counts twice: %s', async (_name, events) => {
    expect(await reportsOf(queryOf(tempFolder({ 'events.jsonl': jsonl(events) }), HOME))).toEqual(original);
  });

  test('the index follows a file as it grows, and as it becomes a transcript', async () => {
    const folder = tempFolder({ 'events.jsonl': jsonl(mixed.slice(0, half)) });
    const [file, query] = [path.join(folder, 'events.jsonl'), { ...queryOf(folder), cacheDir: tempFolder() }];
    expect((await usageReport(query)).totals.calls).toBeLessThan(original.day.totals.calls);
    fs.appendFileSync(file, jsonl(mixed.slice(half)));
    expect(await reportsOf(query)).toEqual(original);
    fs.writeFileSync(file, jsonl(conversation('plain')));
    expect((await listSessions(query)).sessions).toMatchObject([{ id: 'plain', source: { kind: 'file' } }]);
  });

  test('--app picks among the sessions of a file', async () => {
    const query = { ...queryOf(path.join(tempFolder({ 'events.jsonl': jsonl(mixed) }), 'events.jsonl')) };
    for (const app of ['openclaw', 'claude-code', 'codex']) {
      const expected = (await usageReport({ ...queryOf(HOME), app })).totals;
      expect((await usageReport({ ...query, app })).totals).toEqual(expected);
    }
  });

  test('a tail of events gives them to the same sessions', async () => {
    expect(await tailOf(tempFolder({ 'events.jsonl': jsonl(mixed) }))).toEqual(mixed);
  });

  test('a damaged line is reported, and costs no other', async () => {
    const text = `${jsonl(mixed.slice(0, half))}{"type":"message","sessionId":\n${jsonl(mixed.slice(half))}`;
    const { totals, problems } = await usageReport(queryOf(tempFolder({ 'events.jsonl': text })));
    expect(totals).toEqual(original.day.totals);
    expect(problems).toMatchObject([{ code: 'damaged', message: expect.stringContaining(`Line ${half + 1} `) }]);
  });
});

describe('through the pipe', () => {
  const samples = fs
    .readdirSync(path.join(ROOT, 'fixtures'), { recursive: true })
    .filter((name) => /\.(?:jsonl|ndjson)$/.test(name));

  test.each(samples)('reading the output again changes nothing: %s', async (name) => {
    const once = await piped(fs.readFileSync(path.join(ROOT, 'fixtures', name)));
    expect(await piped(jsonl(once))).toEqual(once);
  });

  test.each([randomClaudeLog, randomCodexLog, randomCopilotLog, randomGeminiLog, randomOpenCodeLog])(
    'random logs keep their figures: %o',
    async (randomLog) => {
      for (let seed = 1; seed <= 20; seed++) {
        const text = jsonl(randomLog(createRandom(seed), 0).lines);
        const once = await piped(text);
        expect(ofType(await piped(jsonl(once)), 'summary'), `seed ${seed}`).toEqual(ofType(once, 'summary'));
      }
    },
  );

  test('interleaved sessions have their own summaries, also across a checkpoint and an overlap', async () => {
    const tail = tailSessions(queryOf(HOME));
    await collect(tail);
    const events = [];
    const first = createReader((event) => events.push(event));
    first.write(Buffer.from(jsonl(mixed.slice(0, half))));
    const second = createReader((event) => events.push(event), {}, {}, JSON.parse(JSON.stringify(first.state())));
    second.write(Buffer.from(jsonl(mixed.slice(third))));
    second.finish();
    expect(summariesOf(events)).toEqual(summariesOf(tail.summaries()));
    expect(events.filter(({ type }) => type !== 'summary')).toEqual(mixed);
  });

  test('events and transcripts can follow each other', async () => {
    const [a, b, c] = ['a', 'b', 'c'].map((id) => jsonl([header(id), user(1, 'Hello'), reply(2, 'Hi')]));
    const { stdout } = clawparse([], { input: a + jsonl(await piped(b)) + c });
    const events = stdout.trim().split('\n').map(JSON.parse);
    expect(summariesOf(events)).toEqual(summariesOf(await piped(a + b + c)));
  });

  test('derived events are made again, not repeated', () => {
    const only = ['--only', 'session,message,tool_result,turn,summary'];
    const once = clawparse(only, { input: jsonl(conversation()) });
    expect(ofType(once.events(), 'turn')).toHaveLength(1);
    expect(clawparse(only, { input: once.stdout })).toMatchObject({ stdout: once.stdout, stderr: '', status: 0 });
  });

  test('summaries alone are named as such', () => {
    const input = clawparse(['--summary'], { input: jsonl(conversation()) }).stdout;
    expect(clawparse([], { input }).stderr).toContain("clawparse's summaries");
  });

  test('a field of the wrong kind reads as absent, and counts that are none are damage', async () => {
    const message = { type: 'message', sessionId: 's', role: 'assistant', blocks: [null], model: 7 };
    const events = await piped(jsonl([message, { ...message, usage: { input: 'many' } }]));
    expect(events[0]).toEqual({ ...message, model: undefined, blocks: [{ type: 'unknown', block: null }] });
    expect(events[1]).toMatchObject({ type: 'diagnostic', code: 'invalid-entry', line: 2 });
  });
});
