import { expect, test } from 'vitest';
import { NativeMerge } from '../../src/store/sessions/native-merge.js';
import { at, START } from '../support/entries.js';

const BATCHES = 50;

test('native logs are joined in order of time, and each is read only just ahead of what is given', async () => {
  const partOf = (id, first) => ({
    id,
    ref: { isNative: id !== 'own' },
    transcript: { role: 'live' },
    session: { first: START + first * 1000, facts: {} },
  });
  const times = {
    own: [[0], [1000]],
    // Each batch overlaps the one before.
    a: Array.from({ length: BATCHES }, (_, n) => [n * 10 + 13, n * 10 + 1]),
    b: Array.from({ length: BATCHES }, (_, n) => [n * 10 + 2, n * 10 + 4]),
  };
  let read = 0;
  const joined = new NativeMerge().join([partOf('own', 0), partOf('a', 1), partOf('b', 2)], async function* ({ id }) {
    for (const batch of times[id]) {
      read += batch.length;
      yield batch.map((time) => ({ type: 'tool_result', id: `${id}${time}`, timestamp: at(time), blocks: [] }));
    }
  });
  const given = [];
  for await (const batch of joined) {
    expect(read - given.length).toBeLessThan(15);
    given.push(...batch.map(({ timestamp }) => timestamp));
  }
  expect(given).toEqual(Object.values(times).flat(2).map(at).toSorted());
});
