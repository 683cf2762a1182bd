// The cache folder holds one index for each folder that was read, a note of which folder that is, and a ledger of
// what was deleted there.
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { hashText } from '../../../transforms/rules/hash.js';
import { writeAtomically } from '../../disk/atomic-write.js';
import { isAbsent } from '../../disk/paths.js';

const NOTE_FILE = /^(index-[0-9a-f]+)\.root$/;
const DRAFT_FILE = /^index-[0-9a-f]+\.(?:bin|recent|root|deleted|[\w-]+\.extract)\..*\.tmp$/;

/** Earlier releases kept one of these for each report. */
const OUTDATED_FILE = /^index-[0-9a-f]+\.[\w-]+\.extract$/;
/** No write takes this long, so a draft this old was left by a killed process. */
const STALE_DRAFT_MS = 10 * 60_000;

export function defaultCacheFolder(env = process.env): string {
  if (env.CLAWPARSE_CACHE_DIR) return env.CLAWPARSE_CACHE_DIR;
  if (process.platform === 'win32')
    return join(env.LOCALAPPDATA ?? join(homedir(), 'AppData', 'Local'), 'clawparse', 'Cache');
  if (process.platform === 'darwin') return join(homedir(), 'Library', 'Caches', 'clawparse');
  return join(
    env.XDG_CACHE_HOME && isAbsolute(env.XDG_CACHE_HOME) ? env.XDG_CACHE_HOME : join(homedir(), '.cache'),
    'clawparse',
  );
}

export function indexPaths(cacheFolder: string, root: string): Record<'main' | 'recent' | 'note' | 'deleted', string> {
  const stem = join(cacheFolder, `index-${hashText(root).toString(16)}`);
  return { main: `${stem}.bin`, recent: `${stem}.recent`, note: `${stem}.root`, deleted: `${stem}.deleted` };
}

export function noteRoot(cacheFolder: string, root: string): void {
  const { note } = indexPaths(cacheFolder, root);
  if (!existsSync(note)) writeAtomically(note, [root], { durable: false });
}

/** Removes what earlier releases and killed processes left. */
export function tidyCacheFolder(cacheFolder: string): void {
  for (const name of readdirSync(cacheFolder)) {
    const path = join(cacheFolder, name);
    const isStale = DRAFT_FILE.test(name) && Date.now() - statSync(path).mtimeMs > STALE_DRAFT_MS;
    if (isStale || OUTDATED_FILE.test(name)) rmSync(path, { force: true });
  }
}

export interface CacheContents {
  /** The folders that are gone, and still have an index. */
  goneRoots: string[];
  /** Those that have a ledger. */
  ledgerRoots: string[];
}

export function contentsOf(cacheFolder: string): CacheContents {
  const contents: CacheContents = { goneRoots: [], ledgerRoots: [] };
  const names = new Set(attempt(() => readdirSync(cacheFolder)));
  for (const name of names) {
    const stem = NOTE_FILE.exec(name)?.[1];
    const root = stem && attempt(() => readFileSync(join(cacheFolder, name), 'utf8'));
    if (!root) continue;
    const hasLedger = names.has(`${stem}.deleted`);
    if (hasLedger) contents.ledgerRoots.push(root);
    if ((!hasLedger || names.has(`${stem}.bin`)) && isAbsent(root)) contents.goneRoots.push(root);
  }
  return contents;
}

/** A ledger stays, with the note that says whose it is. */
export function removeIndex(cacheFolder: string, root: string): void {
  const { main, recent, note, deleted } = indexPaths(cacheFolder, root);
  for (const path of existsSync(deleted) ? [main, recent] : [main, recent, note])
    attempt(() => rmSync(path, { force: true }));
}

/** A cache that is absent, read-only or being tidied by another run stops no report. */
function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
