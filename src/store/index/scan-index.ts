// How sources' tables are laid out in an index file: their heads in its JSON, their offsets and call hashes in the block
// that is always read, and their rows in the block that is read on demand.
import { rmSync } from 'node:fs';

import { checksumOf, frontWordsOf, SourceTables, type Bodies, type Head } from '../../scan/tables/source-tables.js';
import { readIndexFile, writeIndexFile } from './index-file.js';
import type { Provenance } from './provenance.js';

export interface Stamped<Value> {
  stamp: string | undefined;
  value: Value;
}

export interface Scan extends Stamped<SourceTables> {
  provenance: Provenance;
}

export interface IndexContent {
  /** By source name. */
  scans: Map<string, Scan>;
  /** Anything else worth keeping: each transcript's cwd, and the apps' own lists. Plain JSON. */
  notes: Map<string, Stamped<unknown>>;
}

type StoredIndex = [
  notes: [string, Stamped<unknown>][],
  ...scans: [name: string, stamp: string | null, Head, Provenance][],
];

/** With `isLazy`, tables are read only when asked for, and the file stays open for as long as the process runs. */
export function readScans(path: string, isLazy: boolean): IndexContent | undefined {
  const isLimited = SourceTables.memoryLimit !== undefined;
  return readIndexFile(path, !isLimited, ({ items, block, readBlock, isUntouched, readLater, close }) => {
    const bodies: Bodies = {
      read(start, end, checksum) {
        const bytes = readLater(start, end - start);
        if (bytes.length === end - start && (checksum === undefined || checksumOf(bytes) === checksum)) return bytes;
        rmSync(path, { force: true });
        throw new Error(`The disk has damaged the index ${path}, so it was removed. Try again.`);
      },
    };

    const isLoaded = !(isLazy || isLimited) || !isUntouched;
    const scans: IndexContent['scans'] = new Map();
    for (let at = 1, front = 0, start = 0; at < items.length; at++) {
      const scan = items[at] as StoredIndex[1];
      SourceTables.memoryLimit?.noteRead(frontWordsOf(scan[2]) * 4);
      const tables = isLimited
        ? new SourceTables(scan[2], readBlock(front, frontWordsOf(scan[2])), 0, bodies, start)
        : new SourceTables(scan[2], block, front, bodies, start);
      const value = isLoaded ? tables.loaded() : isLimited ? tables.storedIn(bodies, start) : tables;
      scans.set(scan[0], { stamp: scan[1] ?? undefined, value, provenance: scan[3] });
      front += tables.frontWords;
      start += tables.bodyBytes;
    }
    if (isLoaded) close();
    return { scans, notes: new Map(items[0] as StoredIndex[0]) };
  });
}

export function writeScans(path: string, { scans, notes }: IndexContent): void {
  const items = [JSON.stringify([...notes])];
  for (const [name, { stamp, value, provenance }] of scans)
    items.push(
      `[${JSON.stringify(name)},${JSON.stringify(stamp ?? null)},${value.headJson},${JSON.stringify(provenance)}]`,
    );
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
    each(({ body }) => body),
  );
}
