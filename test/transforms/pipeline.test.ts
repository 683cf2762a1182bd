import { Transform } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createRandom } from '../../bench/random.js';
import {
  accumulateUsage,
  createPipeline,
  decodeLines,
  extractHeader,
  linkTools,
  normalizeInput,
  splitLines,
} from '../../transforms/index.js';
import { FORMS, randomEntries } from '../fuzz/transcripts.js';
import { conversation, jsonl, reply } from '../support/entries.js';
import { chunked, parse, through } from '../support/streams.js';

const STAGES = [normalizeInput, splitLines, decodeLines, extractHeader, linkTools, accumulateUsage];
const LAYOUTS = [
  ['fused', [createPipeline]],
  ['in stages', STAGES],
  ['from the splitter on', STAGES.slice(1)],
];
const transcripts = fc
  .integer()
  .map((seed) => Buffer.from(`${FORMS.plain(randomEntries(createRandom(seed)))}bad line\n`));

test.each(LAYOUTS)('any chunking gives the same events, %s', async (_, stages) => {
  const sizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });
  const property = fc.asyncProperty(transcripts, sizes, async (bytes, cuts) => {
    expect(await through(chunked(bytes, cuts), ...stages.map((stage) => stage()))).toStrictEqual(await parse(bytes));
  });
  await fc.assert(property, { seed: 7, numRuns: 60 });
});

test.each(LAYOUTS)('cut at any line and resumed from JSON, the events equal one read, %s', async (_, stages) => {
  const lines =
    `${jsonl([...conversation('a'), reply(4, 'Watered.')])}\nbad\n${jsonl(conversation('b', 5))}bad\n`.split(/(?<=\n)/);
  const whole = await parse(lines.join(''));
  for (let cut = 0; cut <= lines.length; cut++) {
    const first = stages.map((stage) => stage({ suspend: true }));
    const before = await through(lines.slice(0, cut), ...first);
    const checkpoints = JSON.parse(JSON.stringify(first.map((stream) => stream.checkpoint())));
    const after = await through(lines.slice(cut), ...stages.map((stage, at) => stage({ checkpoint: checkpoints[at] })));
    expect([...before, ...after], `cut at ${cut}`).toStrictEqual(whole);
  }
});

test('a checkpoint of another stage, of a newer format or with damage is refused', () => {
  const checkpoint = linkTools().checkpoint();
  expect(() => extractHeader({ checkpoint })).toThrow('not a checkpoint of extractHeader()');
  expect(() => linkTools({ checkpoint: { ...checkpoint, version: 3 } })).toThrow('format version 3');
  expect(() => linkTools({ checkpoint: { ...checkpoint, state: { open: 1 } } })).toThrow('damaged');
});

test('every stage is a Transform', () => {
  expect([...STAGES, createPipeline].filter((stage) => !(stage() instanceof Transform))).toEqual([]);
});

test('splitLines keeps blank lines and a last line with no newline', async () => {
  expect(await through(chunked(Buffer.from('é\r\n\n🌱'), [1]), splitLines())).toEqual(['é', '', '🌱']);
});

test('an event comes as soon as its line has, before the input ends', async () => {
  const stream = createPipeline();
  stream.write(jsonl([reply(1, 'Now')]));
  expect((await stream[Symbol.asyncIterator]().next()).value.id).toBe('e1');
  stream.destroy();
});

test('a consumer that does not read holds back the parsing, even within one compressed chunk', async () => {
  const stream = createPipeline();
  stream.end(gzipSync(jsonl([reply(1, 'x')]).repeat(20_000)));
  while (stream.readableLength === 0) await setImmediate();
  for (let turn = 0; turn < 200; turn++) await setImmediate();
  expect(stream.readableLength).toBeLessThan(1000);
  expect((await stream.toArray()).length).toBe(20_001);
});
