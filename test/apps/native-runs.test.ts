// Turns that OpenClaw ran through Claude Code or Codex.
import fs from 'node:fs';
import path from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { ClaudeLog, CodexLog, text, toolUse } from '../../bench/native-logs.js';
import { createAdapters } from '../../src/index.js';
import { listSessions, toolReport, listTurns, usageReport } from '../../src/reports/index.js';
import { at, call, entry, header, reply, result, START, user } from '../support/entries.js';
import { tempFolder } from '../support/files.js';
import { drain } from '../support/live.js';

const SESSION = '.openclaw/agents/main/sessions/s1.jsonl';
const PROJECT = '.claude/projects/-home-ada-garden';
const CODEX_HOME = '.openclaw/agents/main/agent/codex-home';

afterEach(() => vi.unstubAllEnvs());

/** A home folder with these files, which the library then takes for the user's. */
function useHome(files) {
  const contents = Object.entries(files).filter(([, content]) => content !== undefined);
  const home = tempFolder(Object.fromEntries(contents.map(([name, log]) => [name, log.lines ?? log])));
  for (const name of ['CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'OPENCLAW_STATE_DIR', 'OPENCLAW_HOME']) vi.stubEnv(name, '');
  vi.stubEnv('HOME', home);
  return home;
}

const usageOf = (app) => usageReport({ app, cacheDir: false });
const openClaw = () => createAdapters({ cacheDir: false })[0];
const counts = ([input, output, cacheRead, cacheWrite]) => ({ input, output, cacheRead, cacheWrite });

describe('through Claude Code', () => {
  const mirror = (n, words, tokens) => reply(n, words, { api: 'cli', provider: 'claude-cli', usage: counts(tokens) });
  const transcript = [
    header(),
    user(1, 'Water the beans'),
    mirror(3, 'Watering. Done.', [12, 1, 200, 20]),
    entry(4, 'reset'),
    { ...user(20, 'Sow the peas'), parentId: 'e4' },
    { ...mirror(22, 'Sown.', [13, 1, 300, 30]), parentId: 'e20' },
    user(23, 'And the leeks'),
  ];

  function begin(id, second, { isNamed = true, ...options } = {}) {
    const log = new ClaudeLog(id, { time: START + second * 1000, ...options }).prompt(
      'Conversation info: Water the beans',
    );
    const systemPrompt = ['Be brief.\nRuntime: agent=main | session=agent:main:main | sessionId=s1 | os=Linux'];
    return isNamed ? log.attach('prompt_snapshot', { systemPrompt }) : log;
  }
  const beforeReset = (options) =>
    begin('c1', 1, options)
      .reply('m1', [text('Watering.'), toolUse('a', 'mcp__openclaw__tap', { valve: 'north' })], [11, 50, 100, 10])
      .result('a', 'The valve is stuck', { isError: true })
      .reply('m2', [text('Done.')], [12, 60, 200, 20]);
  /** Its second turn was stopped, so OpenClaw has no reply for it. */
  const afterReset = (options) =>
    begin('c2', 20, options)
      .reply('m3', [text('Sown.')], [13, 70, 300, 30])
      .wait(3)
      .prompt('And the leeks')
      .reply('m4', [toolUse('b')], [14, 80, 400, 40]);
  const personal = new ClaudeLog('mine')
    .wait(1)
    .prompt('Fix my blog')
    .reply('m5', [text('Fixed.')], [1000, 5]);
  const install = (options, more = {}) =>
    useHome({
      [SESSION]: transcript,
      [`${PROJECT}/c1.jsonl`]: beforeReset(options),
      [`${PROJECT}/c2.jsonl`]: afterReset(options),
      [`${PROJECT}/mine.jsonl`]: `${personal}{"cut\n`,
      ...more,
    });
  const WHOLE = { totals: { calls: 4, input: 50, output: 260 }, gaps: [], complete: true };

  test.each([true, false])('each request counts once, whether the logs name their session is %s', async (isNamed) => {
    install({ isNamed });
    expect(await usageOf()).toMatchObject(WHOLE);
    expect((await usageOf('all')).totals).toMatchObject({ calls: 5, input: 1050 });
    expect((await listSessions({ app: 'all', cacheDir: false })).sessions).toMatchObject([
      { id: 's1', app: 'openclaw', messages: 5 },
      { id: 'mine', app: 'claude-code' },
    ]);
  });

  test("calls from before the transcript's first prompt are a turn of their own", async () => {
    install({}, { [SESSION]: [header(), ...transcript.slice(4)] });
    const { turns, totals } = await listTurns({ cacheDir: false });
    expect(turns.map(({ number, usage, toolCalls }) => [number, usage.input, toolCalls])).toEqual([
      [3, 14, 1],
      [2, 13, 0],
      [1, 23, 1],
    ]);
    expect(totals).toMatchObject(WHOLE.totals);
  });

  test('the figures are the same from the index', async () => {
    const cacheDir = path.join(install(), 'cache');
    await usageReport({ cacheDir });
    expect(await usageReport({ cacheDir })).toMatchObject(WHOLE);
  });

  test('the logs are not also sessions of Claude Code', async () => {
    install();
    expect((await usageOf('claude-code')).totals).toMatchObject({ calls: 1, input: 1000 });
  });

  test('a log is found in another folder, and brings its sub-agents', async () => {
    const agent = new ClaudeLog('c2', { agentId: 'b7' })
      .wait(21)
      .prompt('Count')
      .reply('m6', [text('Four.')], [100, 1]);
    const home = useHome({
      [SESSION]: transcript,
      'other/projects/-real-garden/c1.jsonl': beforeReset(),
      'other/projects/-real-garden/c2.jsonl': afterReset(),
      'other/projects/-real-garden/c2/subagents/agent-b7.jsonl': agent,
    });
    vi.stubEnv('CLAUDE_CONFIG_DIR', path.join(home, 'other'));
    expect(await usageOf()).toMatchObject({ totals: { calls: 5, input: 150 }, gaps: [] });
  });

  test('where one log is gone, its mirrored figures stand, with a gap', async () => {
    install({}, { [`${PROJECT}/c2.jsonl`]: undefined });
    expect(await usageOf()).toMatchObject({
      totals: { calls: 3, input: 36, output: 111 },
      gaps: [{ code: 'kept-elsewhere', sessionId: 's1' }],
    });
  });

  test("a log that is deleted is its session's gap, and mirrored replies add nothing to it", async () => {
    const home = install();
    const cacheDir = tempFolder();
    await usageReport({ cacheDir });
    expect((await usageReport({ cacheDir })).gaps).toEqual([]);
    fs.rmSync(path.join(home, `${PROJECT}/c2.jsonl`));
    fs.rmSync(path.join(home, `${PROJECT}/mine.jsonl`));
    const gap = { code: 'deleted', sessionId: 's1', app: 'openclaw' };
    expect((await usageReport({ cacheDir })).gaps).toMatchObject([{ ...gap, calls: 2 }]);
    for (const name of ['.claude', SESSION]) fs.rmSync(path.join(home, name), { recursive: true });
    expect((await usageReport({ cacheDir })).gaps).toMatchObject([{ ...gap, calls: 4 }]);
  });

  test('a fork of the session does not bring the mirrored figures back', async () => {
    const fork = [header('s2', { timestamp: START + 90_000, parentSession: 's1.jsonl' }), ...transcript.slice(1)];
    install({}, { [SESSION.replace('s1', 's2')]: fork });
    expect(await usageOf()).toMatchObject(WHOLE);
  });

  test('a session that has no reply is linked by the binding in the index', async () => {
    const index = JSON.stringify({ 'agent:main:main': { sessionId: 's1', cliSessionIds: { 'claude-cli': 'c1' } } });
    const files = { [SESSION]: transcript.slice(0, 2), '.openclaw/agents/main/sessions/sessions.json': index };
    useHome(files);
    expect((await usageOf()).gaps).toMatchObject([{ code: 'kept-elsewhere' }]);
    useHome({ ...files, [`${PROJECT}/c1.jsonl`]: beforeReset({ isNamed: false }) });
    expect(await usageOf()).toMatchObject({ totals: { calls: 2 }, gaps: [] });
  });

  test('a damaged log of its own is named', async () => {
    install({}, { [`${PROJECT}/c1.jsonl`]: `{"cut\n${beforeReset()}` });
    expect(await usageOf()).toMatchObject({ ...WHOLE, complete: false, problems: [{ code: 'damaged' }] });
  });

  test('its messages, tools and search have the tool calls, and no text twice', async () => {
    install();
    expect(await openClaw().messages('s1', { all: true })).toMatchObject([
      { role: 'user' },
      { blocks: [{ name: 'tap', result: { isError: true } }], usage: { output: 50 } },
      { blocks: [{ text: 'Watering. Done.' }], usage: { output: 60 } },
      { role: 'user' },
      { blocks: [{ text: 'Sown.' }], usage: { output: 70 } },
      { role: 'user' },
      { blocks: [{ name: 'Bash' }] },
    ]);
    expect(await openClaw().messages('s1')).toHaveLength(4);
    expect((await toolReport({ cacheDir: false })).totals).toMatchObject({ calls: 2, failed: 1 });
    const rolesOf = async (query) =>
      (await drain(openClaw().search(query))).map(({ role, sessionId }) => `${sessionId} ${role}`);
    expect(await rolesOf('valve is')).toEqual(['s1 tool_result']);
    expect(await rolesOf('water')).toEqual(['s1 user', 's1 assistant']);
  });
});

describe('through Codex', () => {
  const thread = () =>
    new CodexLog({ time: START + 1000, meta: { originator: 'openclaw' } })
      .prompt('Water the beans')
      .call('x')
      .record([11, 50, 100, 10])
      .output('x', 'ok')
      .answer('Done.')
      .record([12, 60, 200, 20])
      .done()
      .wait(3)
      .prompt('Again')
      .call('y')
      .record([13, 70, 300, 30])
      .output('y', 'ok')
      .event('turn_aborted');
  const { id, path: rollout } = thread();
  const mirror = (n, content, tokens = [0, 0, 0, 0]) =>
    reply(n, content, {
      usage: counts(tokens),
      idempotencyKey: `codex-app-server:${id}:turn:${n}`,
      __openclaw: { mirrorOrigin: 'codex-app-server' },
    });
  const transcript = [
    header(),
    user(1, 'Water the beans'),
    mirror(2, [call('exec-1')]),
    result(3, 'exec-1'),
    mirror(4, 'Done.', [23, 110, 300, 30]),
    user(5, 'Again'),
    mirror(6, [call('exec-2')]),
    result(7, 'exec-2'),
  ];
  const personal = new CodexLog({ time: START - 9000 }).prompt('Fix my blog').answer('Fixed.').record([1000, 5]);

  test.each([CODEX_HOME, '.codex'])(
    'each request of a thread in %s counts once, and each tool call',
    async (folder) => {
      useHome({ [SESSION]: transcript, [`${folder}/${rollout}`]: thread(), [`.codex/${personal.path}`]: personal });
      expect(await usageOf()).toMatchObject({
        totals: { calls: 3, input: 36, output: 180, unmeteredCalls: 0 },
        gaps: [],
      });
      expect((await usageOf('all')).totals).toMatchObject({ calls: 4, input: 1036 });
      expect((await usageOf('codex')).totals).toMatchObject({ calls: 1, input: 1000 });
      expect((await toolReport({ cacheDir: false })).totals.calls).toBe(2);
    },
  );

  test("a sub-agent in the user's own home goes with its thread", async () => {
    const child = new CodexLog({ time: START + 2000, meta: { parent_thread_id: id } })
      .prompt('Count')
      .answer('4')
      .record([100, 1]);
    useHome({ [SESSION]: transcript, [`.codex/${rollout}`]: thread(), [`.codex/${child.path}`]: child });
    expect((await usageOf()).totals).toMatchObject({ calls: 4, input: 136 });
  });

  test("a thread that the transcript does not name is linked by a turn's sum", async () => {
    const nameless = JSON.parse(
      JSON.stringify(transcript, (key, value) => (key === 'idempotencyKey' ? undefined : value)),
    );
    useHome({ [SESSION]: nameless, [`.codex/${rollout}`]: thread() });
    expect(await usageOf()).toMatchObject({ totals: { calls: 3, input: 36 }, gaps: [] });
  });

  test("where the rollout is gone, the turn's sum stands, with a gap", async () => {
    useHome({ [SESSION]: transcript });
    const { totals, gaps } = await usageOf();
    expect(totals).toMatchObject({ calls: 1, input: 23 });
    expect(gaps).toContainEqual(expect.objectContaining({ code: 'kept-elsewhere', sessionId: 's1' }));
  });

  test("a rollout in an agent's folder that no session names is that agent's", async () => {
    useHome({ [`${CODEX_HOME}/${rollout}`]: thread() });
    const { sessions } = await listSessions({ cacheDir: false });
    expect(sessions).toMatchObject([{ id, app: 'openclaw', agent: 'main', usage: { calls: 3 } }]);
  });
});

test("a person's own logs are not read for an install that uses neither program", async () => {
  const thread = new CodexLog().prompt('Mine');
  const home = useHome({
    [SESSION]: [header(), user(1, 'Hi'), reply(2, 'Hello')],
    [`${PROJECT}/mine.jsonl`]: new ClaudeLog('mine').prompt('Mine'),
    [`.codex/${thread.path}`]: thread,
  });
  const cacheDir = path.join(home, 'cache');
  const indexed = () =>
    fs
      .readdirSync(cacheDir)
      .map((name) => fs.readFileSync(path.join(cacheDir, name), 'latin1'))
      .join();
  await usageReport({ cacheDir });
  expect(indexed()).not.toMatch(/Mine/);
  await usageReport({ cacheDir, app: 'all' });
  expect(indexed()).toMatch(/Mine/);
});

describe('a cron job on Claude Code', () => {
  /** Every run ends in a call with the same counts. Only its first call tells the jobs and runs apart. */
  function run(job, second, input, { delay = 500, hasReply = true } = {}) {
    const id = `${job}${second}`;
    const prompt = `[cron:${job} Check ${job}] Look at it`;
    const log = new ClaudeLog(`log-${id}`, { time: START + second * 1000 + 100 })
      .prompt(prompt)
      .attach('prompt_snapshot', { systemPrompt: ['Runtime: agent=main | os=Linux'] })
      .reply(`a-${id}`, [toolUse(`t-${id}`)], [input, 5])
      .result(`t-${id}`, 'ok')
      .wait(2)
      .reply(`b-${id}`, [text('Fine.')], [1, 9, 700, 30]);
    const stored = (Date.parse(log.lines.at(-1).timestamp) + delay - START) / 1000;
    const mirror = reply(stored, 'Fine.', { api: 'cli', provider: 'claude-cli', usage: counts([1, 1, 700, 30]) });
    const entries = [header(id, { timestamp: at(second) }), user(second, prompt), ...(hasReply ? [mirror] : [])];
    return { [SESSION.replace('s1', id)]: entries, [`${PROJECT}/log-${id}.jsonl`]: log };
  }
  const runs = (job, input, options) =>
    Object.assign(...[0, 1, 2, 3].map((n) => run(job, n * 120, input + n, options)));
  const inputs = async () => {
    const { sessions } = await listSessions({ app: 'all', cacheDir: false });
    return Object.fromEntries(sessions.map(({ id, usage }) => [id, usage.input - 1]));
  };

  test.each([500, 300, 40_000])('two jobs at once each get their own logs, one stored %i ms late', async (delay) => {
    useHome({ ...runs('p', 10), ...runs('q', 20, { delay }) });
    expect(await inputs()).toEqual({ p0: 10, p120: 11, p240: 12, p360: 13, q0: 20, q120: 21, q240: 22, q360: 23 });
    expect((await usageOf()).gaps).toEqual([]);
  });

  test("a run whose log is gone does not take an earlier run's, even one that no session claims", async () => {
    const gone = [`${PROJECT}/log-p120.jsonl`, SESSION.replace('s1', 'p240'), `${PROJECT}/log-p360.jsonl`];
    useHome({ ...runs('p', 10), ...Object.fromEntries(gone.map((name) => [name, undefined])) });
    expect(await inputs()).toEqual({ p0: 10, p120: 0, 'log-p240': 12, p360: 0 });
    expect((await usageOf()).gaps.map(({ sessionId }) => sessionId).sort()).toEqual(['log-p240', 'p120', 'p360']);
  });

  test('the log of a run that was deleted is a gap wherever it is not counted', async () => {
    useHome({ ...runs('p', 10), [SESSION.replace('s1', 'p240')]: undefined });
    expect((await usageOf()).gaps).toMatchObject([{ code: 'missing-transcript', sessionId: 'log-p240' }]);
    expect(await usageOf('all')).toMatchObject({ totals: { calls: 8 }, gaps: [] });
  });

  test('a run that has no reply still has its calls', async () => {
    useHome({ ...run('p', 0, 10), ...run('p', 120, 11, { hasReply: false }) });
    expect(await inputs()).toEqual({ p0: 10, p120: 11 });
  });

  test('copies of the home are linked too, and count once', async () => {
    const files = Object.entries(runs('p', 10));
    const home = useHome(
      Object.fromEntries(['a', 'b'].flatMap((copy) => files.map(([name, log]) => [`old/${copy}/${name}`, log]))),
    );
    for (const app of [undefined, 'openclaw']) {
      const report = await usageReport({ app, dirs: [path.join(home, 'old')], cacheDir: false });
      expect(report).toMatchObject({ totals: { calls: 8, input: 50 }, gaps: [] });
    }
  });
});

describe('through ACP', () => {
  const zeros = (n) => reply(n, 'Sown.', { provider: 'openclaw', model: 'acp-runtime', usage: counts([0, 0, 0, 0]) });
  const transcript = [header(), user(0.001, 'Sow the peas'), zeros(3)];
  const claude = (id, prompt, input) =>
    new ClaudeLog(id)
      .prompt(prompt)
      .reply(`a-${id}`, [toolUse(`t-${id}`)], [input, 1])
      .result(`t-${id}`, 'ok')
      .reply(`b-${id}`, [text('Sown.')], [input, 1]);
  const codex = new CodexLog()
    .prompt('Sow the peas')
    .call('a')
    .output('a', 'ok')
    .count([10, 1])
    .answer('Sown.')
    .count([10, 2]);

  test.each([
    [`.openclaw/acpx/codex-home/${codex.path}`, codex],
    [`.codex/${codex.path}`, codex],
    [`${PROJECT}/c1.jsonl`, claude('c1', 'Sow the peas', 10)],
  ])("the calls and tools in %s are the session's", async (name, log) => {
    useHome({ [SESSION]: transcript, [name]: log, [`${PROJECT}/mine.jsonl`]: claude('mine', 'Fix my blog', 500) });
    expect(await usageOf()).toMatchObject({ totals: { calls: 2, input: 20, unmeteredCalls: 0 }, gaps: [] });
    expect((await usageOf('all')).totals).toMatchObject({ calls: 4, input: 1020 });
    expect((await listTurns({ cacheDir: false })).turns).toMatchObject([{ sessionId: 's1', toolCalls: 1 }]);
  });

  test("with no log there is a gap, and a person's own of that moment is not taken", async () => {
    useHome({ [SESSION]: transcript, [`${PROJECT}/mine.jsonl`]: claude('mine', 'Fix my blog', 500) });
    const { totals, gaps } = await usageOf();
    expect(totals).toMatchObject({ calls: 0, unmeteredCalls: 1 });
    expect(gaps).toContainEqual(expect.objectContaining({ code: 'kept-elsewhere', sessionId: 's1' }));
  });

  test('the index can name the log', async () => {
    const index = { 'agent:main:acp:1': { sessionId: 's1', acp: { identity: { agentSessionId: 'c1' } } } };
    useHome({
      [SESSION]: transcript,
      [SESSION.replace('s1.jsonl', 'sessions.json')]: JSON.stringify(index),
      [`${PROJECT}/c1.jsonl`]: claude('c1', 'You are a gardener', 10),
    });
    expect(await usageOf()).toMatchObject({ totals: { calls: 2 }, gaps: [] });
  });

  test("a rollout in ACP's home counts when its session is gone", async () => {
    useHome({ [SESSION]: [header()], [`.openclaw/acpx/codex-home/${codex.path}`]: codex });
    expect((await usageOf()).totals).toMatchObject({ calls: 2 });
  });
});
