import fc from 'fast-check';
import { expect, test } from 'vitest';
import { search } from '../../src/index.js';
import { requiredLiterals } from '../../src/search/literals.js';
import { clawparse } from '../support/cli.js';
import { TestDatabase } from '../support/database.js';
import { header, jsonl, user } from '../support/entries.js';
import { tempFolder } from '../support/files.js';
import { drain } from '../support/live.js';
import { stateFolder } from '../support/store.js';

test.each([
  ['\\bzym\\w+gy', ['zym']],
  ['ECONN(RE|AB)', ['ECONN']],
  ['\\b(?:tomato|potato)es?', ['tomato', 'potato']],
  ['a\\.b|colou?r', ['a.b', 'colo']],
  ['(beans)?peas{0,2}', ['pea']],
  ['(?!beans)pea', ['pea']],
  ['\\d+|beans', undefined],
])('every match of /%s/ holds one of %j', (source, literals) => {
  expect(requiredLiterals(source)).toEqual(literals);
});

test('no match lacks the literals', () => {
  const tokens =
    String.raw`a b ab c \. . [ab] [|)] \x61 \u0062 \w \b ( (?: (?= (?! (?<! (?<n> ) ) | ? * + {2} {0,1} +? \1`.split(
      ' ',
    );
  const source = fc.array(fc.constantFrom(...tokens), { minLength: 1, maxLength: 7 }).map((parts) => parts.join(''));
  const texts = fc.array(fc.string({ unit: fc.constantFrom('a', 'b', 'c', '.', '|'), maxLength: 6 }), {
    minLength: 20,
    maxLength: 20,
  });
  const property = fc.property(source, texts, (expression, samples) => {
    let pattern;
    try {
      pattern = new RegExp(expression, 'u');
    } catch {
      return;
    }
    const literals = requiredLiterals(expression) ?? [''];
    expect(samples.filter((text) => pattern.test(text) && !literals.some((literal) => text.includes(literal)))).toEqual(
      [],
    );
  });
  fc.assert(property, { seed: 5, numRuns: 4000 });
});

test('rows and archives are filtered without losing a match', async () => {
  const state = tempFolder();
  const said = (id, n) => [header(id), user(n, `${'.'.repeat(400)} parsnip ${id}`)];
  new TestDatabase(state)
    .add('rows', said('rows', 1))
    .add('other', [header('other')])
    .archive('gone', said('gone', 2));
  const hits = await drain(search('par[s]nip|swede', { dirs: [state], cacheDir: false, regex: true }));
  expect(hits.map(({ sessionId }) => sessionId)).toEqual(['gone', 'rows']);
});

test('a store large enough for worker threads gives every hit', () => {
  const filler = jsonl([user(1, 'x'.repeat(1e6))]);
  const files = Array.from({ length: 60 }, (_, n) => [
    `s${n}.jsonl`,
    jsonl([header(`s${n}`)]) + filler + jsonl([user(n + 2, n % 7 ? 'leek' : 'swede')]),
  ]);
  const { stdout, stderr } = clawparse(['search', 'swede', '--json', '--dir', stateFolder(Object.fromEntries(files))]);
  expect([JSON.parse(stdout).hits.length, stderr]).toEqual([9, '']);
});
