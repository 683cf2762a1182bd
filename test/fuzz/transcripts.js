// Random transcripts that exercise every rule, and ways to damage them.
import { gzipSync } from 'node:zlib';

const TEXTS = [
  'Water the beans',
  '温室の🌱 \u2028 "quoted" \\ back\\\\slash\n\ttab \u001b[0m',
  '[OpenClaw heartbeat poll]',
  'System: [2026-03-01 00:00:00 UTC] Done\n\nRead HEARTBEAT.md if it exists',
  '[cron:7 nightly] Check the frost',
  '/status',
  '',
  '{"type":"session","id":"inner"}\n'.repeat(3),
  `${'\\'.repeat(33)}"${'x'.repeat(70)}`,
  `温室の🌱 /path/to/file \x7f\u2028 ${'"text":"quoted"\n'.repeat(4)}`,
  `{"command":"${'ls '.repeat(20)}"}`,
  `Exit code: 0\nOutput:\n\u001b[1m\u0007\b\f\r${'pruned\t'.repeat(8)}`,
];
const ODD_VALUES = [
  null,
  true,
  false,
  0,
  -1,
  1.5,
  1e21,
  2 ** 53,
  '',
  '7',
  'session',
  'assistant',
  [],
  {},
  [{}],
  { total: 1 },
];
const NUMBERS = [0, 1, 120, 0.1 + 0.2, 1e-7, 0.25, 9_007_199_254_740_991, 123_456.789];
const SPELLINGS = ['input', 'output', 'cacheRead', 'cacheWrite'];
const OTHER_SPELLINGS = [
  'input_tokens',
  'prompt_tokens',
  'completionTokens',
  'cached_tokens',
  'cache_write',
  'cached',
  'prompt_n',
  'cache_write_input_tokens',
  'cacheWrite1h',
];
const SPLINTERS = [
  ...'"\\{}[],: \t\r\n\0-+.eE01u/'.split(''),
  ...String.raw`\u00 \u0068 \ud83d \" \\ \x true null 1e999 -0 00 "type":"session", "role":"user", "usage":{}, "message":{}, "traceSchema":1,`.split(
    ' ',
  ),
  '\ufeff',
  '\n{\n',
  '\n[\n',
  '['.repeat(70),
  '\0'.repeat(20),
].map((text) => Buffer.from(text));
const BAD_BYTES = [
  [0xff],
  [0xc3],
  [0xf0, 0x9f],
  [0x1f, 0x8b, 0x08],
  [0xff, 0xfe, 0x7b, 0],
  [0x0a, 0x28, 0xb5, 0x2f, 0xfd],
].map((bytes) => Buffer.from(bytes));

