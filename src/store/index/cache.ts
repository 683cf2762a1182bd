import { rmSync } from 'node:fs';
import type { Memoize } from '../../apps/catalog.js';
import type { SourceTables } from '../../scan/tables/source-tables.js';
import { indexPaths, tidyCacheFolder } from './cache-folder.js';

import { readScans, writeScans, type IndexContent, type Stamped } from './scan-index.js';

/** Once recent changes are more than this share of the index, they are merged into its main file. */
const MAX_RECENT_SHARE = 1 / 8;

/**
 * What is known of the transcripts under one root: in memory, and in an index if there is a cache folder. The index is
 * a main file and a small one of recent changes, so that an append does not rewrite it all. The two need not match,
 * since every entry is checked against its source.
 */
export class Cache {
  readonly root: string;
  readonly #folder: string | undefined;
  readonly #all: IndexContent;
  readonly #recent: IndexContent;

  #hasChanged = false;
  #hasForgotten = false;

  constructor(root: string, folder: string | undefined, isLazy = false) {
    this.root = root;
    this.#folder = folder;
    const paths = folder === undefined ? undefined : indexPaths(folder, root);
    this.#all = (paths && readScans(paths.main, isLazy)) ?? { scans: new Map(), notes: new Map() };
    this.#recent = (paths && readScans(paths.recent, false)) ?? { scans: new Map(), notes: new Map() };
    for (const [name, scan] of this.#recent.scans) this.#all.scans.set(name, scan);
    for (const [key, note] of this.#recent.notes) this.#all.notes.set(key, note);
  }

  /** The last scan of a source, which may be out of date. */
  scan(name: string): Stamped<SourceTables> | undefined {
    return this.#all.scans.get(name);
  }

  setScan(name: string, stamp: string | undefined, value: SourceTables): void {
    const scan = { stamp, value };
    this.#all.scans.set(name, scan);
    this.#recent.scans.set(name, scan);
    this.#hasChanged = true;
  }

  readonly memoize: Memoize = async <Value>(
    key: string,
    stamp: string | undefined,
    compute: () => Value | Promise<Value>,
  ) => {
    const known = this.#all.notes.get(key);
    if (known && isCurrent(known, stamp)) return known.value as Value;
    const note = { stamp, value: await compute() };
    this.#all.notes.set(key, note);
    this.#recent.notes.set(key, note);
    this.#hasChanged = true;
    return note.value;
  };

  /** Forgets every source and note that is not named. */
  keepOnly(names: ReadonlySet<string>): void {
    for (const known of [this.#all.scans, this.#all.notes, this.#recent.scans, this.#recent.notes]) {
      for (const name of known.keys()) if (!names.has(name)) this.#hasChanged = this.#hasForgotten = known.delete(name);
    }
  }

  save(): void {
    if (!this.#hasChanged || this.#folder === undefined) return;
    this.#hasChanged = false;
    const paths = indexPaths(this.#folder, this.root);
    try {
      if (this.#hasForgotten || this.#recent.scans.size >= this.#all.scans.size * MAX_RECENT_SHARE) {
        writeScans(paths.main, this.#all);
        rmSync(paths.recent, { force: true });
        this.#recent.scans.clear();
        this.#recent.notes.clear();
        this.#hasForgotten = false;
      } else {
        writeScans(paths.recent, this.#recent);
      }
      tidyCacheFolder(this.#folder, this.root);
    } catch {
      // A full or read-only cache costs time on the next run, and nothing else.
    }
  }
}

export function isCurrent(known: Stamped<unknown>, stamp: string | undefined): boolean {
  return stamp !== undefined && known.stamp === stamp;
}
