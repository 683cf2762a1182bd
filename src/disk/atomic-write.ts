import { closeSync, fsyncSync, mkdirSync, openSync, renameSync, rmSync, writevSync } from 'node:fs';
import { dirname } from 'node:path';

/**
 * Replaces a file all at once, readable by its owner only. `durable: false` skips the wait for the disk, for a file
 * that is checked when read and can be rebuilt.
 */
export function writeAtomically(path: string, parts: (string | Uint8Array)[], { durable = true } = {}): void {
  const draft = draftFor(path);
  try {
    const descriptor = openSync(draft, 'wx', 0o600);
    try {
      writeWhole(
        descriptor,
        parts.map((part) => (typeof part === 'string' ? Buffer.from(part) : part)),
      );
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

/** Node carries on after a partial write, so it stops short only on an error, which it then does not report. */
function writeWhole(descriptor: number, parts: Uint8Array[]): void {
  const length = parts.reduce((sum, part) => sum + part.length, 0);
  if (writevSync(descriptor, parts) < length) throw new Error('the write was cut short. Is the disk full?');
}
