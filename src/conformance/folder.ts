import { readdirSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { crc32 } from 'node:zlib';
import { DAY_MS } from '../../transforms/rules/time.js';

/** A file that changed more recently than this has no stamp. */
const SETTLE_MS = 30;

/** Makes every file look long finished, so that a tail holds nothing back. */
export async function age(folder: string): Promise<void> {
  const time = new Date(Date.now() - DAY_MS);
  for (const file of filesIn(folder)) utimesSync(file, time, time);
  await setTimeout(SETTLE_MS);
}

/** A checksum of each file. SQLite's readers may make a log and its index. */
export function contentsOf(folder: string): Record<string, number> {
  const files = filesIn(folder).filter((file) => !/-(?:wal|shm)$/.test(file));
  return Object.fromEntries(files.map((file) => [file, crc32(readFileSync(file))]));
}

function filesIn(folder: string): string[] {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries.filter((entry) => entry.isFile()).map(({ parentPath, name }) => join(parentPath, name));
}
