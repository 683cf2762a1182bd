// Copies what is new in the apps' folders into this machine's folder of an archive.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Location } from '../apps/roots.js';
import { causeOf } from '../disk/errors.js';
import { keepMachineName, thisMachine } from '../disk/machine-name.js';
import { expandHome } from '../disk/paths.js';
import type { OnProgress } from '../scan/scan-all.js';
import { defaultArchive } from '../sources/archived/layout.js';
import { cannotRead, type Problem } from '../sources/problems.js';
import { sourceName } from '../sources/source.js';
import { DatabasePool } from '../sources/sqlite/database-pool.js';
import { defaultCacheFolder } from '../store/index/cache-folder.js';
import { Store, type StoreOptions } from '../store/store.js';
import { MachineFolder, WriteError } from './machine-folder.js';
import { originalsOf, type Original } from './originals.js';
import { matchCopies, updateCopy } from './update-copy.js';

export interface ArchiveOptions extends Omit<Location, 'app'>, Pick<StoreOptions, 'cacheDir'> {
  /** By default every app. */
  app?: Location['app'];
  /** The archive's folder. By default the one in the user's data folder, which every report reads. */
  to?: string | undefined;
  /** By default the name that this machine has in that one, or else its host name. */
  machine?: string | undefined;
  /** `false` keeps only what the figures need. A machine's folder that has no text stays so. */
  text?: boolean | undefined;
  /** Called as transcripts are copied, with bytes done and in all. */
  onProgress?: OnProgress | undefined;
}

export interface ArchiveResult {
  /** This machine's folder in the archive. */
  folder: string;
  machine: string;
  hasText: boolean;
  /** How many the apps have now, and how many of those were new to the archive or had changed. */
  transcripts: number;
  changed: number;
  /** Compressed. */
  bytesWritten: number;
  /** What could not be read, and so is not in the archive. */
  problems: Problem[];
  /** The folders that were looked in. */
  searched: string[];
}

/** It must be a folder's name on any system. */
const MACHINE_NAME = /^[\p{L}\p{N}_](?:[\p{L}\p{M}\p{N}_.@+'’ -]{0,78}[\p{L}\p{M}\p{N}_])?$/u;

export async function archive(options: ArchiveOptions = {}): Promise<ArchiveResult> {
  const { app = 'all', dirs, profile, cacheDir = defaultCacheFolder(), machine = thisMachine() } = options;
  if (!MACHINE_NAME.test(machine))
    throw new RangeError(
      `"${machine}" cannot name a machine. Use letters and digits, with any dots or dashes between.`,
    );
  const to = options.to === undefined ? defaultArchive() : expandHome(options.to);
  const folder = join(to, machine);
  const summary = { folder, machine, hasText: options.text ?? true, transcripts: 0, changed: 0, bytesWritten: 0 };

  const read = await new Store({ app, dirs, profile, cacheDir, archiveDir: false }).readInFull();
  const originals = originalsOf(read, Boolean(dirs?.length));
  const problems = read.snapshot.problems.filter(({ code }) => code === 'unreadable' || code === 'bad-index');
  const result: ArchiveResult = { ...summary, problems, searched: read.snapshot.searched };
  result.transcripts = originals.filter(({ source }) => source).length;
  const [named] = read.snapshot.archives ?? [];
  if (originals.length === 0 && named !== undefined)
    throw new RangeError(`${named} is in an archive already. To add it to another, copy that folder there.`);
  if (originals.length === 0 && !existsSync(folder)) return result;

  try {
    const target = await MachineFolder.open(folder, options.text, cacheDir || undefined);
    try {
      if (to === defaultArchive()) keepMachineName(machine);
      await copyAll(originals, target, result, options.onProgress);
      return { ...result, hasText: target.hasText, bytesWritten: target.bytesWritten };
    } finally {
      target.close();
    }
  } catch (error) {
    if (error instanceof RangeError) throw error;
    const cause = error instanceof WriteError ? error.cause : error;
    throw new Error(`Cannot write the archive in ${folder}: ${causeOf(cause)}. What it held is still there.`, {
      cause,
    });
  }
}

/** One transcript that cannot be read does not keep the others out. */
async function copyAll(
  originals: Original[],
  target: MachineFolder,
  result: ArchiveResult,
  onProgress: OnProgress | undefined,
): Promise<void> {
  const total = originals.reduce((sum, { size }) => sum + size, 0);
  let done = 0;
  const databases = new DatabasePool();
  try {
    for (const [original, copies] of matchCopies(originals, target.copies)) {
      try {
        const hasChanged = await updateCopy(original, copies, target, databases);
        if (hasChanged && original.source) result.changed++;
      } catch (error) {
        if (error instanceof WriteError) throw error;
        result.problems.push(cannotRead(sourceName(original.facts.origin), error));
      }
      onProgress?.((done += original.size), total);
    }
  } finally {
    databases.close();
  }
}
