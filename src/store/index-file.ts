// The stored form of the index: a line of text, JSON, and the calls of every digest as one block of numbers.
//
//   clawparse-index <format> <release> <byte order> <hash of the rest> <bytes of JSON>\n
//   <JSON, padded with spaces so that the numbers are aligned>
//   <64-bit floats>
//
// It is disposable. A file that is not exactly what this release would have written reads as empty.
import { readFileSync } from 'node:fs';
import { endianness } from 'node:os';
import { writeAtomically } from '../disk/atomic-write.js';
import { loadHasher } from '../disk/hasher.js';
import { packageVersion } from '../disk/package.js';
import type { Scan } from '../scan/scan-source.js';

/** Raise it whenever a digest of the same bytes could come out differently. */
export const INDEX_VERSION = 1;

export interface Stamped<Value> {
  stamp: string | undefined;
  value: Value;
}

export interface IndexContent {
  /** By source name. */
  scans: Map<string, Stamped<Scan>>;
  /** Anything else worth keeping: each transcript's cwd, and OpenClaw's own lists. Plain JSON. */
  notes: Map<string, Stamped<unknown>>;
}

/** In the JSON, a digest has the length of its calls in their place. */
type StoredScan = [name: string, stamp: string | null, scan: Scan, callLength: number];

const FIRST_LINE_BYTES = 128;

export async function readIndex(path: string): Promise<IndexContent | undefined> {
  try {
    const file = readFileSync(path);
    const bytes = file.byteOffset % 8 === 0 ? file : Buffer.from(new Uint8Array(file).buffer);
    const firstLine = bytes.toString('latin1', 0, FIRST_LINE_BYTES);
    const jsonBytes = Number(firstLine.trimEnd().split(' ').at(-1));
    const body = bytes.subarray(FIRST_LINE_BYTES);
    if (firstLine !== (await firstLineOf([body], jsonBytes))) return undefined;

    const stored = JSON.parse(body.toString('utf8', 0, jsonBytes)) as {
      scans: StoredScan[];
      notes: [string, Stamped<unknown>][];
    };
    const scans: IndexContent['scans'] = new Map();
    let offset = body.byteOffset + jsonBytes;
    for (const [name, stamp, scan, callLength] of stored.scans) {
      scan.digest.calls = new Float64Array(body.buffer, offset, callLength);
      offset += callLength * 8;
      scans.set(name, { stamp: stamp ?? undefined, value: scan });
    }
    return { scans, notes: new Map(stored.notes) };
  } catch {
    return undefined;
  }
}

export async function writeIndex(path: string, { scans, notes }: IndexContent): Promise<void> {
  const stored: unknown[] = [];
  let callLength = 0;
  for (const [name, { stamp, value }] of scans) {
    stored.push([name, stamp, { ...value, digest: { ...value.digest, calls: 0 } }, value.digest.calls.length]);
    callLength += value.digest.calls.length;
  }
  const calls = new Float64Array(callLength);
  let offset = 0;
  for (const { value } of scans.values()) {
    calls.set(value.digest.calls, offset);
    offset += value.digest.calls.length;
  }

  const json = Buffer.from(JSON.stringify({ scans: stored, notes: [...notes] }));
  const padding = Buffer.alloc(-json.length & 7, ' ');
  const body = [json, padding, new Uint8Array(calls.buffer)];
  writeAtomically(path, [await firstLineOf(body, json.length + padding.length), ...body], { durable: false });
}

async function firstLineOf(body: Uint8Array[], jsonBytes: number): Promise<string> {
  const hash = (await loadHasher()).create();
  for (const part of body) hash.update(part);
  const fields = ['clawparse-index', INDEX_VERSION, packageVersion(), endianness(), hash.digest(), jsonBytes];
  return `${fields.join(' ').padEnd(FIRST_LINE_BYTES - 1)}\n`;
}
