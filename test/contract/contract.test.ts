// What programs and stored files rely on. A release may add to any of it, and take nothing away.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { expect, test } from 'vitest';
import * as z from 'zod';
import * as library from '../../src/index.js';
import { checkpointOf, stateIn } from '../../src/live/tail/checkpoint.js';
import * as transforms from '../../transforms/index.js';
import { clawparse } from '../support/cli.js';
import { TestDatabase } from '../support/database.js';
import { call, conversation, header, reply, result, user } from '../support/entries.js';
import { ROOT, tempFolder } from '../support/files.js';
import { namesOf } from '../support/live.js';
import { RESET, stateFolder } from '../support/store.js';
import { parse, STAGES, through } from '../support/streams.js';

const SESSION = fs.readFileSync(path.join(ROOT, 'fixtures/session.jsonl'));
const sample = (name) => fs.readFileSync(path.join(ROOT, 'fixtures/formats', name));
const pretty = (value) => `${JSON.stringify(value, null, 2)}\n`;

test('the exports', () => {
  expect(Object.keys(transforms).sort()).toEqual(
    [
      ...STAGES,
      'createPipeline',
      'defineStage',
      'detectAlerts',
      'eventSchema',
      'groupTurns',
      'redact',
      'registerFormat',
    ].sort(),
  );
  expect(
    Object.keys(library)
      .filter((name) => !(name in transforms))
      .sort(),
  ).toEqual([
    'OpenClawAdapter',
    'activityReport',
    'alertReport',
    'archive',
    'checkReport',
    'createAdapters',
    'detectAdapters',
    'explain',
    'exportOtlp',
    'exportTable',
    'forget',
    'limitsReport',
    'listSessions',
    'listTurns',
    'priceReport',
    'readEvents',
    'registerAdapter',
    'registerApp',
    'reviewReport',
    'search',
    'tailEvents',
    'tailSessions',
    'toolReport',
    'updatePrices',
    'usageReport',
  ]);
});

test('the published JSON Schema is that of the events', async () => {
  // As input, so that it allows the fields of later releases.
  const schema = z.toJSONSchema(transforms.eventSchema, { io: 'input' });
  await expect(pretty({ title: 'A clawparse event', ...schema })).toMatchFileSnapshot(
    path.join(ROOT, 'docs/events.schema.json'),
  );
});

const COMMANDS = {
  show: ['show', 'chat'],
  sessions: ['sessions'],
  usage: ['usage', '--by', 'day,session,model'],
  search: ['search', 'tomatoes'],
  tools: ['tools', '--errors'],
  check: ['check'],
  tail: ['tail', '--once', '--from-start', '--kind', 'cron'],
};

