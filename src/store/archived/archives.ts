// The archives that one read of a store takes in: those among its folders, and the user's own.
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { defined } from '../../../transforms/json-fields.js';
import { isoTime } from '../../../transforms/rules/time.js';
import type { App } from '../../apps/app.js';
import type { Memoize, Transcript } from '../../apps/catalog.js';
import { allApps } from '../../apps/registry.js';
import { isFolder, isWithin, userHome } from '../../disk/paths.js';
import type { Copies } from '../../parts/copies.js';
import type { Facts } from '../../sources/archived/header.js';
import { cannotRead, type Gap, type Problem } from '../../sources/problems.js';
import { sourceName } from '../../sources/source.js';
import type { Cache } from '../index/cache.js';
import type { CachedTranscript } from '../refresh.js';
import { foldersIn, lastPartsIn, listCopies, type Copy } from './copies.js';
import { holderKeyOf, withoutSpare, type Candidate } from './spare-copies.js';

export interface Scope {
  /** The folders of machines that were found in `dirs`. All that they hold is read. */
  named: string[];
  /** The user's own archive. Of that, only what came from the folders in question is. */
  own: string | undefined;
  dirs: string[];
  profiles: string[];
}

interface Entry extends Candidate<CachedTranscript> {
  isInScope: boolean;
}

interface AppEntries {
  entries: Entry[];
  problems: Problem[];
}

export class Archives {
  /** The folder of each machine. */
  readonly folders: string[];
  readonly #scope: Scope;
  readonly #cacheOf: (root: string) => Cache;
  readonly #listed = new Map<App, AppEntries>();

  constructor(scope: Scope, cacheOf: (root: string) => Cache) {
    const own = scope.own === undefined ? [] : foldersIn(scope.own);
    this.folders = [...new Set([...scope.named, ...own])];
    this.#scope = scope;
    this.#cacheOf = cacheOf;
  }

  /** Adds what the archives have of these apps, and the listing lacks. */
  async addTo(listing: { transcripts: CachedTranscript[]; problems: Problem[]; gaps: Gap[] }, apps: App[]) {
    for (const app of apps) {
      const { entries, problems } = await this.#list(app);
      const wanted = entries.filter(({ isInScope, copy }) => isInScope && !copy.header.facts.isLinked);
      const live = listing.transcripts.filter((transcript) => transcript.app === app);
      listing.transcripts = listing.transcripts.concat(await withoutSpare(wanted.filter(isTranscript), live));
      listing.gaps = listing.gaps.concat(wanted.flatMap(gapOf));
      // A folder that was named and is gone is no loss while the archive has what it held.
      const isArchived = ({ source }: Problem): boolean =>
        this.#scope.dirs.includes(source) &&
        !existsSync(source) &&
        wanted.some(({ copy }) => isWithin(source, copy.header.facts.origin.path));
      listing.problems = listing.problems.filter((problem) => !isArchived(problem)).concat(problems);
    }
    if (apps.length === allApps().length) listing.problems = listing.problems.concat(this.#unknownApps());
  }

  /** For a linker: what the archives have of an app besides these transcripts. */
  async besides(app: App, live: Transcript[], which: 'in-scope' | 'linked' | 'any'): Promise<Transcript[]> {
    const { entries } = await this.#list(app);
    const wanted = entries.filter(
      ({ isInScope, copy: { header } }) =>
        (isInScope || which === 'any') && (header.facts.isLinked ?? false) === (which === 'linked'),
    );
    return withoutSpare(wanted.filter(isTranscript), live);
  }

  /** By machine, and then the latest first. */
  async #list(app: App): Promise<AppEntries> {
    const known = this.#listed.get(app);
    if (known) return known;
    const all: AppEntries = { entries: [], problems: [] };
    const isWanted = this.#filterFor(app);
    for (const machine of this.folders.toSorted((a, b) => (basename(a) < basename(b) ? -1 : 1))) {
      const folder = join(machine, folderNameOf(app));
      if (!isFolder(folder)) continue;
      const cache = this.#cacheOf(folder);
      const keys = new Set<string>();
      const memoize: Memoize = (key, stamp, compute) => (keys.add(key), cache.memoize(key, stamp, compute));
      try {
        const { copies, problems } = await listCopies(folder, memoize);
        for (const copy of copies.sort((a, b) => b.header.archivedAt - a.header.archivedAt)) {
          keys.add(sourceName(copy.source)).add(holderKeyOf(copy));
          const isInScope = this.#scope.named.includes(machine) || isWanted(copy.header.facts);
          all.entries.push({ copy, transcript: transcriptOf(copy, app, basename(machine), cache), memoize, isInScope });
        }
        cache.keepOnly(keys);
        if (this.#scope.dirs.length === 0 || this.#scope.named.includes(machine) || all.entries.some(isInScope))
          all.problems = all.problems.concat(problems);
      } catch (error) {
        all.problems.push(cannotRead(folder, error));
      }
    }
    this.#listed.set(app, all);
    return all;
  }

  /** Another profile or state folder of the app is left out for as long as it exists, as its live sessions are. */
  #filterFor(app: App): (facts: Facts) => boolean {
    const { dirs, profiles } = this.#scope;
    if (dirs.length > 0) return ({ origin }) => dirs.some((dir) => isWithin(dir, origin.path));
    const folders = app.folders({ profiles });
    const isOfProfile = profiles.length > 0 && folders.join() !== app.folders({ profiles: [] }).join();
    const isMoved = app.variable !== undefined && Boolean(process.env[app.variable]);
    const isAnother = (root: string): boolean =>
      isOfProfile || (existsSync(root) && (isMoved || isWithin(userHome(), root)));
    const byRoot = new Map<string, boolean>();
    return ({ root, isRootNamed }) => {
      if (isRootNamed && !isOfProfile) return true;
      if (!byRoot.has(root)) byRoot.set(root, folders.some((folder) => isWithin(folder, root)) || !isAnother(root));
      return byRoot.get(root)!;
    };
  }

