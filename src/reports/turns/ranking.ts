import { spendOf } from '../usage/usage.js';
import type { PlacedTurn } from './session-turns.js';

const SORT_KEYS = {
  time: ({ time }) => time ?? 0,
  cost: ({ turn }) => spendOf(turn.usage),
  tokens: ({ turn }) => turn.usage.totalTokens,
  duration: ({ turn }) => turn.durationMs,
  calls: ({ turn }) => turn.usage.calls,
  tools: ({ turn }) => turn.toolCalls,
  context: ({ turn }) => turn.contextPeak ?? 0,
} satisfies Record<string, (placed: PlacedTurn) => number>;

export type TurnOrder = keyof typeof SORT_KEYS;

export const TURN_ORDERS = Object.keys(SORT_KEYS) as TurnOrder[];

/** So many turns past the limit are kept between two sorts. */
const SPARE_TURNS = 256;

/** Keeps the greatest turns. Those that cost the same, as unpriced ones do, go by their tokens. */
export class TurnRanking {
  readonly #key: (placed: PlacedTurn) => number;
  readonly #tie: (placed: PlacedTurn) => number;
  readonly #limit: number;
  /** Of two equal turns, the later stands later. */
  #kept: PlacedTurn[] = [];
  #least = -Infinity;

  constructor(order: TurnOrder, limit = Infinity) {
    if (!Object.hasOwn(SORT_KEYS, order))
      throw new RangeError(`Cannot sort by "${order}". Use: ${TURN_ORDERS.join(', ')}.`);
    this.#key = SORT_KEYS[order];
    this.#tie = order === 'cost' ? SORT_KEYS.tokens : SORT_KEYS.time;
    this.#limit = limit;
  }

  add(placed: PlacedTurn): void {
    if (this.#key(placed) < this.#least || this.#kept.push(placed) < this.#limit * 2 + SPARE_TURNS) return;
    this.#kept = this.best().reverse();
    this.#least = this.#kept[0] ? this.#key(this.#kept[0]) : Infinity;
  }

  /** Greatest first. */
  best(): PlacedTurn[] {
    const [key, tie] = [this.#key, this.#tie];
    return this.#kept
      .toReversed()
      .sort((a, b) => key(b) - key(a) || tie(b) - tie(a))
      .slice(0, this.#limit);
  }
}
