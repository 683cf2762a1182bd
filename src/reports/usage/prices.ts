// Estimates for the calls that recorded no cost. List prices come with the package; nothing is fetched.
import { calcPrice, type ModelPrice, type PriceCalculation } from '@pydantic/genai-prices';
import type { Usage } from '../../../transforms/events.js';
import { isObject } from '../../../transforms/json-fields.js';
import type { ModelName } from '../../../transforms/rules/session-facts.js';
import { asAmount } from '../../../transforms/rules/usage.js';

/** US dollars for a million tokens, as in OpenClaw's own configuration. Cached tokens cost `input` unless given. */
export interface Price {
  input: number;
  output: number;
  cacheRead?: number | undefined;
  cacheWrite?: number | undefined;
}

/** By `provider/model`, by `model`, or by `provider/*`. */
export type Prices = Record<string, Price>;

/** Dollars for one call, or undefined where its model has no known price. */
export type Estimator = (usage: Usage, name: ModelName, time: number | undefined) => number | undefined;

const RATES = ['input', 'output', 'cacheRead', 'cacheWrite'];
const EXAMPLE = '{"acme/large": {"input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 3.75}}';

const PROBE = { input_tokens: 1, output_tokens: 1 };
/** Rates change on a date, or at a time of day that is on the half hour. */
const RATES_LAST_MS = 30 * 60_000;

/** These run a model on the user's own machine, where its maker's price does not apply. */
const LOCAL_PROVIDER = /^(?:ollama|lm-?studio|vllm|sglang|llama[.-]?cpp|local)$/i;

export function createEstimator(prices: Prices = {}): Estimator {
  const own = new Map(Object.entries(checkPrices(prices)));
  const byName = new Map<string, Estimator>();
  return (usage, name, time) => {
    const key = `${name.provider}/${name.model}`;
    let estimator = byName.get(key);
    if (!estimator) {
      const price = own.get(key) ?? own.get(name.model ?? '') ?? own.get(`${name.provider}/*`);
      byName.set(key, (estimator = price ? (call) => costOf(call, price) : atListPrice(name)));
    }
    return estimator(usage, name, time);
  };
}

/** Throws an error that says what is wrong, unless the value is a table of prices. */
export function checkPrices(prices: unknown): Prices {
  if (!isObject(prices)) throw wrongPrices('The prices are not an object');
  for (const [name, price] of Object.entries(prices)) {
    if (!isObject(price)) throw wrongPrices(`The price of "${name}" is not an object`);
    for (const rate of new Set([...Object.keys(price), 'input', 'output'])) {
      if (!RATES.includes(rate)) throw wrongPrices(`"${name}" has an unknown rate, "${rate}"`);
      if (asAmount(price[rate]) === undefined) throw wrongPrices(`"${name}" needs a number, 0 or more, for "${rate}"`);
    }
  }
  return prices as Prices;
}

function wrongPrices(cause: string): TypeError {
  return new TypeError(`${cause}. Give dollars for a million tokens, like this: ${EXAMPLE}`);
}

function costOf(usage: Usage, { input, output, cacheRead = input, cacheWrite = input }: Price): number {
  return (
    (usage.input * input + usage.output * output + usage.cacheRead * cacheRead + usage.cacheWrite * cacheWrite) / 1e6
  );
}

/** The library takes half a millisecond over a call, so it is asked only for the rates, and seldom. */
function atListPrice(name: ModelName): Estimator {
  const listed = findListed(name);
  if (!listed) return () => undefined;
  const { provider, model } = listed;
  const byPeriod = new Map<number, ModelPrice>();
  return (usage, _name, time = Date.now()) => {
    const period = Array.isArray(model.prices) ? Math.floor(time / RATES_LAST_MS) : 0;
    let rates = byPeriod.get(period);
    if (!rates) {
      const only = { ...provider, models: [{ ...model, match: { equals: 'model' } }] };
      rates = calcPrice(PROBE, 'model', { provider: only, timestamp: new Date(time) })!.model_price;
      byPeriod.set(period, rates);
    }
    return costOf(usage, priceAt(rates, usage.input + usage.cacheRead + usage.cacheWrite));
  };
}

/** A long prompt can put the whole call in a dearer tier. */
function priceAt(rates: ModelPrice, promptTokens: number): Price {
  const rate = (listed: ModelPrice[string]): number | undefined =>
    typeof listed === 'object'
      ? (listed.tiers.findLast(({ start }) => promptTokens > start)?.price ?? listed.base)
      : listed;
  return {
    input: rate(rates.input_mtok) ?? 0,
    output: rate(rates.output_mtok) ?? 0,
    cacheRead: rate(rates.cache_read_mtok),
    cacheWrite: rate(rates.cache_write_mtok),
  };
}

/** By the provider's own list first. A gateway or a subscription has none, and then the maker's is the best guess. */
function findListed({ provider, model }: ModelName): PriceCalculation | undefined {
  if (model === undefined || LOCAL_PROVIDER.test(provider ?? '')) return undefined;
  const listed =
    calcPrice(PROBE, model, { providerId: provider }) ??
    calcPrice(PROBE, model) ??
    calcPrice(PROBE, model.slice(model.lastIndexOf('/') + 1));
  // A model can be listed with no price, which does not make it free.
  return listed && (listed.total_price > 0 || model.endsWith(':free')) ? listed : undefined;
}
