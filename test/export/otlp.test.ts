// What `exportOtlp` sends.
import fs from 'node:fs';
import path from 'node:path';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { ClaudeLog, text } from '../../bench/native-logs.js';
import { createRandom } from '../../bench/random.js';
import { exportOtlp, usageReport } from '../../src/index.js';
import { randomOddLines } from '../fuzz/native-logs.js';
import { randomEntries } from '../fuzz/transcripts.js';
import { startCollector } from '../support/collector.js';
import { at, call, conversation, entry, header, jsonl, reply, result, START, user } from '../support/entries.js';
import { ROOT, tempFolder } from '../support/files.js';
import { tablesOf } from './support.js';

beforeEach(() => {
  for (const name of Object.keys(process.env)) if (name.startsWith('OTEL_')) vi.stubEnv(name, undefined);
  vi.stubEnv('OTEL_EXPORTER_OTLP_PROTOCOL', 'http/json');
});
afterEach(() => vi.unstubAllEnvs());

async function send(dir, options = {}, answer?) {
  const { endpoint, spans, requests } = await startCollector(answer);
  const outcome = await exportOtlp({ dirs: [dir], cacheDir: false, endpoint, ...options });
  return { outcome, checkpoint: outcome.checkpoint, spans, requests, names: spans.map(({ name }) => name) };
}

const folderOf = (entries) => tempFolder({ 's1.jsonl': entries });
const append = (dir, entries) => fs.appendFileSync(path.join(dir, 's1.jsonl'), jsonl(entries));
const turns = (count, from = 1) =>
  Array.from({ length: count }, (_, n) => [user(from + n * 2, `Go ${n}`), reply(from + n * 2 + 1, 'Gone.')]).flat();
const [CHAT, TOOL, TURN] = ['chat acme-large', 'execute_tool exec', 'invoke_agent openclaw'];

