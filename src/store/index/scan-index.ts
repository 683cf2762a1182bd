// Digests in an index file. Their heads are its JSON, their hashes its block, and their bodies its later block.
import { rmSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { Digest, type ReadBody, type StoredHead } from '../../scan/digest.js';
import { readIndexFile, writeIndexFile } from './index-file.js';

export interface Stamped<Value> {
  stamp: string | undefined;
  value: Value;
}

export interface IndexContent {
  /** By source name. */
  scans: Map<string, Stamped<Digest>>;
  /** Anything else worth keeping: each transcript's cwd, and the apps' own lists. Plain JSON. */
  notes: Map<string, Stamped<unknown>>;
}

type StoredIndex = [notes: [string, Stamped<unknown>][], ...scans: [name: string, stamp: string | null, StoredHead][]];

/** With `isLazy`, tables are read only when asked for, and the file stays open for as long as the process runs. */
export function readScans(path: string, isLazy: boolean): IndexContent | undefined {
  return readIndexFile(path, ({ items, block, isUntouched, readLater, close }) => {
    function checked(bytes: Uint8Array, length: number, checksum: number | undefined): Uint8Array {
      if (bytes.length === length && (length === 0 || checksum === undefined || crc32(bytes) === checksum))
        return bytes;
      rmSync(path, { force: true });
      throw new Error(`The disk has damaged the index ${path}, so it was removed. Try again.`);
    }

    function loaded(offset: number, { ends, checksums }: StoredHead): ReadBody {
      const body = readLater(offset, ends.at(-1)!);
      ends.forEach((end, at) => checked(body.subarray(ends[at - 1], end), end - (ends[at - 1] ?? 0), checksums[at]));
      return (start, end) => body.subarray(start, end);
    }

    const isLoaded = !isLazy || !isUntouched;
    const scans: IndexContent['scans'] = new Map();
    let [hashes, bodies] = [0, 0];
    for (let at = 1; at < items.length; at++) {
      const scan = items[at] as StoredIndex[1];
      const head = scan[2];
      const offset = bodies;
      const read: ReadBody = isLoaded
        ? loaded(offset, head)
        : (start, end, checksum) => checked(readLater(offset + start, end - start), end - start, checksum);
      scans.set(scan[0], { stamp: scan[1] ?? undefined, value: new Digest(head, block.subarray(hashes), read) });
      hashes += head.ends[0]!;
      bodies += head.ends.at(-1)!;
    }
    if (isLoaded) close();
    return { scans, notes: new Map(items[0] as StoredIndex[0]) };
  });
}

export function writeScans(path: string, { scans, notes }: IndexContent): void {
  const items = [JSON.stringify([...notes])];
  const [hashes, bodies]: Uint8Array[][] = [[], []];
  for (const [name, { stamp, value }] of scans) {
    const { head, body } = value.pack();
    items.push(`[${JSON.stringify(name)},${JSON.stringify(stamp ?? null)},${head}]`);
    hashes!.push(body.subarray(0, value.head.ends[0]));
    bodies!.push(body);
  }
  writeIndexFile(path, items, hashes!, bodies!);
}
