import { statSync, type Stats } from 'node:fs';

/** File times come from a coarse clock, and on some file systems are whole seconds, or even ones. */
const TICK_MS = { fine: 20, whole: 2000 };

/**
 * Differs whenever the file does. A file changed within the last tick has none, since a second change in that tick
 * could leave its size and times as they are.
 */
export function stampOf({ size, mtimeMs, ctimeMs, ino }: Stats): string | undefined {
  const tick = ctimeMs % 1000 === 0 ? TICK_MS.whole : TICK_MS.fine;
  return Math.abs(Date.now() - ctimeMs) < tick ? undefined : `${size} ${mtimeMs} ${ctimeMs} ${ino}`;
}

/** Recent rows are only in the log. A reader may create an empty one, which is no change. */
export function databaseStamp(path: string): string | undefined {
  const log = statSync(`${path}-wal`, { throwIfNoEntry: false });
  const stamps = [stampOf(statSync(path)), log && log.size > 0 ? stampOf(log) : ''];
  return stamps.includes(undefined) ? undefined : stamps.join();
}
