// The names in Copilot CLI's folder.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';

export const HOME = '.copilot';
export const SESSIONS = 'session-state';
export const LEGACY_SESSIONS = 'history-session-state';
export const LOG = 'events.jsonl';
export const WORKSPACE = 'workspace.yaml';
export const LEGACY_SESSION = /^session_(.+)_\d+\.json$/;

/** The kind of source that is a log with its rows in the database. */
export const LOG_WITH_ROWS = 'copilot-log';

export function isHome(path: string): boolean {
  return basename(path) === HOME || [SESSIONS, LEGACY_SESSIONS].some((name) => existsSync(join(path, name)));
}

export function isSessionsFolder(path: string): boolean {
  return basename(path) === SESSIONS || basename(path) === LEGACY_SESSIONS;
}

export function isSessionFolder(path: string): boolean {
  return existsSync(join(path, WORKSPACE)) && existsSync(join(path, LOG));
}
