// How long a tail waits for a message that may still change. Nothing marks a prompt as whole, or a writer as dead.

/** The parts of a prompt, or of a message that a fork copies, follow it at once. */
export const PARTS_MS = 1000;
/** A reply that has been still for so long is given as it is. */
export const ABANDONED_MS = 600_000;

/**
 * For how long a session of a database has been still. It goes by the newest time in the database, so that it holds
 * for rows that were written by another clock.
 */
export function idleMsOf(lastWrite: number, newestWrite: number, fileWritten: number): number {
  return Math.max(0, newestWrite - lastWrite) + Math.max(0, Date.now() - fileWritten);
}

/** Part of a stamp, so that a session is read again when a wait is over. */
export function phaseOf(idleMs: number): number {
  return Number(idleMs >= PARTS_MS) + Number(idleMs >= ABANDONED_MS);
}
