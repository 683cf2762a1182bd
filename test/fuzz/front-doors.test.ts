// The same input, in any chunking, through every way in which it can be read.
import fs from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { createRandom } from '../../bench/random.js';
import * as clawparseLibrary from '../../src/index.js';
import { clawparse } from '../support/cli.js';
import { jsonl } from '../support/entries.js';
import { ROOT, tempFolder, writeFile } from '../support/files.js';
import { drain } from '../support/live.js';
import { ofType, STAGES, through } from '../support/streams.js';
import { randomClaudeLog } from './claude-logs.js';
import { randomCodexLog } from './codex-logs.js';
import { assertScannerEqualsPipeline } from './targets.js';
import { FORMS, randomChunks, randomEntries } from './transcripts.js';

const { createPipeline, normalizeInput, readEvents, tailEvents } = clawparseLibrary;
const SDK_RUNS = fs.readdirSync(path.join(ROOT, 'fixtures/sdk')).filter((name) => name.endsWith('.ndjson'));

/** A tail gives an entry once, however often it is stored, so these have ids of their own. */
function session(random, part) {
  const entries = randomEntries(random, 12).filter(({ type, traceSchema }) => type !== 'session' && !traceSchema);
  const header = { type: 'session', id: random.pick(['twin', `s${part}`]), timestamp: 1.8e12 + part, cwd: `/p${part}` };
  return [header, ...entries.map((entry, at) => ({ ...entry, id: `e${at}` }))];
}

function sdkRun(random, part) {
  const text = fs.readFileSync(path.join(ROOT, 'fixtures/sdk', random.pick(SDK_RUNS)), 'utf8');
  return text.replace(/(?<="session_id":")[^"]*/g, `run${part}`);
}

/** Joined files. The last is a plain session, so that nothing is still held when a tail stops. */
function randomInput(random) {
  const parts = Array.from({ length: random.below(4) }, (_, part) =>
    random.pick([
      () => sdkRun(random, part),
      () => String(randomClaudeLog(random, part)),
      () => String(randomCodexLog(random, part)),
      () => gzipSync(jsonl(session(random, part))),
      () => `${jsonl(session(random, part))}{"type":"message","id":"cut${part}\n`,
      () => random.pick([FORMS.plain, FORMS.pretty, FORMS.escaped, FORMS.blankLines])(session(random, part)),
    ])(),
  );
  return [...parts, jsonl(session(random, 9))].map((part) => Buffer.from(part));
}

/** The file grows by random pieces, and each tail is left after a random number of events. */
async function tailWithRestarts(random, file, parts) {
  const events = [];
  let checkpoint;
  writeFile(file, '');
  for (const part of parts) {
    // Half a gzip member is damage, as far as a reader can know.
    const cut = part[0] === 0x1f ? 0 : random.below(part.length);
    for (const piece of [part.subarray(0, cut), part.subarray(cut)]) {
      fs.appendFileSync(file, piece);
      for (let wasLeft = true; wasLeft;) {
        const tail = tailEvents(file, { checkpoint });
        let room = 1 + random.below(20);
        for await (const event of tail) if (events.push(event) && --room === 0) break;
        [wasLeft, checkpoint] = [room === 0, JSON.parse(JSON.stringify(tail.checkpoint()))];
      }
    }
  }
  return events;
}

test.each(Array.from({ length: 40 }, (_, seed) => seed))('every front door agrees, with seed %i', async (seed) => {
  const random = createRandom(seed + 1);
  const folder = tempFolder();
  const parts = randomInput(random);
  const bytes = Buffer.concat(parts);
  const file = writeFile(path.join(folder, 'input.jsonl'), bytes);
  const chunks = () => randomChunks(random, bytes);
  const expected = await through([bytes], createPipeline({ file }));
  expect(ofType(expected, 'summary')).toHaveLength(parts.length);

  expect(await through(chunks(), createPipeline({ file }))).toEqual(expected);
  expect(await through(chunks(), normalizeInput(), createPipeline({ file }))).toEqual(expected);
  expect(await through(chunks(), ...STAGES.map((name) => ({ ...clawparseLibrary })[name]({ file })))).toEqual(expected);
  expect(await drain(readEvents(file))).toEqual(expected);
  expect(clawparse([file]).events()).toEqual(expected);
  await assertScannerEqualsPipeline(bytes, folder);
  const entries = expected.filter(({ type }) => type !== 'summary');
  const app = expect.any(String);
  expect(await tailWithRestarts(random, file, parts)).toEqual(
    entries.map((event) => (event.type === 'session' ? { ...event, app } : event)),
  );
});
