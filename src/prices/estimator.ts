// Estimates for the calls that recorded no cost. List prices come with the package; nothing is fetched.
import { calcPrice, type ModelPrice, type PriceCalculation } from '@pydantic/genai-prices';
import type { Usage } from '../../transforms/events.js';
import { isObject } from '../../transforms/json-fields.js';
import type { ServedBy } from '../../transforms/rules/session-facts.js';
import { asAmount } from '../../transforms/rules/usage.js';

/** US dollars for a million tokens, as in OpenClaw's own configuration. Cached tokens cost `input` unless given. */
export interface Price {
  input: number;
  output: number;
  cacheRead?: number | undefined;
  cacheWrite?: number | undefined;
  /** For cache writes that are kept for an hour. By default twice `input`. */
  cacheWrite1h?: number | undefined;
  /** US dollars for each call, besides its tokens. */
  request?: number | undefined;
}

/** By `provider/model`, by `model`, or by `provider/*`. */
export type Prices = Record<string, Price>;

/** Dollars for one call, or undefined where its model has no known price. */
export type Estimator = (usage: Usage, name: ServedBy, time: number | undefined) => number | undefined;

const RATES = ['input', 'output', 'cacheRead', 'cacheWrite', 'cacheWrite1h', 'request'];
const EXAMPLE = '{"acme/large": {"input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 3.75}}';

const PROBE = { input_tokens: 1, output_tokens: 1 };
/** Rates change on a date, or at a time of day that is on the half hour. */
const RATES_LAST_MS = 30 * 60_000;

/** Servers that run a model on the user's own machine. Users name them freely, as in `ollama-gpu` or `my_lmstudio`. */
const LOCAL_SERVER =
  /ollama|lm[ _-]?studio|vllm|sglang|llama[._-]?(?:cpp|server|swap|file)|kobold|gpt4all|(?<![a-z])(?:local(?:ai|host|llm)?|o?mlx|jan|exo|tgi)(?![a-z])/i;
/** Runs on the user's machine too, but passes calls on. */
const PROXY = /proxy|gateway|router|litellm/i;
/** Only weights that were downloaded are named by a tag such as `:14b`, or by their file format. */
const LOCAL_MODEL = /:(?:latest|e?\d+(?:\.\d+|x\d+)?b|i?q\d)(?![a-z])|gguf|(?<![a-z])mlx(?![a-z])/i;
/** OpenRouter's suffixes that choose a host for the same model. */
const ROUTING_SUFFIX = /:(?:nitro|floor|exacto)$/;

export function createEstimator(prices: Prices = {}): Estimator {
  const own = new Map(Object.entries(checkPrices(prices)));
  const byName = new Map<string, Estimator>();
  let last: { name: ServedBy; estimator: Estimator } | undefined;

  function estimatorOf(name: ServedBy): Estimator {
    const { provider } = name;
    const key = `${provider}/${name.model} ${name.responseModel} ${name.api}`;
    let estimator = byName.get(key);
    if (!estimator) {
      const price = [...modelsOf(name).flatMap((model) => [`${provider}/${model}`, model]), `${provider}/*`]
        .map((entry) => own.get(entry))
        .find(Boolean);
      byName.set(key, (estimator = price ? (call) => costOf(call, price) : atListPrice(name)));
    }
    return estimator;
  }

  return (usage, name, time) => {
    // Neighbouring calls share their name's object.
    if (last?.name !== name) last = { name, estimator: estimatorOf(name) };
    return last.estimator(usage, name, time);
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

/** The model that answered, then the one that was asked for, which may be a router. */
function modelsOf({ responseModel, model }: ServedBy): string[] {
  return [responseModel, model].filter((name) => name !== undefined);
}

function costOf(usage: Usage, price: Price): number {
  const { input, output, cacheRead = input, cacheWrite = input, cacheWrite1h = 2 * input, request = 0 } = price;
  const forAnHour = Math.min(usage.cacheWrite1h ?? 0, usage.cacheWrite);
  const writes = (usage.cacheWrite - forAnHour) * cacheWrite + forAnHour * cacheWrite1h;
  return (usage.input * input + usage.output * output + usage.cacheRead * cacheRead + writes) / 1e6 + request;
}

/** The library takes half a millisecond over a call, so it is asked only for the rates, and seldom. */
function atListPrice(name: ServedBy): Estimator {
  if (isLocal(name)) return () => undefined;
  if (modelsOf(name).some((model) => model.endsWith(':free'))) return () => 0;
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
    // The sum of a turn can be past a tier that none of its calls reached.
    return costOf(usage, priceAt(rates, usage.promptTokens ?? usage.input + usage.cacheRead + usage.cacheWrite));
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
    cacheWrite1h: rate(rates.cache_write_1h_mtok),
    request: (rate(rates.requests_kcount) ?? 0) / 1000,
  };
}

/** Its maker's price does not apply to a model on the user's own machine. */
function isLocal({ provider = '', model = '', api }: ServedBy): boolean {
  return api === 'ollama' || LOCAL_MODEL.test(model) || (LOCAL_SERVER.test(provider) && !PROXY.test(provider));
}

/** By the provider's own list first. A gateway or a subscription has none, and then the maker's is the best guess. */
function findListed(name: ServedBy): PriceCalculation | undefined {
  const models = modelsOf(name).map((model) => model.replace(ROUTING_SUFFIX, ''));
  for (const model of models) {
    const listed =
      calcPrice(PROBE, model, { providerId: name.provider }) ??
      calcPrice(PROBE, model) ??
      calcPrice(PROBE, model.slice(model.lastIndexOf('/') + 1));
    // A model can be listed with no price, which does not make it free.
    if (listed && listed.total_price > 0) return listed;
  }
  return undefined;
}
