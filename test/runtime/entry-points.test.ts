import fs from 'node:fs';
import { createSdkMcpServer, query, tool as sdkTool } from '@anthropic-ai/claude-agent-sdk';
import { describe, expect, onTestFinished, test } from 'vitest';
import {
  adaptCsdkEventToOpenClawCallbacks,
  isEmbeddedPiRunActive,
  queueEmbeddedPiMessage,
  startCsdkSession,
  subscribeCsdkSession,
} from '../../src/runtime/index.js';
import { chooseRuntime, resolveSettings } from '../../src/runtime/settings.js';
import { conversationOf, newSession, OFFLINE_ENV, play, recording, startApi, text, tool } from './support/host.js';
import { answer, KEY, say, serve, use } from './support/messages-api.js';

const SEND = { action: 'send', to: 'ada', message: 'The beans are watered' };
const SCRIPT = [say('Sending.', use('message', SEND)), say('Sent it.')];

describe('the facade', () => {
  test.each([
    [undefined, undefined, 'pi'],
    [undefined, '', 'pi'],
    [undefined, 'claude-sdk', 'csdk'],
    [undefined, ' CSDK ', 'csdk'],
    ['pi', 'claude-sdk', 'pi'],
    ['csdk', 'nonsense', 'csdk'],
  ])('with the runtime %j and CLAWCODE_RUNTIME %j runs %s', (runtime, CLAWCODE_RUNTIME, chosen) => {
    expect(chooseRuntime({ runtime, env: { CLAWCODE_RUNTIME } })).toBe(chosen);
  });

  test.each([
    [{ env: { CLAWCODE_RUNTIME: 'claude' }, runtime: undefined }, '"claude" in CLAWCODE_RUNTIME. Use: pi, csdk'],
    [{ prompt: ' ' }, 'The prompt is empty'],
    [{ sessionId: undefined }, 'needs a sessionId'],
    [{ workspaceDir: 'no-such-folder' }, 'is not a folder'],
    [{ timeoutMs: 0 }, 'timeoutMs must be above zero'],
    [{ thinkLevel: 'deep' }, 'Use: off, minimal'],
    [{ runtime: 'csdk', provider: 'openai' }, "runtime: 'pi'"],
    [{ provider: 'acme' }, 'Pi has no provider "acme"'],
    [{ tools: () => ({}) }, 'must be a list'],
    [{ tools: [tool('a'), tool('a')] }, 'Two tools are named "a"'],
    [{ tools: [{ name: 'a' }] }, 'no execute function'],
    [{ toolPolicy: { deny: ['group:shell'] } }, 'Unknown tool group'],
  ])('refuses %j before it writes anything', async (params, message) => {
    const session = newSession();
    await expect(play('pi', [], { ...session, ...params })).rejects.toThrow(message);
    expect(fs.readdirSync(session.workspaceDir)).toEqual([]);
    expect(isEmbeddedPiRunActive(session.sessionId)).toBe(false);
  });

  test("keeps Anthropic's key and server from other providers", () => {
    const env = { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: 'http://127.0.0.1:1' };
    expect(resolveSettings({ ...newSession(), env })).toMatchObject({ apiKey: KEY, baseUrl: env.ANTHROPIC_BASE_URL });
    expect(resolveSettings({ ...newSession(), env, provider: 'openai' })).toMatchObject({
      apiKey: undefined,
      baseUrl: undefined,
    });
  });

  test.each([
    ['pi', {}, 'Bearer of-the-process'],
    ['csdk', {}, 'Bearer of-the-process'],
    ['pi', { env: OFFLINE_ENV }, undefined],
    ['csdk', { env: OFFLINE_ENV }, undefined],
    ['pi', { provider: 'minimax', model: 'MiniMax-M2.7' }, undefined],
    ['pi', { env: OFFLINE_ENV, apiKey: 'sk-ant-oat-made-up' }, 'Bearer sk-ant-oat-made-up'],
  ])("sends the process's token only to Anthropic, and not past the host's env (%#)", async (runtime, params, sent) => {
    const tokens = new Set();
    const server = await serve((_, { headers }, response) => {
      tokens.add(headers.authorization);
      answer(response, 400, {});
    });
    process.env.ANTHROPIC_AUTH_TOKEN = 'of-the-process';
    onTestFinished(() => {
      delete process.env.ANTHROPIC_AUTH_TOKEN;
      server.close();
    });
    await play(runtime, [], { ...params, baseUrl: server.url });
    expect([...tokens]).toEqual([sent]);
  });

  test('builds no tools when they are disabled', async () => {
    const run = await play('pi', [say('Hi.')], { disableTools: true, tools: () => Promise.reject(new Error('Built')) });
    expect(run.requests[0].tools).toBeUndefined();
  });
});

