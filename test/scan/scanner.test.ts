import { expect, test } from 'vitest';
import { createRandom } from '../../bench/random.js';
import { hashOfText, hashOfValue, sizeOf } from '../../transforms/fields/measure.js';
import { parsedProjector } from '../../transforms/fields/parsed.js';
import { scannedShape } from '../../transforms/fields/scanned.js';
import { scanner } from '../../transforms/fields/scanner.js';
import { between, embedded, endOf, keyOf, retain, Span, startOf } from '../../transforms/fields/span.js';
import { createReader } from '../../transforms/reader.js';
import { SMALL_LINE_BYTES } from '../../transforms/limits.js';
import { assertScannerEqualsPipeline } from '../fuzz/targets.js';
import { FORMS, mutate } from '../fuzz/transcripts.js';
import { conversation, jsonl, reply, user } from '../support/entries.js';
import { tempFolder } from '../support/files.js';

const SHAPE = {
  number: 'number',
  word: 'word',
  text: 'text',
  id: 'id',
  reference: 'reference',
  time: 'time',
  json: 'json',
  flag: 'flag',
  list: [{ self: 'self', word: 'word' }],
  inner: { text: 'text' },
};

/** Undefined for a line that it leaves to JSON.parse. */
function fieldsOf(line, mode = 'spans') {
  const bytes = Buffer.concat([Buffer.from(line), Buffer.from('\n')]);
  const { id, project } = scannedShape(SHAPE, mode);
  scanner().clear();
  const start = scanner().place(bytes);
  return scanner().wasm.scan(start, id) === start + bytes.length - 1 ? project(0) : undefined;
}

const scan = (line) => fieldsOf(line) !== undefined;
const valueOf = (json, key) => fieldsOf(`{"${key}":${json}}`)[key];

function isJson(text) {
  try {
    JSON.parse(text);
    return true;
  } catch {
    return false;
  }
}

test('it takes a line as valid exactly when JSON.parse takes it', () => {
  const random = createRandom(3);
  const text = 'ab\\"\n\t\r/é\u0001\\\\"'.repeat(6);
  const value = Buffer.from(JSON.stringify([text, { a: [-0.5e-7, true, false, null, {}, []], b: 10 }, text.slice(3)]));
  const [verdicts, misjudged] = [new Set(), []];
  for (let round = 0; round < 20_000; round++) {
    const line = Buffer.concat([Buffer.from('{"x":['), mutate(random, value, 1 + random.below(2)), Buffer.from(']}')]);
    if (line.includes('\n') || line.includes('['.repeat(60))) continue;
    verdicts.add(scan(line));
    if (scan(line) !== isJson(line.toString())) misjudged.push(line.toString());
  }
  expect([verdicts, misjudged]).toEqual([new Set([true, false]), []]);
});

test('runs of backslashes are judged rightly wherever they fall in a vector', () => {
  for (let padding = 0; padding < 70; padding++) {
    for (let run = 0; run < 5; run++) {
      for (const next of ['"', 'n', 'x', 'u00e9', 'u00g9', 'b', '\t', '""']) {
        const line = `{"x":"\\n${'a'.repeat(padding)}${'\\'.repeat(run)}${next}"}`;
        expect([line, scan(line)]).toEqual([line, isJson(line)]);
      }
    }
  }
});

test('numbers, words and times equal what JavaScript reads', () => {
  const random = createRandom(4);
  for (let round = 0; round < 5000; round++) {
    const number = `${(random.next() * 10 ** (random.below(30) - 12)).toFixed(random.below(20))}`;
    expect(valueOf(number, 'number')).toBe(JSON.parse(number));
    const time = Date.UTC(2000, 0) + random.below(3.1e12);
    expect(valueOf(JSON.stringify(new Date(time)), 'time')).toBe(time);
    // More words than the dictionary holds.
    const word = `é${random.hex(random.below(20))}`;
    expect(valueOf(`"${word}"`, 'word')).toBe(word);
  }
  expect(valueOf('"2026-13-01T00:00:00.000Z"', 'time')).toBeUndefined();
});