describe('spans', () => {
  test('a turn is a trace of its calls, at their times', async () => {
    const dir = folderOf([
      header(),
      user(1, 'Water'),
      reply(4, [call('c1')], { timestamp: START + 2000, provider: 'amazon-bedrock' }),
      result(7, 'c1', 'Dry', { isError: true }),
      reply(9, 'Done.'),
    ]);
    const { spans, outcome, requests } = await send(dir, { machine: 'shed' });
    const [chat, tool, , root] = spans;
    expect(outcome).toMatchObject({ traces: 1, spans: 4, refused: 0, undelivered: 0, failures: [], complete: true });
    expect(requests[0].url).toBe('/v1/traces');
    expect(spans.map((span) => [span.name, span.start - START, span.end - START, span.status.code])).toEqual([
      [CHAT, 2000, 4000, 0],
      [TOOL, 4000, 7000, 2],
      [CHAT, 7000, 9000, 0],
      [TURN, 1000, 9000, 0],
    ]);
    expect(spans.map(({ parentSpanId }) => parentSpanId)).toEqual([root.spanId, root.spanId, root.spanId, undefined]);
    expect(chat.attributes).toMatchObject({
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': 'aws.bedrock',
      'gen_ai.request.model': 'acme-large',
      'gen_ai.conversation.id': 's1',
      'gen_ai.usage.input_tokens': 112,
      'gen_ai.usage.cache_read.input_tokens': 100,
      'gen_ai.usage.cache_write.input_tokens': 2,
      'gen_ai.usage.output_tokens': 5,
      'gen_ai.usage.cost': 0.25,
    });
    expect(tool.attributes).toMatchObject({ 'gen_ai.tool.name': 'exec', 'error.type': 'tool_error' });
    expect(root.resource).toEqual({ 'service.name': 'openclaw', 'host.name': 'shed' });
  });

  test('a reply that is dated by its first block began when the step before it ended', async () => {
    const log = new ClaudeLog('s1', { time: START }).prompt('Water');
    log.wait(20).reply('m1', [text('On it.'), text('Done.')], [1, 2, 3, 4]);
    const [chat, root] = (await send(tempFolder({ '.claude/projects/garden/s1.jsonl': String(log) }))).spans;
    expect([chat.start, chat.end]).toEqual([root.start, root.end]);
  });

  test('what was not recorded is absent, and not zero', async () => {
    const unpriced = { provider: 'anthropic', model: 'claude-sonnet-4-5', usage: { input: 1000, output: 100 } };
    const dir = folderOf([header(), user(1, 'Go'), reply(2, 'A', unpriced), reply(3, 'B', { usage: undefined })]);
    const { spans } = await send(dir);
    expect(spans[0].attributes).not.toHaveProperty(['gen_ai.usage.cost']);
    expect(Object.keys(spans[1].attributes).join()).not.toContain('usage');
    expect((await send(dir, { estimate: true })).spans[0].attributes).toMatchObject({
      'gen_ai.usage.cost': 0.0045,
      'clawparse.cost.estimated': true,
    });
  });

  async function expectAgreement(dir, filters = {}) {
    const query = { dirs: [dir], cacheDir: false as const, estimate: true, ...filters };
    const { spans } = await send(dir, query);
    const [{ totals }, tables] = [await usageReport(query), await tablesOf(query)];
    const sum = (key) => spans.reduce((total, { attributes }) => total + (attributes[`gen_ai.usage.${key}`] ?? 0), 0);
    expect(sum('input_tokens')).toBe(totals.input + totals.cacheRead + totals.cacheWrite);
    expect(sum('output_tokens')).toBe(totals.output);
    expect(sum('cost')).toBeCloseTo(totals.totalCost, 6);

    const idsUnder = (key) => spans.flatMap(({ attributes }) => attributes[key] ?? []).sort();
    expect(idsUnder('clawparse.call.id')).toEqual(tables.calls.map(({ callId }) => callId).sort());
    expect(idsUnder('gen_ai.tool.call.id')).toEqual(tables.tools.map(({ toolCallId }) => toolCallId).sort());
    expect(new Set(spans.map(({ spanId }) => spanId)).size).toBe(spans.length);
    const roots = new Map(spans.filter((span) => !span.parentSpanId).map((root) => [root.traceId, root]));
    expect([...roots.keys()]).toEqual(expect.arrayContaining(tables.turns.map(({ turnId }) => turnId)));
    for (const { traceId, start, end } of spans) {
      const times = [roots.get(traceId).start, start, end, roots.get(traceId).end];
      expect(times).toEqual(times.toSorted((a, b) => a - b));
    }
    return spans.length;
  }

  test('add up to `usage`, and have the ids of the tables', async () => {
    expect(await expectAgreement(path.join(ROOT, 'fixtures/home'))).toBeGreaterThan(20);
    const dir = folderOf([...conversation(), ...turns(2, 5)]);
    expect(await expectAgreement(dir, { since: new Date(at(3)), until: new Date(at(7)) })).toBe(4);
  });

  test('of random and damaged logs, with copies', async () => {
    for (let seed = 1; seed <= 8; seed++) {
      const random = createRandom(seed);
      const own = randomEntries(random, 30);
      const files = { 'a.jsonl': own, 'b.jsonl': randomOddLines(random), 'c.jsonl': [header('c'), ...own.slice(1)] };
      expect(await expectAgreement(tempFolder(files))).toBeGreaterThan(0);
    }
  });

  test('are the same from a copy of the folder', async () => {
    expect((await send(folderOf(conversation()))).spans).toEqual((await send(folderOf(conversation()))).spans);
  });
});

describe('content', () => {
  const KEY = `sk-ant-api03-${'Zq7Xw2'.repeat(14)}`;
  const entries = [
    header(),
    entry(1, 'session_info', { name: 'quince title' }),
    user(2, `quince prompt ${KEY}`),
    reply(3, [{ type: 'text', text: 'quince plan' }, call('c1', 'exec', { command: `quince ${KEY}` })]),
    result(4, 'c1', `quince ${'a '.repeat(7980)}${KEY} ${'b '.repeat(9000)}`, { isError: true }),
    reply(5, 'quince reply', { stopReason: 'error', errorMessage: `quince error ${KEY}` }),
  ];

  test('is off by default', async () => {
    const { spans, requests } = await send(folderOf(entries));
    expect(spans.at(-1).status).toEqual({ code: 2 });
    expect(String(requests[0].bytes)).not.toContain('quince');
  });

  test('is masked and cut when it is on', async () => {
    const { spans, requests } = await send(folderOf(entries), { content: true });
    const [chat, tool, , root] = spans;
    const said = (span, key) => JSON.parse(span.attributes[`gen_ai.${key}.messages`])[0].parts[0].content;
    expect(said(root, 'input')).toMatch(/^quince prompt /);
    expect([said(chat, 'output'), said(root, 'output')]).toEqual(['quince plan', 'quince reply']);
    expect(JSON.parse(tool.attributes['gen_ai.tool.call.arguments']).command).toMatch(/^quince /);
    expect(tool.attributes['gen_ai.tool.call.result']).toHaveLength(16_001);
    expect(root.status.message).toMatch(/^quince error/);
    expect(String(requests[0].bytes)).not.toContain('Zq7');
  });

  test('is found for each tool call of a state folder', async () => {
    const { spans } = await send(path.join(ROOT, 'fixtures/home'), { content: true });
    const tools = spans.filter(({ attributes }) => attributes['gen_ai.tool.name']);
    expect(tools.length).toBeGreaterThan(3);
    expect(tools.filter(({ attributes }) => !attributes['gen_ai.tool.call.arguments'])).toEqual([]);
  });
});

