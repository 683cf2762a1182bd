// Five-hour billing windows. One opens at the whole hour, in UTC, of an app's first call after its last window closed.
import { hasFigures } from '../../../transforms/rules/usage.js';
import type { PeriodOf } from '../../scan/call-math.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';

const HOUR_MS = 3_600_000;

export const BLOCK_MS = 5 * HOUR_MS;

/** Windows open and close on the hour, so calls that share an hour share a window. */
export const utcHourAround: PeriodOf = (time) => {
  if (time === 0) return { start: 0, end: 1 };
  const start = Math.floor(time / HOUR_MS) * HOUR_MS;
  return { start, end: start + HOUR_MS };
};

/** When the window opened that holds the session's call at this time. */
export type BlockOf = (stored: StoredSession, time: number) => number | undefined;

/** Give it all the sessions, unfiltered: a call that a filter leaves out has still opened its window. */
export function blockFinder(sessions: StoredSession[]): BlockOf {
  const hoursByApp = new Map<string | undefined, Set<number>>();
  for (const { label, usage } of sessions) {
    const hours = hoursByApp.get(label.app) ?? new Set();
    hoursByApp.set(label.app, hours);
    for (const { time, totals } of usage.runs(utcHourAround)) {
      if (time !== undefined && hasFigures(totals)) hours.add(utcHourAround(time).start);
    }
  }
  const starts = new Map([...hoursByApp].map(([app, hours]) => [app, startsByHour(hours)]));
  return ({ label }, time) => starts.get(label.app)?.get(utcHourAround(time).start);
}

function startsByHour(hours: Set<number>): Map<number, number> {
  const starts = new Map<number, number>();
  let start = -Infinity;
  for (const hour of Float64Array.from(hours).sort()) {
    if (hour >= start + BLOCK_MS) start = hour;
    starts.set(hour, start);
  }
  return starts;
}