test('any value in any field reads the same scanned as parsed', () => {
  const values = [
    'null',
    'true',
    '0',
    '1772148700',
    '1772148700000.5',
    '1772148700000',
    '-1.5e3',
    '"12"',
    '""',
    '"a\\u00e9\\n"',
    '[]',
    '{}',
    '["x",{"word":"y"},null,3]',
    '{"text":"t","word":4}',
  ];
  for (const key of Object.keys(SHAPE)) {
    for (const value of values) {
      const line = `{"${key}":"first", "${key}" : ${value}}`;
      expect([line, fieldsOf(line, 'values')]).toEqual([line, parsedProjector(SHAPE)(JSON.parse(line))]);
    }
  }
});

test('a span measures as its value does, also once it has been retained', () => {
  const random = createRandom(5);
  const measure = (text, json, stored) => [
    sizeOf(text),
    hashOfText(text),
    keyOf(text),
    startOf(text, 9),
    endOf(text, 9),
    hashOfText(
      between(text, /^[^\ud800-\udfff]{0,2}/.exec(startOf(text, 2))![0], /[^\ud800-\udfff]?$/.exec(endOf(text, 1))![0]),
    ),
    hashOfValue(json),
    hashOfValue(embedded(stored)),
  ];
  for (let round = 0; round < 3000; round++) {
    const text = Array.from({ length: 1 + random.below(40) }, () =>
      random.pick(Array.from('abu|\\"\n\u001b\u0001é😀/')),
    ).join('');
    const json = { b: text, a: [random.below(9), 0.5 * random.below(2)] };
    const reordered = { a: json.a, b: text };
    const line = JSON.stringify({ text, json, inner: { text: JSON.stringify(json, null, random.below(2)) } });
    const fields = fieldsOf(random.below(4) === 0 ? line.replaceAll('é', '\\u00e9') : line);
    if (random.below(2) === 0) {
      retain(fields);
      fieldsOf(`{"text":"${'x'.repeat(500)}"}`);
    }
    expect(measure(fields.text, fields.json, fields.inner.text)).toEqual(
      measure(text, reordered, JSON.stringify(reordered)),
    );
  }
});

test('a span that was not retained refuses to be read later', () => {
  const { text } = fieldsOf('{"text":"gone"}');
  scanner().clear();
  expect(() => text.toJSON()).toThrow('outlived');
});

test('ordinary lines are not parsed, whatever their key order and spacing', () => {
  const reversed = (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).toReversed()) : value;
  const scanned = [];
  const reader = createReader(
    () => {},
    {},
    { scanning: 'counts', onInput: ({ record }) => scanned.push(record instanceof Span) },
  );
  reader.write(
    Buffer.from(
      conversation()
        .map((entry) => `${JSON.stringify(entry, reversed, 1).replaceAll('\n', ' ')}\r\n`)
        .join(''),
    ),
  );
  // The first line tells the format.
  expect(scanned).toEqual(conversation().map((_, at) => at > 0));
});

test.each([
  ...Object.entries(FORMS).map(([name, form]) => [name, form(conversation())]),
  ['a repeated key', jsonl([reply(1, 'x')]).replace('"usage":{', '"usage":{"input":999},"usage":{')],
  ['an escaped key', jsonl([reply(1, 'x')]).replace('"usage"', '"\\u0075sage"')],
  [
    'an escaped heartbeat',
    jsonl([user(1, 'Hi'), user(2, '[OpenClaw heartbeat poll]'), reply(3, 'x')]).replace('heart', '\\u0068eart'),
  ],
  ['a line across several reads', jsonl([reply(1, 'é\\'.repeat(300_000)), reply(2, 'x')])],
  ['an oversized line', jsonl([reply(1, 'x'.repeat(SMALL_LINE_BYTES)), reply(2, 'x')])],
  ['many lines', jsonl(Array.from({ length: 2000 }, (_, n) => reply(n + 1, 'x')))],
])('it equals the pipeline on %s', async (_, input) => {
  await expect(assertScannerEqualsPipeline(Buffer.from(input), tempFolder())).resolves.toBeUndefined();
});
