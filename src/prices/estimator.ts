// Estimates for the calls that recorded no cost. Nothing is fetched.
import type { Usage } from '../../transforms/events.js';
import { contextOf } from '../../transforms/rules/cache-misses.js';
import type { ServedBy } from '../../transforms/rules/session-facts.js';
import { PriceBook, type ModelPrice } from './price-book.js';
import { periodAt, priceAt } from './price-list.js';
import { costOf, type Prices } from './price.js';

export type { Price, Prices } from './price.js';

/** Dollars for one call, or undefined where its model has no known price. */
export type Estimator = (usage: Usage, name: ServedBy, time: number | undefined) => number | undefined;

export function createEstimator(prices?: Prices): Estimator {
  const book = new PriceBook(prices);
  let lastName: ServedBy | undefined;
  let model: ModelPrice | undefined;
  return (usage, name, time) => {
    // Neighbouring calls share their name's object.
    if (name !== lastName) model = book.find((lastName = name));
    return model && costOf(usage, model.rates(priceAt(periodAt(model.periods, time), contextOf(usage)), usage));
  };
}
