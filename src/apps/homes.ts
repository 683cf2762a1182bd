// Finds the apps' folders inside one that no app knows, such as a folder of copies of home folders.
import { realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isFolder } from '../disk/paths.js';
import { isMachineFolder } from '../sources/archived/layout.js';
import type { Problem } from '../sources/problems.js';
import type { App } from './app.js';
import { entriesIn, isBulkFolder } from './log-folders.js';
import { allApps } from './registry.js';

/** A few seconds of searching. */
const MAX_FOLDERS = 50_000;

export interface Search {
  found: { app: App; path: string }[];
  /** The folders of machines in archives. */
  archives: string[];
  /** The real paths of those, and of the folders above the top one, where a link can lead. */
  excluded: Set<string>;
  problem?: Problem;
}

/** The default app is asked last, since it takes what no other knows anyway. */
export function ownerOf(path: string): App | undefined {
  const [fallback, ...others] = allApps();
  return [...others, fallback!].find((app) => app.recognizes(path));
}

/** Breadth first, so that a search which is cut short has seen the likeliest places. It enters no app's folder. */
export function findAppFolders(top: string, maxDepth = Infinity, maxFolders = MAX_FOLDERS): Search {
  const search: Search = { found: [], archives: [], excluded: new Set() };
  const queue = [{ path: top, real: realPathOf(top), depth: 1 }];
  for (let path = queue[0]!.real; path !== dirname(path); path = dirname(path)) search.excluded.add(dirname(path));
  const seen = new Set([queue[0]!.real, ...search.excluded]);
  let looked = 0;

  for (const folder of queue) {
    for (const entry of entriesIn(folder.path)) {
      if (entry.isFile() || isBulkFolder(entry.name)) continue;
      const path = join(folder.path, entry.name);
      if (!entry.isDirectory() && !isFolder(path)) continue;
      const real = entry.isDirectory() ? join(folder.real, entry.name) : realPathOf(path);
      if (search.excluded.has(real)) continue;
      if (++looked > maxFolders) {
        const message = `Only its first ${maxFolders} folders were searched for sessions. Name a smaller one with --dir.`;
        return { ...search, problem: { code: 'unreadable', source: top, message } };
      }
      // A link's own name can be what tells the app, so a folder that was seen is still asked about.
      const isArchive = isMachineFolder(path);
      const app = isArchive ? undefined : ownerOf(path);
      if (app || isArchive) {
        if (app) search.found.push({ app, path });
        else search.archives.push(path);
        search.excluded.add(real);
      } else if (folder.depth < maxDepth && !seen.has(real)) {
        seen.add(real);
        queue.push({ path, real, depth: folder.depth + 1 });
      }
    }
  }
  return search;
}

/** What cannot be resolved cannot be listed either, and the listing reports that. */
function realPathOf(path: string): string {
  try {
    return realpathSync.native(path);
  } catch {
    return path;
  }
}
