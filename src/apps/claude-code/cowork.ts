// Claude Desktop runs each Cowork task in a Claude Code folder of its own: `ORG/ACCOUNT/local_ID/.claude`.
import { basename, join, sep } from 'node:path';
import { isFolder, userHome } from '../../disk/paths.js';
import type { Catalog } from '../catalog.js';
import { isBulkFolder, namesIn } from '../log-folders.js';

export const COWORK = 'local-agent-mode-sessions';
const TASK = /^local_/;
const CONFIG = '.claude';
/** A copy of the task's messages beside that folder. Its counts are those of the start of each reply. */
const AUDIT = 'audit.jsonl';
/** Tasks lie two folders down, and an agent's three. */
const MAX_DEPTH = 4;

/** Those that exist. Every platform's are tried, since a home folder can be mounted on another. */
export function coworkFolders(env = process.env): string[] {
  const home = userHome(env);
  const packages = join(env.LOCALAPPDATA?.trim() || join(home, 'AppData', 'Local'), 'Packages');
  const appData = [
    join(home, 'Library', 'Application Support'),
    env.APPDATA?.trim() || join(home, 'AppData', 'Roaming'),
    // Windows gives an app from its store a private AppData.
    ...namesIn(packages)
      .filter((name) => /(?:^|\.)Claude_/.test(name))
      .map((name) => join(packages, name, 'LocalCache', 'Roaming')),
    env.XDG_CONFIG_HOME?.trim() || join(home, '.config'),
  ];
  return appData.map((folder) => join(folder, 'Claude', COWORK)).filter(isFolder);
}

/** Whether it is a task's folder, or Cowork's above those. */
export function holdsTasks(path: string): boolean {
  const names = path.split(sep);
  const at = names.lastIndexOf(COWORK);
  if (TASK.test(basename(path)) && isFolder(join(path, CONFIG))) return true;
  return at >= 0 && !names.slice(at, -1).some((name) => TASK.test(name));
}

/** The Claude Code folder of each task. The rest of a task's folder is the user's uploads and outputs. */
export function* taskHomes(folder: string, catalog: Catalog, depth = 0): Generator<string> {
  const entries = catalog.readFolder(folder);
  const has = (name: string): boolean => entries.some((entry) => entry.name === name);
  if (!TASK.test(basename(folder))) {
    for (const entry of depth < MAX_DEPTH ? entries : []) {
      if (entry.isFile() || entry.name === 'skills-plugin' || isBulkFolder(entry.name)) continue;
      yield* taskHomes(join(folder, entry.name), catalog, depth + 1);
    }
    return;
  }
  const listed = catalog.transcripts.length;
  if (has(CONFIG)) yield join(folder, CONFIG);
  if (has(AUDIT) && catalog.transcripts.length === listed) {
    const message = `Cowork ran the task ${basename(folder)}, but its Claude Code log is gone.`;
    catalog.addGap({ code: 'missing-transcript', message, sessionId: basename(folder) });
  }
}
