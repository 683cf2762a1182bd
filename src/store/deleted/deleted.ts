// The calls that were indexed and that no source holds any more. Where there are none, the rest is never loaded.
import type { Links } from '../../apps/linker.js';
import type { Scanned } from '../../parts/copies.js';
import type { Problem } from '../../sources/problems.js';
import { sourceName } from '../../sources/source.js';
import { contentsOf, defaultCacheFolder } from '../index/cache-folder.js';
import type { Cache } from '../index/cache.js';
import type { CachedTranscript } from '../refresh.js';
import { labelSession } from '../sessions/session.js';
import type { StoredSession } from '../sessions/stored-session.js';
import type { StoreOptions } from '../store.js';
import type { DeletedSession } from './ledger.js';

export interface Deleted {
  /** The calls that were indexed, and that no source holds now. */
  deleted?: DeletedSession[] | undefined;
  /** The files that list them. */
  ledgers?: string[] | undefined;
}

export interface Read {
  options: StoreOptions;
  /** By root. */
  caches: Map<string, Cache>;
  scanned: Scanned[];
  /** Is added to. */
  problems: Problem[];
}

export async function findDeleted(read: Read): Promise<Deleted> {
  const { cacheDir = defaultCacheFolder() } = read.options;
  if (cacheDir === false) return {};
  const contents = contentsOf(cacheDir);
  const hasDropped = [...read.caches.values()].some(({ dropped }) => dropped.length > 0);
  if (!hasDropped && contents.goneRoots.length + contents.ledgerRoots.length === 0) return {};
  return (await import('./reconcile.js')).reconcile(cacheDir, contents, read);
}

/** Tells the index whose turns each linked log ran, since nothing else can once the log is gone. */
export function noteHosts(sessions: StoredSession[], links: Links[]): void {
  if (links.every(({ countsUnder }) => countsUnder.size === 0)) return;
  for (const { copies } of sessions) {
    if (!copies.some(({ ref }) => ref.isNative)) continue;
    const { id, key, agent, kind, channel, cwd } = labelSession(copies, copies[0].id);
    const { app, cache } = copies[0].transcript as CachedTranscript;
    const host = { app: app.id, id, key, agent, kind, channel, cwd, root: cache.root };
    for (const { transcript, ref, replaced } of copies) {
      const note = ref.isNative ? { host } : replaced && { replaced: [...replaced] };
      if (note) (transcript as CachedTranscript).cache.addProvenance(sourceName(ref.source), note);
    }
  }
}
