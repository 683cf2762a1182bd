// The folders that OpenClaw gives Codex as its home, inside an agent's own or the state folder.
import { basename, dirname, join } from 'node:path';
import { isFolder } from '../../disk/paths.js';
import { namesIn } from '../log-folders.js';

/** Earlier releases kept one for each auth profile under these. */
const BY_PROFILE = ['cli-auth', 'harness-auth'];

interface CodexHome {
  /** Absent for the one that all the agents share, when they run Codex through ACP. */
  agent?: string;
  path: string;
}

/** Of the folders that OpenClaw's listing read. */
export function codexHomesIn(folders: string[]): CodexHome[] {
  return folders
    .flatMap(homesAt)
    .filter(({ path }) => ['sessions', 'archived_sessions'].some((name) => isFolder(join(path, name))));
}

/** Where their rollouts go, whether or not any of these folders exists yet. */
export function codexSessionFolders(folders: string[]): string[] {
  const withAgents = folders.map((path) => (basename(path) === 'sessions' ? join(dirname(path), 'agent') : path));
  return [...new Set(withAgents)].flatMap(homesAt).map(({ path }) => join(path, 'sessions'));
}

function homesAt(folder: string): CodexHome[] {
  if (basename(folder) === 'agents') return [{ path: join(dirname(folder), 'acpx', 'codex-home') }];
  if (basename(folder) !== 'agent') return [];
  const profiles = BY_PROFILE.map((name) => join(folder, name, 'codex'));
  const homes = [
    join(folder, 'codex-home'),
    ...profiles.flatMap((path) => namesIn(path).map((name) => join(path, name))),
  ];
  return homes.map((path) => ({ agent: basename(dirname(folder)), path }));
}