  #unknownApps(): Problem[] {
    const known = new Set(allApps().map(folderNameOf));
    return (this.#scope.dirs.length > 0 ? this.#scope.named : this.folders)
      .flatMap(foldersIn)
      .filter((folder) => !known.has(basename(folder)))
      .map((folder) => cannotRead(folder, 'no app has this id. Add its plugin, or use a newer clawparse'));
  }
}

/** Whether these machines' folders have more copies of an app's logs than these sessions have logs of it. */
export function holdsMore(machines: string[], app: App, sessions: { copies: Copies }[]): boolean {
  const folders = machines.map((machine) => join(machine, folderNameOf(app))).filter(isFolder);
  const archived = folders.reduce((sum, folder) => sum + lastPartsIn(folder).size, 0);
  return (
    archived > 0 &&
    archived > sessions.flatMap(({ copies }) => copies.filter((part) => part.transcript.app === app)).length
  );
}

export function folderNameOf({ id }: App): string {
  return encodeURIComponent(id);
}

function isInScope(entry: Entry): boolean {
  return entry.isInScope;
}

function isTranscript({ copy }: Entry): boolean {
  return copy.header.facts.missing === undefined;
}

function gapOf({ copy }: Entry): Gap[] {
  const { missing, id, agent } = copy.header.facts;
  const known = defined({ agent, updatedAt: isoTime(copy.header.time || undefined) });
  return missing === undefined ? [] : [{ code: 'missing-transcript', message: missing, sessionId: id, ...known }];
}

function transcriptOf({ source, header }: Copy, app: App, machine: string, cache: Cache): CachedTranscript {
  const { archivedAt, time, content, facts } = header;
  const { id, role, continues, agent, info, origin, preference, isLinked } = facts;
  const size = content.bytes + content.unfinished;
  const archived = { origin, preference, time: archivedAt };
  // oxfmt-ignore
  return { app, source, id, role, continues, agent, info, stamp: undefined, size, time, machine, archived, isLinked, cache };
}
