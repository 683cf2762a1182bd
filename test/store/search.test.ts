import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { search } from '../../src/reports/index.js';
import { escapeRegex } from '../../src/search/pattern.js';
import { Prefilter } from '../../src/search/prefilter.js';
import { searchSnapshot } from '../../src/search/search.js';
import { Store } from '../../src/store/store.js';
import { at, call, conversation, header, jsonl, reply, result, user } from '../support/entries.js';
import { tempFolder, writeFile } from '../support/files.js';

async function all(hits) {
  const list = [];
  for await (const hit of hits) list.push(hit);
  return list;
}

const find = (files, words, options = {}) =>
  all(search(words, { dirs: [tempFolder(files)], cacheDir: false, ...options }));
const marked = ({ snippet, matches }) => matches.map(({ start, end }) => snippet.slice(start, end));
const escaped = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;

test('finds each kind of text, and no key, signature or image', async () => {
  const files = {
    'a.jsonl': [
      header(),
      user(1, 'kale'),
      reply(2, [
        { type: 'thinking', thinking: 'kale' },
        { type: 'text', text: 'kale' },
        call('c1', 'read', { a: ['kale'] }),
      ]),
      result(3, 'c1', 'kale', { toolName: undefined }),
      reply(4, [
        { type: 'thinking', thinking: 'no', thinkingSignature: 'kale' },
        { type: 'image', data: 'kale' },
        call('kale', 'exec', { kale: 'data:image/png;base64,AAkale' }),
      ]),
    ],
  };
  const roles = async (options) => (await find(files, 'kale', options)).map(({ role }) => role);
  expect(await roles({})).toEqual(['user', 'thinking', 'assistant', 'tool_use', 'tool_result']);
  expect(await roles({ tool: 'read' })).toEqual(['tool_use', 'tool_result']);
  expect(await roles({ roles: ['thinking'] })).toEqual(['thinking']);
  expect(await roles({ limit: 2 })).toEqual(['user', 'thinking']);
  expect(await roles({ since: new Date(at(3)) })).toEqual(['tool_result']);
});

test('case counts only with a capital, in any script', async () => {
  const files = { 'a.jsonl': [header(), user(1, 'ПРИВЕТ Привет ΟΔΟΣ')] };
  expect((await find(files, 'привет')).map(marked)).toEqual([['ПРИВЕТ', 'Привет']]);
  expect((await find(files, 'Привет')).map(marked)).toEqual([['Привет']]);
  expect((await find(files, 'οδος')).map(marked)).toEqual([['ΟΔΟΣ']]);
  expect((await find(files, 'о?\\Sδ\\-?ο', { regex: true })).map(marked)).toEqual([['ΟΔΟ']]);
});

test('a copy is one hit, in the session that had it first', async () => {
  const original = conversation('old');
  const fork = [header('fork', { timestamp: at(50) }), ...original.slice(1), user(51, 'more beans')];
  const replay = { ...original[1], id: 'again', timestamp: at(9) };
  const hits = await find({ 'old.jsonl': [...original, replay], 'fork.jsonl': fork }, 'beans');
  expect(hits.map(({ sessionId, line }) => `${sessionId}:${line}`)).toEqual(['fork:6', 'old:2']);
});

test('reads compressed and joined files, and text across the edge of a read', async () => {
  const joined = gzipSync(jsonl([...conversation('a'), ...conversation('b', 10)]));
  expect((await find({ 'a.jsonl': joined }, 'señor')).map(({ sessionId }) => sessionId)).toEqual(['b', 'a']);
  const start = jsonl([header(), user(1, '@')]).indexOf('@');
  const long = [header(), user(1, `${'.'.repeat(256 * 1024 - start - 3)}parsnip`)];
  expect((await find({ 'a.jsonl': long }, 'parsnip')).map(marked)).toEqual([['parsnip']]);
});

