// Fallback, retries, compaction, and the errors that remain.
import { SessionManager } from '@mariozechner/pi-coding-agent';
import { describe, expect, test } from 'vitest';
import { abortEmbeddedPiRun, queueEmbeddedPiMessage } from '../../src/runtime/index.js';
import { header, reply, user } from '../support/entries.js';
import { writeFile } from '../support/files.js';
import { ofType } from '../support/streams.js';
import { conversationOf, newSession, play, RUNTIMES, tool } from './support/host.js';
import { refuse, say, tooLong, use } from './support/messages-api.js';

const gone = ({ model }) => refuse(404, `model: ${model}`, 'not_found_error');
const modelsOf = ({ requests }) => [...new Set(requests.map(({ model }) => model))];
const compactionsOf = ({ calls }) =>
  calls('onAgentEvent').flatMap(({ stream, data }) => (stream === 'compaction' ? data : []));
const hooksOf = ({ log }) => log.map(([name]) => name).filter((name) => name.includes('_'));

/** A session that is long enough to compact. */
function longSession() {
  const session = newSession();
  const turns = [1, 3, 5].flatMap((n) => [
    user(n, `Question ${n} ${'and so on '.repeat(50)}`),
    reply(n + 1, `Answer ${n}`),
  ]);
  writeFile(session.sessionFile, [header(), ...turns]);
  return session;
}

const SUMMARY = say('<summary>We spoke of beans.</summary>');

