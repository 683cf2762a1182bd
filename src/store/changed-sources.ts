// Tells which transcripts have changed, from the paths that a watcher names or from a new listing.
import { isDeepStrictEqual } from 'node:util';
import { regularFile, type Transcript } from '../apps/catalog.js';
import { readerOf } from '../sources/registry.js';
import { sourceName, type Source } from '../sources/source.js';
import { hasDatabaseName } from '../sources/sqlite/database-file.js';
import { DatabasePool } from '../sources/sqlite/database-pool.js';
import { stampOf } from '../sources/stamp.js';

export class ChangedSources<Listed extends Transcript> {
  #byName = new Map<string, Listed>();
  /** For each path, a source whose reader can tell what has changed there, and how far it has told. */
  #telling = new Map<string, Source>();
  readonly #marks = new Map<string, string>();

  /** Call with the transcripts that later changes are relative to. */
  reset(transcripts: Listed[]): void {
    this.#byName = new Map(transcripts.map((transcript) => [sourceName(transcript.source), transcript]));
    this.#telling = new Map();
    for (const { source } of transcripts) if (readerOf(source).changesSince) this.#telling.set(source.path, source);
  }

  /**
   * Those at these paths, without listing the rest. Undefined where only a listing can tell. In a database it sees only
   * what the reader tells, and leaves any other change to the next listing.
   */
  async at(paths: Iterable<string>): Promise<Listed[] | undefined> {
    const databases = new DatabasePool();
    const changed: Listed[] = [];
    try {
      for (const path of paths) {
        const isShared = this.#telling.has(path) || hasDatabaseName(path);
        const names = isShared ? await this.#changedIn(path, databases) : [path];
        if (!names) return undefined;
        for (const name of names) {
          const known = this.#byName.get(name);
          const state = known && (isShared ? { ...known, stamp: undefined } : stateOf(path));
          if (!state) return undefined;
          changed.push(...this.#note(known, state));
        }
      }
    } finally {
      databases.close();
    }
    return changed;
  }

  /** Undefined unless the listing has the same transcripts, and its app says the same of each. */
  among(transcripts: Listed[]): Listed[] | undefined {
    if (transcripts.length !== this.#byName.size) return undefined;
    const changed: Listed[] = [];
    for (const listed of transcripts) {
      const known = this.#byName.get(sourceName(listed.source));
      if (!known || !isListedAlike(known, listed)) return undefined;
      changed.push(...this.#note(known, listed));
    }
    return changed;
  }

  async #changedIn(path: string, databases: DatabasePool): Promise<string[] | undefined> {
    const source = this.#telling.get(path);
    if (!source) return undefined;
    try {
      const { mark, sessionIds } = await readerOf(source).changesSince!(path, this.#marks.get(path), databases);
      this.#marks.set(path, mark);
      return sessionIds?.map((sessionId) => sourceName({ ...source, sessionId }));
    } catch {
      // The listing names what is wrong with it.
      return undefined;
    }
  }

  /** The transcript as it now stands, if it may have changed. Its `source` stays the same object. */
  #note(known: Listed, { stamp, size, time }: FileState): Listed[] {
    if (stamp !== undefined && stamp === known.stamp) return [];
    const now = { ...known, stamp, size, time };
    this.#byName.set(sourceName(now.source), now);
    return [now];
  }
}

type FileState = Pick<Transcript, 'stamp' | 'size' | 'time'>;

function stateOf(path: string): FileState | undefined {
  try {
    const stats = regularFile(path);
    return { stamp: stampOf(stats), size: stats.size, time: stats.mtimeMs };
  } catch {
    // The listing names what is wrong with it.
    return undefined;
  }
}

function isListedAlike(a: Transcript, b: Transcript): boolean {
  const fields = ['app', 'id', 'role', 'agent', 'continues'] as const;
  return fields.every((field) => a[field] === b[field]) && isDeepStrictEqual(a.info, b.info);
}
