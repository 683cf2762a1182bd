// Every app passes the one suite, and the suite finds what an app can get wrong.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { addRows, CopilotLog } from '../../bench/copilot-logs.js';
import { tokens, writeDatabase, writeFiles } from '../../bench/opencode-store.js';
import { createRandom } from '../../bench/random.js';
import { checkConformance } from '../../src/conformance/index.js';
import { registerApp, registerFormat } from '../../src/index.js';
import { randomClaudeLog } from '../fuzz/claude-logs.js';
import { randomCodexLog } from '../fuzz/codex-logs.js';
import { randomGeminiLog } from '../fuzz/gemini-logs.js';
import { randomOpenCodeSession } from '../fuzz/opencode-logs.js';
import { TestDatabase } from '../support/database.js';
import { at, conversation, jsonl, reply, user } from '../support/entries.js';
import { appendingWrites, ROOT, tempFolder, writeFile } from '../support/files.js';

const sample = (app) => path.join(ROOT, 'fixtures/home', app);

test('OpenClaw, in files and in rows', async () => {
  const change = (work) => (dir) => {
    const database = new TestDatabase(dir);
    work(database);
    database.close();
  };
  const writes = [
    ...appendingWrites('agents/main/sessions/file.jsonl', jsonl(conversation('file', 10))),
    change((database) => database.add('rows', conversation('rows', 20))),
    change((database) => database.append('rows', [user(24, 'And the peas?'), reply(25, 'Watered too.')])),
  ];
  const totals = await checkConformance({ app: 'openclaw', dir: sample('openclaw'), writes });
  expect(totals.calls).toBeGreaterThan(5);
});

test('Pi', async () => {
  const writes = appendingWrites('agent/sessions/--garden--/2026-03-01_s1.jsonl', jsonl(conversation()));
  expect(await checkConformance({ app: 'pi', writes })).toMatchObject({ calls: 2, totalTokens: 234 });
});

test('Claude Code', async () => {
  const log = randomClaudeLog(createRandom(2), 0);
  const writes = appendingWrites(`projects/-garden/${log.id}.jsonl`, String(log));
  const totals = await checkConformance({ app: 'claude-code', dir: sample('claude'), writes });
  expect(totals.calls).toBeGreaterThan(2);
});

test('Codex', async () => {
  const log = randomCodexLog(createRandom(2), 0);
  const writes = appendingWrites(`sessions/2026/03/01/rollout-2026-03-01T00-00-00-${log.id}.jsonl`, String(log));
  const totals = await checkConformance({ app: 'codex', dir: sample('codex'), writes });
  expect(totals.calls).toBeGreaterThan(1);
});

test.each([
  ['rows', (dir, change) => writeDatabase(path.join(dir, 'opencode.db'), [change])],
  ['files', (dir, change) => writeFiles(dir, [change])],
])('OpenCode, in %s', async (layout, write) => {
  const session = randomOpenCodeSession(createRandom(2), 0);
  session.prompt('And the peas?').answer('Watered too', tokens(5, 6));
  if (layout === 'rows') session.undo().prompt('No, the beans').answer('Watered', tokens(7, 8));
  const writes = session.changes.map((change) => (dir) => write(dir, change));
  expect((await checkConformance({ app: 'opencode', writes })).calls).toBeGreaterThan(2);
});

test('Gemini CLI, in lines and in a document that is rewritten and then resumed', async () => {
  const log = randomGeminiLog(createRandom(3), 0, 'history');
  const writes = appendingWrites(log.path, String(log));
  const old = randomGeminiLog(createRandom(4), 1, 'document');
  const rewrite = (text) => (dir) => writeFile(path.join(dir, old.path), text);
  const steps = [
    () => old.prompt('And the peas?'),
    () => old.reply('I will look.', [5, 1]),
    () => old.call([{ name: 'glob', output: 'peas.txt' }]),
    () => old.call([{ name: 'read_file', error: 'Locked' }]),
  ];
  for (const text of steps.map((step) => String(step()))) writes.push(rewrite(text.slice(0, -40)), rewrite(text));
  const resumed = old.migrate().prompt('Try again').reply('They are fine.', [6, 1]);
  writes.push(...appendingWrites(resumed.path, String(resumed)));
  expect((await checkConformance({ app: 'gemini', writes })).calls).toBeGreaterThan(6);
});

