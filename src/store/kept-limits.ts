// The readings of limits that an app gave to `statusline`, and that no transcript holds.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { asObject, tryParse } from '../../transforms/json-fields.js';
import { isSameLimit, RESET_SLACK_MS, type LimitReading } from '../../transforms/rules/limits.js';
import { readTime } from '../../transforms/rules/time.js';
import type { Status } from '../apps/status-line.js';
import { writeAtomically } from '../disk/atomic-write.js';
import { dataFolder } from '../disk/data-folder.js';
import { waitForLock } from '../disk/lock.js';

const VERSION = 1;
/** More than are ever open together. */
const MAX_SESSIONS = 50;
const LOCK_WAIT = { pollMs: 10, timeoutMs: 500 };

export interface KeptReading extends LimitReading {
  app: string;
  readAt: number;
  sessionId?: string | undefined;
  transcript?: string | undefined;
}

/** What a session gave last. An idle one gives the same again, and with no date. */
type LastGiven = Pick<Status, 'sessionId' | 'limits' | 'progress'>;

interface Kept {
  version: number;
  limits: KeptReading[];
  sessions: LastGiven[];
}

export function keptLimitsFile(): string {
  return join(dataFolder(), 'limits.json');
}

export function readKeptLimits(): KeptReading[] {
  return load().limits;
}

/** Sessions take turns, by a lock. Throws if the file cannot be written. */
export async function keepLimits(app: string, status: Status): Promise<void> {
  if (status.limits.length === 0) return;
  const lock = await waitForLock(keptLimitsFile(), LOCK_WAIT);
  if (!lock) return;
  try {
    update(app, status);
  } finally {
    lock.release();
  }
}

function update(app: string, { sessionId, transcript, limits, progress }: Status): void {
  const kept = load();
  if (kept.version > VERSION) return;
  const before = sessionId === undefined ? undefined : kept.sessions.find((one) => one.sessionId === sessionId);
  const given: LastGiven = { sessionId, limits, progress };
  if (JSON.stringify(before) === JSON.stringify(given)) return;

  for (const limit of limits) {
    const reading = { ...limit, app, readAt: Date.now(), sessionId, transcript };
    const last = before?.limits.find((one) => isSameLimit(one, limit));
    const at = kept.limits.findIndex((one) => isSameLimit(one, reading));
    const hasChanged = last !== undefined && last.usedPercent !== limit.usedPercent;
    if (at < 0) kept.limits.push(reading);
    else if (isNewer(reading, kept.limits[at]!, hasChanged)) kept.limits[at] = reading;
  }
  const sessions = [given, ...kept.sessions.filter((one) => one !== before)].slice(0, MAX_SESSIONS);
  // The next message brings another reading, so it does not wait for the disk.
  writeAtomically(keptLimitsFile(), [JSON.stringify({ ...kept, sessions })], { durable: false });
}

/** Within a window the share only grows, unless the plan changes. A session that sees it change has just been told. */
function isNewer(reading: KeptReading, kept: KeptReading, hasChanged: boolean): boolean {
  const later = (reading.resetsAt ?? Number.NaN) - (kept.resetsAt ?? Number.NaN);
  if (later > RESET_SLACK_MS) return true;
  const isOver = ({ resetsAt = Infinity }: KeptReading): boolean => resetsAt <= Date.now();
  if (isOver(reading) !== isOver(kept)) return isOver(kept);
  return hasChanged || (!(later < -RESET_SLACK_MS) && reading.usedPercent >= kept.usedPercent);
}

/** A file that is absent or damaged holds nothing. */
function load(): Kept {
  let text = '';
  try {
    text = readFileSync(keptLimitsFile(), 'utf8');
  } catch {
    // No reading has been kept.
  }
  const { version, limits, sessions } = asObject(tryParse(text)) ?? {};
  if (version !== VERSION) return { version: Math.max(VERSION, Number(version) || 0), limits: [], sessions: [] };
  const itemsOf = (list: unknown): unknown[] => (Array.isArray(list) ? list : []);
  return {
    version,
    limits: itemsOf(limits).filter(isKeptReading),
    sessions: itemsOf(sessions).filter((one): one is LastGiven => Array.isArray(asObject(one)?.limits)),
  };
}

function isKeptReading(value: unknown): value is KeptReading {
  const { app, usedPercent, readAt, resetsAt = readAt } = asObject(value) ?? {};
  const isTime = (time: unknown): boolean => readTime(time) === time && time !== undefined;
  return typeof app === 'string' && typeof usedPercent === 'number' && isTime(readAt) && isTime(resetsAt);
}
