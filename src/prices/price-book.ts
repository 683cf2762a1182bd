// Which price a model has: the user's own, else a list's, else the one that its app's own figure implies.
import type { Usage } from '../../transforms/events.js';
import type { ServedBy } from '../../transforms/rules/session-facts.js';
import { CLAUDE_RATIOS } from '../../transforms/rules/usage.js';
import { Lookup } from './lookup.js';
import { isLocal, modelsOf } from './names.js';
import type { ListedModel } from './price-list.js';
import { checkPrices, ratesOf, type Price, type Prices, type Rates } from './price.js';
import { readStoredList } from './stored-list.js';
import { impliedTier, multiplierOf, webSearchFee } from './surcharges.js';

/** The sources that are no list. */
const SOURCES = { own: 'your prices', logged: "the app's own figure", free: 'free model' } as const;

export type Billing = Pick<Usage, 'serviceTier' | 'inferenceGeo'>;

export interface ModelPrice extends ListedModel {
  /** Of one of the prices in its periods. */
  rates(price: Price, billing: Billing): Rates;
}

export class PriceBook {
  readonly #own: Map<string, Price>;
  readonly #byName = new Map<string, ModelPrice | undefined>();
  #lookup: Lookup | undefined;

  constructor(prices: Prices = {}) {
    this.#own = new Map(Object.entries(checkPrices(prices)));
  }

  find(name: ServedBy): ModelPrice | undefined {
    const key = `${name.provider}/${name.model} ${name.responseModel} ${name.api}`;
    if (!this.#byName.has(key)) this.#byName.set(key, this.#findOwn(name) ?? this.#findListed(name));
    return this.#byName.get(key) ?? loggedPrice(name);
  }

  #findOwn(name: ServedBy): ModelPrice | undefined {
    const { provider } = name;
    const models = modelsOf(name);
    const keys = [...models.flatMap((model) => [`${provider}/${model}`, model]), `${provider}/*`];
    const key = keys.find((candidate) => this.#own.has(candidate));
    if (key === undefined) return undefined;
    const listed = { id: key, periods: [{ price: this.#own.get(key)! }], source: SOURCES.own };
    const model = { ...listed, id: models.join(' ').toLowerCase() };
    return { ...listed, rates: (price, billing) => ratesOf(price, multiplierOf(model, billing)) };
  }

  #findListed(name: ServedBy): ModelPrice | undefined {
    if (isLocal(name)) return undefined;
    const models = modelsOf(name);
    const free = models.find((model) => model.endsWith(':free'));
    if (free) return flatPrice(free, { input: 0, output: 0 }, SOURCES.free);
    this.#lookup ??= new Lookup(readStoredList().list);
    for (const model of models) {
      const listed = this.#lookup.find(name.provider ?? '', model);
      if (listed) return withSurcharges(listed, impliedTier(model.toLowerCase(), listed));
    }
    return undefined;
  }
}

function withSurcharges(listed: ListedModel, tier: string | undefined): ModelPrice {
  const fee = webSearchFee(listed.id);
  const ratesAt = (price: Price, { serviceTier = tier, inferenceGeo }: Billing): Rates =>
    ratesOf({ ...price, webSearch: price.webSearch ?? fee }, multiplierOf(listed, { serviceTier, inferenceGeo }));
  const standard = new Map<Price, Rates>();
  return {
    ...listed,
    rates: (price, billing) =>
      (billing.serviceTier ?? billing.inferenceGeo)
        ? ratesAt(price, billing)
        : (standard.get(price) ?? standard.set(price, ratesAt(price, billing)).get(price)!),
  };
}

/** The app's figure has every surcharge in it already. */
function loggedPrice(name: ServedBy): ModelPrice | undefined {
  const { loggedRate: input, model = '' } = name;
  if (input === undefined || isLocal(name)) return undefined;
  const [output, cacheRead] = [input * CLAUDE_RATIOS.output, input * CLAUDE_RATIOS.cacheRead];
  const cacheWrite = input * CLAUDE_RATIOS.cacheWrite;
  return flatPrice(model, { input, output, cacheRead, cacheWrite, cacheWrite1h: cacheWrite }, SOURCES.logged);
}

function flatPrice(id: string, price: Price, source: string): ModelPrice {
  const rates = ratesOf(price, 1);
  return { id, periods: [{ price }], source, rates: () => rates };
}
