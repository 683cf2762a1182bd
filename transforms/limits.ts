// Every bound on what input may cost. docs/limits.md states them for users.

export const MIB = 1024 * 1024;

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
