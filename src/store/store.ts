import type { App } from '../apps/app.js';
import type { Transcript } from '../apps/catalog.js';
import type { LinkContext, Links } from '../apps/linker.js';
import { allApps } from '../apps/registry.js';
import type { Location } from '../apps/roots.js';
import { groupCopies } from '../parts/copies.js';
import type { OnProgress } from '../scan/scan-all.js';
import { cannotRead, type Gap, type Problem } from '../sources/problems.js';
import { sourceName } from '../sources/source.js';
import { DatabasePool } from '../sources/sqlite/database-pool.js';
import { findDeleted, noteHosts, type Deleted } from './deleted/deleted.js';
import { isCurrent } from './index/cache.js';
import { Lister, RELISTINGS, type StoreListing } from './lister.js';
import type { LiveSnapshot } from './live-snapshot.js';
import { lostParentGaps } from './lost-parents.js';
import { refresh, type CachedTranscript, type Outcome } from './refresh.js';
import { markedSessions, partialUsageGaps } from './session-gaps.js';
import { sessionsOf, type Scanned, type StoredSession } from './sessions/stored-session.js';
import type { Inputs } from './sessions/updater.js';
import { reconcileLogs } from './reconcile-logs.js';
import { unknownOutsideSessions, unknownRecordGaps, type UnknownInFile } from './unknown-records.js';

export interface StoreOptions extends Location {
  /** Where the index is kept; `false` for none. By default `CLAWPARSE_CACHE_DIR`, else the platform's cache folder. */
  cacheDir?: string | false | undefined;
  /** The archive that is read with the apps' folders; `false` for none. By default the one in the user's data folder. */
  archiveDir?: string | false | undefined;
  /** Called as transcripts are read, with bytes done and in all. */
  onProgress?: OnProgress | undefined;
  /** @internal The process ends soon, so the index may stay open and be read in parts. */
  isShortLived?: boolean | undefined;
}

export interface Snapshot extends Deleted {
  /** Newest first. */
  sessions: StoredSession[];
  transcripts: Transcript[];
  problems: Problem[];
  gaps: Gap[];
  /** The folders that were looked in. */
  searched: string[];
  /** The folder of each machine in the archives that were read. */
  archives?: string[] | undefined;
  /** The records that were not understood in logs that hold no session. */
  unknown?: UnknownInFile[] | undefined;
  /** From `update`, where only these sessions differ from its last snapshot. They keep their ids, titles and parents. */
  revised?: StoredSession[] | undefined;
}

/** A snapshot, and what it was made from. */
export interface FullRead extends Inputs {
  snapshot: Snapshot;
  /** As the apps gave it. */
  listing: StoreListing;
}

/** Every session under some folders. Each read is as if fresh, but only reads what has changed. */
export class Store {
  readonly #options: StoreOptions;
  readonly #lister: Lister;
  #live: LiveSnapshot | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  /** With `only`, the folders of other apps are left out. */
  constructor(options: StoreOptions = {}, only?: App) {
    this.#options = options;
    this.#lister = new Lister(options, only);
  }

  read({ save = true }: { save?: boolean } = {}): Promise<Snapshot> {
    return this.#enqueue(async () => (await this.#read(await this.#lister.list(), save)).snapshot);
  }

  /** Like `read`, but also returns what the snapshot was made from. */
  readInFull(): Promise<FullRead> {
    return this.#enqueue(async () => this.#read(await this.#lister.list(), true));
  }

