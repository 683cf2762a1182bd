// The stored form of an index: a line of text, a JSON list, a block of numbers, and a block that is read only on demand.
//
//   clawparse-index <format> <release> <byte order> <added formats> <time> <bytes of JSON> <of the block> <CRC-32 of both>\n
//   <JSON in ASCII, padded with spaces so that the numbers are aligned><block><later block>
//
// It is disposable. A file that is not exactly what this release would have written reads as absent.
import { utimesSync } from 'node:fs';
import { endianness } from 'node:os';
import { crc32 } from 'node:zlib';
import packageVersion from '#generated/version';
import { addedFormats } from '../../../transforms/formats/registry.js';
import { PIECE_BYTES } from '../../../transforms/limits.js';
import { hashText } from '../../../transforms/rules/hash.js';
import { writeAtomically, type FilePart } from '../../disk/atomic-write.js';
import { OpenFile } from '../../sources/file/open-file.js';

/** Raise it whenever the tables of the same bytes could come out differently. */
const INDEX_VERSION = 12;

const FIRST_LINE_BYTES = 128;
const SLAB_BYTES = 256 * 1024;

/** One such character would make the whole JSON a two-byte string, which is slower to decode and to parse. */
const BEYOND_ASCII = /[\x80-\uffff]/g;

export interface IndexFile {
  items: unknown[];
  /** Empty if it was left on the disk. */
  block: Uint32Array;
  /** These words of the block, read from the disk. */
  readBlock: (start: number, words: number) => Uint32Array;
  /** Nothing has written to the file since it was made. */
  isUntouched: boolean;
  /** A part of the later block. The caller checks it. */
  readLater: (start: number, bytes: number) => Buffer;
  close: () => void;
}

/** `read` is given the file, and closes it unless it throws. */
export function readIndexFile<Content>(
  path: string,
  loadsBlock: boolean,
  read: (file: IndexFile) => Content,
): Content | undefined {
  let file: OpenFile | undefined;
  try {
    const open = (file = new OpenFile(path));
    const { size, mtimeMs } = open.stat();
    const firstLine = open.read(0, FIRST_LINE_BYTES).toString('latin1');
    const [time = 0, jsonBytes = 0, blockBytes = 0] = firstLine.trimEnd().split(' ').slice(-4).map(Number);

    const readAt = (start: number, bytes: number): Buffer =>
      open.read(start, start + bytes, allocate(Math.min(bytes, size)));
    const blockStart = FIRST_LINE_BYTES + jsonBytes;
    const later = blockStart + blockBytes;
    const body = readAt(FIRST_LINE_BYTES, jsonBytes + (loadsBlock ? blockBytes : 0));
    const rest = loadsBlock ? [] : open.pieces(blockStart, later, allocate(PIECE_BYTES));
    if (firstLine !== firstLineOf(time, jsonBytes, chain([body], rest)))
      throw new Error('The index is damaged or outdated.');
    return read({
      items: JSON.parse(body.toString('latin1', 0, jsonBytes)) as unknown[],
      block: wordsOf(body.subarray(jsonBytes)),
      readBlock: (start, words) => wordsOf(readAt(blockStart + start * 4, words * 4)),
      isUntouched: mtimeMs === time * 1000,
      readLater: (start, bytes) => readAt(later + start, bytes),
      close: () => open.close(),
    });
  } catch {
    file?.close();
    return undefined;
  }
}

function wordsOf({ buffer, byteOffset, length }: Buffer): Uint32Array {
  return new Uint32Array(buffer, byteOffset, length / 4);
}

let slab = Buffer.alloc(0);

/** Aligned for any typed array. Most tables are small, and memory of its own for each takes longer than reading it. */
function allocate(bytes: number): Buffer {
  if (bytes > SLAB_BYTES / 4) return Buffer.allocUnsafeSlow(bytes);
  if (bytes > slab.length) slab = Buffer.allocUnsafeSlow(SLAB_BYTES);
  const taken = slab.subarray(0, bytes);
  slab = slab.subarray(Math.ceil(bytes / 8) * 8);
  return taken;
}

/** Each of the items is JSON, and there is at least one. The block is gone through twice, and has no empty part. */
export function writeIndexFile(
  path: string,
  items: string[],
  block: Iterable<Uint32Array>,
  later: Iterable<Uint8Array>,
): void {
  // An item at a time, since escaping the whole text takes many times its size in memory.
  const json = items.map((item, at) => Buffer.from((at > 0 ? ',' : '[') + inAscii(item), 'latin1'));
  const length = json.reduce((sum, part) => sum + part.length, 0);
  const jsonBytes = Math.ceil((length + 1) / 8) * 8;
  json.push(Buffer.from(']'.padEnd(jsonBytes - length)));
  // The file is dated a little back, to a time that any file system can store, so that a later write shows.
  const time = Math.floor(Date.now() / 2000) * 2 - 2;
  writeAtomically(
    path,
    chain<FilePart>([firstLineOf(time, jsonBytes, chain<Uint8Array | Uint32Array>(json, block))], json, block, later),
    { durable: false },
  );
  utimesSync(path, time, time);
}

export function* chain<Item>(...lists: Iterable<Item>[]): Generator<Item> {
  for (const list of lists) yield* list;
}

function inAscii(json: string): string {
  return json.replace(BEYOND_ASCII, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

function firstLineOf(time: number, jsonBytes: number, body: Iterable<Uint8Array | Uint32Array>): string {
  let [checksum, blockBytes] = [0, -jsonBytes];
  for (const part of body) {
    checksum = crc32(part, checksum);
    blockBytes += part.byteLength;
  }
  // A registered format changes what a transcript holds. Its name stands for its code.
  const formats = hashText(
    addedFormats()
      .map(({ name }) => name)
      .join(),
  );
  const fields = [
    'clawparse-index',
    INDEX_VERSION,
    packageVersion,
    endianness(),
    formats,
    time,
    jsonBytes,
    blockBytes,
    checksum,
  ];
  return `${fields.join(' ').padEnd(FIRST_LINE_BYTES - 1)}\n`;
}
