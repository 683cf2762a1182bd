import { rmSync } from 'node:fs';
import type { Memoize, Transcript } from '../../apps/catalog.js';
import { isAbsent, isWithin } from '../../disk/paths.js';
import type { Problem } from '../../sources/problems.js';
import { sourceName } from '../../sources/source.js';
import type { SourceTables } from '../../scan/tables/source-tables.js';
import { indexPaths, noteRoot, tidyCacheFolder } from './cache-folder.js';
import { provenanceOf, type Provenance } from './provenance.js';
import { readScans, writeScans, type IndexContent, type Scan, type Stamped } from './scan-index.js';

/** Once recent changes are more than this share of the index, they are merged into its main file. */
const MAX_RECENT_SHARE = 1 / 8;

/** A scan with calls that its source may no longer hold. */
export interface Dropped {
  name: string;
  tables: SourceTables;
  provenance: Provenance;
  /** The scan that took its place, if the source is still there. */
  successor?: SourceTables;
}

/**
 * What is known of the transcripts under one root: in memory, and in an index if there is a cache folder. The index is
 * a main file and a small one of recent changes, so that an append does not rewrite it all. The two need not match,
 * since every entry is checked against its source.
 */
export class Cache {
  readonly root: string;
  /** The index is not saved until these are in the ledger, and taken from here. */
  readonly dropped: Dropped[] = [];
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

  setScan(transcript: Transcript, stamp: string | undefined, value: SourceTables): void {
    const name = sourceName(transcript.source);
    const known = this.#all.scans.get(name);
    if (known && this.#folder !== undefined && !hasCallsOf(value, known.value))
      this.dropped.push({ name, tables: known.value, provenance: known.provenance, successor: value });
    this.#set(name, { stamp, value, provenance: provenanceOf(transcript, known?.provenance) });
  }

  addProvenance(name: string, added: Partial<Provenance>): void {
    const known = this.#all.scans.get(name);
    if (!known) return;
    const provenance = { ...known.provenance, ...added };
    // A reply stays replaced once its log is gone, since that log's calls are in the ledger.
    if (added.replaced) provenance.replaced = [...new Set([...(known.provenance.replaced ?? []), ...added.replaced])];
    if (JSON.stringify(provenance) !== JSON.stringify(known.provenance)) this.#set(name, { ...known, provenance });
  }

  #set(name: string, scan: Scan): void {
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

  /** Forgets every source and note that is not named, except the sources that these problems hid. */
  keepOnly(names: ReadonlySet<string>, problems: Problem[] = []): void {
    const hidden = problems.filter(({ code, source }) => code === 'unreadable' && !isAbsent(source));
    for (const name of this.#all.scans.keys()) {
      if (names.has(name)) continue;
      const { value: tables, provenance } = this.#all.scans.get(name)!;
      if (hidden.some(({ source }) => isWithin(source, provenance.path ?? name))) continue;
      // A file that is there but not listed was left to another root or app.
      if (this.#folder !== undefined && (provenance.path !== undefined || isAbsent(name)))
        this.dropped.push({ name, tables, provenance });
      this.#recent.scans.delete(name);
      this.#hasChanged = this.#hasForgotten = this.#all.scans.delete(name);
    }
    for (const known of [this.#all.notes, this.#recent.notes]) {
      for (const name of known.keys()) if (!names.has(name)) this.#hasChanged = this.#hasForgotten = known.delete(name);
    }
  }

  save(): void {
    if (!this.#hasChanged || this.#folder === undefined || this.dropped.length > 0) return;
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
      noteRoot(this.#folder, this.root);
      tidyCacheFolder(this.#folder);
    } catch {
      // A full or read-only cache costs time on the next run, and nothing else.
    }
  }
}

/** Whether each earlier call is in its place, as after an append. A reply's counts can grow while it streams. */
function hasCallsOf({ hashes, responses }: SourceTables, earlier: SourceTables): boolean {
  const ids = earlier.responses;
  return earlier.hashes.every((hash, row) => hash === hashes[row] || (ids[row] !== 0 && ids[row] === responses[row]));
}

export function isCurrent(known: Stamped<unknown>, stamp: string | undefined): boolean {
  return stamp !== undefined && known.stamp === stamp;
}
