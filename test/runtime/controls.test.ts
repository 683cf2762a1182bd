import { describe, expect, test } from 'vitest';
import {
  abortEmbeddedPiRun,
  isEmbeddedPiRunActive,
  isEmbeddedPiRunStreaming,
  queueEmbeddedPiMessage,
  waitForEmbeddedPiRunEnd,
} from '../../src/runtime/index.js';
import { deferred } from '../../src/runtime/waiting.js';
import { tryLock } from '../../src/disk/lock.js';
import { childProcesses, conversationOf, messagesOf, newSession, play, RUNTIMES, text, tool } from './support/host.js';
import { refuse, say, use } from './support/messages-api.js';

const never = () => new Promise(() => {});

test('with no run, the controls say so', async () => {
  const answers = [queueEmbeddedPiMessage('none', 'Hi'), abortEmbeddedPiRun('none'), isEmbeddedPiRunStreaming('none')];
  expect(answers).toEqual([false, false, false]);
  expect(await waitForEmbeddedPiRunEnd('none')).toBe(true);
});

describe.each(RUNTIMES)('controls on %s', (runtime) => {
  test('follow a run from its start to its end, and steer it', async () => {
    const { sessionId, ...session } = newSession();
    const [started, released] = [deferred(), deferred()];
    const state = () => [isEmbeddedPiRunActive(sessionId), isEmbeddedPiRunStreaming(sessionId)];
    let before;
    const wait = tool('wait', () => (started.resolve(), released.promise));
    const running = play(runtime, (_, n) => (n === 0 ? say(use('wait')) : say('Noted.')), {
      ...session,
      sessionId,
      tools: [wait],
      hooks: { before_agent_start: () => void (before = [...state(), queueEmbeddedPiMessage(sessionId, 'Early')]) },
    });
    await started.promise;
    expect(before).toEqual([true, false, false]);
    expect(state()).toEqual([true, true]);
    expect(['Bring a hat', 'And boots'].map((words) => queueEmbeddedPiMessage(sessionId, words))).toEqual([true, true]);
    expect(await waitForEmbeddedPiRunEnd(sessionId, 1)).toBe(false);
    released.resolve(text('done'));
    expect(await waitForEmbeddedPiRunEnd(sessionId, 50_000)).toBe(true);
    expect(state()).toEqual([false, false]);

    const { requests, entries, calls } = await running;
    expect(JSON.stringify(requests.at(-1))).toMatch(/Bring a hat.*And boots/);
    const prompts = messagesOf(entries).filter(({ role }) => role === 'user');
    expect(prompts.map(({ content }) => content[0].text)).toEqual(['Hello', 'Bring a hat', 'And boots']);
    expect(calls('onAgentEvent').filter(({ stream }) => stream === 'lifecycle')).toHaveLength(2);
  });

  const MOMENTS = {
    'the run starts': [(event) => event.type === 'run_progress', 0, 0],
    'a reply streams': [(event) => event.type === 'delta', 1, 0],
    'a reply has called a tool': [(event) => event.role === 'assistant', 1, 0],
    'a tool starts': [(event) => event.type === 'tool_progress', 1, 0],
    'the last tool has ended': [(event) => event.type === 'tool_result', 1, 1],
  };

  test.each(Object.keys(MOMENTS))('an abort when %s leaves no model call, tool or process after it', async (moment) => {
    const [isNow, requestCount, toolRuns] = MOMENTS[moment];
    const water = tool('water');
    const session = newSession();
    const run = await play(runtime, [say('Watering.', use('water')), say('Too late.')], {
      ...session,
      tools: [water],
      onEvent(event, { sessionId }) {
        if (!isNow(event)) return;
        queueEmbeddedPiMessage(sessionId, 'Never read');
        abortEmbeddedPiRun(sessionId);
      },
    });
    expect([run.requests.length, water.runs.length]).toEqual([requestCount, toolRuns]);
    expect(run.result.meta).toMatchObject({ aborted: true, stopReason: 'aborted' });
    expect(run.result.meta.error).toBeUndefined();
    expect(run.calls('agent_end')).toMatchObject([{ success: false }]);
    await expect.poll(childProcesses).toEqual([]);

    const next = await play(runtime, [say('Here.')], session);
    expect(conversationOf(next.requests[0])[0]).toBe('user: Hello');
    expect(next.texts).toEqual(['Here.']);
  });

  test("the caller's signal reaches a tool, and one that ignores it cannot hold the run", async () => {
    const controller = new AbortController();
    let seen;
    const deaf = tool('deaf', (_, { signal }) => ((seen = signal), controller.abort(), never()));
    const run = await play(runtime, [say(use('deaf')), say('Too late.')], {
      tools: [deaf],
      abortSignal: controller.signal,
    });
    expect(seen.aborted).toBe(true);
    expect(run.requests).toHaveLength(1);
    expect(run.events.at(-1)).toMatchObject({ toolErrors: 1, unansweredCalls: 0 });
  });

  test('an approval that comes after an abort does not run the tool', async () => {
    const session = newSession();
    const pay = tool('pay');
    const approveTool = () => abortEmbeddedPiRun(session.sessionId);
    const { result } = await play(runtime, [say(use('pay'))], { ...session, tools: [pay], approveTool });
    expect([result.meta.aborted, pay.runs]).toEqual([true, []]);
  });

  test('an abort ends the wait before a retry', async () => {
    const { result, requests } = await play(runtime, () => refuse(429, 'Slow down', 'rate_limit_error'), {
      onEvent: ({ phase }, { sessionId }) => phase === 'retry' && abortEmbeddedPiRun(sessionId),
    });
    expect([result.meta.aborted, requests.length]).toEqual([true, 1]);
  });

  test.each([
    ['a server that never answers', {}],
    ['a hook that never returns', { hooks: { before_agent_start: never } }],
    ['a tool factory that never returns', { tools: never }],
  ])('a timeout ends %s', async (_, params) => {
    const { result } = await play(runtime, never, { ...params, timeoutMs: 500 });
    expect(result.meta).toMatchObject({ aborted: true, timedOut: true });
    await expect.poll(childProcesses).toEqual([]);
  });

  test('a run that is aborted already, or cannot get its file, writes nothing', async () => {
    const aborted = await play(runtime, [], { abortSignal: AbortSignal.abort() });
    expect([aborted.result.meta.aborted, aborted.entries]).toEqual([true, []]);

    const session = newSession();
    tryLock(session.sessionFile);
    const { result, entries } = await play(runtime, [], { ...session, timeoutMs: 200 });
    expect(result.meta.error).toEqual({ kind: 'timeout', message: expect.stringContaining('Another run') });
    expect(entries).toEqual([]);
  });
});
