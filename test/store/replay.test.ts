// The index holds no text, so a report reads what it shows from the transcript again, and must find the same entry.
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { listTurns, registerFormat, toolReport } from '../../src/index.js';
import { at, call, header, jsonl, reply, result, user } from '../support/entries.js';
import { tempFolder } from '../support/files.js';

const queryOf = (content) => ({ dirs: [tempFolder({ 'a.jsonl': content })], cacheDir: false });

async function promptsOf(content) {
  const { turns, problems } = await listTurns(queryOf(content));
  expect(problems).toEqual([]);
  return turns.toSorted((a, b) => a.number - b.number).map(({ prompt }) => prompt);
}

const PROMPTS = ['Sow', 'Water', 'Weed', 'Pick'];

test('prompts with no time, on lines that only their header makes known', async () => {
  const item = (role, type, text) => ({ type: 'message', id: null, role, content: [{ type, text }] });
  const turns = PROMPTS.flatMap((words) => [
    { record_type: 'state' },
    item('user', 'input_text', words),
    { record_type: 'state' },
    item('assistant', 'output_text', 'Done.'),
  ]);
  expect(await promptsOf([{ id: 'old', timestamp: at(0), instructions: null }, ...turns])).toEqual(PROMPTS);
});

test('prompts with no time that share a line', async () => {
  const entries = [header(), ...PROMPTS.flatMap((words, n) => [user(n * 2 + 1, words), reply(n * 2 + 2, 'Done.')])];
  const line = JSON.stringify(entries, (key, value) => (key === 'timestamp' ? undefined : value));
  expect(await promptsOf(line)).toEqual(PROMPTS);
});

test('each failure of an array on one line has its own call and result, though they share an id', async () => {
  const entries = PROMPTS.flatMap((words, n) => [
    reply(n * 2 + 1, [call('c', 'exec', { command: words })]),
    result(n * 2 + 2, 'c', `Cannot ${words}`, { isError: true }),
  ]);
  const { errors, problems } = await toolReport({ ...queryOf(JSON.stringify([header(), ...entries])), errors: true });
  expect(errors.map(({ input, message }) => [input, message]).toReversed()).toEqual(
    PROMPTS.map((words) => [words, `Cannot ${words}`]),
  );
  expect(problems).toEqual([]);
});

test("a user's format is given the lines before the one that is wanted", async () => {
  registerFormat({
    name: 'minutes',
    recognizes: ({ minute }) => minute !== undefined,
    create(emit, speaker) {
      return {
        write({ minute, chair, said }) {
          const timestamp = at(minute);
          speaker = chair ?? speaker;
          if (chair) emit({ type: 'session', sessionId: 'm', timestamp });
          else
            emit({ type: 'message', role: 'user', timestamp, blocks: [{ type: 'text', text: `${speaker}: ${said}` }] });
        },
        state: () => speaker,
      };
    },
  });
  const lines = [
    { minute: 0, chair: 'Chair' },
    { minute: 1, said: 'Sow' },
    { minute: 2, said: 'Pick' },
  ];
  expect(await promptsOf(lines)).toEqual(['Chair: Sow', 'Chair: Pick']);
});

test('other callbacks run while the words of a long session are read', async () => {
  const LINES = 40;
  let decoded = 0;
  let decodedAtCallback;
  registerFormat({
    name: 'sermons',
    recognizes: ({ sermon }) => sermon !== undefined,
    create: (emit) => ({
      write({ sermon, words }) {
        // The scan decodes every line first.
        if (++decoded === LINES + 1) setImmediate(() => (decodedAtCallback = decoded));
        emit({ type: 'message', role: 'user', timestamp: at(sermon), blocks: [{ type: 'text', text: words }] });
      },
    }),
  });
  const lines = Array.from({ length: LINES }, (_, sermon) => ({ sermon, words: 'Amen. '.repeat(30_000) }));
  expect(await promptsOf(lines)).toHaveLength(LINES);
  expect(decodedAtCallback).toBeLessThan(LINES * 2);
});

test('prompts that follow compressed data which broke off in the middle of a line', async () => {
  const [before, after] = [
    [header(), user(1, 'Sow'), reply(2, 'Done. '.repeat(50))],
    [user(3, 'Weed'), user(4, 'Pick')],
  ];
  const damaged = gzipSync(jsonl(before).slice(0, -20));
  damaged[damaged.length - 6] ^= 1;
  const { turns } = await listTurns(queryOf(Buffer.concat([damaged, Buffer.from(`\n\n${jsonl(after)}`)])));
  expect(turns.map(({ prompt }) => prompt)).toEqual(['Pick', 'Weed', 'Sow']);
});

test.each([
  '{"command":"ls","command":"pwd"}',
  '{"command":"pwd","env":{"a":1,"b":{"c":2},"a":3}}',
  '{"command":"ls","env":{"command":1},"command":"pwd"}',
])('a call whose arguments repeat a key: %s', async (input) => {
  const entries = [
    header(),
    user(1, 'Go'),
    reply(2, [call('c', 'exec', 'INPUT')]),
    result(3, 'c', 'no', { isError: true }),
  ];
  for (const stored of [input, JSON.stringify(input)]) {
    const { errors, problems } = await toolReport({
      ...queryOf(jsonl(entries).replace('"INPUT"', stored)),
      errors: true,
    });
    expect([errors, problems]).toMatchObject([[{ input: 'pwd' }], []]);
  }
});
