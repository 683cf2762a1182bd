// The folders that OpenClaw gives Codex as its home, inside an agent's own.
import { basename, dirname, join } from 'node:path';
import { isFolder } from '../../disk/paths.js';
import { namesIn } from '../log-folders.js';

/** Earlier releases kept one for each auth profile under these. */
const BY_PROFILE = ['cli-auth', 'harness-auth'];

/** Of the folders that OpenClaw's listing read. */
export function codexHomesIn(folders: string[]): { agent: string; path: string }[] {
  return folders
    .filter((folder) => basename(folder) === 'agent')
    .flatMap((folder) => {
      const profiles = BY_PROFILE.map((name) => join(folder, name, 'codex'));
      const homes = [
        join(folder, 'codex-home'),
        ...profiles.flatMap((path) => namesIn(path).map((name) => join(path, name))),
      ];
      return homes
        .filter((path) => isFolder(join(path, 'sessions')))
        .map((path) => ({ agent: basename(dirname(folder)), path }));
    });
}
