// The same script on both real runtimes must look the same to the host, to the model and to a reader of the file.
import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { queueEmbeddedPiMessage, abortEmbeddedPiRun } from '../../src/runtime/index.js';
import { eventSchema } from '../../transforms/index.js';
import { parse } from '../support/streams.js';
import { bare, conversationOf, messagesOf, PIXEL, play, text, tool } from './support/host.js';
import { refuse, say, think, use } from './support/messages-api.js';

const LIVE = new Set(['delta', 'tool_progress', 'run_progress']);

/** What cannot be the same twice, and the price, which Pi puts on each reply and the SDK on the turn. */
const INCIDENTAL =
  /^(?:id|parentId|callMessageId|sessionId|cwd|workspaceDir|runtime|durationMs|costs?|totalCost|\w*[tT]imestamp)$/;

/** What today's Pi stores on a reply, and its old packages do not. */
const PI_EXTRAS = ['rawStopReason', 'thinkingLevel', 'cacheWrite1h'];

function comparable(value, ignored) {
  const isIgnored = (key, holder) => (INCIDENTAL.test(key) && !('name' in holder)) || ignored.includes(key);
  return JSON.parse(
    JSON.stringify(value, function (key, item) {
      return isIgnored(key, this) ? undefined : item;
    }),
  );
}

const weather = () =>
  tool(
    'weather',
    ({ city }, { onUpdate }) => {
      onUpdate(text('Looking…', { step: 1 }));
      return text(`Rain in ${city}`, { celsius: 11 });
    },
    { parameters: { type: 'object', properties: { city: { type: 'string' } }, required: ['city'] } },
  );

const abortAt = (matches) => (event, params) => matches(event) && abortEmbeddedPiRun(params.sessionId);