describe('delivery', () => {
  const THREE_BATCHES = [header(), ...turns(600)];

  test('takes the usual variables', async () => {
    const { endpoint, requests } = await startCollector();
    vi.stubEnv('OTEL_EXPORTER_OTLP_ENDPOINT', `${endpoint}/base/`);
    vi.stubEnv('OTEL_EXPORTER_OTLP_HEADERS', 'authorization=Bearer%20made-up');
    vi.stubEnv('OTEL_EXPORTER_OTLP_COMPRESSION', 'gzip');
    vi.stubEnv('OTEL_SERVICE_NAME', 'garden');
    vi.stubEnv('OTEL_RESOURCE_ATTRIBUTES', 'team=beans,host.name=barn');
    const query = { dirs: [folderOf(conversation())], cacheDir: false as const };
    await exportOtlp({ ...query, headers: { 'x-plot': '7' } });
    vi.stubEnv('OTEL_EXPORTER_OTLP_TRACES_ENDPOINT', `${endpoint}/whole`);
    await exportOtlp(query);
    vi.stubEnv('OTEL_EXPORTER_OTLP_PROTOCOL', '');
    await exportOtlp({ ...query, endpoint: `${endpoint}/v1/traces` });

    expect(requests.map(({ url }) => url)).toEqual(['/base/v1/traces', '/whole', '/v1/traces']);
    const [{ headers, spans }, , protobuf] = requests;
    expect(headers).toMatchObject({ authorization: 'Bearer made-up', 'content-encoding': 'gzip', 'x-plot': '7' });
    expect(spans[0].resource).toEqual({ 'service.name': 'garden', team: 'beans', 'host.name': 'barn' });
    expect(protobuf.headers['content-type']).toBe('application/x-protobuf');
    expect(protobuf.bytes.includes(Buffer.from(spans[0].traceId, 'hex'))).toBe(true);
  });

  test('needs an HTTP endpoint', async () => {
    const dir = tempFolder();
    await expect(exportOtlp({ dirs: [dir] })).rejects.toThrow('set OTEL_EXPORTER_OTLP_ENDPOINT');
    await expect(send(dir, { endpoint: 'collector:4318' })).rejects.toThrow('is no HTTP URL');
    vi.stubEnv('OTEL_EXPORTER_OTLP_PROTOCOL', 'grpc');
    await expect(send(dir)).rejects.toThrow(/"grpc".*HTTP port/);
  });

  test('retries a busy collector when it says to', async () => {
    const statuses = [429, 502, 503, 504];
    const { outcome, requests } = await send(folderOf(conversation()), {}, (number) => ({
      status: statuses[number - 1],
      headers: { 'retry-after': number === 1 ? '2' : '0' },
    }));
    expect(outcome).toMatchObject({ spans: 4, undelivered: 0, failures: [] });
    expect(requests).toHaveLength(5);
    expect(requests[1].time - requests[0].time).toBeGreaterThan(1900);
  });

  test.each([
    [{ status: 400, body: 'Bad span' }, 3, { spans: 688, refused: 512, undelivered: 0 }, 'answered 400: Bad span'],
    [{ status: 401 }, 2, { spans: 512, refused: 512, undelivered: 176 }, 'answered 401: Unauthorized'],
    [{ status: 503, headers: { 'retry-after': '99' } }, 2, { spans: 512, undelivered: 688 }, 'still busy'],
    [{ body: '{"partialSuccess":{"rejectedSpans":"3","errorMessage":"Old"}}' }, 3, { spans: 1197, refused: 3 }, 'Old'],
  ])('counts the answer %j, and offers its spans again', async (answer, requests, counts, failure) => {
    const dir = folderOf(THREE_BATCHES);
    const first = await send(dir, {}, (number) => (number === 2 ? answer : undefined));
    expect(first.requests).toHaveLength(requests);
    expect(first.outcome).toMatchObject({ ...counts, failures: [expect.stringContaining(failure)] });
    expect((await send(dir, { checkpoint: first.checkpoint })).spans).toEqual((await send(dir)).spans.slice(512));
  });

  test('reads a partial success in protobuf, where a warning alone refuses nothing', async () => {
    vi.stubEnv('OTEL_EXPORTER_OTLP_PROTOCOL', 'http/protobuf');
    const answered = async (bytes) =>
      (await send(folderOf(conversation()), {}, () => ({ body: Buffer.from(bytes) }))).outcome;
    expect(await answered([0x0a, 2, 0x08, 3])).toMatchObject({ spans: 1, refused: 3 });
    expect(await answered([0x0a, 3, 0x12, 1, 0x21])).toMatchObject({ spans: 4, refused: 0 });
  });

  test('gives up on a collector that never answers', async () => {
    vi.stubEnv('OTEL_EXPORTER_OTLP_TIMEOUT', '50');
    const { outcome } = await send(folderOf(conversation()), {}, () => new Promise(() => {}));
    expect(outcome).toMatchObject({ spans: 0, undelivered: 4, failures: [expect.stringContaining('timed out')] });
  });
});

