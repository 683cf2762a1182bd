// How sources' tables are laid out in an index file: their heads in its JSON, their offsets and call hashes in the block
// that is always read, and their provenance and rows in the block that is read on demand.
import { rmSync } from 'node:fs';

import { checksumOf, frontWordsOf, SourceTables, type Head } from '../../scan/tables/source-tables.js';
import { chain, readIndexFile, writeIndexFile } from './index-file.js';
import type { Provenance } from './provenance.js';

export interface Stamped<Value> {
  stamp: string | undefined;
  value: Value;
}

export interface Scan extends Stamped<SourceTables> {
  readonly provenance: Provenance;
}

export interface IndexContent {
  /** By source name. */
  scans: Map<string, Scan>;
  /** Anything else worth keeping: each transcript's cwd, and the apps' own lists. Plain JSON. */
  notes: Map<string, Stamped<unknown>>;
}

type StoredIndex = [
  own: [notes: [string, Stamped<unknown>][], provenanceBytes: number, provenanceChecksum: number],
  ...scans: [name: string, stamp: string | null, Head][],
];

/** Few reads need any provenance, and parsing it with the heads would add a fifth to their time. */
class StoredScan implements Scan {
  readonly stamp: string | undefined;
  readonly value: SourceTables;
  readonly #provenances: () => Provenance[];
  readonly #place: number;

  constructor(stamp: string | undefined, value: SourceTables, provenances: () => Provenance[], place: number) {
    this.stamp = stamp;
    this.value = value;
    this.#provenances = provenances;
    this.#place = place;
  }

  get provenance(): Provenance {
    return this.#provenances()[this.#place]!;
  }
}

/** With `isLazy`, tables are read only when asked for, and the file stays open for as long as the process runs. */
export function readScans(path: string, isLazy: boolean): IndexContent | undefined {
  const isLimited = SourceTables.memoryLimit !== undefined;
  return readIndexFile(path, !isLimited, ({ items, block, readBlock, isUntouched, readLater, close }) => {
    const bodies = {
      read(start: number, end: number, checksum?: number): Buffer {
        const bytes = readLater(start, end - start);
        if (bytes.length === end - start && (checksum === undefined || checksumOf(bytes) === checksum)) return bytes;
        rmSync(path, { force: true });
        throw new Error(`The disk has damaged the index ${path}, so it was removed. Try again.`);
      },
    };

    const [notes, provenanceBytes, checksum] = items[0] as StoredIndex[0];
    let parsed: Provenance[] | undefined;
    const provenances = (): Provenance[] =>
      (parsed ??= JSON.parse(bodies.read(0, provenanceBytes, checksum).toString()) as Provenance[]);

    const isLoaded = !(isLazy || isLimited) || !isUntouched;
    const scans: IndexContent['scans'] = new Map();
    for (let at = 1, front = 0, start = provenanceBytes; at < items.length; at++) {
      const scan = items[at] as StoredIndex[1];
      SourceTables.memoryLimit?.noteRead(frontWordsOf(scan[2]) * 4);
      const tables = isLimited
        ? new SourceTables(scan[2], readBlock(front, frontWordsOf(scan[2])), 0, bodies, start)
        : new SourceTables(scan[2], block, front, bodies, start);
      const value = isLoaded ? tables.loaded() : isLimited ? tables.storedIn(bodies, start) : tables;
      scans.set(scan[0], new StoredScan(scan[1] ?? undefined, value, provenances, at - 1));
      front += tables.frontWords;
      start += tables.bodyBytes;
    }
    if (isLoaded) {
      provenances();
      close();
    }
    return { scans, notes: new Map(notes) };
  });
}

export function writeScans(path: string, { scans, notes }: IndexContent): void {
  const provenances = Buffer.from(JSON.stringify(Array.from(scans.values(), ({ provenance }) => provenance)));
  const items = [JSON.stringify([[...notes], provenances.length, checksumOf(provenances)])];
  for (const [name, { stamp, value }] of scans)
    items.push(`[${JSON.stringify(name)},${JSON.stringify(stamp ?? null)},${value.headJson}]`);
  // One at a time, since they may be read from the disk.
  const each = <Part>(partOf: (tables: SourceTables) => Part): Iterable<Part> => ({
    *[Symbol.iterator]() {
      for (const { value } of scans.values()) yield partOf(value);
    },
  });
  writeIndexFile(
    path,
    items,
    each(({ front }) => front),
    chain(
      [provenances],
      each(({ body }) => body),
    ),
  );
}
