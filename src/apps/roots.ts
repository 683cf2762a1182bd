// Which folders to read, and as which app's.
import { join } from 'node:path';
import { expandHome, isFolder } from '../disk/paths.js';
import type { App } from './app.js';
import { namesIn } from './log-folders.js';
import { piApp } from './pi/index.js';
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
}

export function listOf<Value>(values: OneOrMany<Value> | undefined): Value[] {
  return values === undefined ? [] : ([values].flat() as Value[]);
}

/** The folders to read, and those to name as searched: for an app with none, all that were considered. */
export function rootsOf({ app, dirs = [], profile }: Location): { roots: Root[]; searched: string[] } {
  const named = appsNamed(listOf(app));
  if (dirs.length > 0) {
    const searched = [...new Set(dirs.map((dir) => expandHome(dir)))];
    const roots = searched.flatMap((path) => rootsIn(path, named.length === 1 ? named[0] : undefined));
    return { roots: roots.filter((root) => named.length === 0 || named.includes(root.app)), searched };
  }
  const roots: Root[] = [];
  const searched = (named.length > 0 ? named : [defaultApp()]).flatMap((one) => {
    const candidates = [...new Set(one.folders({ profiles: listOf(profile) }))];
    const found = candidates.filter(isFolder);
    roots.push(...found.map((path) => ({ app: one, path })));
    return found.length > 0 ? found : candidates;
  });
  return { roots, searched };
}

/** A folder that no app knows, such as a copy of a home folder, may hold some that one does. Those are read first. */
function rootsIn(path: string, onlyApp: App | undefined): Root[] {
  const owner = ownerOf(path);
  // Pi's transcripts are OpenClaw's too, for whoever says so.
  if (owner) return [{ app: owner === piApp && onlyApp === defaultApp() ? onlyApp : owner, path }];
  const inner = namesIn(path)
    .filter((name) => /^\.?[^.]+$/.test(name))
    .flatMap((name) => {
      const app = ownerOf(join(path, name));
      return app ? [{ app, path: join(path, name) }] : [];
    });
  return [...inner, { app: onlyApp ?? defaultApp(), path }];
}

export function ownerOf(path: string): App | undefined {
  return allApps().find((app) => app.recognizes(path));
}
