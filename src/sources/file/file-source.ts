// Reads the whole lines that a file has gained, and notices when it was rewritten instead.
import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { NEWLINE } from '../../../transforms/input/line-cutter.js';
import { encodingOf } from '../../../transforms/input/to-utf8.js';

/** How far a file was read, and enough of what was read to recognise it. */
export interface FilePosition {
  inode: number;
  /** Just after a newline. */
  offset: number;
  /** CRC-32 of the first and of the last 4 KiB before the offset. */
  head: number;
  tail: number;
}

export interface FileStep {
  /** Whole lines, to be taken before the next step. */
  chunks: Iterable<Buffer>;
  position: FilePosition;
  isFromStart: boolean;
}

const MARK_BYTES = 4096;
const STEP_BYTES = 256 * 1024;

/** A line with no newline yet is left for later. Nothing past `limit` is read. */
export function* readFileSteps(path: string, from: FilePosition | undefined, limit = Infinity): Generator<FileStep> {
  const file = new OpenFile(path);
  try {
    for (let position = from; ;) {
      const { ino: inode, size } = fstatSync(file.descriptor);
      const start = position?.offset ?? 0;
      const end = Math.min(size, limit);
      // The mark is read with the new bytes, so that a rewrite cannot slip in between the check and the read.
      const markStart = Math.max(0, start - MARK_BYTES);
      const bytes = file.read(markStart, Math.max(start, Math.min(end, start + STEP_BYTES)));
      const head = markStart === 0 ? bytes.subarray(0, MARK_BYTES) : file.read(0, MARK_BYTES);
      if (position && !isSameFile(position, inode, head, bytes.subarray(0, start - markStart))) {
        position = undefined;
        continue;
      }

      let stop = markStart + bytes.lastIndexOf(NEWLINE) + 1;
      const isLong = stop <= start;
      if (isLong) stop = file.lineEnd(markStart + bytes.length, end);
      if (stop === 0) return;
      const last = isLong
        ? file.read(stop - MARK_BYTES, stop)
        : bytes.subarray(0, stop - markStart).subarray(-MARK_BYTES);
      position = { inode, offset: stop, head: crc32(head.subarray(0, stop)), tail: crc32(last) };
      const chunks = isLong ? file.pieces(start, stop) : [bytes.subarray(start - markStart, stop - markStart)];
      yield { chunks, position, isFromStart: start === 0 };
      if (stop >= end) return;
    }
  } finally {
    closeSync(file.descriptor);
  }
}

/** A compressed or UTF-16 file has no offsets to carry on from. */
export function isPlainFile(path: string): boolean {
  const file = new OpenFile(path);
  try {
    return encodingOf(file.read(0, 4)) === undefined;
  } finally {
    closeSync(file.descriptor);
  }
}

function isSameFile(position: FilePosition, inode: number, head: Buffer, tail: Buffer): boolean {
  return (
    inode === position.inode &&
    crc32(head.subarray(0, position.offset)) === position.head &&
    crc32(tail) === position.tail
  );
}

class OpenFile {
  readonly descriptor: number;

  constructor(path: string) {
    this.descriptor = openWithoutWaiting(path);
  }

  /** Shorter only where the file ends. */
  read(start: number, end: number): Buffer {
    const bytes = Buffer.allocUnsafe(Math.max(0, end - start));
    let filled = 0;
    for (let got = -1; got !== 0 && filled < bytes.length; filled += got) {
      got = readSync(this.descriptor, bytes, filled, bytes.length - filled, start + filled);
    }
    return bytes.subarray(0, filled);
  }

  *pieces(start: number, end: number): Generator<Buffer> {
    for (let at = start; at < end; at += STEP_BYTES) yield this.read(at, Math.min(end, at + STEP_BYTES));
  }

  /** Just after the first newline in the range; 0 if it has none. */
  lineEnd(start: number, end: number): number {
    let at = start;
    for (const piece of this.pieces(start, end)) {
      if (piece.includes(NEWLINE)) return at + piece.indexOf(NEWLINE) + 1;
      at += piece.length;
    }
    return 0;
  }
}

/** A FIFO may have taken a file's place since it was listed, and opening that would block. */
export function openWithoutWaiting(path: string): number {
  return openSync(path, constants.O_RDONLY | (constants.O_NONBLOCK ?? 0));
}
