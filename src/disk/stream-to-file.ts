import { createWriteStream, realpathSync, renameSync, rmSync, statSync } from 'node:fs';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { draftFor } from './atomic-write.js';

export type Chunk = string | Uint8Array;

/** As `writeAtomically`, for a file that a user names and that is too large to hold. */
export async function streamToFile(path: string, chunks: Iterable<Chunk>, signal?: AbortSignal): Promise<void> {
  const source = Readable.from(chunks, { objectMode: false });
  const existing = statSync(path, { throwIfNoEntry: false });
  // A device or a named pipe must not be replaced, nor must a link to the file.
  if (existing && !existing.isFile()) return pipeline(source, createWriteStream(path), { signal });
  const target = existing ? realpathSync(path) : path;
  const draft = draftFor(target);
  try {
    await pipeline(source, createWriteStream(draft, { flags: 'wx', mode: 0o600, flush: true }), { signal });
    renameSync(draft, target);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}
