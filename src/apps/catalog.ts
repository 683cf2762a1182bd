// The transcripts that an app lists, each with the stamp that tells when it has changed.
import { readdirSync, realpathSync, statSync, type Dirent, type Stats } from 'node:fs';
import { errorCode, isGone } from '../disk/errors.js';
import { isPartName, MARKER } from '../sources/archived/layout.js';
import { cannotRead, type Gap, type Problem } from '../sources/problems.js';
import { documentSource, fileSource, type Source } from '../sources/source.js';
import { Database } from '../sources/sqlite/database.js';
import { databaseStamp, stampOf } from '../sources/stamp.js';
import { CompressedFiles } from './compressed.js';
import type { App, FileFacts, Listing, Role, SourceFacts, TranscriptFacts } from './app.js';
import { readText } from './side-files.js';

export interface Transcript extends SourceFacts {
  app: App;
  source: Source;
  role: Role;
  /** The machine whose archive holds it. */
  machine?: string | undefined;
  /** For a copy in an archive: where it was, its reader's `preference` there, and when it was last added to. */
  archived?: { origin: Source; preference: number | undefined; time: number } | undefined;
  /** It is another program's log that the app keeps in its own folder, and only its linker reads. */
  isLinked?: boolean | undefined;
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

const STRAY_PARTS = `it has parts of an archive, which is read from the folder with ${MARKER}. If that file is lost, run \`clawparse archive\` with the same --to`;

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
  /** The real paths of folders that are not this root's to read. */
  excluded: ReadonlySet<string> | undefined;
  readonly #app: App;
  readonly #memoize: Memoize;
  readonly #visited: Set<string>;
  readonly #compressed = new CompressedFiles();

  /** `visited` holds the real paths already read, so that overlapping roots and links add nothing twice. */
  constructor(app: App, memoize: Memoize = async (_key, _stamp, compute) => compute(), visited = new Set<string>()) {
    this.#app = app;
    this.#memoize = memoize;
    this.#visited = visited;
  }

  readFolder(path: string): Dirent[] {
    try {
      const real = realpathSync.native(path);
      if (this.#visited.has(real) || this.excluded?.has(real)) return [];
      this.#visited.add(real);
      this.watch(path);
      const entries = this.#compressed.addPlainEntries(
        path,
        this.#withoutArchived(path, readdirSync(path, { withFileTypes: true })),
      );
      return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
    } catch (error) {
      if (errorCode(error) !== 'ENOENT' && errorCode(error) !== 'ENOTDIR') this.problems.push(cannotRead(path, error));
      return [];
    }
  }

  /** An archive's parts look like compressed logs, but each is only a piece of one. */
  #withoutArchived(path: string, entries: Dirent[]): Dirent[] {
    if (!entries.some(({ name }) => name === MARKER || isPartName(name))) return entries;
    if (entries.some(({ name }) => name === MARKER)) return [];
    this.addProblem(path, STRAY_PARTS);
    return entries.filter(({ name }) => !isPartName(name));
  }

  watch(path: string): void {
    this.folders.push({ path, app: this.#app });
  }

  addFile(path: string, facts: FileFacts): void {
    this.#addForms(fileSource, path, facts);
  }

  addDocument(path: string, facts: TranscriptFacts): void {
    this.#addForms(documentSource, path, facts);
  }

  #addForms(sourceOf: (path: string) => Source, path: string, facts: FileFacts): void {
    const forms = this.#compressed.take(path);
    if (!forms) return this.#addOnDisk(sourceOf(path), facts);
    // Beside the plain file, a compressed one may be the same, half written, or all that is left of its beginning.
    for (const [at, form] of forms.entries())
      this.#addOnDisk(sourceOf(form), at === 0 ? facts : { ...facts, role: 'copy' });
  }

  #addOnDisk(source: Source, { id, role, continues, agent, info, readBy }: FileFacts): void {
    const { path } = source;
    try {
      const stats = regularFile(path);
      const { size, mtimeMs: time } = stats;
      const own = stampOf(stats);
      const stamp = own && readBy ? `${own} ${readBy.stamp}` : own;
      this.addSource(readBy ? { kind: readBy.kind, path } : source, {
        id,
        role,
        continues,
        agent,
        info,
        stamp,
        size,
        time,
      });
    } catch (error) {
      this.hasMoved ||= isGone(error);
      this.problems.push(cannotRead(path, error));
    }
  }

  addProblem(path: string, reason: string): void {
    this.problems.push(cannotRead(path, reason));
  }

  addGap(gap: Gap): void {
    this.gaps.push(gap);
  }

  addSource(source: Source, { id, role = 'live', continues, agent, info, stamp, size, time }: SourceFacts): void {
    this.transcripts.push({ app: this.#app, source, id, role, continues, agent, info, stamp, size, time });
  }

  async readIndex<Value>(
    path: string,
    read: (path: string, size: number) => Value | Promise<Value>,
    name = 'index',
  ): Promise<Value | undefined> {
    try {
      const file = this.#compressed.find(path);
      const stats = regularFile(file);
      return await this.memoize(`${file} ${name}`, stampOf(stats), () => read(file, stats.size));
    } catch (error) {
      if (!isGone(error)) this.problems.push(cannotRead(path, error, 'bad-index'));
      return undefined;
    }
  }

  readonly readText = readText;

  async readDatabase<Value>(
    path: string,
    read: (database: Database, stamp: string | undefined) => Value | Promise<Value>,
  ): Promise<Value | undefined> {
    try {
      const stamp = databaseStamp(path);
      return await this.memoize(`${path} listing`, stamp, async () => {
        const database = await Database.open(path);
        try {
          return await read(database, stamp);
        } finally {
          database.close();
        }
      });
    } catch (error) {
      this.problems.push(cannotRead(path, error));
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
