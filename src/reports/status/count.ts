// Makes the status line's tally, by the same report as `usage`.
import type { App } from '../../apps/app.js';
import { Store } from '../../store/store.js';
import { Calendar } from '../calendar.js';
import { sumFigures } from '../usage/call-figures.js';
import { reportUsage } from '../usage/usage.js';
import type { SessionTally, Tally } from './tally.js';

/** Throws, before it reads any, if more than `maxBytes` of logs are not in the index. */
export async function countStore(
  app: App,
  dirs: string[],
  transcripts: string[],
  maxBytes = Infinity,
): Promise<Omit<Tally, 'version'>> {
  const countedAt = Date.now();
  function onProgress(_done: number, total: number): void {
    if (total > maxBytes) throw new RangeError('Too much is not indexed yet.');
  }
  const snapshot = await new Store({ app: app.id, dirs, onProgress, isShortLived: true }).read();
  const { start, end } = new Calendar().periodAround(countedAt, 'day');
  const today = await reportUsage(snapshot, { since: new Date(start), until: new Date(end), estimate: true });
  const listed = new Map(snapshot.transcripts.map(({ source, size }) => [source.path, size]));

  const sessions: SessionTally[] = [];
  for (const transcript of transcripts) {
    const stored = snapshot.sessions.find(({ copies }) => copies.some(({ ref }) => ref.source.path === transcript));
    const report = stored && (await reportUsage(snapshot, { session: stored.label.id, rollup: true, estimate: true }));
    const logs = app.statusLine!.logsOf(transcript).filter((log) => listed.has(log));
    const sizes = Object.fromEntries(logs.map((log) => [log, listed.get(log)!]));
    sessions.push({
      transcript,
      usage: report?.totals ?? sumFigures([]),
      sizes,
      updated: stored?.updated ?? countedAt,
    });
  }
  return { countedAt, dayStart: start, today: today.totals, sessions };
}