function store() {
  const failure = result(3, 'c', 'No such bed', { details: { exitCode: 2 } });
  const job = [
    header('job'),
    user(1, '[cron:7 nightly] Go'),
    reply(2, [call('c'), call('d')], { usage: { input: 9 } }),
    failure,
  ];
  const index = { 'agent:main:main': { sessionId: 'chat', lastChannel: 'telegram' } };
  const chat = SESSION.toString().replace(/7c1e4b52[^"]*/, 'chat');
  return stateFolder({ 'chat.jsonl': chat, [`job.jsonl${RESET}`]: job, 'sessions.json': JSON.stringify(index) });
}

test.each(Object.entries(COMMANDS))('the JSON of %s', async (name, args) => {
  const state = store();
  const { stdout } = clawparse([...args, '--json', '--dir', state]);
  const portable = stdout.replaceAll(JSON.stringify(state).slice(1, -1), 'STATE').replaceAll('\\\\', '/');
  await expect(portable).toMatchFileSnapshot(path.join(ROOT, 'fixtures/outputs', `${name}.txt`));
});

test("no command changes a byte of OpenClaw's data", () => {
  const state = store();
  const database = new TestDatabase(state)
    .add('cold', conversation('cold', 10))
    .freeze('cold', conversation('cold', 10), 'file');
  database.archive('gone', conversation('gone', 20)).close();
  new TestDatabase(state, { agent: 'running' }).add('logged', conversation('logged', 30));
  // `-shm` is SQLite's shared memory, in which every reader takes its locks. A reader may also leave an empty log.
  const files = () =>
    fs
      .readdirSync(state, { recursive: true })
      .filter((name) => !name.endsWith('-shm') && fs.statSync(path.join(state, name)).isFile())
      .filter((name) => !name.endsWith('-wal') || fs.statSync(path.join(state, name)).size > 0);
  const hashes = () =>
    files().map((name) => [
      name,
      createHash('sha256')
        .update(fs.readFileSync(path.join(state, name)))
        .digest('hex'),
    ]);
  const before = hashes();
  for (const args of Object.values(COMMANDS)) expect(clawparse([...args, '--dir', state]).stdout).not.toBe('');
  expect(hashes()).toEqual(before);
});

// The samples were taken 1,100 bytes into fixtures/session.jsonl: inside a line, with a tool call open.
test.each([
  ['pipeline-1.json', ['createPipeline']],
  ['stages-1.json', STAGES],
  ['pipeline-2.json', ['createPipeline']],
  ['stages-2.json', STAGES],
])('the checkpoints in %s resume', async (name, stages) => {
  const checkpoints = JSON.parse(sample(name).toString());
  const streams = stages.map((stage, at) => ({ ...transforms })[stage]({ checkpoint: checkpoints[at] }));
  expect(await through([SESSION.subarray(1100)], ...streams)).toStrictEqual((await parse(SESSION)).slice(3));
});

test.each([1, 2])('a state file of format %i resumes, even on another machine', (format) => {
  const state = path.join(tempFolder({ 'tail.json': sample(`tail-state-${format}.json`) }), 'tail.json');
  const events = clawparse(['tail', '--once', '--state', state, '--dir', stateFolder({ 's.jsonl': SESSION })]).events();
  expect(namesOf(events)).toEqual(['3fa1fa05', '3fa20d5c']);
  expect(events[0].linked).toBe(true);
});

test('an index of another format is never believed, though all else about it is right', async () => {
  const [state, cache] = [store(), tempFolder()];
  const titles = () => clawparse(['sessions', '--dir', state], { env: { CLAWPARSE_CACHE_DIR: cache } }).stdout;
  await setTimeout(30);
  expect(titles()).toContain('tomatoes');
  const file = path.join(
    cache,
    fs.readdirSync(cache).find((name) => name.endsWith('.bin')),
  );
  const fields = fs.readFileSync(file, 'latin1').slice(0, 128).trim().split(' ');
  const body = Buffer.from(fs.readFileSync(file, 'latin1').slice(128).replaceAll('tomatoes', 'potatoes'), 'latin1');
  const checked = body.subarray(0, Number(fields.at(-3)) + Number(fields.at(-2)));
  function forge(version) {
    const firstLine = `${fields
      .with(1, version)
      .with(-1, `${crc32(checked)}`)
      .join(' ')
      .padEnd(127)}\n`;
    fs.writeFileSync(file, Buffer.concat([Buffer.from(firstLine), body]));
  }
  forge(fields[1]);
  expect(titles()).toContain('potatoes');
  forge('1');
  expect(titles()).toContain('tomatoes');
});

// The sample was taken after the first three entries of each session, by a tail that began at their end or their start.
test.each(['skimmed', 'read'])('a state of format 1 for rows and namesakes resumes, when they were %s', (how) => {
  const state = path.join(tempFolder({ 'tail.json': sample(`tail-state-1-${how}.json`) }), 'tail.json');
  const folder = stateFolder({ 'a.jsonl': conversation('twin'), 'b.jsonl': conversation('twin', 11) });
  new TestDatabase(folder).add('rows', conversation('rows', 21));
  const events = clawparse(['tail', '--once', '--state', state, '--dir', folder]).events();
  expect(namesOf(events).sort()).toEqual(['e13', 'e14', 'e23', 'e24', 'e3', 'e4']);
  expect(events.find(({ id }) => id === 'e23').linked).toBe(true);
});

// The stages have not seen such a source, so a tail that lost the mark would not link a result to a call before it.
test('a source of which only ids were read keeps its released key, `isSkimmed`, through formats 1 and 2', () => {
  const migrated = checkpointOf(stateIn(JSON.parse(sample('tail-state-1-skimmed.json').toString()))!);
  const marked = { state: { sources: [{ isSkimmed: true }, { isSkimmed: true }, { isSkimmed: true }] } };
  expect(migrated).toMatchObject({ version: 2, ...marked });
  expect(checkpointOf(stateIn(migrated)!)).toMatchObject(marked);
});

test('a checkpoint of format 1 resumes in the middle of an SDK reply', async () => {
  const lines = fs.readFileSync(path.join(ROOT, 'fixtures/sdk/tools-streamed.ndjson'));
  const { cut, given, checkpoint } = JSON.parse(sample('pipeline-1-sdk.json').toString());
  expect(checkpoint.state.sdk.replies.drafts).toHaveLength(1);
  expect(await parse(lines.subarray(cut), { checkpoint })).toStrictEqual((await parse(lines)).slice(given));
});