  /**
   * The store after a change at these paths, or by this listing, since the last update. It is the same snapshot if
   * nothing has changed, and shares the unaffected sessions after an append. Anything else takes a full read.
   */
  update(change?: ReadonlySet<string> | StoreListing): Promise<Snapshot> {
    return this.#enqueue(async () => {
      const live = this.#live;
      // A snapshot whose update fails halfway must not be used again.
      this.#live = undefined;
      if (live && change && (await live.update(change))) return (this.#live = live).snapshot;
      const { LiveSnapshot } = await import('./live-snapshot.js');
      // Writing the index for every change would cost more than it saves.
      const read = await this.#read(
        change && 'transcripts' in change ? change : await this.#lister.listWatched(),
        !live,
      );
      // As a tail does, it checks only the ends of a file that has grown.
      this.#live = new LiveSnapshot(read, (transcripts) => this.#scan({ transcripts, problems: [] }, 'ends'), live);
      return read.snapshot;
    });
  }

  /** The transcripts, without reading any. */
  list(): Promise<StoreListing> {
    return this.#enqueue(() => this.#lister.list());
  }

  /** Like `list`, with everything else that `update` depends on. */
  listWatched(): Promise<StoreListing> {
    return this.#enqueue(() => this.#lister.listWatched());
  }

  /** Whether any transcript has a cwd that passes the test. Reads no more than headers. */
  hasCwd(test: (cwd: string) => boolean): Promise<boolean> {
    return this.#enqueue(async () => {
      const databases = new DatabasePool();
      try {
        for (const transcript of (await this.#lister.list()).transcripts) {
          const cwds = (await cwdsOf(transcript, databases)).map((cwd) => cwd ?? transcript.info?.cwd);
          if (cwds.some((cwd) => cwd !== undefined && test(cwd))) return true;
        }
        return false;
      } finally {
        databases.close();
        this.#lister.save();
      }
    });
  }

  async #read(listed: StoreListing, save: boolean, round = 0): Promise<FullRead> {
    const listing = { ...listed, problems: [...listed.problems], gaps: [...listed.gaps], folders: [...listed.folders] };
    const { scanned, hasMoved } = await this.#scan(listing);
    if (hasMoved && round < RELISTINGS) return this.#read(await this.#lister.list(), save, round + 1);
    const unlisted: Scanned[] = [];
    const groups = groupCopies(scanned);
    const links: Links[] = [];
    for (const app of allApps())
      if (app.linker) links.push(await app.linker.link(groups, listing, this.#linkContext(app, unlisted)));
    listing.gaps = listing.gaps.concat(reconcileLogs(groups, links));
    const sessions = sessionsOf(links.reduce((all, one) => one.join(all), groups));
    noteHosts(sessions, links);
    const read = { options: this.#options, caches: this.#lister.caches, scanned: scanned.concat(unlisted) };
    const deleted = await findDeleted({ ...read, problems: listing.problems });
    if (save) this.#lister.save();
    const problems = withoutSpareCopies(listing, sessions);
    const unknown = unknownOutsideSessions(scanned);
    const marked = markedSessions(sessions);
    const gaps = listing.gaps.concat(
      unknownRecordGaps(marked, unknown),
      partialUsageGaps(marked),
      lostParentGaps(marked, [scanned, unlisted]),
    );
    const snapshot = { ...listing, ...deleted, sessions, problems, gaps, unknown };
    return { snapshot, listing: listed, scanned, unlisted, links };
  }

  /** What a linker has scanned is added to `unlisted`. */
  #linkContext(app: App, unlisted: Scanned[] = []): LinkContext {
    return {
      ...this.#lister.contextOf(app),
      scan: async (listing) => {
        const { scanned } = await this.#scan(listing as StoreListing);
        for (const one of scanned) unlisted.push(one);
        return scanned;
      },
    };
  }

  /** Reads share the caches, so they run one at a time. */
  #enqueue<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(work);
    this.#queue = result.catch(() => {});
    return result;
  }

  /** Adds what goes wrong to the listing's problems. */
  async #scan(
    { transcripts, problems }: Pick<StoreListing, 'transcripts' | 'problems'>,
    cursors?: 'ends',
  ): Promise<{ scanned: Scanned[]; hasMoved: boolean }> {
    const outcomes = await refresh(transcripts, this.#options.onProgress, cursors);
    const scanned: Scanned[] = [];
    let hasMoved = false;
    for (let at = 0; at < transcripts.length; at++) {
      const transcript = transcripts[at]!;
      const outcome = outcomes[at]!;
      const problem = problemOf(transcript, outcome);
      if (problem) problems.push(problem);
      if ('failure' in outcome) hasMoved ||= outcome.isGone;
      else scanned.push({ transcript, tables: outcome });
      // Only a scan shows that a file holds events, and only a listing gives its sessions.
      hasMoved ||= 'head' in outcome && outcome.head.holdsEvents === true;
    }
    return { scanned, hasMoved };
  }
}

/** A backup is often made because of damage. That is no loss where its session is read from somewhere else. */
function withoutSpareCopies({ transcripts, problems }: StoreListing, sessions: StoredSession[]): Problem[] {
  if (problems.length === 0) return problems;
  const spare = new Set(transcripts.filter(({ role }) => role === 'copy').map(({ source }) => sourceName(source)));
  for (const { copies } of sessions) spare.delete(sourceName(copies[0].ref.source));
  return problems.filter(({ code, source }) => code === 'unreadable' || !spare.has(source));
}

async function cwdsOf(
  { source, stamp, cache }: CachedTranscript,
  databases: DatabasePool,
): Promise<(string | undefined)[]> {
  const name = sourceName(source);
  const known = cache.scan(name);
  if (known && isCurrent(known, stamp)) return known.value.sessions.map(({ facts }) => facts.cwd);
  const { readHeaderOf } = await import('../read/read-header.js');
  try {
    return [await cache.memoize(name, stamp, async () => (await readHeaderOf(source, databases))?.cwd)];
  } catch {
    // A full read names what cannot be read.
    return [];
  }
}

function problemOf({ source }: Transcript, outcome: Outcome): Problem | undefined {
  if ('failure' in outcome) return cannotRead(sourceName(source), outcome.failure);
  const { damage, foreign } = outcome.head;
  if (foreign !== undefined) return { code: 'no-transcript', source: sourceName(source), message: foreign };
  if (!damage) return undefined;
  const { count, line, message } = damage;
  const lines = count === 1 ? `Line ${line} is damaged` : `${count} lines are damaged, from line ${line}`;
  return { code: 'damaged', source: sourceName(source), message: `${lines}. ${message}` };
}
