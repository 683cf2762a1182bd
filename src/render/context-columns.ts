import type { ContextPoint } from '../reports/explain/explain.js';

/** One call, or several neighbours where there is no room for each. */
export interface ContextColumn {
  /** The numbers of its calls, from 1. */
  first: number;
  last: number;
  turn: number;
  /** The largest context among them. */
  tokens: number;
  isMiss: boolean;
  after: ContextPoint['after'];
}

export function contextColumns(points: ContextPoint[], room: number): ContextColumn[] {
  const count = Math.min(points.length, room);
  return Array.from({ length: count }, (_, at) => {
    const [from, end] = [at, at + 1].map((edge) => Math.floor((edge * points.length) / count)) as [number, number];
    const own = points.slice(from, end);
    return {
      first: from + 1,
      last: end,
      turn: own[0]!.turn,
      tokens: own.reduce((most, { tokens }) => Math.max(most, tokens), 0),
      isMiss: own.some(({ isMiss }) => isMiss),
      after: own.findLast(({ after }) => after)?.after,
    };
  });
}
