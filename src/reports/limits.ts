// How much of each plan's windows is used, by the latest that its app reported.
import { sep } from 'node:path';
import { defined } from '../../transforms/json-fields.js';
import { keepLatest } from '../../transforms/rules/limits.js';
import { DAY_MS, isoTime } from '../../transforms/rules/time.js';
import { allApps, appsNamed } from '../apps/registry.js';
import { listOf, type Location } from '../apps/roots.js';
import { anyOf, hasScope, scopeFilter, timeFilter, type Filters } from '../store/filters.js';
import { readKeptLimits, type KeptReading } from '../store/kept-limits.js';
import type { Snapshot } from '../store/store.js';
import { coverageOf, type Coverage } from './query.js';

/** `since` and `until` choose among the latest readings, by when they were taken. */
export interface LimitsOptions extends Filters, Location {}

export interface Limit {
  /** The app whose plan it is. */
  app: string;
  /** Absent for the plan's main limit; else the model or feature that it is for. */
  name?: string | undefined;
  /** Null where the app did not say, as is `resetsAt`. */
  windowMinutes: number | null;
  /** As it was read. Once the window has reset, nothing is known of the next. */
  usedPercent: number;
  resetsAt: string | null;
  /** The window has ended since the reading. */
  hasReset: boolean;
  readAt: string;
  /** When the window's average pace so far would use it up, if that is before it resets. */
  runsOutAt?: string | undefined;
  /** The session that was told. */
  sessionId?: string | undefined;
}

export interface LimitsReport extends Coverage {
  /** The time that the limits are judged at. */
  now: string;
  /** By app, the main limit first, then the shortest window. */
  limits: Limit[];
}

const MINUTE_MS = 60_000;
/** A burst at the start of a window says little, so a pace takes at least this share of it as gone. */
const MIN_ELAPSED = 0.1;

/** Where to look: at every app unless some are named, and then also at those that may have run them. */
export function limitsLocation<Options extends Location>(options: Options): Options {
  if (options.dirs?.length) return options;
  const hosts = allApps().flatMap(({ id, linker }) => (linker ? id : []));
  const named = listOf(options.app);
  return { ...options, app: named.length > 0 ? [...named, ...hosts] : 'all' };
}

export function reportLimits(snapshot: Snapshot, options: LimitsOptions): LimitsReport {
  const now = Math.min(Date.now(), options.until?.getTime() ?? Infinity);
  const isInTime = timeFilter(options);
  const latest: KeptReading[] = [];
  for (const reading of readingsIn(snapshot, options)) if (isInTime(reading.readAt)) keepLatest(latest, reading);

  // A limit that has run its course, and that its app has since stopped naming, is no longer part of the plan.
  const isRetired = (reading: KeptReading): boolean =>
    endOf(reading) <= now && latest.some(({ app, readAt }) => app === reading.app && readAt > reading.readAt + DAY_MS);
  const limits = latest.filter((reading) => !isRetired(reading)).sort(inOrder);
  return {
    now: isoTime(now),
    limits: limits.map((reading) => limitOf(reading, now)),
    ...coverageOf({ ...snapshot, gaps: [] }),
  };
}

function* readingsIn({ sessions, searched }: Snapshot, options: LimitsOptions): Generator<KeptReading> {
  const isNamed = anyOf(appsNamed(listOf(options.app)).map(({ id }) => id));
  const isInScope = hasScope(options) ? scopeFilter(options) : undefined;
  for (const stored of sessions) {
    for (const { session, transcript } of stored.copies) {
      for (const reading of session.limits ?? []) {
        const { app = transcript.app.id, readAt = transcript.time } = reading;
        if (!(isNamed(app) || isNamed(stored.copies[0].ref.app)) || isInScope?.(stored.label) === false) continue;
        yield { ...reading, app, readAt, sessionId: stored.label.id };
      }
    }
  }
  for (const reading of readKeptLimits()) {
    const { app, sessionId, transcript = '' } = reading;
    const wasAsked = !options.dirs?.length && listOf(options.app).length > 0;
    const wasSearched = searched.some((folder) => `${transcript}${sep}`.startsWith(`${folder}${sep}`));
    const passes = !isInScope || sessions.some(({ label }) => label.id === sessionId && isInScope(label));
    if (isNamed(app) && (wasAsked || wasSearched) && passes) yield reading;
  }
}

/** With no time of reset, the window cannot outlast its own length. */
function endOf({ resetsAt, readAt, windowMinutes = Infinity }: KeptReading): number {
  return resetsAt ?? readAt + windowMinutes * MINUTE_MS;
}

function limitOf(reading: KeptReading, now: number): Limit {
  const { app, name, windowMinutes = null, usedPercent, resetsAt, readAt, sessionId } = reading;
  const hasReset = endOf(reading) <= now;
  return defined({
    app,
    name,
    windowMinutes,
    usedPercent,
    resetsAt: isoTime(resetsAt) ?? null,
    hasReset,
    readAt: isoTime(readAt),
    runsOutAt: hasReset ? undefined : isoTime(runsOutAt(reading, now)),
    sessionId,
  });
}

/** The time since the reading counts as idle, since use would have brought another. */
function runsOutAt({ usedPercent, resetsAt, windowMinutes, readAt }: KeptReading, now: number): number | undefined {
  if (usedPercent >= 100) return readAt;
  if (resetsAt === undefined || windowMinutes === undefined) return undefined;
  const length = windowMinutes * MINUTE_MS;
  const elapsed = Math.max(length - (resetsAt - now), length * MIN_ELAPSED);
  const time = now + (elapsed * (100 - usedPercent)) / usedPercent;
  return time < resetsAt ? Math.round(time) : undefined;
}

function inOrder(a: KeptReading, b: KeptReading): number {
  const [first, second] = [a, b].map(({ app, name = '' }) => `${app} ${name}`) as [string, string];
  return first === second ? (a.windowMinutes ?? 0) - (b.windowMinutes ?? 0) : first < second ? -1 : 1;
}

/** Such as `5-hour`, `weekly` or `weekly opus`. */
export function nameOfWindow({ windowMinutes, name }: Pick<Partial<Limit>, 'windowMinutes' | 'name'>): string {
  const hours = Math.round((windowMinutes ?? 0) / 60);
  const length =
    hours < 2
      ? windowMinutes && `${windowMinutes}-minute`
      : hours === 168
        ? 'weekly'
        : hours % 24 === 0
          ? `${hours / 24}-day`
          : `${hours}-hour`;
  return [length, name].filter(Boolean).join(' ') || 'plan';
}
