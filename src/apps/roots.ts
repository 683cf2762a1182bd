// Which folders to read, and as which app's.
import { expandHome, isFolder } from '../disk/paths.js';
import { isMachineFolder } from '../sources/archived/layout.js';
import type { Problem } from '../sources/problems.js';
import type { App } from './app.js';
import { findAppFolders, ownerOf } from './homes.js';
import { allApps, appsNamed, defaultApp } from './registry.js';

export type OneOrMany<Value> = Value | readonly Value[];

export interface Location {
  /** An app's id, several, or `all`. By default OpenClaw, or with `dirs` whichever app knows each. */
  app?: OneOrMany<string> | undefined;
  /** An app's folders, or any folders of transcripts. By default, where the apps keep their sessions. */
  dirs?: string[] | undefined;
  /** An OpenClaw profile, in place of the default state folder. */
  profile?: OneOrMany<string> | undefined;
}

export interface Root {
  app: App;
  path: string;
  /** The real paths of folders that it must not enter, such as those of other apps. */
  excluded?: ReadonlySet<string> | undefined;
  /** Why some of what it holds may not have been found. */
  problem?: Problem | undefined;
}

export interface Roots {
  roots: Root[];
  /** The folders to name as searched: for an app with none, all that were considered. */
  searched: string[];
  /** The folders of machines in the archives that were named. */
  archives: string[];
}

export function listOf<Value>(values: OneOrMany<Value> | undefined): Value[] {
  return values === undefined ? [] : ([values].flat() as Value[]);
}

/** The apps whose sessions a location can hold. */
export function appsAt({ app, dirs = [] }: Location): App[] {
  const named = appsNamed(listOf(app));
  return named.length > 0 ? named : dirs.length > 0 ? allApps() : [defaultApp()];
}

export function rootsOf({ app, dirs = [], profile }: Location): Roots {
  const named = appsNamed(listOf(app));
  if (dirs.length > 0) {
    const searched = [...new Set(dirs.map((dir) => expandHome(dir)))];
    const found = searched.map((path) => rootsIn(path, named));
    return {
      roots: found.flatMap(({ roots }) => roots),
      searched,
      archives: found.flatMap(({ archives }) => archives),
    };
  }
  const roots: Root[] = [];
  const searched = (named.length > 0 ? named : [defaultApp()]).flatMap((one) => {
    const candidates = [...new Set(one.folders({ profiles: listOf(profile) }))];
    const found = candidates.filter(isFolder);
    roots.push(...found.map((path) => ({ app: one, path })));
    return found.length > 0 ? found : candidates;
  });
  return { roots, searched, archives: [] };
}

/** A folder that no app knows, such as one of copied homes, may hold some that one does. Those are read first. */
function rootsIn(path: string, named: App[]): Omit<Roots, 'searched'> {
  if (isMachineFolder(path)) return { roots: [], archives: [path] };
  const isNamed = ({ app }: Root): boolean => named.length === 0 || named.includes(app);
  const onlyApp = named.length === 1 ? named[0] : undefined;
  const owner = ownerOf(path);
  if (onlyApp && owner?.isAlsoReadBy === onlyApp.id) return { roots: [{ app: onlyApp, path }], archives: [] };
  if (owner && owner !== defaultApp()) return { roots: [{ app: owner, path }].filter(isNamed), archives: [] };

  // A state folder can also be the home folder of a container, with the other apps' directly in it.
  const { found, archives, excluded, problem } = findAppFolders(path, owner ? 1 : Infinity);
  if (owner)
    return { roots: [...found.filter(({ app }) => app !== owner), { app: owner, path }].filter(isNamed), archives };
  // Among the folders of several apps, nothing says that a loose transcript is the named one's.
  const app = onlyApp && found.every((root) => root.app === onlyApp) ? onlyApp : defaultApp();
  const roots: Root[] = [...found, { app, path, excluded }].filter(isNamed);
  if (problem && roots[0]) roots[0] = { ...roots[0], problem };
  return { roots, archives };
}
