// The callbacks are made from events alone, so these tests need no runtime.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { adaptCsdkEventToOpenClawCallbacks } from '../../src/runtime/index.js';
import { splitIntoChunks } from '../../src/runtime/replies/chunks.js';
import { recording } from './support/host.js';

const delta = (phase, text) => ({ type: 'delta', phase, text });
const message = (texts, fields = {}) => ({
  type: 'message',
  role: 'assistant',
  stopReason: 'stop',
  blocks: texts.map((text) => (typeof text === 'string' ? { type: 'text', text } : text)),
  ...fields,
});

/** Each block is a list of deltas. */
const streamed = (...blocks) => [
  delta('start'),
  ...blocks.flatMap((pieces) => [...pieces.map((piece) => delta('text', piece)), delta('text_end')]),
  message(blocks.map((pieces) => pieces.join(''))),
];

const toolCall = (toolName, input, outcome = {}) => [
  { type: 'tool_progress', phase: 'start', toolUseId: 'c1', toolName, input },
  { type: 'tool_progress', phase: 'end', toolUseId: 'c1', toolName, isError: false, blocks: [], ...outcome },
];

function feed(events, options = {}) {
  const { log, calls, callbacks } = recording(options);
  const handle = adaptCsdkEventToOpenClawCallbacks({ ...options, ...callbacks });
  for (const event of events) handle(event);
  const texts = (name) => calls(name).map(({ text }) => text);
  return { log, calls, texts, report: handle };
}

describe('replies', () => {
  test("come in Pi's order, with the whole text so far", () => {
    const run = (phase) => ({ type: 'run_progress', phase });
    expect(feed([run('start'), ...streamed(['Good ', 'day']), run('end')]).log).toEqual([
      ['onAgentEvent', { stream: 'lifecycle', data: { phase: 'start' } }],
      ['onAssistantMessageStart'],
      ['onAgentEvent', { stream: 'assistant', data: { text: 'Good', delta: 'Good' } }],
      ['onPartialReply', { text: 'Good' }],
      ['onAgentEvent', { stream: 'assistant', data: { text: 'Good day', delta: ' day' } }],
      ['onPartialReply', { text: 'Good day' }],
      ['onBlockReply', { text: 'Good day' }],
      ['onAgentEvent', { stream: 'lifecycle', data: { phase: 'end' } }],
    ]);
  });

  test('that were not streamed give one assistant event', () => {
    expect(feed([message(['One', 'Two'])]).log).toEqual([
      ['onAssistantMessageStart'],
      ['onAgentEvent', { stream: 'assistant', data: { text: 'One\nTwo', delta: 'One\nTwo' } }],
      ['onBlockReply', { text: 'One' }],
      ['onBlockReply', { text: 'Two' }],
    ]);
  });

  test('wait for the end of the message on request', () => {
    expect(feed(streamed(['One'], ['Two']), { blockReplyBreak: 'message_end' }).texts('onBlockReply')).toEqual([
      'One\nTwo',
    ]);
  });

  test.each([
    ['<think>Hm</think><final>Yes</final>', { text: 'Yes' }],
    ['Use `<think>` or `[[reply_to_current]]`', { text: 'Use `<think>` or `[[reply_to_current]]`' }],
    ['[[reply_to_current]] Yes', { text: 'Yes', replyToTag: true, replyToCurrent: true }],
    ['Yes [[reply_to: 42]] [[audio_as_voice]]', { text: 'Yes', replyToTag: true, replyToId: '42', audioAsVoice: true }],
    ['See\nMEDIA: https://example.com/a.png\nthis', { text: 'See\nthis', mediaUrls: ['https://example.com/a.png'] }],
    ['MEDIA: ./a.png', { text: '', mediaUrls: ['./a.png'] }],
    ['MEDIA: a word for the press', { text: 'MEDIA: a word for the press' }],
    ['NO', { text: 'NO' }],
    ['NO_REPLY', undefined],
  ])('%j is delivered as %j, a character at a time', (written, payload) => {
    const { calls, texts } = feed(streamed(written.split('')));
    expect(calls('onBlockReply')).toEqual(payload ? [payload] : []);
    expect(texts('onPartialReply').at(-1)).toBe(payload?.text);
    for (const partial of texts('onPartialReply')) expect(payload.text.startsWith(partial)).toBe(true);
  });

  test('give their reasoning only on request', () => {
    const native = [message([{ type: 'thinking', thinking: 'Dry week' }, 'Water'])];
    expect(feed(native).log.flat()).not.toContainEqual(expect.objectContaining({ text: 'Dry week' }));
    expect(feed(native, { reasoningLevel: 'stream' }).calls('onReasoningStream')).toEqual([{ text: 'Dry week' }]);
    expect(feed(native, { reasoningLevel: 'on' }).calls('onBlockReply')).toEqual([
      { text: 'Water' },
      { text: 'Dry week', isReasoning: true },
    ]);
  });

  test('stream tagged reasoning live, even across blocks', () => {
    const { texts } = feed(streamed(['<think>Dry', ' week'], [' again</think>Water']), { reasoningLevel: 'stream' });
    expect(texts('onReasoningStream').slice(0, 3)).toEqual(['Dry', 'Dry week', 'Dry week again']);
    expect(texts('onBlockReply')).toEqual(['Water']);
  });

  test('that are abandoned leave nothing behind, and no block is delivered twice', () => {
    const abandoned = [...streamed(['Hello'], ['Half']).slice(0, -2), delta('discard')];
    const { texts, report } = feed([...abandoned, ...streamed(['Hello'], ['Whole'])]);
    expect(texts('onBlockReply')).toEqual(['Hello', 'Whole']);
    expect(texts('onPartialReply').at(-1)).toBe('HelloWhole');
    expect(report.assistantTexts).toEqual(['Hello', 'Whole']);
  });

  test('go on when a callback throws or rejects', async () => {
    const warnings = [];
    const { texts } = feed(streamed(['Yes']), {
      onPartialReply: () => Promise.reject(new Error('Chat is down')),
      onAssistantMessageStart: () => JSON.parse('{'),
      onWarning: (warning) => warnings.push(warning),
    });
    expect(texts('onBlockReply')).toEqual(['Yes']);
    await expect
      .poll(() => warnings)
      .toEqual([expect.stringMatching(/^onAssistantMessageStart failed/), 'onPartialReply failed: Chat is down']);
  });
});

