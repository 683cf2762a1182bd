// The one folder of an archive that a run writes to, under a lock.
import { randomBytes } from 'node:crypto';
import { rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { App } from '../apps/app.js';
import type { Memoize } from '../apps/catalog.js';
import { namesIn } from '../apps/log-folders.js';
import { writeAtomically } from '../disk/atomic-write.js';
import { waitForLock, type Lock } from '../disk/lock.js';
import { ARCHIVE_VERSION, type Header } from '../sources/archived/header.js';
import { isMachineFolder, MARKER, partPath } from '../sources/archived/layout.js';
import { readPart, writePart } from '../sources/archived/part.js';
import { folderNameOf } from '../store/archived/archives.js';
import { foldersIn, listCopies, type Copy } from '../store/archived/copies.js';
import { Cache } from '../store/index/cache.js';

const LOCK_WAIT = { pollMs: 100, timeoutMs: 600_000 };

/** It ends the run, where an error in reading ends only one transcript's copy. */
export class WriteError extends Error {}

export class MachineFolder {
  copies: Copy[] = [];
  hasText = true;
  bytesWritten = 0;
  /** One for all that a run adds. */
  readonly time = Date.now();
  readonly #path: string;
  readonly #lock: Lock;
  readonly #cache: Cache;
  readonly #keys = new Set<string>();

  private constructor(path: string, lock: Lock, cacheFolder: string | undefined) {
    this.#path = path;
    this.#lock = lock;
    this.#cache = new Cache(path, cacheFolder);
  }

  /** Waits for any other run to end. */
  static async open(path: string, text: boolean | undefined, cacheFolder: string | undefined): Promise<MachineFolder> {
    const folder = new MachineFolder(path, await lockFolder(path), cacheFolder);
    try {
      await folder.#load(text);
      return folder;
    } catch (error) {
      folder.close();
      throw error;
    }
  }

  /** A path that no other copy has had, also where two machines were given one name. */
  newCopy(app: App, id: string): string {
    const name = id.replace(/^\W|[^\w-]/g, '_').slice(0, 40);
    return join(this.#path, folderNameOf(app), `${name}-${randomBytes(6).toString('hex')}`);
  }

  /** Whether every part is there and sound. Each is read again only if its file has changed. */
  async isWhole({ path, source }: Copy): Promise<boolean> {
    for (let number = 1; number <= source.parts; number++) {
      const file = partPath(path, number);
      if (!(await this.#checked(file, () => readPart(file, true).damage === undefined))) return false;
    }
    return true;
  }

  async write(copy: string, number: number, header: Header, bytes: Buffer): Promise<void> {
    const file = partPath(copy, number);
    try {
      this.bytesWritten += await writePart(file, header, bytes);
    } catch (cause) {
      throw new WriteError('A part could not be written.', { cause });
    }
    await this.#checked(file, () => true);
  }

  close(): void {
    this.#cache.keepOnly(this.#keys);
    this.#cache.save();
    this.#lock.release();
  }

  async #load(text: boolean | undefined): Promise<void> {
    for (const folder of foldersIn(this.#path)) {
      // A run that was killed leaves its draft.
      for (const name of namesIn(folder)) if (/\.jsonl\.gz\.\d+-\w*\.tmp$/.test(name)) rmSync(join(folder, name));
      this.copies = this.copies.concat((await listCopies(folder, this.memoize)).copies);
    }
    if (text === false && this.copies.some(({ header }) => !header.hasNoText))
      throw new RangeError(`${this.#path} holds text already. Keep an archive with no text in another folder.`);
    // Otherwise one run without the flag would put prompts in a shared folder.
    this.hasText = text !== false && !this.copies.some(({ header }) => header.hasNoText);
    if (!isMachineFolder(this.#path))
      writeAtomically(join(this.#path, MARKER), [`${JSON.stringify({ clawparseArchive: ARCHIVE_VERSION })}\n`]);
  }

  readonly memoize: Memoize = (key, stamp, compute) => {
    this.#keys.add(key);
    return this.#cache.memoize(key, stamp, compute);
  };

  #checked(file: string, check: () => boolean): Promise<boolean> {
    const stats = statSync(file, { throwIfNoEntry: false });
    return this.memoize(`${file} whole`, stats && `${stats.size} ${stats.mtimeMs}`, check);
  }
}

async function lockFolder(path: string): Promise<Lock> {
  const lock = await waitForLock(join(path, '.run'), LOCK_WAIT);
  if (lock) return lock;
  throw new Error('another run is still writing to it. If none is, delete its .run.lock');
}