export function randomEntries(random, count = 1 + random.below(14)) {
  const odd = (value) => (random.chance(0.04) ? random.pick(ODD_VALUES) : random.chance(0.05) ? undefined : value);
  const shuffled = (object) =>
    random.chance(0.7)
      ? object
      : Object.fromEntries(
          Object.entries(object)
            .map((pair) => [random.next(), pair])
            .sort(([a], [b]) => a - b)
            .map(([, pair]) => pair),
        );
  // Times that only rise let the scanner take its fast path; the others make repeats.
  let clock = random.chance(0.5) ? 0 : undefined;
  const seconds = () => (clock === undefined || random.chance(0.03) ? random.below(6) : clock++);
  const time = () =>
    random.chance(clock === undefined ? 0.8 : 0.98) ? Date.UTC(2026, 2, 1) + seconds() * 1000 : random.below(4.2e12);
  const iso = () => new Date(time()).toISOString().replace('Z', random.pick(['Z', 'Z', 'Z', 'Z', '+02:00', '']));
  const model = () => odd(random.pick(['large', 'small', 'größe', 'a"b', 'm'.repeat(random.below(130))]));
  const provider = () => odd(random.pick(['acme', 'acme', 'openclaw']));
  const text = () => random.pick(TEXTS);
  const content = () => odd(random.chance(0.3) ? text() : [{ type: 'text', text: odd(text()) }]);
  const rarely = (value) => (random.chance(0.15) ? value : undefined);
  const key = () => odd(random.pick([undefined, 'k1', 'k2', 'ké']));
  const callId = () => random.pick(['c1', 'c2', 'c1|fc']);

  function usage() {
    const keys = random.chance(0.85) ? SPELLINGS : [...SPELLINGS, ...OTHER_SPELLINGS].filter(() => random.chance(0.5));
    const counts = Object.fromEntries(
      keys.map((key) => [key, odd(random.pick(random.chance(0.9) ? [0, 5] : NUMBERS))]),
    );
    const total = odd(random.pick(NUMBERS.slice(0, 6)));
    return odd(
      shuffled({
        ...counts,
        cacheWrite1h: rarely(odd(3)),
        cost: random.chance(0.1)
          ? total
          : {
              total,
              totalOrigin: random.pick(['provider-billed', undefined]),
              totalFromProvider: rarely(true),
              output: total,
            },
      }),
    );
  }

  const message = (role, fields) => ({
    type: 'message',
    message: odd(shuffled({ role: odd(role), timestamp: odd(time()), ...fields })),
  });
  const thinking = () => ({ type: 'thinking', thinking: odd(text()), thinkingSignature: text() });
  const input = () => (random.chance(0.2) ? text() : { usage: usage(), [random.pick(['command', 'content'])]: text() });
  const call = () => ({ type: 'toolCall', id: callId(), name: 'exec', arguments: input() });
  const wrappedCall = () => ({ ...call(), name: 'tool_call', arguments: { id: text(), args: input() } });
  const run = () => odd(random.pick(['r1', 'r2', undefined]));
  const reply = () =>
    message('assistant', {
      content: random.chance(0.5) ? content() : [random.pick([thinking, call, call, wrappedCall])()],
      provider: provider(),
      model: model(),
      usage: usage(),
      responseId: key(),
      responseModel: rarely(model()),
      stopReason: rarely(random.pick(['error', 'stop'])),
      __openclaw: rarely({ mirrorOrigin: odd('codex-app-server') }) ?? rarely({ runId: run() }),
    });
  const prompt = () =>
    message('user', {
      content: content(),
      provenance: random.chance(0.1) ? { kind: 'inter_session' } : undefined,
      idempotencyKey: key(),
      __openclaw: rarely({ mirrorIdentity: key(), senderId: key() }),
      usage: random.chance(0.05) ? usage() : undefined,
    });
  const header = () => ({
    type: 'session',
    id: random.pick(['s1', 's2']),
    cwd: odd('/p'),
    modelId: random.pick([undefined, 'first']),
    parentSession: random.pick([undefined, 'old.jsonl']),
  });
  const makers = [
    ...Array(4).fill(reply),
    prompt,
    prompt,
    header,
    () =>
      message('toolResult', {
        toolCallId: odd(callId()),
        content: rarely([{ type: 'toolResult', text: odd(text()), content: content() }]) ?? content(),
        usage: rarely(usage()),
        details: {
          error: rarely(text()),
          usage: usage(),
          exitCode: random.below(2),
          result: odd({ content: content() }),
        },
      }),
    () =>
      message('custom', {
        customType: odd('openclaw.nested-tool.v1'),
        details: { parentToolCallId: callId(), isError: odd(false), result: { content: content() } },
      }),
    () => message('assistant', { openclawDeliveryMirror: odd(true), model: model(), usage: usage() }),
    () => ({ ...message('assistant', {}), usage: usage(), model: model() }),
    () => message('assistant', { content: content(), provider: 'openclaw', model: 'acp-runtime', usage: { input: 0 } }),
    () => ({
      type: 'custom_message',
      customType: odd('run-failed-before-reply'),
      content: text(),
      details: odd({ runId: run(), error: odd(text()) }),
    }),
    () => ({ type: 'custom', customType: 'openclaw:prompt-error', data: odd({ runId: run(), error: odd(text()) }) }),
    () => ({ type: 'model_change', provider: provider(), modelId: model() }),
    () => ({ type: 'session_info', name: odd(text()) }),
    () => ({
      type: 'custom',
      customType: odd(random.pick(['model-snapshot', 'clawparse.usage', 'other'])),
      data: odd({ modelId: model(), provider: provider(), usage: usage(), pricedCalls: random.below(3) }),
    }),
    () => ({
      type: random.pick(['compaction', 'leaf', 'reset', 'label', 'novel', 'usage']),
      summary: odd('Short'),
      usage: random.chance(0.4) ? usage() : undefined,
    }),
    () => ({ traceSchema: 'openclaw-trajectory', ...reply() }),
  ];
  // A loop: the same call with the same result, again and again.
  const looped = [
    { role: 'assistant', content: [{ ...random.pick([call, wrappedCall])(), id: 'c1' }] },
    { role: 'toolResult', toolCallId: 'c1', content: content() },
  ];
  const loops = random.chance(0.15);
  const next = (index) => (loops && index > 1 ? message(undefined, looped[index % 2]) : random.pick(makers)());
  return Array.from({ length: count }, (_, index) => {
    const made = index === 0 && random.chance(0.7) ? header() : next(index);
    return shuffled({ id: odd(`e${index}`), timestamp: odd(iso()), ...made, type: odd(made.type) });
  });
}

