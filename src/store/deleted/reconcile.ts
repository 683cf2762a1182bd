// Records in the ledgers the calls that the indexes have dropped, and returns the deleted sessions within this read's
// scope.
import { addTo } from '../../../transforms/group-by.js';
import type { Transcript } from '../../apps/catalog.js';
import { appsAt, listOf } from '../../apps/roots.js';
import { expandHome, isAbsent, isWithin } from '../../disk/paths.js';
import { defaultArchive } from '../../sources/archived/layout.js';
import { cannotRead } from '../../sources/problems.js';
import { indexPaths, noteRoot, removeIndex, type CacheContents } from '../index/cache-folder.js';
import { Cache } from '../index/cache.js';
import type { CachedTranscript } from '../refresh.js';
import type { Deleted, Read } from './deleted.js';
import { changeLedger, readLedger, type DeletedSession } from './ledger.js';
import { holderFinder, sessionsIn, withCalls, withoutRepeats } from './lost-calls.js';

export async function reconcile(folder: string, contents: CacheContents, read: Read): Promise<Deleted> {
  const scope = scopeOf(read);
  const gone = contents.goneRoots.map((root) => read.caches.get(root) ?? new Cache(root, folder));
  for (const cache of gone) cache.keepOnly(new Set());
  const caches = [...new Set([...read.caches.values(), ...gone])];
  const dropped = droppedByRoot(caches);

  const byRoot = new Map<string, DeletedSession[]>();
  for (const root of new Set([...contents.ledgerRoots.filter(scope.hasRoot), ...dropped.keys()])) {
    const { deleted: path } = indexPaths(folder, root);
    try {
      byRoot.set(root, readLedger(path));
    } catch (error) {
      read.problems.push(cannotRead(path, error));
    }
  }
  const all = [...byRoot.values(), ...dropped.values()].flat();
  const holdersOf = holderFinder(all, all.length > 0 ? read.scanned : []);
  // A holder that only some reads take in hides the gap from those, and does not end it.
  const ends = (holder: Transcript, { root }: DeletedSession): boolean =>
    (holder as CachedTranscript).cache.root === root || scope.isInOwnArchive(holder.source.path);
  const stillLost = (sessions: DeletedSession[]): DeletedSession[] =>
    sessions.flatMap((session) => withCalls(session, (call) => !holdersOf(call).some((one) => ends(one, session))));

  let isSaved = [...dropped.keys()].every((root) => byRoot.has(root));
  const wanted: DeletedSession[][] = [];
  for (const [root, known] of byRoot) {
    const [kept, added] = [stillLost(known), stillLost(dropped.get(root) ?? [])];
    wanted.push([...kept, ...added].filter((session) => scope.has(root, session)));
    if (added.length === 0 && known.every((session, at) => session === kept[at])) continue;
    try {
      noteRoot(folder, root);
      await changeLedger(indexPaths(folder, root).deleted, (now) => withoutRepeats([...stillLost(now), ...added]));
    } catch {
      // The index stays as it is, so the next run finds the same.
      isSaved = false;
    }
  }
  if (isSaved) {
    for (const cache of caches) cache.dropped.length = 0;
    for (const root of contents.goneRoots) removeIndex(folder, root);
  }

  const unreadable = read.problems.filter(({ code, source }) => code === 'unreadable' && !isAbsent(source));
  const deleted = withoutRepeats(
    wanted
      .flat()
      .filter(({ path }) => !unreadable.some(({ source }) => isWithin(source, path)))
      .flatMap((session) => withCalls(session, (call) => holdersOf(call).length === 0)),
  );
  return { deleted, ledgers: [...byRoot.keys()].map((root) => indexPaths(folder, root).deleted) };
}

/** Another app's log of a session's turns is a loss to that session's root. */
function droppedByRoot(caches: Cache[]): Map<string, DeletedSession[]> {
  const byRoot = new Map<string, DeletedSession[]>();
  for (const { root, dropped } of caches) {
    for (const scan of dropped)
      for (const session of sessionsIn(scan, root)) addTo(byRoot, scan.provenance.host?.root ?? root, session);
  }
  return byRoot;
}

interface Scope {
  hasRoot: (root: string) => boolean;
  has: (root: string, session: DeletedSession) => boolean;
  isInOwnArchive: (path: string) => boolean;
}

/** What the read would have taken in, were nothing gone. */
function scopeOf({ options: { app, dirs = [], profile, archiveDir = defaultArchive() } }: Read): Scope {
  const apps = appsAt({ app, dirs });
  const archive = archiveDir === false ? [] : [expandHome(archiveDir)];
  const folders =
    dirs.length > 0
      ? dirs.map((dir) => expandHome(dir))
      : [...apps.flatMap((one) => one.folders({ profiles: listOf(profile) })), ...archive];
  const isInside = (path: string): boolean => folders.some((folder) => isWithin(folder, path));
  return {
    hasRoot: (root) => isInside(root) || folders.some((folder) => isWithin(root, folder)),
    has: (root, session) =>
      apps.some(({ id }) => id === session.app) &&
      (isInside(root) || (root === session.root && isInside(session.path))),
    isInOwnArchive: (path) => archive.some((folder) => isWithin(folder, path)),
  };
}
