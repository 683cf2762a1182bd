// Hostile sizes under a 256 MB heap: the good records around them are kept, and stderr stays short.
import { createGzip } from 'node:zlib';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { expect, test } from 'vitest';
import { startClawparse } from '../support/cli.js';
import { compress } from '../support/database.js';
import { call, header, jsonl, message, reply } from '../support/entries.js';
import { tempFolder, writeFile } from '../support/files.js';
import fs from 'node:fs';

const MEGABYTE = 'A'.repeat(2 ** 20);
const SMALL_HEAP = { NODE_OPTIONS: '--max-old-space-size=256' };

function* repeated(piece, times) {
  for (let n = 0; n < times; n++) yield typeof piece === 'function' ? piece(n) : piece;
}

/** The entry, with so many megabytes in place of its `@`. */
function* swollen(entry, megabytes) {
  const [before, after] = jsonl([entry]).split('@');
  yield before;
  yield* repeated(MEGABYTE, megabytes);
  yield after;
}

function* between(pieces) {
  yield jsonl([header(), reply(1, 'Before')]);
  yield* pieces;
  yield jsonl([reply(3, 'After')]);
}

const manyCalls = (n) =>
  jsonl([message(2, 'assistant', { content: Array.from({ length: 100 }, (_, k) => call(`${n}-${k}`, 'x', {})) })]);

test.each([
  [
    'a 40 MB image',
    () => swollen(message(2, 'user', { content: [{ type: 'image', data: '@' }] }), 40),
    { messages: 3, diagnostics: 0 },
  ],
  ['a line past the limit', () => swollen(message(2, 'user', { content: '@' }), 260), { messages: 2, diagnostics: 1 }],
  ['1 GB with no newline', () => [...repeated(MEGABYTE, 1024), '\n'], { diagnostics: 1 }],
  [
    'nesting 200,000 deep',
    () => [`{"type":"custom","data":${'['.repeat(200_000)}${']'.repeat(200_000)}}\n`],
    { diagnostics: 1 },
  ],
  [
    'nesting 4,000,000 deep',
    () => [`{"type":"custom","data":${'['.repeat(4e6)}${']'.repeat(4e6)}}\n`],
    { diagnostics: 1 },
  ],
  ['200,000 bad lines', () => repeated('{"type":"mess\nnonsense\n'.repeat(1000), 100), { diagnostics: 200_000 }],
  ['a million unanswered calls', () => repeated(manyCalls, 10_000), { unansweredCalls: 1e6 }],
])('%s', async (_, pieces, expected) => {
  const run = startClawparse(['--summary'], { env: SMALL_HEAP });
  await pipeline(Readable.from(between(pieces())), run.child.stdin);
  expect(await run.exited).toBe(0);
  expect(run.events()).toMatchObject([{ ...expected, usage: { calls: 2 } }]);
  expect(run.stderr.length).toBeLessThan(300);
});

test.each([
  [
    'zstd',
    async (file) =>
      writeFile(
        file,
        Buffer.concat([compress(jsonl([reply(1, 'x')])), ...repeated(compress(MEGABYTE.repeat(16)), 6000)]),
      ),
  ],
  [
    'gzip',
    (file) =>
      pipeline(
        Readable.from([jsonl([reply(1, 'x')]), ...repeated(MEGABYTE, 300)]),
        createGzip({ level: 1 }),
        fs.createWriteStream(file),
      ),
  ],
])('a %s archive that expands enormously', async (_, write) => {
  const folder = tempFolder();
  await write(`${folder}/bomb.jsonl`);
  const run = startClawparse(['usage', '--json', '--dir', folder], { env: SMALL_HEAP });
  expect(await run.exited).toBe(0);
  expect(JSON.parse(run.stdout)).toMatchObject({ totals: { calls: 1 }, complete: false });
});
