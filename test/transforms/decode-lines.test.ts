import split2 from 'split2';
import { describe, expect, test } from 'vitest';
import { decodeLines, eventSchema } from '../../transforms/index.js';
import { at, call, entry, header, jsonl, message, reply, result, user } from '../support/entries.js';
import { through } from '../support/streams.js';

const decode = (entries, options = {}) =>
  through(
    entries.map((record) => JSON.stringify(record)),
    decodeLines(options),
  );
const decodeOne = async (record, options = {}) => (await decode([record], options))[0];
const usageOf = async (usage) => (await decodeOne(reply(1, 'x', { usage }))).usage;

test('a reply keeps its thinking, and its tool call becomes tool_use', async () => {
  const thinking = { type: 'thinking', thinking: 'Hmm.', thinkingSignature: 'c2ln' };
  expect(await decodeOne(reply(2, [thinking, call('c1')], { stopReason: 'toolUse' }))).toStrictEqual({
    type: 'message',
    id: 'e2',
    parentId: 'e1',
    timestamp: at(2),
    messageTimestamp: at(2),
    role: 'assistant',
    blocks: [
      { type: 'thinking', thinking: 'Hmm.', signature: 'c2ln' },
      { type: 'tool_use', id: 'c1', name: 'exec', input: { command: 'ls' } },
    ],
    provider: 'acme',
    model: 'acme-large',
    stopReason: 'toolUse',
    usage: { input: 10, output: 5, cacheRead: 100, cacheWrite: 2, totalTokens: 117, cost: 0.25 },
  });
});

test.each([
  [
    { type: 'session', id: 'old', modelId: 'm', branchedFrom: 'a.jsonl' },
    { version: 1, model: 'm', parentSession: 'a.jsonl' },
  ],
  [header('new', { version: 4 }), { type: 'session', sessionId: 'new', version: 4, cwd: '/home/ada/garden' }],
  [entry(1, 'model_change', { provider: 'p', modelId: 'm' }), { type: 'model_change', provider: 'p', model: 'm' }],
  [entry(1, 'thinking_level_change', { thinkingLevel: 'high' }), { thinkingLevel: 'high' }],
  [
    entry(1, 'compaction', { summary: 's', tokensBefore: 9, firstKeptEntryIndex: 2 }),
    { tokensBefore: 9, firstKeptEntryIndex: 2 },
  ],
  [entry(1, 'branch_summary', { fromId: 'a', summary: 's' }), { type: 'branch_summary', fromId: 'a' }],
  [entry(1, 'custom', { customType: 'k', data: [1] }), { type: 'custom', customType: 'k', data: [1] }],
  [
    entry(1, 'custom_message', { content: 'hi', display: true }),
    { blocks: [{ type: 'text', text: 'hi' }], display: true },
  ],
  [entry(1, 'label', { targetId: 'a', label: 'here' }), { targetId: 'a', label: 'here' }],
  [entry(1, 'session_info', { name: 'Beans' }), { name: 'Beans' }],
  [entry(1, 'reset', { reason: 'idle' }), { type: 'reset', reason: 'idle' }],
  [entry(1, 'leaf', { targetId: null, appendMode: 'side' }), { type: 'leaf', targetId: null, side: true }],
  [entry(1, 'novel', { a: 1 }), { type: 'unknown', kind: 'novel', entry: entry(1, 'novel', { a: 1 }) }],
  [message(1, 'hookMessage', { customType: 'k', content: 'x' }), { role: 'custom', customType: 'k' }],
  [
    message(1, 'bashExecution', { command: 'ls', output: 'a', exitCode: 0 }),
    { command: 'ls', blocks: [{ text: 'a' }] },
  ],
  [message(1, 'compactionSummary', { summary: 's' }), { role: 'compactionSummary', blocks: [{ text: 's' }] }],
  [message(1, 'user', { content: 'plain' }), { blocks: [{ type: 'text', text: 'plain' }] }],
  [reply(1, 'x', { provider: 'openclaw' }), { synthetic: true }],
  [reply(1, [{ type: 'video' }]), { blocks: [{ type: 'unknown', block: { type: 'video' } }] }],
  [reply(1, [{ type: 'toolCall', id: 'c', name: 'n', partialJson: '{"a":' }]), { blocks: [{ input: '{"a":' }] }],
  [reply(1, [call('c', 'n', '{"a":1}')]), { blocks: [{ input: { a: 1 } }] }],
  [result(1, 'c', 'x', { details: { diff: '+a' } }), { type: 'tool_result', toolUseId: 'c', details: { diff: '+a' } }],
  [
    { ...message(1, 'assistant'), model: 'outer', usage: { input: 3 } },
    { model: 'outer', usage: { input: 3 } },
  ],
])('decodes %j', async (record, expected) => {
  const event = await decodeOne(record);
  expect(event).toMatchObject(expected);
  expect(eventSchema.parse(event)).toStrictEqual(event);
});