describe('a checkpoint', () => {
  test('leaves only what is new, and stays small', async () => {
    const dir = folderOf([header(), ...turns(600)]);
    const { checkpoint } = await send(dir);
    expect(JSON.stringify(checkpoint).length).toBeLessThan(300);
    expect((await send(dir, { checkpoint })).requests).toEqual([]);
    append(dir, turns(1, 2000));
    expect((await send(dir, { checkpoint })).names).toEqual([CHAT, TURN]);
  });

  test('loses nothing of a turn that grows', async () => {
    const dir = folderOf(conversation());
    const first = await send(dir);
    append(dir, [reply(5, [call('c2')]), result(6, 'c2'), reply(7, 'And the peas.')]);
    const { names, spans } = await send(dir, { checkpoint: first.checkpoint });
    expect(names).toEqual([CHAT, TOOL, CHAT, TURN]);
    expect(spans.at(-1)).toMatchObject({ spanId: first.spans.at(-1).spanId, end: START + 7000 });
  });

  test('sends a span again when its log has more to say of it', async () => {
    const dir = folderOf(conversation().slice(0, 3));
    const { checkpoint } = await send(dir);
    append(dir, [result(3, 'c1', 'Dry', { isError: true })]);
    const { names, spans } = await send(dir, { checkpoint });
    expect([names, spans[0].status.code]).toEqual([[TOOL, TURN], 2]);
  });

  test('loses nothing of a log that was rewritten', async () => {
    const { checkpoint } = await send(folderOf([header(), ...turns(4)]));
    expect((await send(folderOf([header(), ...turns(4, 5)]), { checkpoint })).spans).toHaveLength(8);
  });

  test('holds when `since` moves either way', async () => {
    const dir = folderOf([header(), ...turns(3)]);
    const endsOf = ({ spans }) => [...new Set(spans.map(({ end }) => (end - START) / 1000))];
    const first = await send(dir, { since: new Date(at(3)) });
    append(dir, turns(1, 7));
    const later = await send(dir, { since: new Date(at(5)), checkpoint: first.checkpoint });
    const earlier = await send(dir, { checkpoint: later.checkpoint });
    expect([first, later, earlier].map(endsOf)).toEqual([[4, 6], [8], [2]]);
    expect((await send(dir, { checkpoint: earlier.checkpoint })).spans).toEqual([]);
  });

  test('can leave a running turn until it has ended, or been silent for an hour', async ({ onTestFinished }) => {
    onTestFinished(() => void vi.useRealTimers());
    vi.useFakeTimers({ toFake: ['Date'], now: START + 60_000 });
    const dir = folderOf([...conversation(), user(5, 'More'), reply(6, [call('c2')])]);
    const { checkpoint, names } = await send(dir, { finishedOnly: true });
    expect(names).toEqual([CHAT, TOOL, CHAT, TURN]);
    vi.setSystemTime(START + 7_200_000);
    expect((await send(dir, { finishedOnly: true, checkpoint })).names).toEqual([CHAT, TOOL, TURN]);
  });

  test('forgets a session that has long been gone', async () => {
    const { checkpoint } = await send(folderOf(conversation()));
    const other = tempFolder({ 's2.jsonl': conversation('s2', 10) });
    const kept = async () => (await send(other, { checkpoint })).checkpoint.state.map(([id]) => id);
    expect(await kept()).toEqual(['s1', 's2']);
    checkpoint.state[0][1].sentAt = 0;
    expect(await kept()).toEqual(['s2']);
  });
});
