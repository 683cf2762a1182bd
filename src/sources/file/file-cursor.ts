// Makes a file's cursors, and checks that the file still holds what they were made from.
import { crc32 } from 'node:zlib';
import { defined } from '../../../transforms/json-fields.js';
import type { Hash, Hasher } from '../../disk/hasher.js';
import type { FileCursor } from '../source.js';
import { OpenFile } from './open-file.js';

export const MARK_BYTES = 4096;

export class FileTracker {
  cursor: FileCursor | undefined;
  readonly #file: OpenFile;
  readonly #inode: number;
  readonly #hasher: Hasher | undefined;
  #hash: Hash | undefined;

  /** With a hasher, all that was read is checked, and not only its ends. */
  constructor(file: OpenFile, from: FileCursor | undefined, hasher: Hasher | undefined, buffer: Buffer | undefined) {
    this.#file = file;
    this.#inode = file.stat().ino;
    this.#hasher = hasher;
    this.reset();
    if (from?.inode !== this.#inode) return;
    if (this.#hash) for (const piece of file.pieces(0, from.offset, buffer)) this.#hash.update(piece);
    if (!this.#hash || this.#hash.digest() === from.hash) this.cursor = from;
    else this.reset();
  }

  reset(): void {
    this.cursor = undefined;
    this.#hash = this.#hasher?.create();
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
    this.#hash?.update(bytes.subarray(-length));
    const tail = crc32(bytes.subarray(-MARK_BYTES));
    return (this.cursor = defined({ inode: this.#inode, offset, head, tail, hash: this.#hash?.digest() }));
  }
}
