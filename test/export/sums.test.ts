// A plain sum of any table equals `usage`.
import fs from 'node:fs';
import path from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { ClaudeLog, text, toolUse } from '../../bench/native-logs.js';
import { createRandom } from '../../bench/random.js';
import { randomOddLines } from '../fuzz/native-logs.js';
import { randomEntries } from '../fuzz/transcripts.js';
import { at, call, conversation, entry, header, reply, result, START, user } from '../support/entries.js';
import { ROOT, tempFolder } from '../support/files.js';
import { stateFolder, TRIM } from '../support/store.js';
import { expectAgreement } from './support.js';

afterEach(() => vi.unstubAllEnvs());

const fixture = (name) => path.join(ROOT, 'fixtures', name);
const STREAMS = fs.readdirSync(fixture('sdk')).filter((name) => name.endsWith('.ndjson'));

test.each(['home', 'session.jsonl', ...STREAMS.map((name) => `sdk/${name}`)])('of the fixture %s', async (name) => {
  const dir = name === 'home' ? fixture(name) : tempFolder({ 'a.jsonl': fs.readFileSync(fixture(name)) });
  expect((await expectAgreement({ dirs: [dir], estimate: true })).sessions).not.toEqual([]);
});

test('of random and damaged logs of every format, with copies', async () => {
  let calls = 0;
  for (let seed = 1; seed <= 12; seed++) {
    const random = createRandom(seed);
    const [own, other] = [randomEntries(random, 30), randomOddLines(random)];
    const files = {
      'a.jsonl': own,
      'b.jsonl': other,
      'c.jsonl': [header('c'), ...own.slice(1)],
      'd.jsonl': randomOddLines(random),
    };
    calls += (await expectAgreement({ dirs: [tempFolder(files)], estimate: true })).calls.length;
  }
  expect(calls).toBeGreaterThan(50);
});

describe('of a store with a fork, a trim, a reset, a heartbeat and spend that is no call', () => {
  const UNPRICED = { provider: 'anthropic', model: 'claude-sonnet-4-5', usage: { input: 1000, output: 100 } };
  const first = conversation('s1');
  const rest = [
    entry(10, 'reset', { parentId: 'e4' }),
    user(11, 'Read HEARTBEAT.md if it exists (workspace context). Follow it strictly.'),
    reply(12, [call('c2')], UNPRICED),
    result(13, 'c2', 'Dry', { isError: true }),
    reply(14, 'HEARTBEAT_OK', { usage: undefined }),
    user(15, 'Sow the peas'),
    reply(16, [call('c3')], UNPRICED),
    entry(17, 'custom', { customType: 'clawparse.usage', data: { ...UNPRICED, usage: { cost: 0.5 }, pricedCalls: 1 } }),
  ];
  const store = () => [
    stateFolder({
      's1.jsonl': [header(), ...rest],
      [`s1.jsonl${TRIM}`]: first,
      'fork.jsonl': [
        header('fork', { timestamp: at(30), parentSession: 's1.jsonl' }),
        ...first.slice(1, 4),
        reply(31, 'Wet.'),
      ],
    }),
  ];

  test.each([
    [{}, 5],
    [{ estimate: true }, 5],
    [{ prices: { 'claude-sonnet-4-5': { input: 7, output: 9 } } }, 5],
    [{ since: new Date(at(3)), until: new Date(at(13)) }, 2],
    [{ kind: 'heartbeat' }, 1],
    [{ session: 's1@2' }, 2],
    [{ session: 'fork' }, 1],
    [{ agent: 'nobody' }, 0],
  ])('with %j', async (filters, count) => {
    const { calls } = await expectAgreement({ dirs: store(), ...filters });
    expect(calls.filter((row) => row.calls === 1)).toHaveLength(count);
  });

  test('each row says what it is', async () => {
    const { calls, turns, tools } = await expectAgreement({ dirs: store(), estimate: true });
    expect(calls.filter((row) => row.calls === 0)).toMatchObject([{ unmeteredCalls: 1 }, { totalCost: 0.5 }]);
    expect(calls.find(({ kind }) => kind === 'heartbeat')).toMatchObject({
      cost: 0,
      estimatedCost: 0.0045,
      totalCost: 0.0045,
    });
    expect(turns.map(({ sessionId, number, calls }) => [sessionId, number, calls])).toEqual([
      ['s1', 0, 2],
      ['s1', 1, 1],
      ['s1', 2, 1],
      ['fork', 1, 1],
    ]);
    expect(tools.map(({ outcome, durationMs }) => [outcome, durationMs])).toEqual([
      ['failed', 1000],
      ['unanswered', null],
      ['ok', 1000],
    ]);
  });
});

test('of a turn that Claude Code ran for OpenClaw, with a sub-agent and web searches', async () => {
  const systemPrompt = ['Runtime: agent=main | session=agent:main:main | sessionId=s1 | os=Linux'];
  const log = new ClaudeLog('c1', { time: START + 1000 })
    .prompt('Water the beans')
    .attach('prompt_snapshot', { systemPrompt })
    .reply('m1', [toolUse('a')], [11, 50, 100, 10])
    .result('a', 'Done')
    .reply('m2', [text('Done.')], [12, 60, 200, 20]);
  log.lines.at(-1).message.usage.server_tool_use = { web_search_requests: 2 };
  const agent = new ClaudeLog('c1', { agentId: 'b7', time: START + 1200 })
    .prompt('Look')
    .reply('m3', [text('Dry.')], [7, 8]);
  const usage = { input: 12, output: 1, cacheRead: 200, cacheWrite: 20 };
  const home = tempFolder({
    '.openclaw/agents/main/sessions/s1.jsonl': [
      header(),
      user(1, 'Water the beans'),
      reply(3, 'Done.', { api: 'cli', provider: 'claude-cli', usage }),
    ],
    '.claude/projects/-home-ada-garden/c1.jsonl': log.lines,
    '.claude/projects/-home-ada-garden/c1/subagents/agent-b7.jsonl': agent.lines,
  });
  vi.stubEnv('HOME', home);
  const { calls } = await expectAgreement({ app: 'all', estimate: true });
  expect(calls.map(({ sessionId, app, output, webSearches }) => [sessionId, app, output, webSearches])).toEqual([
    ['s1', 'openclaw', 50, 0],
    ['s1', 'openclaw', 60, 2],
    ['s1', 'openclaw', 8, 0],
  ]);
});