test('a file that vanishes is a problem, and stops no other', async () => {
  const folder = tempFolder({ 'a.jsonl': conversation('a'), 'b.jsonl': conversation('b', 10) });
  const snapshot = await new Store({ dirs: [folder], cacheDir: false }).read();
  fs.rmSync(path.join(folder, 'b.jsonl'));
  const codes = [];
  const hits = await all(searchSnapshot(snapshot, 'beans', { onProblem: ({ code }) => codes.push(code) }));
  expect([hits.length, codes]).toEqual([1, ['unreadable']]);
});

test("masks a secret that a snippet's edge or the match cuts", async () => {
  const key = `gh${'p'}_${'Zq7'.repeat(40)}`;
  const files = { 'a.jsonl': [header(), user(1, 'hi'), reply(2, `${key} leek ${key} ${key}`)] };
  expect(await find(files, 'leek', { redact: true })).toMatchObject([
    { snippet: '…[REDACTED] leek [REDACTED] [REDACTED]…', masked: 3 },
  ]);
  expect(marked((await find(files, 'Zq7', { redact: true }))[0])[0]).toBe('[REDACTED]');
});

test('masks a secret that begins in another string of the entry', async () => {
  const texts = [`-----BEGIN ${'PRIVATE'} KEY-----`, `${'Zq7x'.repeat(16)}\nleek`];
  const files = {
    'a.jsonl': [
      header(),
      user(1, 'hi'),
      reply(
        2,
        texts.map((text) => ({ type: 'text', text })),
      ),
    ],
  };
  expect(await find(files, 'leek', { redact: true })).toMatchObject([{ snippet: '[REDACTED]\nleek', masked: 1 }]);
});

test('the prefilter stops bytes that cannot match', () => {
  const prefilter = Prefilter.of(['kale'], true);
  expect(prefilter.passes(Buffer.from('{"text":"kal e \\u001b é"}'))).toBe(false);
  expect(prefilter.passes(Buffer.from('{"text":"\\u212Aale"}'))).toBe(true);
});

test('a literal finds what decoding every line finds, however the JSON is spelled', async () => {
  const letters = Array.from('akKsS\u212aſσςΣрРéÉß語𐐀𐐨🌱"\\/\n u0');
  const text = (maxLength) => fc.string({ unit: fc.constantFrom(...letters), minLength: 1, maxLength });
  const part = fc.record({
    words: text(6),
    kind: fc.nat(5),
    escapes: fc.uniqueArray(fc.constantFrom(...letters), { maxLength: 4 }),
  });
  const folder = tempFolder();
  let hits = 0;

  function lineOf({ words, kind, escapes }, index) {
    const n = index + 1;
    const spell = (value) =>
      Array.from(value, (letter) =>
        escapes.includes(letter)
          ? letter.split('').map(escaped).join('')
          : JSON.stringify(letter).slice(1, -1).replace('/', '\\/'),
      ).join('');
    const entry = [
      user(n, '@'),
      reply(n, [call('c', 'tool_call', { id: 'message', args: { text: '@' } })]),
      reply(n, [call('c', 'exec', '@')]),
      result(n, 'c', '@'),
      result(n, 'c', '@', { toolName: 'tool_call' }),
      reply(n, '@'),
    ][kind];
    const stored = JSON.stringify(entry, null, kind === 5 ? 1 : 0);
    return `${stored.replace('@', () => spell(kind === 2 ? `{"x":"${spell(words)}"}` : words))}\n`;
  }

  const property = fc.asyncProperty(
    fc.array(part, { maxLength: 8 }),
    text(2),
    fc.boolean(),
    async (parts, words, caseSensitive) => {
      writeFile(path.join(folder, 'a.jsonl'), jsonl([header()]) + parts.map(lineOf).join(''));
      const snapshot = await new Store({ dirs: [folder], cacheDir: false }).read();
      const naive = await all(searchSnapshot(snapshot, escapeRegex(words), { caseSensitive, regex: true }));
      expect(await all(searchSnapshot(snapshot, words, { caseSensitive }))).toEqual(naive);
      hits += naive.length;
    },
  );
  await fc.assert(property, { seed: 6, numRuns: 400 });
  expect(hits).toBeGreaterThan(100);
});
