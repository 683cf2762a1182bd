import type { Scan } from '../scan/scan-source.js';
import { indexPath, tidyCacheFolder } from './cache-folder.js';
import type { Remember } from './catalog.js';
import { readIndex, writeIndex, type IndexContent, type Stamped } from './index-file.js';

/** What is known of the transcripts under one root: in memory, and in an index if there is a cache folder. */
export class Cache {
  readonly #root: string;
  readonly #folder: string | undefined;
  readonly #content: IndexContent;
  #hasChanged = false;

  private constructor(root: string, folder: string | undefined, content: IndexContent | undefined) {
    this.#root = root;
    this.#folder = folder;
    this.#content = content ?? { scans: new Map(), notes: new Map() };
  }

  static async open(root: string, folder: string | undefined): Promise<Cache> {
    return new Cache(root, folder, folder === undefined ? undefined : await readIndex(indexPath(folder, root)));
  }

  /** The last scan of a source, which may be out of date. */
  scan(name: string): Stamped<Scan> | undefined {
    return this.#content.scans.get(name);
  }

  setScan(name: string, stamp: string | undefined, value: Scan): void {
    this.#content.scans.set(name, { stamp, value });
    this.#hasChanged = true;
  }

  readonly remember: Remember = async <Value>(
    key: string,
    stamp: string | undefined,
    compute: () => Value | Promise<Value>,
  ) => {
    const known = this.#content.notes.get(key);
    if (known && isCurrent(known, stamp)) return known.value as Value;
    const value = await compute();
    this.#content.notes.set(key, { stamp, value });
    this.#hasChanged = true;
    return value;
  };

  /** Forgets every source and note that is not named. */
  keepOnly(names: ReadonlySet<string>): void {
    for (const known of [this.#content.scans, this.#content.notes]) {
      for (const name of known.keys()) if (!names.has(name)) this.#hasChanged = known.delete(name);
    }
  }

  async save(): Promise<void> {
    if (!this.#hasChanged || this.#folder === undefined) return;
    this.#hasChanged = false;
    try {
      await writeIndex(indexPath(this.#folder, this.#root), this.#content);
      tidyCacheFolder(this.#folder, this.#root);
    } catch {
      // A full or read-only cache costs time on the next run, and nothing else.
    }
  }
}

export function isCurrent(known: Stamped<unknown>, stamp: string | undefined): boolean {
  return stamp !== undefined && known.stamp === stamp;
}
