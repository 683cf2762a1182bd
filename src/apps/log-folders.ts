// What the apps that keep one log for each session share.
import { existsSync, readdirSync, type Dirent } from 'node:fs';
import { sep } from 'node:path';
import { expandHome, isFolder } from '../disk/paths.js';
import type { Listing } from './app.js';

/** Packages, caches and version control: large, and never where an app keeps its sessions. */
const BULK_FOLDER =
  /^(?:node_modules|site-packages|__pycache__|Caches|\.(?:git|hg|svn|cache|npm|pnpm-store|yarn|cargo|rustup|gradle|m2|venv|Trash))$/;

export function isBulkFolder(name: string): boolean {
  return BULK_FOLDER.test(name);
}

/** The folder that a variable names, or the several that it lists with commas. Undefined if it is not set. */
export function foldersNamedBy(variable: string): string[] | undefined {
  const value = process.env[variable]?.trim() ?? '';
  const paths = value.includes(',') && !isFolder(expandHome(value)) ? value.split(',') : [value];
  const folders = paths.flatMap((path) => (path.trim() ? expandHome(path.trim()) : []));
  return folders.length > 0 ? folders : undefined;
}

/** The paths of the logs under a folder. A listing reads no folder twice, so links cannot make this loop. */
export function* walkLogs(
  folder: string,
  listing: Listing,
  isLog: (name: string) => boolean,
  skips: (folderName: string) => boolean = () => false,
): Generator<string> {
  const prefix = folder.endsWith(sep) ? folder : folder + sep;
  for (const entry of listing.readFolder(folder)) {
    const path = prefix + entry.name;
    if (!entry.isDirectory() && isLog(entry.name)) yield path;
    else if (skips(entry.name) || isBulkFolder(entry.name)) continue;
    else if (entry.isDirectory() || (entry.isSymbolicLink() && isFolder(path)))
      yield* walkLogs(path, listing, isLog, skips);
  }
}

/** For telling whose folder it is. None where it cannot be read, which the listing then reports. */
export function entriesIn(folder: string): Dirent[] {
  try {
    // Most folders that are asked about are absent, and an error costs more than the look.
    return existsSync(folder) ? readdirSync(folder, { withFileTypes: true }) : [];
  } catch {
    return [];
  }
}

export function namesIn(folder: string): string[] {
  return entriesIn(folder).map(({ name }) => name);
}
