import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  accumulateUsage,
  adaptSdk,
  createPipeline,
  decodeLines,
  eventSchema,
  extractHeader,
  linkTools,
  splitLines,
} from '../../transforms/index.js';
import { clawparse } from '../support/cli.js';
import { conversation, jsonl } from '../support/entries.js';
import { ROOT } from '../support/files.js';
import { ofType, parse, through } from '../support/streams.js';

const FOLDER = path.join(ROOT, 'fixtures/sdk');
const NAMES = fs.readdirSync(FOLDER).flatMap((file) => /^(.*)\.ndjson$/.exec(file)?.[1] ?? []);

const recording = (name) =>
  fs
    .readFileSync(path.join(FOLDER, `${name}.ndjson`), 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

const chain = () => [extractHeader(), linkTools(), accumulateUsage()];
const adapt = (messages, options = {}) => through(messages, adaptSdk(options), ...chain());
const repliesOf = (events) => ofType(events, 'message').filter(({ role }) => role === 'assistant');
const summarize = (events) =>
  events.flatMap(({ type, blocks, toolName }) => {
    if (type === 'tool_result') return `= ${toolName}`;
    return type === 'message' ? blocks.map((block) => block.text ?? block.name ?? block.type).join(' | ') : [];
  });

/** As an SDK from before it gave each turn's own figures. */
const withoutTurnFigures = (messages) =>
  messages.map((message) => ({ ...message, model_usage_since_last_result: undefined }));

/** The bill for this many times the server's first reply, at Sonnet's list prices. */
const bill = (times) => ({
  input: 40 * times,
  output: 9 * times,
  cacheRead: 500 * times,
  cacheWrite: 30 * times,
  cost: expect.closeTo((times * (40 * 3 + 9 * 15 + 500 * 0.3 + 30 * 3.75)) / 1e6, 9),
  unpricedCalls: 0,
});

describe('usage', () => {
  test.each([
    ['tools', 3, 1 + 2 + 3],
    ['tools-streamed', 3, 1 + 2 + 3],
    ['two-turns', 2, 1 + 2],
    ['resumed', 1, 1],
    ['fallback', 1, 1],
    ['compacted', 3, 1 + 2 + 3 + 4],
    ['subagent', 4, 1 + 2 + 3 + 4],
  ])('of %s is what the server billed', async (name, calls, times) => {
    for (const messages of [recording(name), withoutTurnFigures(recording(name))]) {
      expect(ofType(await adapt(messages), 'summary')).toMatchObject([{ usage: { calls, ...bill(times) } }]);
    }
  });

  test('of two processes of one session is counted once', async () => {
    const messages = [...recording('two-turns'), ...recording('resumed')];
    for (const stream of [messages, withoutTurnFigures(messages)]) {
      expect(ofType(await adapt(stream), 'summary')).toMatchObject([{ usage: { calls: 3, ...bill(1 + 2 + 1) } }]);
    }
  });

  test("of a reply has the real output count, where the stream gives one or it is the turn's only reply", async () => {
    const outputs = async (name) => repliesOf(await adapt(recording(name))).map(({ usage }) => usage.output);
    expect(await outputs('tools-streamed')).toEqual([9, 18, 27]);
    expect(await outputs('two-turns')).toEqual([9, 18]);
  });

  test.each(['claude-sonnet-4-5-20250929', 'gateway/large'])(
    'is not doubled when replies name the model %s',
    async (model) => {
      const renamed = recording('tools').map((line) =>
        line.type === 'assistant' ? { ...line, message: { ...line.message, model } } : line,
      );
      expect((await adapt(renamed)).at(-1).models).toMatchObject([{ model, calls: 3, ...bill(6) }]);
    },
  );

  test('counts replies that share their time and counts', async () => {
    const [init, reply] = recording('two-turns');
    const twin = { ...reply, message: { ...reply.message, id: 'msg_twin' } };
    expect((await adapt([init, reply, twin])).at(-1).usage.calls).toBe(2);
  });

  test('counts a reply once, even if something parts its blocks', async () => {
    const [init, reply] = recording('two-turns');
    const heartbeat = {
      type: 'tool_progress',
      session_id: init.session_id,
      heartbeat: true,
      parent_tool_use_id: 'toolu_1',
    };
    const events = await adapt([init, reply, heartbeat, reply]);
    expect(ofType(events, 'tool_progress')).toMatchObject([{ phase: 'update', toolUseId: 'toolu_1' }]);
    expect(events.at(-1)).toMatchObject({ messages: 2, usage: { calls: 1, input: 40 } });
  });
});

describe('messages', () => {
  test.each(['tools', 'tools-streamed'])('of %s are whole, with bare names, before their results', async (name) => {
    const events = await adapt(recording(name));
    expect(summarize(events)).toEqual([
      'thinking | Watering. | water | And testing. | soil__test',
      '= water',
      '= soil__test',
      'photo',
      '= photo',
      'All done.',
    ]);
    expect(repliesOf(events).map(({ stopReason }) => stopReason)).toEqual(['toolUse', 'toolUse', 'stop']);
    expect(ofType(events, 'tool_result')).toMatchObject([
      { linked: true, isError: false, callMessageId: repliesOf(events)[0].id },
      { linked: true, isError: true, blocks: [{ text: 'No probe' }] },
      { linked: true },
    ]);
    expect(events[0]).toMatchObject({ type: 'session', cwd: '/home/ada/garden', model: 'claude-sonnet-4-5' });
  });

  test('keep the data of an image only on request', async () => {
    const imageOf = async (options) => ofType(await adapt(recording('tools'), options), 'tool_result')[2].blocks[0];
    expect(await imageOf({})).toEqual({ type: 'image', mimeType: 'image/gif', size: 42 });
    expect((await imageOf({ imageData: true })).data).toMatch(/^R0lG/);
  });

  test('leave out a reply that was abandoned, whether or not the SDK marks it', async () => {
    const unmarked = recording('dropped').map((message) => ({ ...message, abandoned_blocks: undefined }));
    for (const events of [await adapt(recording('dropped')), await adapt(unmarked)]) {
      expect(summarize(events)).toEqual(['A whole reply.']);
      const deltas = ofType(events, 'delta').map(({ phase, text }) => text ?? `<${phase}>`);
      expect(deltas.join('')).toBe('<start>Half a<discard><start>A whole reply.<text_end>');
    }
  });

  test('keep a reply that was interrupted, or that the stream ends in', async () => {
    const messages = recording('interrupted');
    const cut = messages.slice(
      0,
      messages.findIndex(({ type }) => type === 'assistant'),
    );
    for (const stream of [messages, cut]) {
      const events = await adapt(stream);
      expect(repliesOf(events)).toMatchObject([{ stopReason: 'aborted', blocks: [{ text: 'Never ending' }] }]);
      expect(events.at(-1).title).toBeUndefined();
    }
  });

  test("give an API error as a failure, and not as the model's words", async () => {
    const events = await adapt(recording('refused'));
    const errorMessage = expect.stringContaining('No beans allowed');
    expect(repliesOf(events)).toMatchObject([{ blocks: [], stopReason: 'error', synthetic: true, errorMessage }]);
    expect(events.at(-1).usage.calls).toBe(0);
  });

  test('give a failure that only the result tells of', async () => {
    const failed = { type: 'result', subtype: 'error_during_execution', session_id: 's1', errors: ['No such session'] };
    expect(repliesOf(await adapt([failed]))).toMatchObject([{ sessionId: 's1', errorMessage: 'No such session' }]);
  });

  test('name the model that answered', async () => {
    const events = await adapt(recording('fallback'));
    expect(ofType(events, 'model_change')).toMatchObject([{ model: 'claude-sonnet-4-5' }]);
    expect(events.at(-1).primaryModel).toBe('claude-sonnet-4-5');
  });

  test('give a compaction with its summary, which is not a prompt', async () => {
    const events = await adapt(recording('compacted'));
    const summary = expect.stringContaining('We spoke of beans.');
    expect(ofType(events, 'compaction')).toMatchObject([{ summary, tokensBefore: expect.any(Number) }]);
    expect(summarize(events)).toEqual(['One.', 'Two.', 'Three.']);
  });

  test("of a sub-agent are marked, and are not the session's", async () => {
    const events = await adapt(recording('subagent'));
    expect(summarize(events)).toEqual([
      'Agent',
      'Water the beans.',
      'On it. | water',
      '= water',
      'Watered.',
      '= Agent',
      'It is done.',
    ]);
    const apart = events.filter(({ parentToolUseId, side }) => parentToolUseId === 'toolu_agent' && side);
    expect(summarize(apart)).toEqual(summarize(events).slice(1, 5));
    expect(events.at(-1).title).toBeUndefined();
  });

  test('of two sub-agents at once are not mixed', async () => {
    const block = (parent, text) => ({
      type: 'assistant',
      parent_tool_use_id: parent,
      message: { id: `msg_${parent}`, content: [{ type: 'text', text }] },
    });
    const events = await adapt([block('a', 'A1'), block('b', 'B1'), block('a', 'A2'), block('b', 'B2')]);
    expect(summarize(events)).toEqual(['A1 | A2', 'B1 | B2']);
  });
});

describe('as a stage', () => {
  test.each(NAMES)('%s gives the same valid events through every door', async (name) => {
    const messages = recording(name);
    const events = await adapt(messages);
    expect(messages).toEqual(recording(name));
    for (const event of events) expect(eventSchema.parse(event)).toEqual(event);
    expect(await parse(messages)).toEqual(events);
    expect(await through([jsonl(messages)], splitLines(), decodeLines(), adaptSdk(), ...chain())).toEqual(events);
  });

  test.each(NAMES)('%s carries on from a checkpoint after any line', async (name) => {
    const messages = recording(name);
    const whole = await parse(messages);
    for (let at = 0; at <= messages.length; at++) {
      const first = createPipeline({ suspend: true });
      const before = await through([Buffer.from(jsonl(messages.slice(0, at)))], first);
      const checkpoint = JSON.parse(JSON.stringify(first.checkpoint()));
      expect([...before, ...(await parse(messages.slice(at), { checkpoint }))]).toEqual(whole);
    }
  });

  test('has a checkpoint of its own', async () => {
    const messages = recording('tools');
    const first = adaptSdk({ suspend: true });
    const before = await through(messages.slice(0, 5), first);
    const after = await through(messages.slice(5), adaptSdk({ checkpoint: first.checkpoint() }));
    expect([...before, ...after]).toEqual(await through(messages, adaptSdk()));
  });

  test('passes on other events, and kinds that it does not know', async () => {
    const events = await parse(conversation());
    const novel = { type: 'system', subtype: 'weather', session_id: 's1' };
    expect(await through([...events, novel], adaptSdk())).toEqual([
      ...events,
      { type: 'unknown', kind: 'system', entry: novel },
    ]);
  });

  test('ends a session where the next begins, of either kind', async () => {
    const cutShort = recording('tools').slice(0, 5);
    const summaries = ofType(await parse([...cutShort, ...conversation(), ...recording('resumed')]), 'summary');
    expect(summaries.map(({ usage }) => usage.calls)).toEqual([1, 2, 1]);
  });

  test('gives valid events whatever a field holds', async () => {
    const streams = ['tools-streamed', 'compacted', 'subagent', 'refused', 'fallback'].map(recording);
    const holders = (value) =>
      value && typeof value === 'object' ? [value, ...Object.values(value).flatMap(holders)] : [];
    const damage = fc.array(fc.tuple(fc.nat(), fc.nat(), fc.jsonValue({ maxDepth: 1 })), {
      minLength: 10,
      maxLength: 40,
      size: 'max',
    });
    const property = fc.asyncProperty(fc.constantFrom(...streams), damage, async (stream, changes) => {
      const messages = structuredClone(stream);
      const all = holders(messages).slice(1);
      for (const [at, key, value] of changes) {
        const holder = all[at % all.length];
        holder[Object.keys(holder)[key % Object.keys(holder).length] ?? 0] = value;
      }
      const pipeline = createPipeline({ suspend: true });
      await through([Buffer.from(jsonl(messages))], pipeline);
      const rest = await parse([], { checkpoint: pipeline.checkpoint() });
      for (const event of [...(await parse(messages)), ...rest])
        expect(eventSchema.safeParse(event).error).toBeUndefined();
    });
    await fc.assert(property, { seed: 5, numRuns: 300 });
  });

  test('refuses text, and says what to do', async () => {
    await expect(through(['{}'], adaptSdk())).rejects.toThrow('Put splitLines() and decodeLines() before it');
  });
});

describe('the command line', () => {
  test('reads a stream like a transcript', () => {
    const { status, stdout } = clawparse(['--format', 'text'], { input: jsonl(recording('tools')) });
    expect(status).toBe(0);
    expect(stdout).toMatch(/▸ water[\s\S]*All done\.[\s\S]*3 tool calls · 1 failed/);
  });

  test("leaves Claude Code's own logs to their format", () => {
    const log = recording('two-turns').map(({ session_id, ...line }) => ({
      parentUuid: null,
      sessionId: session_id,
      ...line,
    }));
    const types = clawparse([], { input: jsonl(log) })
      .events()
      .map(({ type }) => type);
    expect(types).toContain('message');
    expect(types).not.toContain('run_progress');
  });
});

describe('messages that the SDK takes back', () => {
  const reply = (uuid, block, more = {}) => ({
    type: 'assistant',
    session_id: 's',
    uuid,
    message: { id: `msg_${uuid}`, model: 'claude-sonnet-5-6', content: [block], usage: { input_tokens: 5 } },
    ...more,
  });
  const words = (text) => ({ type: 'text', text });
  const streamed = (message, stop_reason) => {
    const event = (fields) => ({ type: 'stream_event', session_id: 's', event: fields });
    const end = [event({ type: 'message_delta', delta: { stop_reason } }), event({ type: 'message_stop' })];
    return [event({ type: 'message_start', message: { ...message.message, content: [] } }), message, ...end];
  };
  const user = (uuid, block, more) => ({ type: 'user', session_id: 's', uuid, message: { content: [block] }, ...more });
  const call = reply('a', { type: 'tool_use', id: 'c', name: 'dig', input: {} });
  const result = user('r', { type: 'tool_result', tool_use_id: 'c', content: 'Dug' });
  const kept = reply('b', words('Kept'), { supersedes: ['a', 'r'] });

  test.each([
    ['a reply and its result', [call, result, kept]],
    ['a refusal that is streamed', [...streamed(call, 'refusal'), result, ...streamed(kept, 'end_turn')]],
  ])('`supersedes` removes %s', async (_, messages) => {
    expect(summarize(await adapt(messages))).toEqual(['Kept']);
  });

  test('`retracted_message_uuids` removes a reply, and a fallback after a refusal names its model', async () => {
    const notice = { type: 'system', subtype: 'model_refusal_fallback', session_id: 's', fallback_model: 'other' };
    const refused = streamed(reply('a', words('Gone')), 'refusal');
    const events = await adapt([...refused, { ...notice, retracted_message_uuids: ['a'] }]);
    expect(summarize(events)).toEqual([]);
    expect(ofType(events, 'model_change')).toMatchObject([{ model: 'other' }]);
  });

  test('a checkpoint marks a reply that may be taken back by its released key, `isInDoubt`', async () => {
    const stage = adaptSdk().resume();
    for (const message of streamed(reply('a', words('No')), 'refusal')) stage.write(message);
    const checkpoint = stage.checkpoint();
    expect(JSON.stringify(checkpoint)).toContain('"isInDoubt":true');
    expect(summarize(await adapt(streamed(kept, 'end_turn'), { checkpoint }))).toEqual(['Kept']);
  });

  test('a refusal that is not taken back stays', async () => {
    const nudge = user('n', words('Go on'), { isSynthetic: true });
    expect(summarize(await adapt([...streamed(reply('a', words('No')), 'refusal'), nudge]))).toEqual(['No', 'Go on']);
  });
});
