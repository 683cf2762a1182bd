// The folders that may hold logs of OpenClaw's turns, besides those that were asked for.
import { dirname, join } from 'node:path';
import type { App } from '../../apps/app.js';
import type { WatchedFolder } from '../../apps/catalog.js';
import { claudeCodeApp } from '../../apps/claude-code/index.js';
import { codexApp } from '../../apps/codex/index.js';
import { codexHomesIn, codexSessionFolders } from '../../apps/openclaw/codex-homes.js';
import { openClawApp } from '../../apps/openclaw/index.js';
import { rootsOf, type Location, type Root } from '../../apps/roots.js';
import { isFolder } from '../../disk/paths.js';

/** The user's own folders of a program, those that do not exist included. */
export function homesOf(app: App, { dirs = [] }: Location): Root[] {
  const { roots, searched } = dirs.length > 0 ? rootsOf({ dirs }) : { roots: [], searched: [] };
  const name = app === codexApp ? 'codex' : 'claude';
  // A state folder that was copied from elsewhere may have the other program's beside it.
  const beside = searched.flatMap((path) => [`.${name}`, name].map((sibling) => join(dirname(path), sibling)));
  const paths = [
    ...app.folders({ profiles: [] }),
    ...roots.filter((root) => root.app === app).map(({ path }) => path),
    ...beside.filter((path) => app.recognizes(path)),
  ];
  return [...new Set(paths)].map((path) => ({ app, path }));
}

/** For a watch of these folders: the further roots to list, and the folders that would be more if they appeared. */
export function logRootsBeside(listed: WatchedFolder[], location: Location): { roots: Root[]; awaited: string[] } {
  const folders = listed.filter(({ app }) => app === openClawApp).map(({ path }) => path);
  if (folders.length === 0) return { roots: [], awaited: [] };
  const homes = [claudeCodeApp, codexApp].flatMap((app) => homesOf(app, location));
  // First, so that one which appears meanwhile is in both lists rather than in neither.
  const awaited = [...homes.map(({ path }) => path), ...codexSessionFolders(folders)].filter((path) => !isFolder(path));
  const known = new Set(listed.map(({ path }) => path));
  const roots = [...homes, ...codexHomesIn(folders).map(({ path }) => ({ app: codexApp, path }))];
  return { roots: roots.filter(({ path }) => !known.has(path) && isFolder(path)), awaited };
}
