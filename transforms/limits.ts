// Every bound on what input may cost. docs/sources.md states them for users.

export const MIB = 1024 * 1024;

/** Of one read. It is small enough to stay in the processor's cache until it is scanned. */
export const PIECE_BYTES = 256 * 1024;

/** A longer line is read piece by piece, without its image data. */
export const SMALL_LINE_BYTES = 8 * MIB;

/** A longer record is skipped. */
export const MAX_RECORD_BYTES = 256 * MIB;

/** A record nested deeper is skipped: `JSON.stringify`, and most consumers, recurse. */
export const MAX_DEPTH = 512;

/** Past this many unanswered calls in a session, the oldest can no longer be linked. */
export const MAX_OPEN_CALLS = 10_000;

/** Compressed input may expand this many times, beyond its first `FREE_EXPANSION_BYTES`. */
export const MAX_EXPANSION_RATIO = 500;
export const FREE_EXPANSION_BYTES = 512 * MIB;

export function isTooDeep(container: object, depth = 1): boolean {
  if (depth > MAX_DEPTH) return true;
  if (Array.isArray(container)) return container.some((value) => holdsTooDeep(value, depth));
  for (const key in container) if (holdsTooDeep((container as Record<string, unknown>)[key], depth)) return true;
  return false;
}

function holdsTooDeep(value: unknown, depth: number): boolean {
  return typeof value === 'object' && value !== null && isTooDeep(value, depth + 1);
}
