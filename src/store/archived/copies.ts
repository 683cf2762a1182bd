// The copies in an archive's folders, from the names of their parts and the header of the last.
import { readdirSync, statSync } from 'node:fs';
import { join, sep } from 'node:path';
import type { Memoize } from '../../apps/catalog.js';
import { entriesIn } from '../../apps/log-folders.js';
import { isFolder } from '../../disk/paths.js';
import type { Header } from '../../sources/archived/header.js';
import { ARCHIVED, parsePartPath, partPath, type ArchivedSource } from '../../sources/archived/layout.js';
import { cannotRead, type Problem } from '../../sources/problems.js';
import { stampOf } from '../../sources/stamp.js';

export interface Copy {
  /** The path that its parts' begin with. */
  path: string;
  source: ArchivedSource;
  /** Of its last part that has one. */
  header: Header;
}

export interface CopyList {
  copies: Copy[];
  /** For those in which no header can be read. */
  problems: Problem[];
  /** The paths of the damaged ones whose content another has. They are not among the copies. */
  replaced: Set<string>;
}

/** The folders of an archive's machines, or of a machine's apps, by name. */
export function foldersIn(folder: string): string[] {
  const paths = entriesIn(folder).flatMap(({ name }) => (name.startsWith('.') ? [] : join(folder, name)));
  return paths.filter(isFolder).sort();
}

/** For each copy in an app's folder, the number of its last part. */
export function lastPartsIn(folder: string): Map<string, number> {
  const lasts = new Map<string, number>();
  for (const name of readdirSync(folder).sort()) {
    // macOS and some sync services put a hidden twin beside each file.
    const part = name.startsWith('.') ? undefined : parsePartPath(folder + sep + name);
    if (part) lasts.set(part.copy, Math.max(part.number, lasts.get(part.copy) ?? 0));
  }
  return lasts;
}

export async function listCopies(folder: string, memoize: Memoize): Promise<CopyList> {
  const copies: Copy[] = [];
  const failures = new Map<string, unknown>();
  for (const [path, parts] of lastPartsIn(folder)) {
    let header: Header | undefined;
    for (let number = parts; number > 0 && !header; number--) {
      try {
        header = await headerOf(partPath(path, number), memoize);
        // What the stamp vouches for ended in a later part.
        if (number < parts) header = { ...header, stamp: undefined };
      } catch (error) {
        if (number === 1) failures.set(path, error);
      }
    }
    if (header) copies.push({ path, source: { kind: ARCHIVED, path: partPath(path, 1), parts }, header });
  }
  const replaced = new Set(copies.flatMap(({ header }) => header.replaces?.map((name) => folder + sep + name) ?? []));
  return {
    copies: replaced.size === 0 ? copies : copies.filter(({ path }) => !replaced.has(path)),
    replaced,
    problems: [...failures].map(([path, error]) => cannotRead(partPath(path, 1), error)),
  };
}

/** Differs whenever any of its parts does. */
export function stampOfCopy({ path, source }: Copy): string | undefined {
  const stamps = Array.from({ length: source.parts }, (_, at) => {
    const stats = statSync(partPath(path, at + 1), { throwIfNoEntry: false });
    return stats ? stampOf(stats) : 'missing';
  });
  return stamps.includes(undefined) ? undefined : stamps.join();
}

function headerOf(file: string, memoize: Memoize): Promise<Header> {
  return memoize(`${file} header`, stampOf(statSync(file)), async () =>
    (await import('../../sources/archived/part.js')).readHeader(file),
  );
}
