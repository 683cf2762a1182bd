import { expect, test } from 'vitest';
import { createRandom } from '../../bench/random.js';
import { TurnRanking } from '../../src/reports/turns/ranking.js';

test.each([0, 1, 20, 400])('the first %i of many turns are those of the whole list, ties included', (limit) => {
  const random = createRandom(3);
  const [limited, whole] = [new TurnRanking('duration', limit), new TurnRanking('duration')];
  for (let number = 0; number < 3000; number++) {
    const row = { number, time: random.below(4), durationMs: random.below(5) };
    limited.add(row);
    whole.add(row);
  }
  expect(limited.best()).toEqual(whole.best().slice(0, limit));
});
