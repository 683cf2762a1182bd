// Lists the transcripts of a store: those in the apps' folders, in files of events and in archives.
import { statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { App } from '../apps/app.js';
import { Catalog, type Transcript, type WatchedFolder } from '../apps/catalog.js';
import type { ListContext } from '../apps/linker.js';
import { allApps, appsNamed } from '../apps/registry.js';
import { appsAt, listOf, rootsOf, type Location, type Root, type Roots } from '../apps/roots.js';
import { isFolder } from '../disk/paths.js';
import { defaultArchive } from '../sources/archived/layout.js';
import { cannotRead, type Gap, type Problem } from '../sources/problems.js';
import { sourceName } from '../sources/source.js';
import type { Archives } from './archived/archives.js';
import { defaultCacheFolder } from './index/cache-folder.js';
import { Cache } from './index/cache.js';
import type { CachedTranscript } from './refresh.js';
import type { StoreOptions } from './store.js';

export interface StoreListing {
  transcripts: CachedTranscript[];
  folders: WatchedFolder[];
  problems: Problem[];
  gaps: Gap[];
  searched: string[];
  /** Where each of the apps' gaps was found. */
  gapRoots: Map<Gap, Root>;
  hasMoved: boolean;
  archives?: string[] | undefined;
  /** From `listWatched`: the logs that a read may link to these sessions, and the folders that may come to hold more. */
  beside?: { transcripts: Transcript[]; folders: WatchedFolder[]; awaited: string[] } | undefined;
}

/** A reset renames a file, which can happen between listing and reading it. */
export const RELISTINGS = 2;

export class Lister {
  readonly #options: StoreOptions;
  readonly #only: App | undefined;
  /** By root. */
  readonly caches = new Map<string, Cache>();
  /** Since the last listing began. Finding them asks every app about each folder. */
  readonly #roots = new Map<string, Roots>();
  /** Of the last listing. */
  #archives: Archives | undefined;

  constructor(options: StoreOptions, only: App | undefined) {
    this.#options = options;
    this.#only = only;
  }

  /** A file that went while its folder was listed is no problem. A broken link is, and fails every time. */
  async list(): Promise<StoreListing> {
    this.#roots.clear();
    const found = this.#rootsOf(this.#options);
    const { roots, searched } = found;
    const own = roots.filter(({ app }) => !this.#only || app === this.#only);
    for (let round = 0; ; round++) {
      const listing = await this.#listOnce(
        own,
        searched,
        this.#only ? [this.#only] : appsNamed(listOf(this.#options.app)),
      );
      if (!listing.hasMoved || round === RELISTINGS) return this.#withArchived(listing, found);
    }
  }

  /** What a linker lists with. */
  contextOf(app: App): ListContext {
    return {
      app,
      location: this.#options,
      rootsOf: (location) => this.#rootsOf(location),
      list: (roots) => this.#listOnce(roots, []),
      hasArchives: this.#archives !== undefined,
      archived: async (...wanted) => (await this.#archives?.besides(...wanted)) ?? [],
    };
  }

  /** Most users have no archive, and load none of its code. */
  async #withArchived(listing: StoreListing, { searched, archives: named }: Roots): Promise<StoreListing> {
    const { app, dirs = [], profile, archiveDir = defaultArchive() } = this.#options;
    const own = archiveDir !== false && isFolder(archiveDir) ? resolve(archiveDir) : undefined;
    this.#archives = undefined;
    if (own === undefined && named.length === 0) return listing;
    const { Archives } = await import('./archived/archives.js');
    const scope = { named, own, dirs: dirs.length > 0 ? searched : [], profiles: listOf(profile) };
    const archives = (this.#archives = new Archives(scope, (root) => this.#cacheOf(root)));
    await archives.addTo(listing, this.#only ? [this.#only] : appsAt({ app, dirs }));
    return { ...listing, gaps: stillMissing(listing), archives: archives.folders };
  }

  async listWatched(): Promise<StoreListing> {
    const listing = await this.list();
    const beside = allApps().flatMap((app) => app.linker?.rootsBeside(listing.folders, this.contextOf(app)) ?? []);
    const [roots, awaited] = [beside.flatMap((one) => one.roots), beside.flatMap((one) => one.awaited)];
    const { transcripts, folders } = await this.#listOnce(roots, []);
    return { ...listing, beside: { transcripts, folders, awaited } };
  }

  /** `apps` are those whose sessions are wanted of a file of events, which may hold any. By default all. */
  async #listOnce(roots: Root[], searched: string[], apps: App[] = []): Promise<StoreListing> {
    const listing: StoreListing = {
      transcripts: [],
      folders: [],
      problems: [],
      gaps: [],
      gapRoots: new Map(),
      searched,
      hasMoved: false,
    };
    const visited = new Set<string>();
    const kept = new Map<Cache, Set<string>>();
    const eventFiles: CachedTranscript[] = [];
    for (const { app, path, excluded, problem } of roots) {
      const cache = this.#cacheOf(path);
      const catalog = new Catalog(app, cache.memoize, visited);
      catalog.excluded = excluded;
      if (problem) catalog.problems.push(problem);
      try {
        statSync(path);
        await app.list(path, catalog);
      } catch (error) {
        catalog.problems.push(cannotRead(path, error));
      }
      for (const transcript of catalog.transcripts) {
        const name = sourceName(transcript.source);
        const cached = Object.assign(transcript, { cache });
        catalog.keys.add(name);
        listing.transcripts.push(cached);
        if (cache.scan(name)?.value.head.holdsEvents) eventFiles.push(cached);
      }
      kept.set(cache, catalog.keys);
      listing.folders = listing.folders.concat(catalog.folders);
      listing.problems = listing.problems.concat(catalog.problems);
      listing.gaps = listing.gaps.concat(catalog.gaps);
      for (const gap of catalog.gaps) listing.gapRoots.set(gap, { app, path });
      listing.hasMoved ||= catalog.hasMoved;
    }
    if (eventFiles.length > 0) {
      const { listEventSessions } = await import('./event-sessions.js');
      for (const [{ cache }, key] of await listEventSessions(listing, eventFiles, apps)) kept.get(cache)!.add(key);
    }
    for (const [cache, keys] of kept) cache.keepOnly(keys, listing.problems);
    if (roots.length > 1 || eventFiles.length > 0) listing.gaps = stillMissing(listing);
    return listing;
  }

  #rootsOf({ app, dirs, profile }: Location): Roots {
    const key = JSON.stringify([app, dirs, profile]);
    return this.#roots.get(key) ?? this.#roots.set(key, rootsOf({ app, dirs, profile })).get(key)!;
  }

  #cacheOf(root: string): Cache {
    const { cacheDir = defaultCacheFolder() } = this.#options;
    let cache = this.caches.get(root);
    if (!cache)
      this.caches.set(
        root,
        (cache = new Cache(root, cacheDir === false ? undefined : cacheDir, this.#options.isShortLived)),
      );
    return cache;
  }

  save(): void {
    for (const cache of this.caches.values()) cache.save();
  }
}

/** What one copy of a folder has lost, another may hold, or have lost too. */
function stillMissing({ gaps, transcripts }: StoreListing): Gap[] {
  if (gaps.length === 0) return gaps;
  const known = new Set(transcripts.map(({ id }) => id));
  for (const { info } of transcripts) if (info?.alias !== undefined) known.add(info.alias);
  return gaps.filter(
    ({ code, sessionId }) =>
      code !== 'missing-transcript' || sessionId === undefined || known.size < known.add(sessionId).size,
  );
}
