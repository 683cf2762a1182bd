// Readings of a plan's windows, and which of them are of the same one.

/** What an app said of one window. Times are epoch milliseconds. Plain JSON. */
export interface LimitReading {
  /** Whose plan it is, if not that of the app whose log holds it. */
  app?: string | undefined;
  /** Absent for the plan's main limit. */
  name?: string | undefined;
  windowMinutes?: number | undefined;
  usedPercent: number;
  resetsAt?: number | undefined;
  readAt?: number | undefined;
}

/** Readings of one window can differ by this much on when it resets. */
export const RESET_SLACK_MS = 15 * 60_000;

/** Whatever their times. Codex has given five hours both as 299 and as 300 minutes. */
export function isSameLimit(a: LimitReading, b: LimitReading): boolean {
  return a.app === b.app && a.name === b.name && Math.abs((a.windowMinutes ?? 0) - (b.windowMinutes ?? 0)) <= 1;
}

/** Keeps the latest reading of each limit. Mutates the list. */
export function keepLatest<Reading extends LimitReading>(latest: Reading[], reading: Reading): void {
  const at = latest.findIndex((known) => isSameLimit(known, reading));
  if (at < 0) latest.push(reading);
  else if ((reading.readAt ?? 0) >= (latest[at]!.readAt ?? 0)) latest[at] = reading;
}
