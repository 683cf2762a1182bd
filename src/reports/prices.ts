// Estimates for the calls that recorded no cost. List prices come with the package; nothing is fetched.
import { calcPrice, type PriceCalculation } from '@pydantic/genai-prices';
import type { Usage } from '../../transforms/events.js';
import type { ModelName } from '../../transforms/rules/entry.js';
import { asAmount } from '../../transforms/rules/usage.js';
import { isObject } from '../../transforms/values.js';

/** US dollars for a million tokens, as in OpenClaw's own configuration. Cached tokens cost `input` unless given. */
export interface Price {
  input: number;
  output: number;
  cacheRead?: number;
  cacheWrite?: number;
}

/** By `provider/model`, by `model`, or by `provider/*`. */
export type Prices = Record<string, Price>;

/** Dollars for one call, or undefined where its model has no known price. */
export type Estimator = (usage: Usage, name: ModelName, time: number | undefined) => number | undefined;

const RATES = ['input', 'output', 'cacheRead', 'cacheWrite'];
const EXAMPLE = '{"acme/large": {"input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 3.75}}';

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
      byName.set(key, (estimator = price ? atOwnPrice(price) : atListPrice(name)));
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

function atOwnPrice({ input, output, cacheRead = input, cacheWrite = input }: Price): Estimator {
  return (usage) =>
    (usage.input * input + usage.output * output + usage.cacheRead * cacheRead + usage.cacheWrite * cacheWrite) / 1e6;
}

/** Each call is priced by itself, since a price can depend on its date and on the length of its prompt. */
function atListPrice(name: ModelName): Estimator {
  const listed = findListed(name);
  if (!listed) return () => undefined;
  // With the model as its provider's only one, the library does not search its lists again for each call.
  const provider = {
    ...listed.provider,
    models: [{ ...listed.model, match: { equals: listed.model.id.toLowerCase() } }],
  };
  return ({ input, output, cacheRead, cacheWrite }, _name, time) => {
    const tokens = {
      input_tokens: input + cacheRead + cacheWrite,
      output_tokens: output,
      cache_read_tokens: cacheRead,
      cache_write_tokens: cacheWrite,
    };
    return calcPrice(tokens, listed.model.id, { provider, timestamp: new Date(time ?? Date.now()) })?.total_price;
  };
}

/** By the provider's own list first. A gateway or a subscription has none, and then the maker's is the best guess. */
function findListed({ provider, model }: ModelName): PriceCalculation | undefined {
  if (model === undefined || LOCAL_PROVIDER.test(provider ?? '')) return undefined;
  const probe = { input_tokens: 1, output_tokens: 1 };
  const listed =
    calcPrice(probe, model, { providerId: provider }) ??
    calcPrice(probe, model) ??
    calcPrice(probe, model.slice(model.lastIndexOf('/') + 1));
  // A model can be listed with no price, which does not make it free.
  return listed && (listed.total_price > 0 || model.endsWith(':free')) ? listed : undefined;
}
