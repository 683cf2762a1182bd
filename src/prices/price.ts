// A price, and what a call costs at it.
import type { Usage } from '../../transforms/events.js';
import { isObject } from '../../transforms/json-fields.js';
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
  /** US dollars for each search that the provider runs. */
  webSearch?: number | undefined;
}

/** By `provider/model`, by `model`, or by `provider/*`. */
export type Prices = Record<string, Price>;

/** A price with nothing left to a default. */
export type Rates = Record<keyof Price, number>;

export const RATE_NAMES = [
  'input',
  'output',
  'cacheRead',
  'cacheWrite',
  'cacheWrite1h',
  'request',
  'webSearch',
] as const;

const EXAMPLE = '{"acme/large": {"input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 3.75}}';

/** The multiplier is for tokens, and not for fees. */
export function ratesOf(price: Price, multiplier: number): Rates {
  const { input, output, cacheRead = input, cacheWrite = input, cacheWrite1h = 2 * input } = price;
  return {
    input: input * multiplier,
    output: output * multiplier,
    cacheRead: cacheRead * multiplier,
    cacheWrite: cacheWrite * multiplier,
    cacheWrite1h: cacheWrite1h * multiplier,
    request: price.request ?? 0,
    webSearch: price.webSearch ?? 0,
  };
}

export function costOf(usage: Usage, rates: Rates): number {
  const forAnHour = Math.min(usage.cacheWrite1h ?? 0, usage.cacheWrite);
  const writes = (usage.cacheWrite - forAnHour) * rates.cacheWrite + forAnHour * rates.cacheWrite1h;
  const tokens = usage.input * rates.input + usage.output * rates.output + usage.cacheRead * rates.cacheRead + writes;
  return tokens / 1e6 + rates.request + (usage.webSearches ?? 0) * rates.webSearch;
}

/** Throws an error that says what is wrong, unless the value is a table of prices. */
export function checkPrices(prices: unknown): Prices {
  if (!isObject(prices)) throw wrongPrices('The prices are not an object');
  for (const [name, price] of Object.entries(prices)) {
    if (!isObject(price)) throw wrongPrices(`The price of "${name}" is not an object`);
    for (const rate of new Set([...Object.keys(price), 'input', 'output'])) {
      if (!RATE_NAMES.some((known) => known === rate)) throw wrongPrices(`"${name}" has an unknown rate, "${rate}"`);
      if (asAmount(price[rate]) === undefined) throw wrongPrices(`"${name}" needs a number, 0 or more, for "${rate}"`);
    }
  }
  return prices as Prices;
}

function wrongPrices(cause: string): TypeError {
  return new TypeError(`${cause}. Give dollars for a million tokens, like this: ${EXAMPLE}`);
}