/** `differs` names the fields in which docs/runtime.md says that the runtimes differ. */
const SCENARIOS = {
  'thinking and two blocks of text': {
    script: [say(think('Be brief.'), 'Good morning to you.', 'And to the beans.')],
    params: () => ({ thinkLevel: 'low', reasoningLevel: 'stream' }),
    texts: ['Good morning to you.', 'And to the beans.'],
  },
  'a prompt with an image, context from a hook, and what the SDK would take for commands': {
    script: [say('A pixel.')],
    params: () => ({
      prompt: '/clear and look at @chat.jsonl',
      images: [PIXEL],
      systemPrompt: 'You tend a garden.',
      extraSystemPrompt: 'It is winter.',
      hooks: { before_agent_start: () => ({ prependContext: 'Ada grows beans.' }) },
    }),
    texts: ['A pixel.'],
  },
  'calls with text between them, slowly streamed': {
    script: [
      {
        ...say('Checking.', use('weather', { city: 'Oslo' }, 'a'), 'And:', use('weather', { city: 'Rome' }, 'b')),
        pauseMs: 60,
      },
      say('Rain in both.'),
    ],
    params: () => ({ tools: [weather()], verboseLevel: 'full' }),
    texts: ['Checking.', 'And:', 'Rain in both.'],
    // The SDK sends a reply back to the model with its text before its calls.
    differs: ['conversation'],
  },
  'an unknown tool, bad arguments, a throw, a failure and a block': {
    script: [
      say(
        use('nothing'),
        use('weather', { town: 'Oslo' }),
        use('throws'),
        use('fails'),
        use('bash', { command: 'rm x' }),
      ),
      say('Nothing worked.'),
    ],
    params: () => ({
      tools: [
        weather(),
        tool('throws', () => Promise.reject(new Error('No water'))),
        tool('fails', () => text('Slow', { status: 'timeout' })),
        tool('bash'),
      ],
      hooks: { before_tool_call: ({ toolName }) => ({ block: toolName === 'exec', blockReason: 'Not today' }) },
    }),
    texts: ['Nothing worked.'],
    // The SDK answers a call to an unknown tool in its own words.
    differs: ['conversation'],
  },
  'a reply that a tool has sent, in chunks at the end of the message': {
    script: [
      say(use('message', { action: 'send', channel: 'telegram', target: '@Ada', message: 'The beans are watered.' })),
      say('The beans are watered.'),
    ],
    params: () => ({
      tools: [tool('message')],
      blockReplyBreak: 'message_end',
      blockReplyChunking: { minChars: 10, maxChars: 100 },
    }),
    texts: [],
  },
  'a message queued during a tool': {
    script: [say(use('weather', { city: 'Oslo' })), say('Rain, and noted.')],
    params: () => ({
      tools: [tool('weather', () => new Promise((resolve) => setTimeout(resolve, 400, text('Rain'))))],
      onEvent: (event, { sessionId }) =>
        event.type === 'tool_progress' && event.phase === 'start' && queueEmbeddedPiMessage(sessionId, 'And hurry'),
    }),
    texts: ['Rain, and noted.'],
    // The SDK wraps such a message in a reminder.
    differs: ['conversation'],
  },
  'a message queued during the last reply': {
    script: [say('First.'), say('Second.')],
    params: () => ({
      onEvent: (event, { sessionId }) => event.text === 'First.' && queueEmbeddedPiMessage(sessionId, 'One more'),
    }),
    texts: ['First.', 'Second.'],
  },
  'a dated model that is gone': {
    script: ({ model }) =>
      model === 'claude-haiku-4-5' ? say('Here.') : refuse(404, `model: ${model}`, 'not_found_error'),
    params: () => ({ model: 'claude-haiku-4-5-20251001' }),
    texts: ['Here.'],
  },
  'a connection that drops in mid-reply': {
    script: [{ ...say('Half a'), breaks: 'drop' }, say('A whole reply.')],
    texts: ['A whole reply.'],
    // The SDK estimates the output of a reply that was cut.
    differs: ['error', 'output', 'total', 'totalTokens', 'costUsd'],
  },
  'an error of the API': {
    script: () => refuse(400, 'No beans allowed'),
    texts: [],
    differs: ['error', 'errorMessage', 'requestCount'],
  },
  'an abort during a reply': {
    script: [{ ...say('Never ending'), breaks: 'hang' }],
    params: () => ({ onEvent: abortAt((event) => event.text === 'ending') }),
    texts: ['Never ending'],
    differs: ['output', 'total', 'totalTokens', 'costUsd'],
  },
  'an abort during the first of two tools': {
    script: [say(use('wait', {}, 'a'), use('wait', {}, 'b')), say('Too late.')],
    params: () => ({
      tools: [
        tool('wait', (_, { signal, onUpdate }) => {
          onUpdate(text('Waiting'));
          return text(signal.aborted ? 'Stopped' : 'Not stopped');
        }),
      ],
      onEvent: abortAt((event) => event.phase === 'update'),
    }),
    texts: [],
  },
};

describe.each(Object.entries(SCENARIOS))('%s', (_, { script, params = () => ({}), texts, differs = [] }) => {
  test('is the same on both runtimes', async () => {
    const runs = [];
    for (const runtime of ['pi', 'csdk']) {
      runs.push(await play(runtime, script, { sessionKey: 'agent:main:main', agentId: 'main', ...params() }));
    }
    const [pi, csdk] = runs.map((run) =>
      comparable(
        {
          requestCount: run.requests.length,
          // The SDK puts its own lines before the host's system prompt.
          system: run.requests[0].system.at(-1).text,
          tools: (run.requests[0].tools ?? [])
            .map(({ name, description, input_schema }) => [bare(name), description, input_schema])
            .sort(),
          prompt: conversationOf(run.requests[0]),
          conversation: conversationOf(run.requests.at(-1)),
          events: run.events.filter(({ type }) => type !== 'usage'),
          callbacksAndHooks: run.log,
          result: run.result,
          transcript: messagesOf(run.entries),
        },
        [...differs, ...PI_EXTRAS],
      ),
    );
    expect(csdk).toEqual(pi);

    for (const run of runs) {
      expect(run.texts).toEqual(texts);
      expect(run.warnings).toEqual([]);
      for (const event of run.events) expect(eventSchema.parse(event)).toEqual(event);
      const stored = await parse(fs.readFileSync(run.params.sessionFile));
      expect(run.events.filter(({ type }) => !LIVE.has(type))).toEqual(stored);
      expect(stored.at(-1).usage).toMatchObject({ cost: run.result.meta.agentMeta.costUsd, unpricedCalls: 0 });
    }
  });
});
