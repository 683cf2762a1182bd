import type { TurnRow } from '../../store/ownership/turns.js';
import { spendOf } from '../usage/usage.js';
import { detailsOf } from './turn-details.js';

const SORT_KEYS = {
  time: ({ time }) => time ?? 0,
  cost: ({ usage }) => spendOf(usage),
  tokens: ({ usage }) => usage.totalTokens,
  duration: ({ durationMs }) => durationMs,
  calls: ({ usage }) => usage.calls,
  tools: (row) => detailsOf(row).turn.toolCalls,
  context: (row) => detailsOf(row).turn.contextPeak ?? 0,
} satisfies Record<string, (row: TurnRow) => number>;

export type TurnOrder = keyof typeof SORT_KEYS;

export const TURN_ORDERS = Object.keys(SORT_KEYS) as TurnOrder[];

/** So many turns past the limit are kept between two sorts. */
const SPARE_TURNS = 256;

/** Keeps the greatest turns. Those that cost the same, as unpriced ones do, go by their tokens. */
export class TurnRanking {
  readonly #key: (row: TurnRow) => number;
  readonly #tieBreaker: (row: TurnRow) => number;
  readonly #limit: number;
  /** Of two equal turns, the later stands later. */
  #kept: TurnRow[] = [];
  #least = -Infinity;

  constructor(order: TurnOrder, limit = Infinity) {
    if (!Object.hasOwn(SORT_KEYS, order))
      throw new RangeError(`Cannot sort by "${order}". Use: ${TURN_ORDERS.join(', ')}.`);
    this.#key = SORT_KEYS[order];
    this.#tieBreaker = order === 'cost' ? SORT_KEYS.tokens : SORT_KEYS.time;
    this.#limit = limit;
  }

  add(row: TurnRow): void {
    if (this.#key(row) < this.#least || this.#kept.push(row) < this.#limit * 2 + SPARE_TURNS) return;
    this.#kept = this.best().reverse();
    this.#least = this.#kept[0] ? this.#key(this.#kept[0]) : Infinity;
  }

  /** Greatest first. */
  best(): TurnRow[] {
    const [key, tieBreaker] = [this.#key, this.#tieBreaker];
    return this.#kept
      .toReversed()
      .sort((a, b) => key(b) - key(a) || tieBreaker(b) - tieBreaker(a))
      .slice(0, this.#limit);
  }
}
