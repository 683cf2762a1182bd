import { expect, test } from 'vitest';
import { createRandom } from '../../bench/random.js';
import { tempFolder } from '../support/files.js';
import { TARGETS } from './targets.js';

const USUAL_CASES = 300;
const CASES = { salvage: 500, scanner: 600, resume: 150, checkpoint: 200, index: 60, cold: 60 };

test.each(Object.keys(TARGETS))('a seeded slice of the %s fuzzer finds nothing', async (name) => {
  const folder = tempFolder();
  const random = createRandom(2026);
  for (let round = 0; round < (CASES[name] ?? USUAL_CASES); round++) {
    await expect(TARGETS[name](random, folder), `case ${round}`).resolves.toBeUndefined();
  }
});

test('a copy gives its response id to its own call, of several in one second', async () => {
  const random = createRandom(Math.imul(619758953, 0x2c1b3c6d));
  await expect(TARGETS.nativeLogs(random, tempFolder())).resolves.toBeUndefined();
});
