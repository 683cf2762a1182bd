// A lock file that names its holder. A holder that died is seen at once, where a lock that expires (as in
// proper-lockfile) would keep a restarted service waiting, and be lost by one that is merely paused.
import { linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { dirname } from 'node:path';
import { asObject, tryParse } from '../../transforms/json-fields.js';
import { errorCode } from './errors.js';

export interface Lock {
  release(): void;
}

/** Locks `path` through `path.lock`. Returns undefined while a living process holds it, this one included. */
export function tryLock(path: string): Lock | undefined {
  const file = `${path}.lock`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  if (!claim(file) && !(removeIfAbandoned(file) && claim(file))) return undefined;
  let isHeld = true;
  return {
    release() {
      if (isHeld) rmSync(file, { force: true });
      isHeld = false;
    },
  };
}

export interface LockWait {
  pollMs: number;
  timeoutMs?: number;
  signal?: AbortSignal;
}

/** Polls `tryLock`. Resolves to undefined if the time runs out or the signal fires first. */
export async function waitForLock(
  path: string,
  { pollMs, timeoutMs = Infinity, signal }: LockWait,
): Promise<Lock | undefined> {
  for (let waited = 0; waited < timeoutMs && !signal?.aborted; waited += pollMs) {
    const lock = tryLock(path);
    if (lock) return lock;
    await new Promise((resume) => setTimeout(resume, pollMs));
  }
  return undefined;
}

/** A link appears whole or not at all, so no one reads a lock that is half written. */
function claim(file: string): boolean {
  const holder = JSON.stringify({ pid: process.pid, host: hostname(), started: startOf(process.pid) });
  const draft = `${file}.${process.pid}-${Math.random().toString(36).slice(2)}.tmp`;
  try {
    writeFileSync(draft, holder, { mode: 0o600 });
    try {
      linkSync(draft, file);
    } catch (error) {
      if (errorCode(error) === 'EEXIST') throw error;
      // The file system has no links.
      writeFileSync(file, holder, { mode: 0o600, flag: 'wx' });
    }
    return true;
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return false;
    throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}

/** The removal has a lock of its own, so that two processes cannot both take over. */
function removeIfAbandoned(file: string): boolean {
  if (!isAbandoned(file)) return false;
  const removal = tryLock(file);
  if (!removal) return false;
  try {
    const isStillAbandoned = isAbandoned(file);
    if (isStillAbandoned && readText(file) !== undefined) rmSync(file, { force: true });
    return isStillAbandoned;
  } finally {
    removal.release();
  }
}

function isAbandoned(file: string): boolean {
  const { pid, host = hostname(), started } = asObject(tryParse(readText(file) ?? '')) ?? {};
  if (typeof pid !== 'number' || pid <= 0) return true;
  // Whether a process on another machine lives cannot be known from here.
  if (host !== hostname()) return false;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (errorCode(error) === 'ESRCH') return true;
  }
  const startedNow = startOf(pid);
  return started !== undefined && startedNow !== undefined && started !== startedNow;
}

/** Tells a process from a later one with the same id, and from its own unreaped remains. Linux only. */
function startOf(pid: number): string | undefined {
  const fields = readText(`/proc/${pid}/stat`)?.split(') ').at(-1)?.split(' ');
  return fields?.[0] === 'Z' ? 'ended' : fields?.[19];
}

function readText(file: string): string | undefined {
  try {
    return readFileSync(file, 'utf8');
  } catch {
    return undefined;
  }
}
