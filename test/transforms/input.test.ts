import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import xxhash from 'xxhash-wasm';
import { describe, expect, test } from 'vitest';
import { ClaudeLog, CodexLog } from '../../bench/native-logs.js';
import { createPipeline, decodeLines, normalizeInput, splitLines } from '../../transforms/index.js';
import { MAX_DEPTH, SMALL_LINE_BYTES } from '../../transforms/limits.js';
import { FORMS } from '../fuzz/transcripts.js';
import { compress } from '../support/database.js';
import { conversation, entry, header, jsonl, message, user } from '../support/entries.js';
import { ROOT } from '../support/files.js';
import { chunked, ofType, parse, through } from '../support/streams.js';

const summarize = (events) =>
  events.flatMap(({ type, code, line, id }) => (type === 'summary' ? [] : code ? `${code} ${line}` : (id ?? type)));
const bytes = (...parts) => Buffer.concat(parts.map((part) => Buffer.from(part)));
const [ONE, TWO, THREE] = [1, 2, 3].map((n) => JSON.stringify(user(n, `Message ${n}`)));
const WAYS = {
  ...FORMS,
  zstd: (entries) => compress(jsonl(entries)),
  gzipOfUtf16: (entries) => gzipSync(FORMS.utf16(entries)),
};

describe.each(Object.keys(WAYS))('%s', (name) => {
  test('reads as the clean file does, fused or in stages, whole or byte by byte', async () => {
    const input = Buffer.from(WAYS[name](conversation()));
    const clean = await parse(conversation());
    expect(await parse(input)).toStrictEqual(clean);
    expect(await through(chunked(input, [1]), createPipeline())).toStrictEqual(clean);
    expect(summarize(await through([input], normalizeInput(), splitLines(), decodeLines()))).toEqual(summarize(clean));
  });

  test.each(['plain', 'crlfWithBom', 'pretty', 'gzip', 'utf16'])('can be joined to %s by cat', async (next) => {
    const joined = bytes(WAYS[name](conversation('a')), WAYS[next](conversation('b', 5)));
    expect(await parse(joined)).toStrictEqual(await parse([...conversation('a'), ...conversation('b', 5)]));
  });
});

test('a zstd archive can follow plain lines, in any chunks', async () => {
  const joined = bytes(`${ONE}\n`, compress(`${TWO}\n`), THREE);
  for (const size of [1, 3, 9999])
    expect(summarize(await through(chunked(joined, [size]), createPipeline()))).toEqual(['e1', 'e2', 'e3']);
});

test.each([
  ['a cut line', `${ONE}\n${TWO.slice(0, 50)}\n${THREE}\n`, ['e1', 'invalid-json 2', 'e3']],
  [
    'a line cut before a pretty record',
    `${TWO.slice(0, 30)}\n${FORMS.pretty([JSON.parse(THREE)])}`,
    ['invalid-json 1', 'e3'],
  ],
  ['a line cut between tokens', `${ONE}\n{"type":\n${THREE}\n`, ['e1', 'invalid-json 2', 'e3']],
  ['a cut line with the next appended', `${ONE}\n${TWO.slice(0, 50)}${THREE}\n`, ['e1', 'invalid-json 2', 'e3']],
  ['a cut value with the next appended', ` {"message":${THREE}\n`, ['invalid-json 1', 'e3']],
  [
    'a record appended to the debris of another',
    `{"a":1,\n{\n"b${THREE}\n`,
    ['invalid-json 1', 'invalid-json 2', 'e3'],
  ],
  ['a line cut after an inner block', `${TWO.slice(0, TWO.indexOf(']'))}\n`, ['invalid-json 1']],
  ['NUL runs between records', `${ONE}\0\0\0${TWO}\n\0\0${THREE}`, ['nul-bytes 1', 'e1', 'e2', 'nul-bytes 2', 'e3']],
  ['values that are no records', `7\nnull\n[1]\n${ONE}`, ['invalid-json 1', 'invalid-json 2', 'invalid-json 3', 'e1']],
  ['a damaged array on one line', `[${ONE},${TWO.replace(':', '')},${THREE}]`, ['e1', 'invalid-json 1', 'e3']],
])('%s costs nothing else', async (_, text, expected) => {
  expect(summarize(await parse(text))).toEqual(expected);
});

test.each([
  ['Claude Code', new ClaudeLog('c1').prompt('Before').prompt('Lost').prompt('After')],
  ['Codex', new CodexLog().answer('Before').answer('Lost').answer('After')],
])('a record of %s that was appended to a cut one is kept', async (_, log) => {
  const events = await parse(String(log).replace(/Lost.*\n/g, ''));
  expect(events.flatMap(({ blocks = [], code }) => code ?? blocks.map(({ text }) => text)).sort()).toEqual([
    'After',
    'Before',
    'invalid-json',
  ]);
});

