import { closeSync, constants, fstatSync, openSync, readSync, type Stats } from 'node:fs';
import { PIECE_BYTES } from '../../../transforms/limits.js';

export class OpenFile {
  readonly #descriptor: number;

  constructor(path: string) {
    // A FIFO may have taken the file's place since it was looked at, and opening that would block.
    this.#descriptor = openSync(path, constants.O_RDONLY | (constants.O_NONBLOCK ?? 0));
  }

  stat(): Stats {
    return fstatSync(this.#descriptor);
  }

  /** Shorter only where the file ends. */
  read(start: number, end: number, into: Buffer = Buffer.allocUnsafe(Math.max(0, end - start))): Buffer {
    let filled = 0;
    for (let got = -1; got !== 0 && filled < end - start; filled += got) {
      got = readSync(this.#descriptor, into, filled, end - start - filled, start + filled);
    }
    return into.subarray(0, filled);
  }

  *pieces(start: number, end: number, into?: Buffer, bytes = PIECE_BYTES): Generator<Buffer> {
    for (let at = start; at < end; at += bytes) yield this.read(at, Math.min(end, at + bytes), into);
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}