describe('usage', () => {
  const counts = { input: 7, output: 3, cacheRead: 20, cacheWrite: 0, totalTokens: 30 };

  test.each([
    { inputTokens: 7, outputTokens: 3, cache_read: 20 },
    { input_tokens: 7, output_tokens: 3, cache_read_input_tokens: 20, total_tokens: 999 },
    { promptTokens: 27, completionTokens: 3, cached: 20 },
    { prompt_tokens: 27, completion_tokens: 3, prompt_tokens_details: { cached_tokens: 20 } },
    { input_tokens: 27, output_tokens: 3, input_tokens_details: { cached_tokens: 20 } },
    { input: 7, output: 3, cacheRead: 20, cacheWrite: -5, reasoningTokens: 2 },
    { input: '7', output: '3.0', cacheRead: '2e1', cacheWrite: 'none' },
  ])('%j', async (usage) => {
    expect(await usageOf(usage)).toStrictEqual(counts);
  });

  test.each([
    [0.5, 0.5],
    [{ total: 0.5 }, 0.5],
    [{ total: 0 }, undefined],
    [{ total: 0, totalOrigin: 'provider-billed' }, 0],
    [{ total: -1, totalOrigin: 'provider-billed' }, undefined],
    [{ total: '0.5' }, 0.5],
    ['free', undefined],
  ])('a cost of %j is %j', async (cost, expected) => {
    expect((await usageOf({ input: 1, cost })).cost).toBe(expected);
  });
});

test.each([
  [{ isError: true }, true],
  [{ details: { status: 'timeout' } }, true],
  [{ details: { status: 'completed', exitCode: 3 } }, true],
  [{ details: { status: 'running', exitCode: null } }, false],
])('a result with %j has failed: %j', async (fields, hasFailed) => {
  expect((await decodeOne(result(1, 'c', 'x', fields))).isError).toBe(hasFailed);
});

test('images have a type and size, and data only on request', async () => {
  const data = Buffer.from('seven b').toString('base64');
  const media = [{ kind: 'image', url: 'media://a.png', contentType: 'image/png', sizeBytes: 70 }, { kind: 'audio' }];
  const picture = message(1, 'user', {
    content: [{ type: 'image', mimeType: 'image/gif', data }],
    __openclaw: { media },
  });
  expect((await decodeOne(picture)).blocks).toStrictEqual([
    { type: 'image', mimeType: 'image/gif', size: 7 },
    { type: 'image', mimeType: 'image/png', size: 70, path: 'media://a.png' },
  ]);
  expect((await decodeOne(picture, { imageData: true })).blocks[0].data).toBe(data);
});

test('odd optional fields never cost the entry', async () => {
  const odd = {
    ...reply(1, 'kept', { model: 5, usage: 'none', stopReason: [], timestamp: 'soon' }),
    id: {},
    timestamp: 1e99,
  };
  expect(await decodeOne(odd)).toStrictEqual({
    type: 'message',
    parentId: null,
    role: 'assistant',
    provider: 'acme',
    blocks: [{ type: 'text', text: 'kept' }],
  });
});

test.each([1772323200000, 1772323200, '2026-03-01T01:00:00+01:00', '2026-03-01 00:00:00'])(
  '%j is a time',
  async (timestamp) => {
    expect((await decodeOne({ type: 'reset', timestamp })).timestamp).toBe(at(0));
  },
);

test("a user's own split2 can feed it, and diagnostics have their lines", async () => {
  const trace = { traceSchema: 'openclaw-trajectory', type: 'x' };
  const text = `${jsonl([user(1, 'a')])}\nundefined\n${jsonl([message(2, null), trace, trace, user(3, 'b'), trace])}`;
  const events = await through([text], split2(), decodeLines({ file: 'a.jsonl' }));
  expect(events.map(({ code, line, id }) => id ?? `${code} ${line}`)).toEqual([
    'e1',
    'invalid-json 3',
    'invalid-entry 4',
    'trajectory-skipped 5',
    'e3',
    'trajectory-skipped 8',
  ]);
  expect(events[1].file).toBe('a.jsonl');
});
