// The models in use, with the rates that an estimate gives them.
import type { ServedBy } from '../../transforms/rules/session-facts.js';
import { roundDollars } from '../../transforms/rules/usage.js';
import { BUNDLED } from '../prices/bundled-list.js';
import { PriceBook, type Billing, type ModelPrice } from '../prices/price-book.js';
import { periodAt } from '../prices/price-list.js';
import { RATE_NAMES, type Prices, type Rates } from '../prices/price.js';
import { readStoredList } from '../prices/stored-list.js';
import { partFilter, scopeFilter, timeFilter, type Filters } from '../store/filters.js';
import { callsOf } from '../store/ownership/session-usage.js';
import type { Snapshot } from '../store/store.js';
import { coverageOf, type Coverage } from './query.js';

export interface PriceOptions extends Filters {
  /** The user's own prices, which come before list prices. */
  prices?: Prices | undefined;
}

/** The rates are those at the time of its latest call, and null where it has no price. */
export interface PriceRow extends Record<keyof Rates, number | null> {
  provider: string | null;
  /** Behind a router, the one that answered. */
  model: string | null;
  serviceTier: string | null;
  inferenceGeo: string | null;
  calls: number;
  /** Those that recorded no cost. Only they are priced at these rates. */
  unpricedCalls: number;
  /** The rates for a call whose prompt has more tokens than `above`. */
  longContext: (Rates & { above: number })[];
  /** The rates depend on the date or the time of day. */
  varies: boolean;
  source: string | null;
  /** The name that the source has it under. */
  listedAs: string | null;
}

export interface PriceReport extends Coverage {
  /** Those with most calls first. */
  models: PriceRow[];
  /** The packages that the bundled table was built from, and the date of the newer one's data. */
  bundled: { sources: string[]; updatedAt: string };
  /** The list that `prices update` stored. */
  stored: { from: string; updatedAt: string; models: number } | null;
  /** Why a stored list is not used. */
  warnings: string[];
}

interface Use extends Billing {
  name: ServedBy;
  price: ModelPrice | undefined;
  time: number | undefined;
  calls: number;
  unpricedCalls: number;
}

export function reportPrices(snapshot: Snapshot, options: PriceOptions): PriceReport {
  const { list, warning } = readStoredList();
  const models = usesIn(snapshot, options).map(rowOf);
  return {
    models: models.sort((a, b) => b.calls - a.calls || ((a.model ?? '') < (b.model ?? '') ? -1 : 1)),
    bundled: { sources: [...BUNDLED.sources], updatedAt: BUNDLED.builtAt },
    stored: list ? { from: list.from, updatedAt: list.updatedAt, models: Object.keys(list.models).length } : null,
    warnings: warning ? [warning] : [],
    // Spend that is missing changes no rate.
    ...coverageOf({ ...snapshot, gaps: [] }),
  };
}

function usesIn({ sessions }: Snapshot, options: PriceOptions): Use[] {
  const book = new PriceBook(options.prices);
  const [isInScope, isPartInScope, isInTime] = [scopeFilter(options), partFilter(options), timeFilter(options)];
  const uses = new Map<string, Use>();
  for (const { label, usage } of sessions.filter((stored) => isInScope(stored.label))) {
    for (const run of usage.runs()) {
      if (!isPartInScope(label, { ...run, conversation: run.conversation + 1 })) continue;
      const name = run.model;
      const price = book.find(name);
      const model = JSON.stringify([name.provider, name.responseModel ?? name.model, price?.source, price?.id]);
      for (const { isCall, time, callTime, cost, serviceTier, inferenceGeo } of callsOf(run)) {
        if (!isCall || !isInTime(time)) continue;
        const key = (serviceTier ?? inferenceGeo) ? `${model} ${serviceTier} ${inferenceGeo}` : model;
        let use = uses.get(key);
        if (!use)
          uses.set(key, (use = { name, price, serviceTier, inferenceGeo, time: callTime, calls: 0, unpricedCalls: 0 }));
        if ((callTime ?? 0) > (use.time ?? 0)) [use.time, use.price] = [callTime, price];
        use.calls++;
        if (cost === undefined) use.unpricedCalls++;
      }
    }
  }
  return [...uses.values()];
}

function rowOf(use: Use): PriceRow {
  const { name, price, calls, unpricedCalls } = use;
  const period = price && periodAt(price.periods, use.time);
  return {
    provider: name.provider ?? null,
    model: name.responseModel ?? name.model ?? null,
    serviceTier: use.serviceTier ?? null,
    inferenceGeo: use.inferenceGeo ?? null,
    calls,
    unpricedCalls,
    ...(period ? rounded(price.rates(period.price, use)) : eachRate(() => null)),
    longContext: period?.longContext?.map((tier) => ({ above: tier.above, ...rounded(price!.rates(tier, use)) })) ?? [],
    varies: price !== undefined && price.periods.length > 1,
    source: price?.source ?? null,
    listedAs: price?.id ?? null,
  };
}

function rounded(rates: Rates): Rates {
  return eachRate((name) => roundDollars(rates[name]));
}

function eachRate<Value>(valueOf: (name: keyof Rates) => Value): Record<keyof Rates, Value> {
  return Object.fromEntries(RATE_NAMES.map((name) => [name, valueOf(name)])) as Record<keyof Rates, Value>;
}
