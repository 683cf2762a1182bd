// The names in Gemini CLI's folder.
import { readdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

export const HOME = '.gemini';
const TMP = 'tmp';
const OTHER_HOME = /[\\/]\.(?!gemini)[^\\/]+[\\/]tmp[\\/][^\\/]+$/;
export const CHATS = 'chats';
export const SESSION_FILE = /^session-[\dT-]+-[\w-]{1,8}\.jsonl?(?:\.\w+)?$/;

export const MARKER = '.project_root';
export const REGISTRY = 'projects.json';
export const TRUSTED = 'trustedFolders.json';
export const PROJECT_FILES = [MARKER, REGISTRY, TRUSTED];

export function tmpIn(path: string): string {
  return basename(path) === TMP ? path : join(path, TMP);
}

/** The project's folder, for its `chats` and for a file or folder in that. */
export function projectAbove(path: string): string | undefined {
  const chats = [path, dirname(path), dirname(dirname(path))].find((folder) => basename(folder) === CHATS);
  return chats && dirname(chats);
}

/** Programs that were forked from Gemini CLI have the same layout, under dotted names of their own. */
export function isProject(folder: string): boolean {
  if (OTHER_HOME.test(folder)) return false;
  return namesIn(join(folder, CHATS)).some((name) => SESSION_FILE.test(name));
}

export function namesIn(folder: string): string[] {
  try {
    return statSync(folder, { throwIfNoEntry: false }) ? readdirSync(folder) : [];
  } catch {
    // The listing reports what cannot be read.
    return [];
  }
}
