import { describe, expect, test } from 'vitest';
import { conversationOf, messagesOf, newSession, play, RUNTIMES, text, tool } from './support/host.js';
import { say, use } from './support/messages-api.js';

const SCRIPT = [say(use('water', { litres: 2 })), say('Done.')];

describe.each(RUNTIMES)('hooks on %s', (runtime) => {
  test("have OpenClaw's signatures and order", async () => {
    const session = newSession();
    await play(runtime, [say('Hi.')], session);
    const origin = { agentId: 'main', sessionKey: 'agent:main:main' };
    const tools = [tool('water', () => text('Watered', { wet: true }))];
    const { log, entries } = await play(runtime, SCRIPT, { ...session, ...origin, messageChannel: 'telegram', tools });

    const agent = { ...origin, workspaceDir: session.workspaceDir, messageProvider: 'telegram' };
    const ofTool = { ...origin, toolName: 'water' };
    const call = { toolName: 'water', params: { litres: 2 } };
    const messages = messagesOf(entries);
    const durationMs = expect.any(Number);
    expect(log.filter(([name]) => name.includes('_'))).toEqual([
      ['before_agent_start', { prompt: 'Hello', messages: messages.slice(0, 2) }, agent],
      ['before_tool_call', call, ofTool],
      ['after_tool_call', { ...call, result: text('Watered', { wet: true }), durationMs }, ofTool],
      [
        'tool_result_persist',
        { message: messages[4], toolName: 'water', toolCallId: 'toolu_water', isSynthetic: false },
        ofTool,
      ],
      ['agent_end', { messages, success: true, durationMs }, agent],
    ]);
    const order = log.map(([name, event]) => (event?.stream === 'tool' ? event.data.phase : name));
    expect(order.slice(order.indexOf('start')).slice(0, 3)).toEqual(['start', 'before_tool_call', 'result']);
  });

  test('run by priority, build on each other, and do not block by throwing', async () => {
    const water = tool('water', () => text('Watered'));
    const fail = () => {
      throw new Error('Broken plugin');
    };
    const run = await play(runtime, SCRIPT, {
      tools: [water],
      rawHooks: {
        before_agent_start: [
          () => ({ prependContext: 'Second' }),
          fail,
          { priority: 1, handler: async () => ({ prependContext: 'First' }) },
        ],
        before_tool_call: [
          ({ params }) => ({ params: { litres: params.litres * 10 } }),
          fail,
          () => ({ params: { bed: 'north' } }),
        ],
        tool_result_persist: [fail, ({ message }) => ({ message: { ...message, ...text('[hidden]') } })],
        after_tool_call: fail,
        agent_end: () => new Promise(() => {}),
      },
    });
    expect(conversationOf(run.requests[1])).toEqual([
      'user: First\n\nSecond\n\nHello',
      'assistant: water({"litres":2})',
      'user: result Watered',
    ]);
    expect(water.runs).toEqual([{ litres: 20, bed: 'north' }]);
    expect(messagesOf(run.entries)[2].content).toEqual(text('[hidden]').content);
    expect(run.warnings).toHaveLength(4);
    expect(run.warnings[0]).toBe('The before_agent_start hook failed: Broken plugin');
  });

  test('cannot spoil the transcript with the result that they return', async () => {
    const unwritable = ({ message }) => ({ message: { ...message, details: 1n } });
    const run = await play(runtime, SCRIPT, {
      tools: [tool('water')],
      rawHooks: { tool_result_persist: [() => ({ message: text('[hidden]') }), unwritable] },
    });
    expect(run.warnings).toEqual([expect.stringContaining('The tool_result_persist hook failed')]);
    expect(messagesOf(run.entries)[2].content).toEqual(text('[hidden]').content);
    expect(run.events.at(-1)).toMatchObject({ toolResults: 1, unansweredCalls: 0 });
  });
});
