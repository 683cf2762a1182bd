// What a price list says of a model. Names and patterns are in lower case.
import type { Price } from './price.js';

export interface ListedModel {
  id: string;
  /** The last that applies holds, or else the first. */
  periods: Period[];
  /** Of the standard rates, by service tier. */
  multipliers?: Record<string, number> | undefined;
  /** The list's name. */
  source: string;
}

export interface Period {
  /** It applies from this time on. */
  from?: number | undefined;
  /** It applies from the first of these minutes of a UTC day up to the second, which can be past midnight. */
  minutes?: [start: number, end: number] | undefined;
  price: Price;
  /** In rising order. A prompt of more tokens than `above` puts the whole call at that price. */
  longContext?: (Price & { above: number })[] | undefined;
}

const MINUTES_A_DAY = 24 * 60;

export function periodAt(periods: Period[], time: number | undefined): Period {
  if (periods.length === 1) return periods[0]!;
  const at = time ?? Date.now();
  return periods.findLast((period) => applies(period, at)) ?? periods[0]!;
}

function applies({ from = -Infinity, minutes }: Period, time: number): boolean {
  if (!minutes) return time >= from;
  const [start, end] = minutes;
  const minute = (time / 60_000) % MINUTES_A_DAY;
  return start < end ? minute >= start && minute < end : minute >= start || minute < end;
}

export function priceAt({ price, longContext }: Period, promptTokens: number): Price {
  return longContext?.findLast(({ above }) => promptTokens > above) ?? price;
}
