// The folders that may hold logs of OpenClaw's turns, besides those that were asked for.
import { dirname, join } from 'node:path';
import type { App } from '../../app.js';
import type { WatchedFolder } from '../../catalog.js';
import { claudeCodeApp } from '../../claude-code/index.js';
import { codexApp } from '../../codex/index.js';
import { codexHomesIn, codexSessionFolders } from '../codex-homes.js';
import type { ListContext } from '../../linker.js';
import type { Root } from '../../roots.js';
import { isFolder } from '../../../disk/paths.js';

export const NATIVE_APPS = [claudeCodeApp, codexApp];

/** The user's own folders of a program, those that do not exist included. */
export function homesOf(app: App, context: ListContext): Root[] {
  const { dirs = [] } = context.location;
  const { roots, searched } = dirs.length > 0 ? context.rootsOf({ dirs }) : { roots: [], searched: [] };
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

export function rootsBeside(listed: WatchedFolder[], context: ListContext): { roots: Root[]; awaited: string[] } {
  const folders = listed.filter(({ app }) => app === context.app).map(({ path }) => path);
  if (folders.length === 0) return { roots: [], awaited: [] };
  const homes = NATIVE_APPS.flatMap((app) => homesOf(app, context));
  // First, so that one which appears meanwhile is in both lists rather than in neither.
  const awaited = [...homes.map(({ path }) => path), ...codexSessionFolders(folders)].filter((path) => !isFolder(path));
  const known = new Set(listed.map(({ path }) => path));
  const roots = [...homes, ...codexHomesIn(folders).map(({ path }) => ({ app: codexApp, path }))];
  return { roots: roots.filter(({ path }) => !known.has(path) && isFolder(path)), awaited };
}
