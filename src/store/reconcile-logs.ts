// Compares the logs of one app with each other: merges the calls that they copy, and reports spend that none records.
import { addTo } from '../../transforms/group-by.js';
import type { App } from '../apps/app.js';
import type { Links } from '../apps/linker.js';
import type { Copies } from '../parts/copies.js';
import { logOf } from '../parts/logs.js';
import type { Gap } from '../sources/problems.js';
import { addLoggedRates } from './logged-rates.js';
import { dropRevisedCalls, hasEarlierVersions } from './revised-calls.js';
import { runningTotalGaps } from './running-totals.js';

/** Mutates the sessions' copies, and gives their gaps. */
export function reconcileLogs(sessions: Copies[], links: Links[] = []): Gap[] {
  const countsUnder = new Map(links.flatMap((one) => [...one.countsUnder]));
  if (countsUnder.size === 0 && !sessions.some(needsReconciling)) return [];
  const byApp = new Map<App, Copies[]>();
  for (const copies of sessions) if (!countsUnder.has(copies)) addTo(byApp, copies[0].transcript.app, copies);
  for (const copies of countsUnder.keys()) addTo(byApp, copies[0].transcript.app, copies);
  return [...byApp].flatMap(([app, own]) => {
    if (!own.some(needsReconciling)) return [];
    for (const copies of own) if (hasEarlierVersions(copies)) dropRevisedCalls(copies);
    const logs = own.map(logOf);
    app.mergeCopies?.(logs);
    addLoggedRates(logs);
    return runningTotalGaps(logs, ({ id, copies }) => (countsUnder.has(copies) ? countsUnder.get(copies) : id));
  });
}

function needsReconciling(copies: Copies): boolean {
  return (
    copies[0].transcript.app.mergeCopies !== undefined ||
    copies[0].session.runningTotal !== undefined ||
    hasEarlierVersions(copies)
  );
}
