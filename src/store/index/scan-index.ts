// Scans in an index file. The calls' hashes are its block, and the calls themselves its later block.
import { rmSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { CALL_WIDTH } from '../../scan/call-rows.js';
import type { Digest } from '../../scan/digest.js';
import type { Scan } from '../../scan/scan-source.js';
import { readIndexFile, writeIndexFile } from './index-file.js';

export interface Stamped<Value> {
  stamp: string | undefined;
  value: Value;
}

export interface IndexContent {
  /** By source name. */
  scans: Map<string, Stamped<Scan>>;
  /** Anything else worth keeping: each transcript's cwd, and the apps' own lists. Plain JSON. */
  notes: Map<string, Stamped<unknown>>;
}

interface StoredScan extends Omit<Scan, 'digest'>, Pick<Digest, 'sessions' | 'models' | 'damage'> {
  name: string;
  stamp: string | undefined;
  /** How many calls it has, and their CRC-32. */
  count: number;
  checksum: number;
}

type StoredIndex = [scans: StoredScan[], notes: [string, Stamped<unknown>][]];

const ROW_BYTES = CALL_WIDTH * 8;

/** With `isLazy`, calls are read only when asked for, and the file stays open for as long as the process runs. */
export function readScans(path: string, isLazy: boolean): IndexContent | undefined {
  return readIndexFile(path, ({ items, block, isUntouched, readLater, close }) => {
    function loadCalls({ count, checksum }: StoredScan, first: number): Float64Array {
      const bytes = readLater(first * ROW_BYTES, count * ROW_BYTES);
      if (bytes.length === count * ROW_BYTES && (count === 0 || crc32(bytes) === checksum)) {
        return new Float64Array(bytes.buffer, bytes.byteOffset, count * CALL_WIDTH);
      }
      rmSync(path, { force: true });
      throw new Error(`The disk has damaged the index ${path}, so it was removed. Try again.`);
    }

    const [stored, notes] = items as StoredIndex;
    const scans: IndexContent['scans'] = new Map();
    let first = 0;
    for (const scan of stored) {
      const hashes = new Uint32Array(block.buffer, block.byteOffset + first * 4, scan.count);
      const digest = new StoredDigest(scan, hashes, first, loadCalls);
      const { name, stamp, foreign, isEncoded, resume } = scan;
      scans.set(name, { stamp, value: { digest, foreign, isEncoded, resume } });
      first += scan.count;
    }
    if (!isLazy || !isUntouched) {
      for (const { value } of scans.values()) (value.digest as StoredDigest).load();
      close();
    }
    return { scans, notes: new Map(notes) };
  });
}

export function writeScans(path: string, { scans, notes }: IndexContent): void {
  const stored = [...scans].map(([name, { stamp, value }]): StoredScan => {
    const { sessions, models, damage, calls, hashes } = value.digest;
    const { foreign, isEncoded, resume } = value;
    const checksum = calls.length > 0 ? crc32(calls) : 0;
    return { name, stamp, count: hashes.length, checksum, sessions, models, damage, foreign, isEncoded, resume };
  });
  const digests = [...scans.values()].map(({ value }) => value.digest);
  writeIndexFile(
    path,
    [stored, [...notes]] satisfies StoredIndex,
    digests.map(({ hashes }) => hashes),
    digests.map(({ calls }) => calls),
  );
}

class StoredDigest implements Digest {
  readonly sessions: Digest['sessions'];
  readonly models: Digest['models'];
  readonly damage: Digest['damage'];
  readonly hashes: Uint32Array;
  readonly #stored: StoredScan;
  readonly #first: number;
  readonly #loadCalls: (stored: StoredScan, first: number) => Float64Array;
  #calls: Float64Array | undefined;

  constructor(
    stored: StoredScan,
    hashes: Uint32Array,
    first: number,
    loadCalls: (stored: StoredScan, first: number) => Float64Array,
  ) {
    this.sessions = stored.sessions;
    this.models = stored.models;
    this.damage = stored.damage;
    this.hashes = hashes;
    this.#stored = stored;
    this.#first = first;
    this.#loadCalls = loadCalls;
  }

  get calls(): Float64Array {
    return this.#calls ?? this.load();
  }

  load(): Float64Array {
    return (this.#calls = this.#loadCalls(this.#stored, this.#first));
  }
}
