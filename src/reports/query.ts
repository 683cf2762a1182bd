// What every report takes, and says of how much it could read.
import { isComplete, type Problem } from '../sources/problems.js';
import type { Filters } from '../store/filters.js';
import type { Snapshot, StoreOptions } from '../store/store.js';

export type Query = StoreOptions & Filters;

export interface Coverage {
  /** False where a source was unreadable or damaged, so that the figures may be too low. */
  complete: boolean;
  problems: Problem[];
  /** The folders that were looked in. */
  searched: string[];
}

export function coverageOf({ problems, searched }: Pick<Snapshot, 'problems' | 'searched'>): Coverage {
  return { complete: isComplete(problems), problems, searched };
}
