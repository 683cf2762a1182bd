import { closeSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, writevSync } from 'node:fs';
import { dirname } from 'node:path';

export type FilePart = string | NodeJS.ArrayBufferView;

/** Parts are gathered up to this size, so that those that are made on demand need not all be held. */
const BATCH_BYTES = 2 ** 22;

/**
 * Replaces a file all at once, readable by its owner only. `durable: false` skips the wait for the disk, for a file
 * that is checked when read and can be rebuilt.
 */
export function writeAtomically(path: string, parts: Iterable<FilePart>, { durable = true } = {}): void {
  const draft = draftFor(path);
  try {
    const descriptor = openSync(draft, 'wx', 0o600);
    try {
      writeParts(descriptor, parts);
      if (durable) fsyncSync(descriptor);
    } finally {
      closeSync(descriptor);
    }
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** A name beside the file that no other writer has. Makes the folder. */
export function draftFor(path: string): string {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  return `${path}.${process.pid}-${Math.random().toString(36).slice(2)}.tmp`;
}

function writeParts(descriptor: number, parts: Iterable<FilePart>): void {
  const batch: NodeJS.ArrayBufferView[] = [];
  let length = 0;
  for (const part of parts) {
    const bytes = typeof part === 'string' ? Buffer.from(part) : part;
    batch.push(bytes);
    if ((length += bytes.byteLength) >= BATCH_BYTES) {
      writeWhole(descriptor, batch.splice(0), length);
      length = 0;
    }
  }
  writeWhole(descriptor, batch, length);
}

/** Node carries on after a partial write, so it stops short only on an error, which it then does not report. */
function writeWhole(descriptor: number, parts: NodeJS.ArrayBufferView[], length: number): void {
  if (writevSync(descriptor, parts) < length) throw new Error('the write was cut short, so the disk may be full');
}
