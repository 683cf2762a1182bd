// The transcripts that an app lists, each with the stamp that tells when it has changed.
import { readdirSync, realpathSync, statSync, type Dirent, type Stats } from 'node:fs';
import { errorCode, isGone } from '../disk/errors.js';
import { cannotRead, type Gap, type Problem } from '../sources/problems.js';
import type { Source } from '../sources/source.js';
import { stampOf } from '../sources/stamp.js';
import type { App, Listing, Role, TranscriptFacts } from './app.js';

export interface Transcript extends TranscriptFacts {
  app: App;
  source: Source;
  role: Role;
  /** Differs whenever the content does; undefined where that cannot be told. */
  stamp: string | undefined;
  /** Bytes: exact for a file, a guess for a database. */
  size: number;
  /** When it was last written, as far as is known without reading it. */
  time: number;
}

/** Gives what `compute` gave before for this key and stamp, if it knows. */
export type Memoize = <Value>(
  key: string,
  stamp: string | undefined,
  compute: () => Value | Promise<Value>,
) => Promise<Value>;

export interface WatchedFolder {
  path: string;
  app: App;
}

/** A listing, with more for the built-in apps. */
export class Catalog implements Listing {
  readonly transcripts: Transcript[] = [];
  readonly folders: WatchedFolder[] = [];
  readonly problems: Problem[] = [];
  readonly gaps: Gap[] = [];
  /** What was memoized, so that the cache can forget the rest. */
  readonly keys = new Set<string>();
  /** A file went between the listing of its folder and the look at it, so it may have been renamed. */
  hasMoved = false;
  readonly #app: App;
  readonly #memoize: Memoize;
  readonly #visited: Set<string>;

  /** `visited` holds the real paths already read, so that overlapping roots and links add nothing twice. */
  constructor(app: App, memoize: Memoize = async (_key, _stamp, compute) => compute(), visited = new Set<string>()) {
    this.#app = app;
    this.#memoize = memoize;
    this.#visited = visited;
  }

  readFolder(path: string): Dirent[] {
    try {
      const real = realpathSync.native(path);
      if (this.#visited.has(real)) return [];
      this.#visited.add(real);
      this.watch(path);
      return readdirSync(path, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    } catch (error) {
      if (errorCode(error) !== 'ENOENT' && errorCode(error) !== 'ENOTDIR') this.problems.push(cannotRead(path, error));
      return [];
    }
  }

  watch(path: string): void {
    this.folders.push({ path, app: this.#app });
  }

  addFile(path: string, { id, role = 'live', continues, agent, info }: TranscriptFacts): void {
    try {
      const stats = regularFile(path);
      const { size, mtimeMs: time } = stats;
      this.add({ source: { kind: 'file', path }, id, role, continues, agent, info, stamp: stampOf(stats), size, time });
    } catch (error) {
      this.hasMoved ||= isGone(error);
      this.problems.push(cannotRead(path, error));
    }
  }

  addGap(gap: Gap): void {
    this.gaps.push(gap);
  }

  add(transcript: Omit<Transcript, 'app'>): void {
    this.transcripts.push(Object.assign(transcript, { app: this.#app }));
  }

  async readIndex<Value>(
    path: string,
    read: (path: string, size: number) => Value | Promise<Value>,
  ): Promise<Value | undefined> {
    try {
      const stats = regularFile(path);
      return await this.memoize(path, stampOf(stats), () => read(path, stats.size));
    } catch (error) {
      if (!isGone(error)) this.problems.push(cannotRead(path, error, 'bad-index'));
      return undefined;
    }
  }

  readonly memoize: Memoize = (key, stamp, compute) => {
    this.keys.add(key);
    return this.#memoize(key, stamp, compute);
  };
}

/** Opening a FIFO would wait for ever. */
export function regularFile(path: string): Stats {
  const stats = statSync(path);
  if (!stats.isFile()) throw new Error('it is not a regular file');
  return stats;
}
