import { expect, test } from 'vitest';
import { MAX_OPEN_CALLS } from '../../transforms/limits.js';
import { call, header, message, reply, result } from '../support/entries.js';
import { ofType, parse } from '../support/streams.js';

const links = async (entries) =>
  ofType(await parse(entries), 'tool_result').map(({ linked, toolName, callMessageId, durationMs }) =>
    linked ? `${toolName} ${callMessageId} ${durationMs}` : 'orphan',
  );

test('parallel calls are answered in any order', async () => {
  const entries = [reply(1, [call('a', 'read'), call('b', 'write')]), result(2, 'b'), result(4, 'a')];
  expect(await links(entries)).toEqual(['write e1 1000', 'read e1 3000']);
});

test('a reused id answers the nearest open call, once', async () => {
  const entries = [
    reply(1, [call('a', 'old')]),
    reply(2, [call('a', 'new')]),
    result(3, 'a'),
    result(4, 'a'),
    result(5, 'a'),
  ];
  expect(await links(entries)).toEqual(['new e2 1000', 'old e1 3000', 'orphan']);
});

test('an exact id wins over the part before the bar', async () => {
  const calls = [call('a', 'exact'), call('a|fc', 'compound'), call('b', 'bare')];
  const entries = [reply(1, calls), result(2, 'a'), result(3, 'a'), result(4, 'b|fc')];
  expect(await links(entries)).toEqual(['exact e1 1000', 'compound e1 2000', 'bare e1 3000']);
});

test('a call is not answered from the next session', async () => {
  const summaries = ofType(await parse([header('a'), reply(1, [call('c')]), header('b'), result(2, 'c')]), 'summary');
  expect(summaries).toMatchObject([
    { unansweredCalls: 1, orphanResults: 0 },
    { unansweredCalls: 0, orphanResults: 1 },
  ]);
});

test('a wrapped call shows once, under its real name, with its own result', async () => {
  const inner = { content: [{ type: 'text', text: 'Refused' }], details: { reason: 'busy' } };
  const events = await parse([
    reply(1, [call('c', 'tool_call', { id: 'openclaw:core:message', args: { to: 'Ann' } })]),
    message(2, 'custom', { customType: 'openclaw.nested-tool.v1', details: { parentToolCallId: 'c', isError: true } }),
    result(3, 'c', '{"tool":…}', { toolName: 'tool_call', details: { result: inner } }),
  ]);
  expect(events[0].blocks).toEqual([
    { type: 'tool_use', id: 'c', name: 'message', input: { to: 'Ann' }, wrapper: 'tool_call' },
  ]);
  expect(events[2]).toMatchObject({
    toolName: 'message',
    isError: true,
    blocks: inner.content,
    details: inner.details,
  });
  expect(events[3]).toMatchObject({ toolCalls: 1, toolResults: 1, toolErrors: 1 });
});

test('past the limit the oldest calls are let go, and still count as unanswered', async () => {
  const calls = Array.from({ length: MAX_OPEN_CALLS + 2 }, (_, n) => call(`c${n}`));
  const events = await parse([reply(1, calls), result(2, 'c1'), result(3, 'c2')]);
  expect(ofType(events, 'tool_result').map(({ linked }) => linked)).toEqual([false, true]);
  expect(events.at(-1).unansweredCalls).toBe(MAX_OPEN_CALLS + 1);
});
