// What the apps that keep one log for each session share.
import { readdirSync } from 'node:fs';
import { sep } from 'node:path';
import { isFolder } from '../disk/paths.js';
import type { Listing } from './app.js';

/** The paths of the logs under a folder. A listing reads no folder twice, so links cannot make this loop. */
export function* walkLogs(
  folder: string,
  listing: Listing,
  isLog: (name: string) => boolean,
  skips: (folderName: string) => boolean = () => false,
): Generator<string> {
  for (const entry of listing.readFolder(folder)) {
    const path = folder + sep + entry.name;
    if (!entry.isDirectory() && isLog(entry.name)) yield path;
    else if (skips(entry.name)) continue;
    else if (entry.isDirectory() || (entry.isSymbolicLink() && isFolder(path)))
      yield* walkLogs(path, listing, isLog, skips);
  }
}

/** For telling whose folder it is. None where it cannot be read, which the listing then reports. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