test.each(['pretty', 'prettyArray', 'huggedArray'])('damage in a %s record costs that record alone', async (form) => {
  const text = FORMS[form]([1, 2, 3].map((n) => user(n, `Message ${n}`))).replace('"Message 2"', 'oops');
  const line = text.slice(0, text.indexOf('"e2"')).split('\n').length - 2;
  expect(summarize(await parse(text))).toEqual(['e1', `invalid-json ${line}`, 'e3']);
  expect(summarize(await through([text], normalizeInput(), splitLines(), decodeLines()))).toEqual([
    'e1',
    `invalid-json ${line}`,
    'e3',
  ]);
});

test('U+2028 is no line end, and invalid UTF-8 becomes U+FFFD', async () => {
  const [before, after] = ONE.split('Message');
  expect((await parse(bytes(before, 'a\u2028b', [0xff], after)))[0].blocks[0].text).toBe('a\u2028b\ufffd 1');
});

describe('compressed data', () => {
  const many = Array.from({ length: 3000 }, (_, n) => user(n + 1, `${Math.sin(n)}`));

  test.each([gzipSync, compress])('cut short, keeps what came before (%#)', async (pack) => {
    const packed = pack(jsonl(many));
    const events = await parse(packed.subarray(0, packed.length * 0.8));
    expect(ofType(events, 'message').length).toBeGreaterThan(1000);
    expect(events.at(-2)).toMatchObject({ code: 'bad-compression', message: expect.stringContaining('cut short') });
  });

  test('every zstd frame is read, and skippable ones are skipped', async () => {
    const skippable = [0x50, 0x2a, 0x4d, 0x18, 2, 0, 0, 0, 9, 9];
    expect(summarize(await parse(bytes(compress(ONE.slice(0, 9)), skippable, compress(ONE.slice(9)))))).toEqual(['e1']);
  });

  test('a wrong checksum is reported', async () => {
    const hash = Buffer.alloc(8);
    hash.writeBigUInt64LE((await xxhash()).h64(ONE));
    const frame = (text) =>
      bytes([0x28, 0xb5, 0x2f, 0xfd, 4, 0, (ONE.length << 3) | 1, ONE.length >> 5, 0], text, hash.subarray(0, 4));
    expect(summarize(await parse(frame(ONE)))).toEqual(['e1']);
    expect(summarize(await parse(frame(ONE.replace('Mess', 'Mass'))))).toEqual(['e1', 'bad-compression 1']);
    expect(summarize(await parse(gzipSync(ONE).fill(0, gzipSync(ONE).length - 8)))).toEqual([
      'e1',
      'bad-compression 1',
    ]);
  });

  test('damaged zstd data is reported, wherever the damage is', async () => {
    const packed = compress(jsonl(conversation()));
    const outcomes = new Set();
    for (let at = 4; at < packed.length; at++) {
      for (const byte of [0, 0xf0]) {
        const events = await parse(Buffer.concat([packed.subarray(0, at), Buffer.of(byte), packed.subarray(at)]));
        outcomes.add(events.some(({ type }) => type === 'diagnostic'));
      }
    }
    expect([...outcomes]).toEqual([true]);
  });

  test('zstd data with a Huffman table that never ends is refused', async () => {
    const damaged = fs.readFileSync(path.join(ROOT, 'fixtures/endless-table.zst'));
    expect((await parse(damaged))[0]).toMatchObject({ code: 'bad-compression' });
  });

  test('a zstd frame that asks for a huge window is refused', async () => {
    expect((await parse(bytes([0x28, 0xb5, 0x2f, 0xfd, 0, 0xa0, 1, 0, 0])))[0].message).toContain(
      'window over 128 MiB',
    );
  });
});

describe('oversized and deep records', () => {
  const data = Buffer.alloc(SMALL_LINE_BYTES + 1, 7).toString('base64');
  const picture = message(2, 'user', { content: [{ data, type: 'image', mimeType: 'image/png' }, 'Look'] });

  test('an oversized line loses its image data and nothing else', async () => {
    expect((await parse([header(), picture]))[1].blocks).toStrictEqual([
      { type: 'image', mimeType: 'image/png', size: SMALL_LINE_BYTES + 1 },
      { type: 'text', text: 'Look' },
    ]);
    expect((await parse([picture], { imageData: true }))[0].blocks[0].data === data).toBe(true);
  });

  test('a record appended to a cut oversized line is kept', async () => {
    const text = `${ONE}\n${JSON.stringify(picture).slice(0, -200)}${THREE}\nbad\n`;
    expect(summarize(await parse(text))).toEqual(['e1', 'invalid-json 2', 'e3', 'invalid-json 3']);
  });

  test.each(['plain', 'pretty'])('nesting up to the limit is kept, and deeper is skipped (%s)', async (form) => {
    const nested = (n, depth) =>
      entry(n, 'custom', { data: JSON.parse('['.repeat(depth - 1) + ']'.repeat(depth - 1)) });
    const events = await parse(FORMS[form]([nested(1, MAX_DEPTH), nested(2, MAX_DEPTH + 1), user(3, 'x')]));
    expect(events.slice(0, 3).map(({ id, code }) => id ?? code)).toEqual(['e1', 'too-deep', 'e3']);
  });
});