describe('a host with its own loop', () => {
  test('gets the callbacks of the facade from a session, prompt after prompt', async () => {
    const { log: expected } = await play('pi', SCRIPT, { tools: [tool('message')], rawHooks: {} });
    const api = await startApi([...SCRIPT, say('Again.'), say('And that.')]);
    const params = { ...newSession(), apiKey: KEY, baseUrl: api.url, tools: [tool('message')] };
    const session = await startCsdkSession(params);
    const { log, callbacks } = recording();
    const subscription = subscribeCsdkSession({ session, ...callbacks });
    const { assistantTexts, toolMetas } = subscription;

    const running = session.prompt('Hello');
    await expect(session.prompt('Too soon')).rejects.toThrow('already running');
    await running;
    expect(log).toEqual(expected);
    expect([assistantTexts, toolMetas]).toEqual([
      ['Sending.', 'Sent it.'],
      [{ toolName: 'message', meta: 'send ada' }],
    ]);
    expect(subscription.getMessagingToolSentTexts()).toEqual([SEND.message]);
    expect(subscription.getUsageTotals()).toMatchObject({ input: 120, output: 27 });

    subscription.unsubscribe();
    const events = [];
    session.subscribe(
      (event) => events.push(event) && event.text === 'Again.' && queueEmbeddedPiMessage(params.sessionId, 'More'),
    );
    await session.prompt('Again');
    await session.dispose();
    expect(log).toEqual(expected);
    expect(conversationOf(api.requests[3])).toHaveLength(8);
    expect(events.at(-1)).toMatchObject({ type: 'summary', messages: 7 });
    await expect(session.prompt('Too late')).rejects.toThrow('disposed');
  });

  test('cannot start a second session on a file until the first is disposed', async () => {
    const params = { ...newSession(), timeoutMs: 2000 };
    const first = await startCsdkSession(params);
    await expect(startCsdkSession({ ...params, timeoutMs: 100 })).rejects.toThrow('Another run may be holding');
    await first.dispose();
    await (await startCsdkSession(params)).dispose();
  });

  test('gets the same callbacks from the messages of its own query()', async () => {
    const { log: expected } = await play('pi', SCRIPT, { tools: [tool('message')], rawHooks: {} });
    const api = await startApi(SCRIPT);
    const { log, callbacks } = recording();
    const handle = adaptCsdkEventToOpenClawCallbacks(callbacks);
    const openclaw = createSdkMcpServer({
      name: 'openclaw',
      tools: [sdkTool('message', 'Sends', {}, async () => text('done'))],
    });
    const options = {
      model: 'claude-sonnet-4-5',
      cwd: newSession().workspaceDir,
      env: { ...OFFLINE_ENV, ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: api.url },
      tools: [],
      settingSources: [],
      mcpServers: { openclaw },
      permissionMode: 'default',
      allowedTools: ['mcp__openclaw'],
      includePartialMessages: true,
    };
    for await (const message of query({ prompt: 'Hello', options })) handle(message);
    expect(log).toEqual(expected);
    expect(handle.getMessagingToolSentTargets()).toEqual([{ tool: 'message', provider: 'message', to: 'ada' }]);
    expect(handle.getUsageTotals()).toMatchObject({ input: 120, output: 27 });
  });
});
