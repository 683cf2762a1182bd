// LiteLLM's format: an object with an entry for each model, in dollars for one token.
import { asObject, isObject, type JsonObject } from '../../transforms/json-fields.js';
import { asAmount } from '../../transforms/rules/usage.js';
import type { ListedModel, Period } from './price-list.js';
import type { Price } from './price.js';

const KEPT_FIELD =
  /cost_per_(?:token|request|query)|input_token_cost|^(?:litellm_provider|provider_specific_entry|tiered_pricing)$/;
const LONG_CONTEXT = /^input_cost_per_token(_above_(\d+)k_tokens)$/;
const TIER_SUFFIXES = { priority: '_priority', fast: '_priority', flex: '_flex', batch: '_batches' };

/** The entries that price tokens, with only the fields that do. */
export function pricedEntries(list: JsonObject): Record<string, JsonObject> {
  return Object.fromEntries(
    Object.entries(list).flatMap(([name, entry]) =>
      isObject(entry) && periodOf(entry)
        ? [[name, Object.fromEntries(Object.entries(entry).filter(([field]) => KEPT_FIELD.test(field)))]]
        : [],
    ),
  );
}

export function readEntry(id: string, entry: JsonObject, source: string): ListedModel | undefined {
  const period = periodOf(entry);
  if (!period) return undefined;
  const multipliers: Record<string, number> = {};
  for (const [tier, suffix] of Object.entries(TIER_SUFFIXES)) {
    const rate = perMillion(entry[`input_cost_per_token${suffix}`]);
    if (rate && period.price.input) multipliers[tier] = rate / period.price.input;
  }
  const fast = asAmount(asObject(entry.provider_specific_entry)?.fast);
  if (fast) multipliers.fast = fast;
  return { id, periods: [period], multipliers, source };
}

function periodOf(entry: JsonObject): Period | undefined {
  const ranges = Array.isArray(entry.tiered_pricing) ? entry.tiered_pricing.filter(isObject) : [];
  const price = priceOf({ ...ranges[0], ...entry }, '');
  // A subscription's models, and local ones, are listed at 0, which is not what their tokens are worth.
  if (!price || price.input + price.output === 0) return undefined;
  const longContext: NonNullable<Period['longContext']> = [];
  const add = (above: number | undefined, higher: Price | undefined): void => {
    if (above && higher) longContext.push({ ...higher, above });
  };
  for (const field of Object.keys(entry)) {
    const [, suffix, thousands] = LONG_CONTEXT.exec(field) ?? [];
    if (suffix) add(Number(thousands) * 1000, priceOf(entry, suffix, price));
  }
  for (const tier of ranges) add(asAmount(Array.isArray(tier.range) && tier.range[0]), priceOf(tier, '', price));
  return { price, longContext: longContext.length > 0 ? longContext.sort((a, b) => a.above - b.above) : undefined };
}

function priceOf(entry: JsonObject, suffix: string, base?: Price): Price | undefined {
  const rate = (field: string): number | undefined => perMillion(entry[field + suffix]);
  const input = rate('input_cost_per_token');
  const output = rate('output_cost_per_token') ?? base?.output;
  if (input === undefined || output === undefined) return undefined;
  const search = entry.search_context_cost_per_query;
  return {
    input,
    output,
    cacheRead: rate('cache_read_input_token_cost') ?? base?.cacheRead,
    cacheWrite: rate('cache_creation_input_token_cost') ?? base?.cacheWrite,
    cacheWrite1h: rate('cache_creation_input_token_cost_above_1hr'),
    request: asAmount(entry.input_cost_per_request) ?? base?.request,
    webSearch: asAmount(asObject(search)?.search_context_size_medium ?? search) ?? base?.webSearch,
  };
}

function perMillion(perToken: unknown): number | undefined {
  const dollars = asAmount(perToken);
  return dollars === undefined ? undefined : Number((dollars * 1e6).toPrecision(12));
}
