import type { Copies } from '../../parts/copies.js';

/** The one order of ownership: what several sessions hold counts for the first of them. */
export function oldestFirst<Dated extends { copies: Copies; created: number | undefined }>(sessions: Dated[]): Dated[] {
  return sessions.toSorted(
    (a, b) =>
      (a.created ?? Number.MAX_VALUE) - (b.created ?? Number.MAX_VALUE) ||
      Number(hasParent(a.copies)) - Number(hasParent(b.copies)) ||
      compare(a.copies[0].id, b.copies[0].id),
  );
}

/** A copy with no mark begins at the very time that its parent does. */
function hasParent(copies: Copies): boolean {
  return copies[0].session.facts.parentSession !== undefined;
}

function compare(a: string, b: string): number {
  return a < b ? -1 : Number(a > b);
}
