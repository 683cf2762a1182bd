import fc from 'fast-check';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { renderCsv } from '../../src/render/csv.js';
import { htmlProse } from '../../src/render/html/prose.js';
import { escapeLine, fence } from '../../src/render/markdown/escape.js';
import { markdownProse } from '../../src/render/markdown/prose.js';

// oxfmt-ignore
const PIECES = [
  '<script>', '<img src=x onerror=y>', '<pre>', '<!--', '![a](https://example.com/a.png)', '[a](javascript:b)',
  '[a](https://example.com)', '<javascript:a>', '[r]: javascript:a', '[r]', '!', '`', '```', '~~~', '\\', '*', '|', '|-|',
  '\n', '\n\n', '    ', '- ', '- [ ] ', '1. ', '> ', '# ', '---', 'a', ' ',
];
const hostile = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 14 });
const ACTIVE = /<(?:script|img|!--|h1)|href="(?!https?:|mailto:)/;

test('no text becomes live markup, or swallows what follows it', () => {
  const property = fc.property(hostile, (text) => {
    expect(htmlProse(text).markup).not.toMatch(ACTIVE);
    for (const written of [markdownProse(text), escapeLine(text), fence(text)]) {
      const page = marked.parse(`${written}\n\n## next`);
      expect(page).not.toMatch(ACTIVE);
      expect(page).toMatch(/<h2>next<\/h2>\n$/);
    }
  });
  fc.assert(property, { seed: 6, numRuns: 3000 });
});

test('ordinary Markdown comes through as it was', () => {
  const text = 'A **bold** `call()` of snake_case, [here](https://example.com).\n\n- one\n- two\n\n```js\na < b\n```';
  expect(markdownProse(text)).toBe(text);
});

test.each([
  ['=1+1', "'=1+1"],
  ['@a', "'@a"],
  ['\t-1', "'    -1"],
  ['a;+b', `"a;'+b"`],
  ['say "a, b"', '"say ""a, b"""'],
  [-1, '-1'],
])('a CSV cell is never a formula: %j', (value, cell) => {
  expect(renderCsv({ fields: ['value'], rows: [{ value }] })).toBe(`value\n${cell}\n`);
});