describe('chunks', () => {
  test('are delivered while the reply streams', () => {
    const events = streamed(['Hi.\n\nFirst part.\n\n', 'Second part.']).slice(0, 2);
    expect(feed(events, { blockReplyChunking: { minChars: 8, maxChars: 40 } }).texts('onBlockReply')).toEqual([
      'Hi.\n\nFirst part.',
    ]);
  });

  test('close and reopen a code fence that they must cut', () => {
    const chunks = splitIntoChunks('```js\none();\ntwo();\nthree();\n```', { minChars: 1, maxChars: 24 }, true);
    expect(chunks).toEqual(['```js\none();\ntwo();\n```', '```js\nthree();\n```']);
  });

  test('stay within their size, lose no word, and do not depend on the deltas', () => {
    const pieces = fc.array(fc.constantFrom('bean', ' ', '. ', '\n', '\n\n', '🌱', '\n```\n'), {
      maxLength: 60,
      size: 'max',
    });
    const chunking = fc.record({
      minChars: fc.integer({ min: 0, max: 30 }),
      maxChars: fc.integer({ min: 12, max: 40 }),
      breakPreference: fc.constantFrom('paragraph', 'newline', 'sentence'),
    });
    const letters = (text) => text.replace(/[\s`]/g, '');
    const property = fc.property(pieces, chunking, (deltas, blockReplyChunking) => {
      const chunks = feed(streamed(deltas), { blockReplyChunking }).texts('onBlockReply');
      expect(chunks).toEqual(feed(streamed([deltas.join('')]), { blockReplyChunking }).texts('onBlockReply'));
      expect(letters(chunks.join(''))).toBe(letters(deltas.join('')));
      expect(chunks.filter((chunk) => chunk.length > blockReplyChunking.maxChars || !chunk.isWellFormed())).toEqual([]);
    });
    fc.assert(property, { seed: 5, numRuns: 300 });
  });
});

describe('tools', () => {
  const call = toolCall('bash', { command: 'ls\n-l' }, { blocks: [{ type: 'text', text: 'beans.txt' }] });

  test('flush the replies, and are reported under their OpenClaw names', () => {
    expect(feed(call, { verboseLevel: 'full' }).log).toEqual([
      ['onBlockReplyFlush'],
      ['onAgentEvent', { stream: 'tool', data: { phase: 'start', name: 'exec', toolCallId: 'c1' } }],
      ['onToolResult', { text: '🔧 exec: ls -l' }],
      [
        'onAgentEvent',
        { stream: 'tool', data: { phase: 'result', name: 'exec', toolCallId: 'c1', meta: 'ls -l', isError: false } },
      ],
      ['onToolResult', { text: '🔧 exec: ls -l\nbeans.txt' }],
    ]);
  });

  test.each([
    [{}, 0],
    [{ verboseLevel: 'on' }, 1],
    [{ verboseLevel: 'full', shouldEmitToolResult: () => false }, 1],
    [{ shouldEmitToolResult: () => true, shouldEmitToolOutput: () => true }, 2],
  ])('with %j are shown %i times', (options, times) => {
    expect(feed(call, options).calls('onToolResult')).toHaveLength(times);
  });
});

describe('a send', () => {
  const SENT = 'The beans are watered';
  const send = { action: ' send ', channel: 'Telegram', accountId: 'bot-2', target: ' @Ada ', message: SENT };
  const sent = (events) => {
    const { report } = feed(events);
    return [report.didSendViaMessagingTool(), report.getMessagingToolSentTexts(), report.getMessagingToolSentTargets()];
  };

  test.each([
    ['message', send, [SENT], [{ tool: 'message', provider: 'telegram', accountId: 'bot-2', to: '@ada' }]],
    [
      'message',
      { action: 'thread-reply', to: 7, content: SENT },
      [SENT],
      [{ tool: 'message', provider: 'message', to: '7' }],
    ],
    [
      'message',
      { action: 'send', provider: 'slack', to: 'c', media: 'a.png' },
      [],
      [{ tool: 'message', provider: 'slack', to: 'c' }],
    ],
    ['message', { ...send, action: 'react' }, [], []],
    ['sessions_send', { sessionKey: 'other', message: SENT }, [SENT], []],
    [
      'discord',
      { action: 'threadReply', channelId: '9', content: SENT },
      [SENT],
      [{ tool: 'discord', provider: 'discord', to: 'channel:9' }],
    ],
    ['slack', { action: 'sendMessage', content: SENT }, [], []],
    ['write', { content: SENT }, [], []],
  ])('by %s with %j is recorded', (name, input, texts, targets) => {
    expect(sent(toolCall(name, input))).toEqual([texts.length > 0, texts, targets]);
  });

  test.each([
    ['has not ended', toolCall('message', send).slice(0, 1)],
    ['failed', toolCall('message', send, { isError: true })],
    ['was refused by the channel', toolCall('message', send, { details: { ok: false } })],
    ['awaits approval', toolCall('message', send, { details: { status: 'approval-pending' } })],
  ])('that %s is not', (_, events) => {
    expect(sent(events)).toEqual([false, [], []]);
  });

  test('is one of the latest 200', () => {
    const [, texts, targets] = sent(
      Array.from({ length: 201 }, (_, n) => toolCall('message', { ...send, message: `${n}` })).flat(),
    );
    expect([texts.length, targets.length, texts[0]]).toEqual([200, 200, '1']);
  });

  test.each([
    ['the  BEANS are watered 🌱', false],
    [`I told her: ${SENT}.`, false],
    ['beans are watered', false],
    ['The beans', true],
    ['The peas are watered', true],
  ])('and then the reply %j: delivered is %s', (reply, isDelivered) => {
    const { texts, report } = feed([...toolCall('message', send), ...streamed([reply])]);
    expect([texts('onBlockReply'), report.assistantTexts]).toEqual(isDelivered ? [[reply], [reply]] : [[], []]);
  });
});