describe.each(RUNTIMES)('on %s', (runtime) => {
  test('a dated model falls back to its alias, and the one that answered is named', async () => {
    const script = (body) => (body.model === 'claude-haiku-4-5' ? say('Here.') : gone(body));
    const run = await play(runtime, script, { model: 'claude-haiku-4-5-20251001' });
    expect(modelsOf(run)).toEqual(['claude-haiku-4-5-20251001', 'claude-haiku-4-5']);
    expect(run.result.meta.agentMeta.model).toBe('claude-haiku-4-5');
    expect(ofType(run.events, 'message')[1].model).toBe('claude-haiku-4-5');
    expect(run.events.at(-1).models).toMatchObject([{ model: 'claude-haiku-4-5', calls: 1, unpricedCalls: 0 }]);
  });

  test.each([
    [
      { model: 'claude-haiku-4-5-20251001', fallbackModel: 'claude-opus-4-5' },
      ['claude-haiku-4-5-20251001', 'claude-opus-4-5'],
    ],
    [{ model: 'claude-haiku-4-5-20251001', fallbackModel: false }, ['claude-haiku-4-5-20251001']],
    [{ model: 'claude-haiku-4-5', fallbackModel: 'claude-haiku-4-5' }, ['claude-haiku-4-5']],
  ])('%j tries only %j', async (params, models) => {
    const run = await play(runtime, gone, params);
    expect(modelsOf(run)).toEqual(models);
    expect(run.result.meta.error.message).toContain('404');
  });

  test('a passing error is tried again', async () => {
    const run = await play(runtime, [refuse(500, 'Oops', 'api_error'), say('Here.')]);
    expect(run.texts).toEqual(['Here.']);
    expect(ofType(run.events, 'run_progress')[1]).toMatchObject({
      phase: 'retry',
      error: expect.stringContaining('500'),
    });
  });

  test('an error of the API is a failed run with its cause, and no reply', async () => {
    const { result, calls, events } = await play(runtime, () => refuse(400, 'No beans allowed'));
    const cause = expect.stringContaining('No beans allowed');
    expect(result).toMatchObject({
      payloads: [],
      meta: { aborted: false, stopReason: 'error', error: { message: cause } },
    });
    expect([...calls('onBlockReply'), ...calls('onPartialReply')]).toEqual([]);
    expect(calls('agent_end')).toMatchObject([{ success: false, error: cause }]);
    expect(ofType(events, 'message')[1]).toMatchObject({ blocks: [], errorMessage: cause, model: 'claude-sonnet-5-6' });
  });

  test('a wrong key, a missing key and a server that is down each say so', async () => {
    const failures = await Promise.all(
      [{ apiKey: 'wrong' }, { apiKey: undefined }, { baseUrl: undefined, maxRetries: 0 }].map((params) =>
        play(runtime, [], params),
      ),
    );
    expect(failures.map(({ result }) => result.meta.error)).toEqual([
      { kind: 'auth', message: expect.stringContaining('401') },
      { kind: 'auth', message: expect.stringContaining('Set ANTHROPIC_API_KEY') },
      { kind: 'run_failure', message: expect.stringMatching(/connect/i) },
    ]);
    expect(failures[0].result.meta.error.message).not.toContain('{');
    expect(failures[0].requests.length).toBeLessThanOrEqual(4);
  });

  test('an overflow is compacted and tried again, within one run', async () => {
    const session = longSession();
    const message = tool('message');
    const send = use('message', { action: 'send', to: 'ada', message: 'On my way to the beans' });
    let wasQueued;
    const run = await play(runtime, [say(send), tooLong(), SUMMARY, say('Here.')], {
      ...session,
      tools: [message],
      hooks: { before_compaction: () => (wasQueued = queueEmbeddedPiMessage(session.sessionId, 'Not now')) },
    });
    expect([run.texts, wasQueued, message.runs.length]).toEqual([['Here.'], false, 1]);
    expect(compactionsOf(run)).toEqual([{ phase: 'start' }, { phase: 'end', willRetry: true }]);
    expect(hooksOf(run).slice(-3)).toEqual(['before_compaction', 'after_compaction', 'agent_end']);
    const [{ messageCount: before }] = run.calls('before_compaction');
    const [after] = run.calls('after_compaction');
    expect([before, after.messageCount - 1 + after.compactedCount]).toEqual([9, 9]);
    expect(after.compactedCount).toBeGreaterThan(0);
    expect(run.result).toMatchObject({ didSendViaMessagingTool: true, meta: { agentMeta: { compactionCount: 1 } } });

    const { messages } = SessionManager.open(session.sessionFile).buildSessionContext();
    expect(messages[0]).toMatchObject({
      role: 'compactionSummary',
      summary: expect.stringContaining('We spoke of beans.'),
    });
    expect(messages).toHaveLength(after.messageCount + 1);
    for (const next of RUNTIMES.toReversed()) {
      const seen = conversationOf((await play(next, [say('Yes.')], session)).requests[0]).join('\n');
      expect(seen).toMatch(/We spoke of beans[\s\S]*On my way[\s\S]*Here\./);
      expect(seen).not.toContain('Question 1');
    }
  });

  test('a compaction that fails is a failed run', async () => {
    const run = await play(runtime, tooLong, longSession());
    expect(run.result.meta.error).toEqual({ kind: 'compaction_failure', message: expect.stringMatching(/too long/i) });
    expect(compactionsOf(run)).toEqual([{ phase: 'start' }, { phase: 'end', willRetry: false }]);
    expect(hooksOf(run)).toEqual(['before_agent_start', 'before_compaction', 'agent_end']);
    expect(ofType(run.events, 'compaction')).toEqual([]);
  });

  test('an overflow with nothing to compact is a failed run', async () => {
    const run = await play(runtime, tooLong);
    expect(run.result.meta.error.kind).toBe('context_overflow');
  });

  test('an abort ends a compaction', async () => {
    const session = longSession();
    const script = (_, n) => (n === 0 ? tooLong() : (abortEmbeddedPiRun(session.sessionId), SUMMARY));
    const run = await play(runtime, script, session);
    expect([run.result.meta.aborted, run.requests.length]).toEqual([true, 2]);
    expect(compactionsOf(run)).toEqual([{ phase: 'start' }, { phase: 'end', willRetry: false }]);
  });
});

test('Pi compacts a conversation that is nearly full once the turn is over', async () => {
  const run = await play('pi', [{ ...say('Here.'), tokens: { input: 190_000 } }, SUMMARY], {
    ...longSession(),
    model: 'claude-haiku-4-5',
  });
  expect(run.texts).toEqual(['Here.']);
  expect(compactionsOf(run)).toEqual([{ phase: 'start' }, { phase: 'end', willRetry: false }]);
  expect(hooksOf(run).slice(1)).toEqual(['before_compaction', 'after_compaction', 'agent_end']);
});

test('Pi runs a dated model whose alias is not in its catalogue', async () => {
  const params = { provider: 'openrouter', model: 'qwen/qwen3.5-plus-20260420', maxRetries: 0 };
  expect(modelsOf(await play('pi', [], params))).toEqual([params.model]);
});
