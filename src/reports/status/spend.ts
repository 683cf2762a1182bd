// What a session and the day have cost, in the time that a status line has: the last tally, plus the replies since.
import { existsSync, statSync } from 'node:fs';
import { MIB } from '../../../transforms/limits.js';
import type { App } from '../../apps/app.js';
import { tryLock } from '../../disk/lock.js';
import { Calendar } from '../calendar.js';
import { sumFigures } from '../usage/call-figures.js';
import type { UsageFigures } from '../usage/usage.js';
import type { Growth } from './new-replies.js';
import { readTally, tallyFile, writeTally, type SessionTally, type Tally } from './tally.js';

export interface StatusSpend {
  /** Null while it is being counted. Undefined where the session has no log. */
  session: UsageFigures | null | undefined;
  today: UsageFigures | null;
  /** The caller should have `recount` run, without waiting for it. */
  needsRecount: boolean;
}

/** What other sessions spend shows after this long. */
const RECOUNT_MS = 30_000;
/** More than this would keep the line waiting: of logs to index, and of new lines to decode. */
const MAX_UNINDEXED_BYTES = 24 * MIB;
const MAX_GROWTH_BYTES = 2 * MIB;
const MAX_SESSIONS = 12;

export async function statusSpend(app: App, transcript: string): Promise<StatusSpend> {
  const file = tallyFile(rootsOf(app, transcript));
  const dayStart = new Calendar().periodAround(Date.now(), 'day').start;
  const ownIn = (some: Omit<Tally, 'version'> | undefined): SessionTally | undefined =>
    some?.sessions.find((one) => one.transcript === transcript);

  let tally: Omit<Tally, 'version'> | undefined = readTally(file);
  let growths = growthsOf(app, transcript, ownIn(tally));
  if (!ownIn(tally) || tally?.dayStart !== dayStart || growths.some(({ from, end }) => end < from)) {
    tally = await count(app, transcript, MAX_UNINDEXED_BYTES).catch(() => undefined);
    growths = growthsOf(app, transcript, ownIn(tally));
  }

  const isBehind = growths.reduce((sum, { from, end }) => sum + end - from, 0) > MAX_GROWTH_BYTES;
  const replies =
    growths.length === 0 || isBehind
      ? []
      : await (await import('./new-replies.js')).newReplies(app.statusLine!, growths);
  const plus = (counted: UsageFigures[], since: number): UsageFigures =>
    sumFigures([...counted, ...replies.filter(({ time }) => time >= since).map(({ usage }) => usage)]);
  const own = ownIn(tally);
  const session = isBehind ? null : plus(own ? [own.usage] : [], 0);
  return {
    session: sizeOf(transcript) === undefined ? undefined : session,
    today: tally && !isBehind ? plus([tally.today], dayStart) : null,
    needsRecount: !tally || isBehind || Math.abs(Date.now() - tally.countedAt) > RECOUNT_MS,
  };
}

/** Counts the whole store, unless another process is doing so. Throws if the cache cannot be written. */
export async function recount(app: App, transcript: string): Promise<void> {
  const lock = tryLock(tallyFile(rootsOf(app, transcript)));
  if (lock) await count(app, transcript).finally(() => lock.release());
}

async function count(app: App, transcript: string, maxBytes?: number): Promise<Omit<Tally, 'version'>> {
  const roots = rootsOf(app, transcript);
  const file = tallyFile(roots);
  const others = readTally(file)?.sessions.map((one) => one.transcript) ?? [];
  const transcripts = [...new Set([transcript, ...others])].slice(0, MAX_SESSIONS);
  const tally = await (await import('./count.js')).countStore(app, roots, transcripts, maxBytes);
  writeTally(file, tally);
  return tally;
}

/** The transcript's own come first, so that it is listed under the path that was given. */
function rootsOf(app: App, transcript: string): string[] {
  const roots = [...app.statusLine!.rootsOf(transcript), ...app.folders({ profiles: [] })];
  const found = [...new Set(roots)].filter((root) => existsSync(root));
  return found.length > 0 ? found : roots.slice(0, 1);
}

function growthsOf(app: App, transcript: string, counted: SessionTally | undefined): Growth[] {
  return app.statusLine!.logsOf(transcript).flatMap((path) => {
    const [from, end = 0] = [counted?.sizes[path], sizeOf(path)];
    const after = from === undefined ? (counted?.updated ?? 0) : 0;
    return end === (from ?? 0) ? [] : { path, from: from ?? 0, end, after };
  });
}

function sizeOf(path: string): number | undefined {
  try {
    const stats = statSync(path);
    return stats.isFile() ? stats.size : undefined;
  } catch {
    return undefined;
  }
}
