// A snapshot that is kept up to date for as long as each change can be confined to a few sessions.
import { isDeepStrictEqual } from 'node:util';
import type { Transcript } from '../apps/catalog.js';
import { ChangedSources } from './changed-sources.js';
import type { CachedTranscript } from './refresh.js';
import type { Scanned } from '../parts/copies.js';
import { SessionUpdater } from './sessions/updater.js';
import type { StoreListing } from './lister.js';
import type { FullRead, Snapshot } from './store.js';

type Scan = (transcripts: CachedTranscript[]) => Promise<{ scanned: Scanned[] }>;

export class LiveSnapshot {
  snapshot: Snapshot;
  readonly #read: FullRead;
  readonly #scan: Scan;
  readonly #sources: ChangedSources<CachedTranscript>;
  /** The paths of the logs beside the store, each with the transcript that was read there, if one was. */
  readonly #beside: Map<string, Transcript | undefined>;
  /** Made at the first change, since it visits every call. */
  #updater: SessionUpdater | undefined;
  #places: Map<unknown, number> | undefined;

  /** The one before knows how far each database has been looked at. */
  constructor(read: FullRead, scan: Scan, before: LiveSnapshot | undefined) {
    this.snapshot = read.snapshot;
    this.#read = read;
    this.#scan = scan;
    this.#sources = before ? before.#sources : new ChangedSources();
    this.#sources.reset(read.listing.transcripts);
    const wereRead = new Map(read.unlisted.map(({ transcript }) => [transcript.source.path, transcript]));
    this.#beside = new Map(read.listing.beside?.transcripts.map(({ source: { path } }) => [path, wereRead.get(path)]));
  }

  /** Returns false if only a full read will do. It cannot be updated again after that. */
  async update(change: ReadonlySet<string> | StoreListing): Promise<boolean> {
    const changed = 'transcripts' in change ? this.#changedIn(change) : await this.#changedAt(change);
    if (!changed?.length) return changed !== undefined;
    this.#updater ??= new SessionUpdater(this.#read, this.snapshot.sessions);
    const { scanned } = await this.#scan(changed);
    if (changed.some(({ cache }) => cache.dropped.length > 0)) return false;
    const updated = scanned.length === changed.length && this.#updater.update(this.snapshot, scanned);
    if (!updated) return false;
    const transcripts = [...this.snapshot.transcripts];
    this.#places ??= new Map(transcripts.map(({ source }, at) => [source, at]));
    for (const transcript of changed) transcripts[this.#places.get(transcript.source)!] = transcript;
    this.snapshot = { ...this.snapshot, ...updated, transcripts };
    return true;
  }

  /** A log beside the store that was not worth reading is a person's own, and may grow as it likes. */
  #changedAt(paths: ReadonlySet<string>): Promise<CachedTranscript[] | undefined> {
    return this.#sources.at([...paths].filter((path) => !this.#beside.has(path) || this.#beside.get(path)));
  }

  #isAlikeBeside(transcripts: Transcript[]): boolean {
    const isAlike = ({ source: { path }, stamp }: Transcript): boolean => {
      const read = this.#beside.get(path);
      return read ? stamp !== undefined && stamp === read.stamp : this.#beside.has(path);
    };
    return transcripts.length === this.#beside.size && transcripts.every(isAlike);
  }

  #changedIn(listing: StoreListing): CachedTranscript[] | undefined {
    if (listing.beside && !this.#isAlikeBeside(listing.beside.transcripts)) return undefined;
    const fields = ['problems', 'gaps', 'searched'] as const;
    const isAlike = fields.every((field) => isDeepStrictEqual(listing[field], this.#read.listing[field]));
    return isAlike ? this.#sources.among(listing.transcripts) : undefined;
  }
}
