import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonPieces } from '../../src/render/json.js';

test('a report in pieces is the same text as a report at once', () => {
  const list = fc
    .tuple(fc.jsonValue({ maxDepth: 2 }), fc.constantFrom(0, 500, 501, 1000, 1001))
    .map(([item, length]) => Array.from({ length }, (_, at) => (at % 2 ? item : at)));
  const report = fc.dictionary(fc.string(), fc.oneof(list, fc.jsonValue(), fc.constant(undefined)), { maxKeys: 3 });
  fc.assert(
    fc.property(report, (given) => {
      expect([...jsonPieces(given)].join('')).toBe(`${JSON.stringify(given, null, 2)}\n`);
    }),
    { seed: 7 },
  );
});

test('a long list is never one text', () => {
  const pieces = [...jsonPieces({ turns: Array(5000).fill('a turn') })];
  expect(Math.max(...pieces.map(({ length }) => length))).toBeLessThan(pieces.join('').length / 5);
});
