// Which entries of a session to give: a branch, a conversation, a span of time or some turns.
import type { TranscriptEvent } from '../../../transforms/events.js';
import { readTime } from '../../../transforms/rules/time.js';
import { Tree } from '../../../transforms/rules/tree.js';
import { TurnCounter } from '../../../transforms/rules/turns.js';
import { timeFilter } from '../filters.js';

/** `branch` is the path to the active tip, and `context` what the last reset left of that. */
export type Extent = 'all' | 'branch' | 'context';

/** What is given passes all of these. */
export interface Slice {
  conversation?: number | undefined;
  since?: Date | undefined;
  until?: Date | undefined;
  turns?: { first: number; last: number } | undefined;
  /** The turn that holds the entry with this id, this start of an id, or this timestamp. */
  at?: string | undefined;
  /** So many turns from the end. */
  last?: number | undefined;
}

interface Mark {
  turn: number;
  /** Counts the stretches between turns too. */
  stretch: number;
  isInSlice: boolean;
}

export function hasBounds(slice: Slice): boolean {
  return Object.values(slice).some((value) => value !== undefined);
}

/** Takes a pass over the entries, so that their text never has to be held. */
export class EntryPicker {
  readonly #slice: Slice;
  readonly #isInTime: (time: number | undefined) => boolean;
  readonly #tree = new Tree();
  readonly #counter = new TurnCounter();
  readonly #marks: Mark[] = [];
  #time: number | undefined;
  #exact: Mark | undefined;
  #near: Mark | undefined;

  constructor(slice: Slice) {
    this.#slice = slice;
    this.#isInTime = timeFilter(slice);
  }

  get size(): number {
    return this.#marks.length;
  }

  add(entry: TranscriptEvent): void {
    const { conversation: wanted, turns, at } = this.#slice;
    this.#counter.write(entry);
    const { turn, turns: count, conversation } = this.#counter;
    // An earlier conversation is given as it stood at its end, since a reset may begin a new root.
    if (conversation <= (wanted ?? Infinity)) this.#tree.add(entry);
    this.#time = readTime(entry.timestamp) ?? this.#time;
    const isInSlice =
      conversation === (wanted ?? conversation) &&
      this.#isInTime(this.#time) &&
      (!turns || (turn >= turns.first && turn <= turns.last));
    const mark = { turn, stretch: count + conversation, isInSlice };
    this.#marks.push(mark);
    if (at === undefined) return;
    if (entry.id === at) this.#exact ??= mark;
    else if (entry.id?.startsWith(at) || entry.timestamp === at) this.#near ??= mark;
  }

  /** The entries to give, by their places from 0, each with the number of its turn. */
  pick(extent: Extent): Map<number, number> {
    const { turns, at, last } = this.#slice;
    // A turn that is named is given even if it was abandoned.
    const isAll = extent === 'all' || turns !== undefined || at !== undefined;
    const branch = new Set(isAll ? [] : this.#tree.fromTip(extent === 'context'));
    const found = this.#exact ?? this.#near;
    let kept = [...this.#marks.entries()].filter(
      ([place, { isInSlice, stretch }]) =>
        isInSlice && (isAll || branch.has(place)) && (at === undefined || stretch === found?.stretch),
    );
    if (last !== undefined) {
      const numbers = [...new Set(kept.map(([, { turn }]) => turn))].filter((turn) => turn > 0);
      const first = numbers.at(-last);
      if (first !== undefined) kept = kept.slice(kept.findIndex(([, { turn }]) => turn === first));
    }
    return new Map(kept.map(([place, { turn }]) => [place, turn]));
  }
}
