// Makes a file's cursors, and checks that the file still holds what they were made from.
import { crc32 } from 'node:zlib';
import { hashOfBlocks } from '../../../transforms/fields/measure.js';
import { defined } from '../../../transforms/json-fields.js';
import { OpenFile } from './open-file.js';

export const MARK_BYTES = 4096;

export interface FileCursor {
  inode: number;
  /** Just after a newline. */
  offset: number;
  /** CRC-32 of the first and of the last 4 KiB before the offset. */
  head: number;
  tail: number;
  /** Of every whole block of 4 KiB before the offset. */
  checksum?: number | undefined;
}

/** Undefined for the cursor of any other source. */
export function fileCursorIn(cursor: object | undefined): FileCursor | undefined {
  const { file } = (cursor ?? {}) as { file?: FileCursor };
  return file?.inode === undefined ? undefined : file;
}

export class FileTracker {
  cursor: FileCursor | undefined;
  readonly #file: OpenFile;
  readonly #inode: number;
  readonly #keepsChecksum: boolean;

  /** With `checksAll`, all that was read is checked, and not only its ends. */
  constructor(file: OpenFile, from: FileCursor | undefined, checksAll: boolean, buffer: Buffer | undefined) {
    this.#file = file;
    this.#inode = file.stat().ino;
    this.#keepsChecksum = checksAll || from?.checksum !== undefined;
    if (from?.inode !== this.#inode) return;
    let checksum = 0;
    if (checksAll)
      for (const piece of file.pieces(0, from.offset, buffer)) checksum = hashOfBlocks(checksum, piece, MARK_BYTES);
    if (!checksAll || checksum === from.checksum) this.cursor = from;
  }

  reset(): void {
    this.cursor = undefined;
  }

  /** `mark` is the bytes before the cursor, read with those after it so that no rewrite can slip in between. */
  stands(mark: Buffer): boolean {
    const { cursor } = this;
    if (!cursor) return true;
    return (
      crc32(mark) === cursor.tail && crc32(this.#file.read(0, Math.min(cursor.offset, MARK_BYTES))) === cursor.head
    );
  }

  /** `bytes` are the mark, and then the `length` bytes to move over. */
  advance(bytes: Buffer, length: number): FileCursor {
    const offset = (this.cursor?.offset ?? 0) + length;
    const head = bytes.length === offset ? crc32(bytes.subarray(0, MARK_BYTES)) : this.cursor!.head;
    // The mark has the start of the block that the cursor was in.
    const blocks = bytes.subarray(bytes.length - length - ((offset - length) % MARK_BYTES));
    const checksum = this.#keepsChecksum ? hashOfBlocks(this.cursor?.checksum ?? 0, blocks, MARK_BYTES) : undefined;
    const tail = crc32(bytes.subarray(-MARK_BYTES));
    return (this.cursor = defined({ inode: this.#inode, offset, head, tail, checksum }));
  }
}