test.each(['1.0.60', '1.0.83', '1.0.102'])('Copilot CLI %s', async (release) => {
  const log = new CopilotLog('s1', { release }).prompt('Water the beans');
  log.reply('Looking now.', [10, 5, 100], [['t', 'bash', { command: 'ls' }]], { reasoningText: 'Which beds?' });
  log.result('t', 'beans and peas').reply('All watered.', [7, 3, 130]).shutdown();
  const rows = [...log.rows];
  // A row is written before its reply, or with a record just after that.
  const writes = log.lines.flatMap((line) => [
    (dir) => line.type === 'assistant.message' && addRows(dir, rows.splice(0, 1)),
    ...appendingWrites(log.path, jsonl([line])),
  ]);
  const dir = tempFolder({ 'session-state/notes.txt': '' });
  expect(await checkConformance({ app: 'copilot', dir, writes })).toMatchObject({ calls: 2, totalTokens: 255 });
});

const LINES = [0, 1, 2].map((n) => ({ flawed: `n${n}`, at: at(n), said: `Line number ${n}` }));

const messageOf = ({ flawed: id, at: timestamp, said }) =>
  new Date(timestamp).toISOString() === at(0)
    ? { type: 'session', sessionId: 'one', timestamp }
    : { type: 'message', id, role: 'user', timestamp, blocks: [{ type: 'text', text: said }] };

const FLAWS = {
  'does not fit the schema': { create: (emit) => ({ write: (line) => emit({ ...messageOf(line), mood: 'odd' }) }) },
  'reads otherwise from a checkpoint': {
    create(emit) {
      let count = 0;
      return { write: (line) => emit({ ...messageOf(line), model: `m${count++}` }) };
    },
  },
  'reads otherwise when it is scanned': {
    isLazy: true,
    fields: { flawed: 'id', at: 'time', said: 'text' },
    create: (emit) => ({ write: (line) => emit({ ...messageOf(line), side: typeof line.said === 'string' }) }),
  },
  'A search does not find': {
    storesPlainText: true,
    create: (emit) => ({ write: (line) => emit(messageOf({ ...line, said: 'Something else' })) }),
  },
  'A tail differs from a full read': {
    create: (emit) => ({
      write: (line) => emit({ ...messageOf(line), id: line.flawed === 'n2' ? 'n1' : line.flawed }),
    }),
  },
};

function registerFlawed(format, list) {
  registerFormat({ name: 'flawed', recognizes: ({ flawed }) => flawed !== undefined, ...format });
  registerApp({ id: 'flawed', name: 'Flawed', icon: '🐛', folders: () => [], recognizes: () => false, list });
}

test.each(Object.keys(FLAWS))('it finds a format of which: %s', async (fault) => {
  registerFlawed(FLAWS[fault], (root, listing) => listing.addFile(path.join(root, 'log'), { id: 'one' }));
  await expect(checkConformance({ app: 'flawed', dir: tempFolder({ log: LINES }) })).rejects.toThrow(fault);
});

test.each([
  ['The stored index differs', (file, listing) => listing.addSource({ kind: 'file', path: file }, stale(file))],
  [
    'Reading changed a file',
    (file, listing) => [listing.addFile(file, { id: 'one' }), fs.appendFileSync(`${file}.seen`, '.')],
  ],
])('it finds an app of which: %s', async (fault, list) => {
  const format = { create: (emit) => ({ write: (line) => emit(messageOf(line)) }) };
  registerFlawed(format, (root, listing) => list(path.join(root, 'log'), listing));
  const dir = tempFolder({ log: LINES.slice(0, 2) });
  const writes = [(copy) => fs.appendFileSync(path.join(copy, 'log'), jsonl(LINES.slice(2)))];
  await expect(checkConformance({ app: 'flawed', dir, writes })).rejects.toThrow(fault);
});

const stale = (file) => ({ id: 'one', stamp: 'the same', size: fs.statSync(file).size, time: 0 });
