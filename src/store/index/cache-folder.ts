// The cache folder holds one index for each folder that was read, and a note of which folder that is.
import { existsSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { hashText } from '../../../transforms/rules/hash.js';
import { writeAtomically } from '../../disk/atomic-write.js';

const OWN_FILE = /^index-[0-9a-f]+\.(?:(root)|(?:bin|recent|root|[\w-]+\.extract)\..*\.tmp)$/;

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

export function indexPaths(cacheFolder: string, root: string): { main: string; recent: string; note: string } {
  const stem = join(cacheFolder, `index-${hashText(root).toString(16)}`);
  return { main: `${stem}.bin`, recent: `${stem}.recent`, note: `${stem}.root` };
}

/** Notes which folder an index is of, and removes the indexes of folders that are gone. */
export function tidyCacheFolder(cacheFolder: string, root: string): void {
  const { note } = indexPaths(cacheFolder, root);
  if (!existsSync(note)) writeAtomically(note, [root], { durable: false });
  for (const name of readdirSync(cacheFolder)) {
    const [isOwn, isNote] = OWN_FILE.exec(name) ?? [];
    const path = join(cacheFolder, name);
    if (OUTDATED_FILE.test(name)) rmSync(path, { force: true });
    if (!isOwn) continue;
    if (isNote) removeIfGone(cacheFolder, readFileSync(path, 'utf8'));
    else if (Date.now() - statSync(path).mtimeMs > STALE_DRAFT_MS) rmSync(path, { force: true });
  }
}

function removeIfGone(cacheFolder: string, root: string): void {
  if (existsSync(root)) return;
  for (const path of Object.values(indexPaths(cacheFolder, root))) rmSync(path, { force: true });
}
