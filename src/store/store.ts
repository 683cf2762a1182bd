import { catalogOf, type Transcript } from '../apps/listing.js';
import { discover, rootsOf, type Folder, type Location } from '../apps/openclaw/discovery.js';
import type { Outcome } from '../scan/jobs.js';
import type { OnProgress } from '../scan/scan-all.js';
import type { Scan } from '../scan/scan-source.js';
import { cannotRead, type Problem } from '../sources/problems.js';
import { sourceName } from '../sources/source.js';
import { DatabasePool } from '../sources/sqlite/database-pool.js';
import { defaultCacheFolder } from './index/cache-folder.js';
import { Cache, isCurrent } from './index/cache.js';
import { sessionsOf, type Scanned, type StoredSession } from './sessions/stored-session.js';

export interface StoreOptions extends Location {
  /** Where the index is kept; `false` for none. By default `CLAWPARSE_CACHE_DIR`, else the platform's cache folder. */
  cacheDir?: string | false | undefined;
  /** Called as transcripts are read, with bytes done and in all. */
  onProgress?: OnProgress | undefined;
}

export interface Snapshot {
  /** Newest first. */
  sessions: StoredSession[];
  transcripts: Transcript[];
  problems: Problem[];
  /** The folders that were looked in. */
  searched: string[];
}

export interface Listing {
  transcripts: (Transcript & { cache: Cache })[];
  folders: Folder[];
  problems: Problem[];
  searched: string[];
  hasMoved: boolean;
}

/** A reset renames a file, which can happen between listing and reading it. */
const RELISTINGS = 2;

/** Every session under some folders. Each read is as if fresh, but only reads what has changed. */
export class Store {
  readonly #options: StoreOptions;
  readonly #caches = new Map<string, Cache>();
  #queue: Promise<unknown> = Promise.resolve();

  constructor(options: StoreOptions = {}) {
    this.#options = options;
  }

  read({ save = true } = {}): Promise<Snapshot> {
    return this.#inTurn(async () => {
      for (let round = 0; ; round++) {
        const listing = await this.#list();
        const { scanned, hasMoved } = await this.#scan(listing);
        if (hasMoved && round < RELISTINGS) continue;
        if (save) this.#save();
        return { ...listing, sessions: sessionsOf(scanned) };
      }
    });
  }

  /** The transcripts, without reading any. */
  list(): Promise<Listing> {
    return this.#inTurn(() => this.#list());
  }

  /** Whether any transcript's header has a cwd that passes the test. Reads no more than headers. */
  hasCwd(test: (cwd: string) => boolean): Promise<boolean> {
    return this.#inTurn(async () => {
      const databases = new DatabasePool();
      try {
        for (const transcript of (await this.#list()).transcripts) {
          if ((await cwdsOf(transcript, databases)).some((cwd) => cwd !== undefined && test(cwd))) return true;
        }
        return false;
      } finally {
        databases.close();
        this.#save();
      }
    });
  }

  /** Reads share the caches, so they take turns. */
  #inTurn<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }

  /** A file that went while its folder was listed is no problem. A broken link is, and fails every time. */
  async #list(): Promise<Listing> {
    for (let round = 0; ; round++) {
      const listing = await this.#listOnce();
      if (!listing.hasMoved || round === RELISTINGS) return listing;
    }
  }

  async #listOnce(): Promise<Listing> {
    const { roots, searched } = rootsOf(this.#options);
    const listing: Listing = { transcripts: [], folders: [], problems: [], searched, hasMoved: false };
    const visited = new Set<string>();
    for (const root of roots) {
      const cache = this.#cacheOf(root);
      const discovery = await discover(root, visited);
      const { transcripts, problems, hasMoved } = await catalogOf(discovery, cache.memoize);
      const names = new Set(discovery.folders.flatMap(({ databases, index }) => [...databases, index ?? '']));
      for (const transcript of transcripts) {
        names.add(sourceName(transcript.source));
        listing.transcripts.push(Object.assign(transcript, { cache }));
      }
      cache.keepOnly(names);
      listing.folders = listing.folders.concat(discovery.folders);
      listing.problems = listing.problems.concat(problems);
      listing.hasMoved ||= hasMoved;
    }
    return listing;
  }

  /** Adds what goes wrong to the listing's problems. */
  async #scan({ transcripts, problems }: Listing): Promise<{ scanned: Scanned[]; hasMoved: boolean }> {
    const known = transcripts.map(({ source, cache }) => cache.scan(sourceName(source)));
    const stale = [...transcripts.keys()].filter((at) => !known[at] || !isCurrent(known[at], transcripts[at]!.stamp));
    const jobs = stale.map((at) => {
      const { source, size, role } = transcripts[at]!;
      return { source, size, canGrow: role === 'live', earlier: known[at]?.value };
    });
    const outcomes: (Outcome | undefined)[] = known.map((scan) => scan?.value);
    // The scanner is not even loaded where nothing has changed.
    const fresh =
      jobs.length > 0 ? await (await import('../scan/scan-all.js')).scanAll(jobs, this.#options.onProgress) : [];
    for (const [job, outcome] of fresh.entries()) {
      const { source, stamp, cache } = transcripts[stale[job]!]!;
      outcomes[stale[job]!] = outcome;
      if ('digest' in outcome) cache.setScan(sourceName(source), stamp, outcome);
    }

    const scanned: Scanned[] = [];
    let hasMoved = false;
    for (const [at, transcript] of transcripts.entries()) {
      const outcome = outcomes[at]!;
      const problem = problemOf(transcript, outcome);
      if (problem) problems.push(problem);
      if ('digest' in outcome) scanned.push({ transcript, digest: outcome.digest });
      else hasMoved ||= outcome.code === 'ENOENT';
    }
    return { scanned, hasMoved };
  }

  #cacheOf(root: string): Cache {
    const { cacheDir = defaultCacheFolder() } = this.#options;
    let cache = this.#caches.get(root);
    if (!cache) this.#caches.set(root, (cache = new Cache(root, cacheDir === false ? undefined : cacheDir)));
    return cache;
  }

  #save(): void {
    for (const cache of this.#caches.values()) cache.save();
  }
}

async function cwdsOf(
  { source, stamp, cache }: Listing['transcripts'][number],
  databases: DatabasePool,
): Promise<(string | undefined)[]> {
  const name = sourceName(source);
  const known = cache.scan(name);
  if (known && isCurrent(known, stamp)) return known.value.digest.sessions.map(({ facts }) => facts.cwd);
  const { scanHeader } = await import('../read/read-header.js');
  try {
    return [await cache.memoize(name, stamp, async () => (await scanHeader(source, databases)).cwd)];
  } catch {
    // A full read names what cannot be read.
    return [];
  }
}

function problemOf({ source }: Transcript, outcome: Outcome): Problem | undefined {
  if ('failure' in outcome) return cannotRead(sourceName(source), outcome.failure);
  const { digest, foreign }: Scan = outcome;
  if (foreign !== undefined) return { code: 'no-transcript', source: sourceName(source), message: foreign };
  if (!digest.damage) return undefined;
  const { count, line, message } = digest.damage;
  const lines = count === 1 ? `Line ${line} is damaged` : `${count} lines are damaged, from line ${line}`;
  return { code: 'damaged', source: sourceName(source), message: `${lines}. ${message}` };
}
