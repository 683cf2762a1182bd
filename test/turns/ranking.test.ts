import { expect, test } from 'vitest';
import { createRandom } from '../../bench/random.js';
import { TurnRanking } from '../../src/reports/turns/ranking.js';

test.each([0, 1, 20, 400])('the first %i of many turns are those of the whole list, ties included', (limit) => {
  const random = createRandom(3);
  const [limited, whole] = [new TurnRanking('tools', limit), new TurnRanking('tools')];
  for (let number = 0; number < 3000; number++) {
    const placed = { time: random.below(4), turn: { number, toolCalls: random.below(5) } };
    limited.add(placed);
    whole.add(placed);
  }
  expect(limited.best()).toEqual(whole.best().slice(0, limit));
});
