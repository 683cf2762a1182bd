// The stored form of the index: a line of text, JSON, and the calls of every digest as one block of numbers.
//
//   clawparse-index <format> <release> <byte order> <added formats> <CRC-32 of the rest> <bytes of JSON>\n
//   <JSON in ASCII, padded with spaces so that the numbers are aligned>
//   <64-bit floats>
//
// It is disposable. A file that is not exactly what this release would have written reads as empty.
import { readFileSync } from 'node:fs';
import { endianness } from 'node:os';
import { crc32 } from 'node:zlib';
import packageVersion from '#generated/version';
import { addedFormats } from '../../../transforms/formats/registry.js';
import { hashText } from '../../../transforms/rules/hash.js';
import { writeAtomically } from '../../disk/atomic-write.js';
import type { Scan } from '../../scan/scan-source.js';

/** Raise it whenever a digest of the same bytes could come out differently. */
const INDEX_VERSION = 2;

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

interface StoredIndex {
  names: string[];
  /** One for each name. A digest has the length of its calls in their place. */
  scans: Stamped<Scan>[];
  notes: [string, Stamped<unknown>][];
}

const FIRST_LINE_BYTES = 128;

/** One such character would make the whole JSON a two-byte string, which is slower to decode and to parse. */
const BEYOND_ASCII = /[\x80-\uffff]/g;

export function readIndex(path: string): IndexContent | undefined {
  try {
    const file = readFileSync(path);
    const bytes = file.byteOffset % 8 === 0 ? file : Buffer.from(new Uint8Array(file).buffer);
    const firstLine = bytes.toString('latin1', 0, FIRST_LINE_BYTES);
    const jsonBytes = Number(firstLine.trimEnd().split(' ').at(-1));
    const body = bytes.subarray(FIRST_LINE_BYTES);
    if (firstLine !== firstLineOf([body], jsonBytes)) return undefined;

    const stored = JSON.parse(body.toString('latin1', 0, jsonBytes)) as StoredIndex;
    const scans: IndexContent['scans'] = new Map();
    const { buffer } = body;
    let offset = body.byteOffset + jsonBytes;
    stored.scans.forEach((scan, at) => {
      const { digest } = scan.value;
      const length = Number(digest.calls);
      digest.calls = new Float64Array(buffer, offset, length);
      offset += length * 8;
      scans.set(stored.names[at]!, scan);
    });
    return { scans, notes: new Map(stored.notes) };
  } catch {
    return undefined;
  }
}

export function writeIndex(path: string, { scans, notes }: IndexContent): void {
  const calls: Uint8Array[] = [];
  const stored = [...scans.values()].map(({ stamp, value }) => {
    const numbers = value.digest.calls;
    if (numbers.length > 0) calls.push(new Uint8Array(numbers.buffer, numbers.byteOffset, numbers.byteLength));
    return { stamp, value: { ...value, digest: { ...value.digest, calls: numbers.length } } };
  });
  const text = JSON.stringify({ names: [...scans.keys()], scans: stored, notes: [...notes] }).replace(
    BEYOND_ASCII,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
  const json = Buffer.from(text.padEnd(Math.ceil(text.length / 8) * 8), 'latin1');
  const body = [json, ...calls];
  writeAtomically(path, [firstLineOf(body, json.length), ...body], { durable: false });
}

function firstLineOf(body: Uint8Array[], jsonBytes: number): string {
  const checksum = body.reduce((earlier, part) => crc32(part, earlier), 0);
  // A registered format changes what a transcript holds. Its name stands for its code.
  const formats = hashText(
    addedFormats()
      .map(({ name }) => name)
      .join(),
  );
  const fields = ['clawparse-index', INDEX_VERSION, packageVersion, endianness(), formats, checksum, jsonBytes];
  return `${fields.join(' ').padEnd(FIRST_LINE_BYTES - 1)}\n`;
}
