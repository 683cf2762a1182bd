import { expect, test } from 'vitest';
import { createRandom } from '../../bench/random.js';
import { Engine } from '../../src/scan/engine.js';
import { outlineReader } from '../../src/scan/outline.js';
import { openClawOutline } from '../../transforms/formats/openclaw/outline.js';
import { SMALL_LINE_BYTES } from '../../transforms/limits.js';
import { assertScannerEqualsPipeline } from '../fuzz/targets.js';
import { FORMS, mutate } from '../fuzz/transcripts.js';
import { conversation, jsonl, reply, user } from '../support/entries.js';
import { tempFolder } from '../support/files.js';

const engine = new Engine();
engine.watchKey(undefined, 'v', 'TAKE', 0);
engine.watchKey(undefined, 't', 'TAKE_TIME', 1);

function scan(line, scanner = engine) {
  const bytes = Buffer.concat([Buffer.from(line), Buffer.from('\n')]);
  const start = scanner.place(bytes);
  scanner.scanLines(start, start + bytes.length);
  return scanner.isValidJson(scanner.firstRow);
}

const valueOf = (json, key = 'v') =>
  scan(`{"${key}":${json}}`) ? engine.value(engine.firstRow, Number(key === 't')) : 'declined';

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
    expect(valueOf(number)).toBe(JSON.parse(number));
    const time = Date.UTC(2000, 0) + random.below(3.1e12);
    expect(new Date(valueOf(JSON.stringify(new Date(time)), 't')).getTime()).toBe(time);
    // More words than the dictionary holds.
    const word = `é${random.hex(random.below(20))}`;
    expect(valueOf(`"${word}"`)).toBe(word);
  }
  expect(valueOf('"2026-02-30T00:00:00.000Z"', 't')).toBe('2026-02-30T00:00:00.000Z');
});

test('ordinary lines take the fast path, whatever their key order and spacing', () => {
  const reversed = (_, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).toReversed()) : value;
  const reader = outlineReader(openClawOutline);
  for (const entry of conversation().slice(1)) {
    expect(scan(`${JSON.stringify(entry, reversed, 1).replaceAll('\n', ' ')}\r`, reader.engine)).toBe(true);
    expect(reader.meaningOf(reader.engine.firstRow)).not.toBeNull();
  }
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
  ['more lines than rows', jsonl(Array.from({ length: 2000 }, (_, n) => reply(n + 1, 'x')))],
])('it equals the pipeline on %s', async (_, input) => {
  await expect(assertScannerEqualsPipeline(Buffer.from(input), tempFolder())).resolves.toBeUndefined();
});