const lines = (entries, write) => entries.map((entry) => `${write(entry)}\n`).join('');
const plain = (entries) => lines(entries, (entry) => JSON.stringify(entry));

/** Ways to save entries that must not change what is read. */
export const FORMS = {
  plain,
  crlfWithBom: (entries) => `\ufeff${plain(entries).replaceAll('\n', '\r\n')}`,
  noFinalNewline: (entries) => plain(entries).trimEnd(),
  blankLines: (entries) => `\n${plain(entries).replaceAll('\n', '\n \t\n')}`,
  spaced: (entries) => lines(entries, (entry) => JSON.stringify(entry, null, 1).replaceAll('\n', '\t ')),
  escaped: (entries) =>
    plain(entries).replace(
      /[^\n -~]|(?<=")[Rr]|(?<= )[Hh]/g,
      (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
    ),
  pretty: (entries) => lines(entries, (entry) => JSON.stringify(entry, null, 2)),
  prettyWithoutIndent: (entries) => lines(entries, (entry) => JSON.stringify(entry, null, 1).replace(/^ +/gm, '')),
  array: (entries) => JSON.stringify(entries),
  prettyArray: (entries) => JSON.stringify(entries, null, '\t'),
  huggedArray: (entries) => `[${entries.map((entry) => JSON.stringify(entry, null, 2)).join(', ')}]\n`,
  arrayOfLines: (entries) => `[\n${entries.map((entry) => JSON.stringify(entry)).join(',\n')}\n]\n`,
  oneLine: (entries) => plain(entries).replaceAll('\n', ''),
  gzip: (entries) => gzipSync(plain(entries)),
  utf16: (entries) => Buffer.from(`\ufeff${plain(entries)}`, 'utf16le'),
  utf16BigEndian: (entries) => Buffer.from(`\ufeff${plain(entries)}`, 'utf16le').swap16(),
};

export function randomBytes(random) {
  const parts = Array.from({ length: random.chance(0.85) ? 1 : 2 }, () => {
    const form = random.chance(0.6) ? FORMS.plain : random.pick(Object.values(FORMS));
    return Buffer.from(form(randomEntries(random)));
  });
  return mutate(random, Buffer.concat(parts), random.pick([0, 1, 1, 2, 5, 20]));
}

export function mutate(random, original, times) {
  let bytes = original;
  for (let round = 0; round < times; round++) {
    const at = random.below(bytes.length + 1);
    const from = random.below(bytes.length);
    const [cut, inserted] = random.pick([
      () => [random.below(2), random.pick(SPLINTERS)],
      () => [random.below(2), random.pick(SPLINTERS)],
      () => [1, Buffer.of(random.below(256))],
      () => [1, Buffer.from(`${random.below(10)}`)],
      () => [0, random.pick(BAD_BYTES)],
      () => [1 + random.below(random.pick([3, 200])), Buffer.of()],
      () => [0, bytes.subarray(from, from + random.below(120))],
      () => [random.chance(0.3) ? bytes.length : 0, Buffer.of()],
    ])();
    bytes = Buffer.concat([bytes.subarray(0, at), inserted, bytes.subarray(at + cut)]);
  }
  return bytes;
}

export function randomChunks(random, bytes) {
  const most = random.pick([1, 10, 100, 5000]);
  const chunks = [];
  for (let at = 0; at < bytes.length; at += chunks.at(-1).length)
    chunks.push(bytes.subarray(at, at + 1 + random.below(most)));
  return chunks;
}
