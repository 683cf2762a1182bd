// From a prompt to a chat: the agent replies through its `message` tool, and the host delivers whatever is left.
import { describe, expect, onTestFinished, test } from 'vitest';
import { ofType } from '../support/streams.js';
import { play, RUNTIMES, text, tool } from './support/host.js';
import { answer, say, serve, use } from './support/messages-api.js';

const REPLY = 'The beans need water today.';

async function startBot() {
  const delivered = [];
  const api = await serve((body, request, response) => {
    if (request.url !== '/bot123:made-up/sendMessage')
      return answer(response, 404, { ok: false, description: 'Not Found' });
    if (body.chat_id !== '42') return answer(response, 400, { ok: false, description: 'Bad Request: chat not found' });
    return answer(response, 200, { ok: true, result: { message_id: delivered.push(body.text) } });
  });
  onTestFinished(() => api.close());
  async function send(chat_id, words) {
    const request = { method: 'POST', body: JSON.stringify({ chat_id, text: words }) };
    return (await fetch(`${api.url}/bot123:made-up/sendMessage`, request)).json();
  }
  return { delivered, send };
}

async function converse(runtime, target) {
  const bot = await startBot();
  const message = tool('message', async (params, { onUpdate }) => {
    onUpdate(text('Sending'));
    const sent = await bot.send(params.target, params.message);
    return sent.ok ? text('Sent', sent) : text(sent.description, { status: 'error' });
  });
  const script = [say(use('message', { action: 'send', channel: 'telegram', target, message: REPLY })), say(REPLY)];
  const run = await play(runtime, script, { tools: [message], messageChannel: 'telegram', verboseLevel: 'on' });
  for (const payload of run.result.payloads) await bot.send('42', payload.text);
  return { ...run, delivered: bot.delivered };
}

describe.each(RUNTIMES)('a Telegram bot on %s', (runtime) => {
  test('sends its reply once, with progress and a summary', async () => {
    const { delivered, result, calls, events } = await converse(runtime, '42');
    expect(delivered).toEqual([REPLY]);
    expect(calls('onBlockReply')).toEqual([]);
    expect(result).toMatchObject({
      payloads: [],
      toolNames: ['message'],
      didSendViaMessagingTool: true,
      messagingToolSentTexts: [REPLY],
      messagingToolSentTargets: [{ tool: 'message', provider: 'telegram', to: '42' }],
    });
    const phases = calls('onAgentEvent').flatMap(({ stream, data }) => (stream === 'tool' ? data.phase : []));
    expect(phases).toEqual(['start', 'update', 'result']);
    expect(calls('onToolResult')).toEqual([{ text: '🔧 message: send 42' }]);
    expect(ofType(events, 'tool_result')).toMatchObject([{ details: { result: { message_id: 1 } } }]);
    expect(events.at(-1)).toMatchObject({
      type: 'summary',
      toolCalls: 1,
      toolErrors: 0,
      usage: { calls: 2, output: 27 },
    });
  });

  test('leaves the reply to the host when the send fails', async () => {
    const { delivered, result } = await converse(runtime, '41');
    expect(delivered).toEqual([REPLY]);
    expect(result).toMatchObject({
      didSendViaMessagingTool: false,
      messagingToolSentTargets: [],
      payloads: [{ text: REPLY }],
    });
  });
});

test.each([
  ['a dry run, by its argument', { dryRun: true }, {}, false],
  ['a dry run, by its receipt', {}, { messageDelivery: { status: 'dryRun' } }, false],
  ['a send that was suppressed', {}, { messageDelivery: { status: 'suppressed' } }, false],
  ['a send that settled', {}, { messageDelivery: { status: 'settled' } }, true],
  [
    'a failure that sent a part',
    {},
    { status: 'error', messageDelivery: { status: 'settled', partialDelivery: true } },
    true,
  ],
])('%s (%j, %j) counts as sent: %s', async (_, input, details, isSent) => {
  const script = [say(use('message', { action: 'send', target: '42', message: REPLY, ...input })), say(REPLY)];
  const { result, texts } = await play('pi', script, { tools: [tool('message', () => text('Ok', details))] });
  expect([result.didSendViaMessagingTool, texts]).toEqual([isSent, isSent ? [] : [REPLY]]);
});
