import path from 'node:path';
import { expect, test } from 'vitest';
import { createPipeline, detectAlerts, eventSchema, groupTurns, tailEvents } from '../../src/index.js';
import { clawparse } from '../support/cli.js';
import { at, jsonl } from '../support/entries.js';
import { tempFolder } from '../support/files.js';
import { parse, through } from '../support/streams.js';
import { ask, fail, failEarly, other, reset, run, say, session, times, usage, use } from './script.js';

const eventsOf = async (type, steps, stages = [groupTurns, detectAlerts]) =>
  (await parse(jsonl(session('s1', steps)), { stages })).filter((event) => event.type === type);
const codesOf = async (steps) => (await eventsOf('alert', steps)).map(({ code }) => code);

test('a turn has its starter, outcome, duration, tools, usage and context', async () => {
  const turns = await eventsOf('turn', [
    ask('[Telegram Ada id:7 2026-03-01 00:00] Water\nthe beans'),
    run('ls', 'no', { usage: usage(0, 2000), isError: true }),
    say('Done', { usage: usage(2000, 500) }),
    ask('[cron:7 Nightly] Back up\nCurrent time: now\n\nNobody is present.'),
    fail('400 {"error":{"message":"No credit"}}'),
    ask('Again'),
    say('Part', { stopReason: 'aborted' }),
    other('custom', { customType: 'openclaw:prompt-error', data: { error: 'This operation was aborted' } }),
    ask('Go on'),
    run('sleep 9'),
  ]);
  expect(turns).toMatchObject([
    {
      number: 1,
      promptId: 'e1',
      timestamp: at(1),
      prompt: 'Water the beans',
      origin: 'person',
      outcome: 'done',
      durationMs: 3000,
      tools: [{ name: 'exec', calls: 1 }],
      toolErrors: 1,
      usage: { calls: 2, cost: 0.5 },
      contextStart: 2000,
      contextEnd: 2500,
    },
    { prompt: 'Nightly: Back up', origin: 'cron', outcome: 'error', error: '400 No credit' },
    { outcome: 'aborted' },
    { outcome: 'unfinished' },
  ]);
  for (const turn of turns) expect(eventSchema.parse(turn)).toEqual(turn);
});

test('a retry that succeeds clears the error, and a late mirror changes nothing', async () => {
  const mirror = say('Hi', { provider: 'openclaw', model: 'delivery-mirror', usage: undefined });
  const [retried, failed] = await eventsOf('turn', [
    ask('a'),
    fail('busy'),
    say('Hi'),
    mirror,
    ask('b'),
    fail('down'),
    mirror,
  ]);
  expect(retried).toMatchObject({ outcome: 'done', durationMs: 2000 });
  expect(retried).not.toHaveProperty('error');
  expect(failed).toMatchObject({ outcome: 'error', error: 'down' });
});

test('work with no prompt is a turn, and a reset ends one', async () => {
  const turns = await eventsOf('turn', [say('Left by a trim'), ask('a'), say('b'), reset, say('Hello again')]);
  expect(turns.map(({ prompt, usage }) => [prompt, usage.calls])).toEqual([
    [undefined, 1],
    ['a', 1],
    [undefined, 1],
  ]);
});

test('a tail gives the last turn only if it is eager', async () => {
  const file = path.join(tempFolder({ 's.jsonl': session('s', [ask('a'), say('b'), ask('c'), say('d')]) }), 's.jsonl');
  async function prompts(stage) {
    const found = [];
    for await (const event of tailEvents(file, { stages: [stage] }))
      if (event.type === 'turn') found.push(event.prompt);
    return found;
  }
  expect(await prompts(groupTurns)).toEqual(['a']);
  expect(await prompts(groupTurns({ eager: true }))).toEqual(['a', 'c']);
});

test('interleaved sessions keep their own turns', async () => {
  const [a, b] = await Promise.all(
    ['a', 'b'].map((id) => parse(jsonl(session(id, [ask(id), times(3, () => run('ls'))])))),
  );
  const events = await through(
    a.flatMap((event, at) => [event, b[at]]),
    groupTurns(),
    detectAlerts(),
  );
  expect(events.filter(({ type }) => type === 'turn' || type === 'alert')).toMatchObject([
    { sessionId: 'a', toolCalls: 3 },
    { sessionId: 'b', toolCalls: 3 },
  ]);
});

