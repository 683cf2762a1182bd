import { statSync, type Stats } from 'node:fs';

/** File times come from a coarse clock, and on some file systems are whole seconds, or even ones. */
const TICK_MS = { fine: 20, whole: 2000 };
const COMMIT_MS = 5000;

/**
 * Differs whenever the file does. A file changed within the last tick has none, since a second change in that tick
 * could leave its size and times as they are.
 */
export function stampOf({ size, mtimeMs, ctimeMs, ino }: Stats): string | undefined {
  const tick = ctimeMs % 1000 === 0 ? TICK_MS.whole : TICK_MS.fine;
  return Math.abs(Date.now() - ctimeMs) < tick ? undefined : `${size} ${mtimeMs} ${ctimeMs} ${ino}`;
}

/**
 * Recent rows are only in the log. A reader may create an empty log or touch one, and neither is a change. A commit
 * shows only once the log is flushed, so a log that was just written vouches for nothing.
 */
export function databaseStamp(path: string): string | undefined {
  const stamp = stampOf(statSync(path));
  const log = statSync(`${path}-wal`, { throwIfNoEntry: false });
  if (stamp === undefined || !log || log.size === 0) return stamp;
  return Math.abs(Date.now() - log.mtimeMs) < COMMIT_MS ? undefined : `${stamp} ${log.size} ${log.mtimeMs} ${log.ino}`;
}
