// A row keeps its id, and no other row has it.
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { ClaudeLog, text, toolUse } from '../../bench/native-logs.js';
import { TestDatabase } from '../support/database.js';
import { at, call, conversation, header, jsonl, reply, USAGE, user } from '../support/entries.js';
import { tempFolder } from '../support/files.js';
import { RESET, stateFolder, TRIM } from '../support/store.js';
import { expectAgreement, ID_COLUMNS, tablesOf } from './support.js';

async function idsOf(dir, query = {}) {
  const tables = await tablesOf({ dirs: [dir], ...query });
  return Object.fromEntries(
    Object.entries(ID_COLUMNS).map(([table, id]) => [table, tables[table].map((row) => row[id])]),
  );
}

const LATER = [user(5, 'And the peas'), reply(6, [call('c2')])];
const LOG = [...conversation(), ...LATER];

test('the ids are those that users have stored', async () => {
  expect(await idsOf(stateFolder({ 's1.jsonl': conversation() }))).toMatchInlineSnapshot(`
    {
      "calls": [
        "5b07f93c8e245c1a4c4ff1473768b16d",
        "48695cc77c2a8d79c6b94f9440ab6f3f",
      ],
      "sessions": [
        "s1",
      ],
      "tools": [
        "7aff845a5e8b8ce1d6b9499a93e199f4",
      ],
      "turns": [
        "38dc288de5a33658f002e046a26b71aa",
      ],
    }
  `);
});

test.each([
  ['reset', () => stateFolder({ [`s1.jsonl${RESET}`]: LOG })],
  ['compressed', () => stateFolder({ 's1.jsonl.gz': gzipSync(jsonl(LOG)) })],
  ['copied to another folder', () => tempFolder({ 'renamed.jsonl': LOG })],
  ['trimmed', () => stateFolder({ 's1.jsonl': [header(), ...LATER], [`s1.jsonl${TRIM}`]: LOG })],
  [
    'migrated to a database',
    () => {
      const state = stateFolder();
      new TestDatabase(state).add('s1', LOG).close();
      return state;
    },
  ],
])('they are the same once the log is %s, and on another machine', async (_, change) => {
  const before = await idsOf(stateFolder({ 's1.jsonl': LOG }));
  const after = await idsOf(change(), { machine: 'shed' });
  for (const table of Object.keys(before)) expect(after[table].toSorted()).toEqual(before[table].toSorted());
});

test('they stay as the log grows, and under a filter', async () => {
  const whole = await idsOf(stateFolder({ 's1.jsonl': LOG }));
  const early = await idsOf(stateFolder({ 's1.jsonl': LOG.slice(0, 3) }));
  const late = await idsOf(stateFolder({ 's1.jsonl': LOG }), { since: new Date(at(5)) });
  for (const table of Object.keys(whole)) {
    expect(early[table]).toEqual([whole[table][0]]);
    expect(late[table]).toEqual([whole[table].at(-1)]);
  }
});

test("a call keeps its id when only a fork's copy of it is left", async () => {
  const fork = [header('fork', { timestamp: at(30), parentSession: 's1.jsonl' }), ...LOG.slice(1)];
  const { calls, tools } = await idsOf(stateFolder({ 's1.jsonl': LOG, 'fork.jsonl': fork }));
  expect(await idsOf(stateFolder({ 'fork.jsonl': fork }))).toMatchObject({ calls, tools });
});

test.each(['projects/-garden', 'backup'])(
  'a reply of Claude Code in %s keeps its ids when its last line gives it a later time and the real output',
  async (folder) => {
    const log = new ClaudeLog('s1').prompt('Look').block('m1', toolUse('a'), [10, 1]);
    const read = () => tablesOf({ dirs: [tempFolder({ [`${folder}/s1.jsonl`]: log.lines })] });
    const { calls, tools } = await read();
    log.block('m1', text('b'), [10, 40], 'tool_use');
    expect(calls[0].output).toBe(1);
    expect(await read()).toMatchObject({
      calls: [{ callId: calls[0].callId, output: 40 }],
      tools: [{ toolCallId: tools[0].toolCallId }],
    });
  },
);

test('calls with the same time and counts, and calls with no time, each have their own', async () => {
  const twin = (responseId) => reply(2, [call(responseId)], { responseId });
  const undated = (stored) => ({
    ...stored,
    timestamp: undefined,
    message: { ...stored.message, timestamp: undefined },
  });
  const timeless = [user(1, 'Go'), reply(2, [call('c')]), user(3, 'Go'), reply(4, [call('c')])].map(undated);
  const state = stateFolder({
    'a.jsonl': [header('a'), user(1, 'Go'), twin('r1'), twin('r2'), user(1, 'Stop')],
    'b.jsonl': [
      header('b'),
      user(1, 'Go'),
      twin('r3'),
      reply(2, 'More', { responseId: 'r3', usage: { ...USAGE, output: 6 } }),
    ],
    'c.jsonl': [header('c'), ...timeless],
    'd.jsonl': [header('d'), ...timeless],
  });
  const { calls, turns, tools } = await expectAgreement({ dirs: [state] });
  expect([calls.length, turns.length, tools.length]).toEqual([8, 7, 7]);
});