const miss = () => say('ok', { usage: usage(0, 50_000) });
const hit = () => say('ok', { usage: usage(50_000, 10) });
const uncached = () => say('ok', { usage: { input: 50_000, output: 1 } });

test.each([
  ['five same results', [ask('a'), times(5, () => run('ls'))], ['loop']],
  ['four', [ask('a'), times(4, () => run('ls'))], []],
  ['two loops in one turn', [ask('a'), times(6, () => [run('ls'), run('pwd')].flat())], ['loop']],
  ['a loop in each of two turns', times(2, () => [ask('a'), ...times(5, () => run('ls')).flat()]), ['loop', 'loop']],
  ['the same call in five turns', times(5, () => [ask('a'), run('ls')]), []],
  ['polling that moves on', [ask('a'), times(9, (n) => run('status', `${n}%`))], []],
  [
    'a receipt that differs',
    [ask('a'), times(5, (n) => run('ls', `Chunk ID: ${n}\nWall time: 0.${n} seconds\nOutput:\nx`))],
    ['loop'],
  ],
  ['different calls with one result', [ask('a'), times(9, (n) => run(`touch ${n}`))], []],
  [
    'arguments in any order',
    [ask('a'), times(5, (n) => use('get', n % 2 ? { a: 1, b: 2 } : { b: 2, a: 1 }))],
    ['loop'],
  ],
  ['failures across a reset', [ask('a'), fail('x'), reset, ask('b'), failEarly('y'), ask('c'), fail('z')], ['failing']],
  ['two errors in one turn', [ask('a'), fail('x'), fail('x')], []],
  ['failures with a success between', [ask('a'), fail('x'), ask('b'), say('ok'), ask('c'), fail('x')], []],
  [
    'two runs of failures',
    times(2, () => [ask('a'), fail('x'), ask('b'), fail('x'), ask('c'), say('ok')]),
    ['failing', 'failing'],
  ],
  [
    'a context that multiplies',
    [ask('a'), run('x', '', { usage: usage(0, 30_000) }), say('', { usage: usage(30_000, 90_000) })],
    ['context'],
  ],
  [
    'a small one that does',
    [ask('a'), run('x', '', { usage: usage(0, 3000) }), say('', { usage: usage(3000, 40_000) })],
    [],
  ],
  ['misses in a row', times(6, () => [ask('a'), miss()]), ['cache']],
  ['a miss on every second call', times(7, () => [ask('a'), miss(), hit()]), ['cache']],
  ['a miss now and then', times(7, () => [ask('a'), miss(), hit(), hit()]), []],
  ['a provider with no cache', times(6, () => [ask('a'), uncached()]), []],
])('alerts for %s', async (_name, steps, codes) => {
  expect(await codesOf(steps)).toEqual(codes);
});

test('an alert says what happened, what it cost so far and where to look', async () => {
  const [alert] = await eventsOf('alert', [ask('a'), times(7, () => run('cat lock', 'gone', { isError: true }))]);
  expect(eventSchema.parse(alert)).toMatchObject({
    message: 'The same call gave the same error 5 times in one turn: exec cat lock',
    usage: { calls: 5, cost: 1.25 },
    command: 'clawparse show s1 --at e1',
  });
});

test('both stages resume from a checkpoint at any line', async () => {
  const steps = [
    ask('a'),
    times(5, () => run('ls')),
    fail('x'),
    ask('b'),
    fail('y'),
    times(4, () => [ask('c'), miss()]),
  ];
  const lines = session('s1', steps).map((record) => jsonl([record]));
  const stages = [groupTurns, detectAlerts];
  const whole = await parse(lines.join(''), { stages });
  expect(whole.filter(({ type }) => type === 'alert')).toHaveLength(3);
  for (const cut of lines.keys()) {
    const first = createPipeline({ stages, suspend: true });
    const before = await through([lines.slice(0, cut).join('')], first);
    const after = await parse(lines.slice(cut).join(''), { stages, checkpoint: first.checkpoint() });
    expect([...before, ...after]).toEqual(whole);
  }
});

test('the pipe gives them on request, and compares the whole of long outputs', () => {
  const long = 'x'.repeat(5000);
  const input = jsonl(
    session('s1', [ask('a'), times(5, () => run('ls', long)), ask('b'), times(5, (n) => run('ls', long + n))]),
  );
  const events = clawparse(['--only', 'turn,alert'], { input }).events();
  expect(events.map(({ type }) => type)).toEqual(['alert', 'turn', 'turn']);
});
