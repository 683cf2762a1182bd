// A session belongs to a project when its cwd is that folder or below it.
import { realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, posix } from 'node:path';
import { expandHome } from '../disk/paths.js';

/** Transcripts travel, so Windows paths are understood on every platform. */
const WINDOWS_PATH = /^(?:[a-z]:(?:[\\/]|$)|\\\\)/i;

export function projectMatcher(projectRoot: string): (cwd: string | undefined) => boolean {
  const roots = formsOf(WINDOWS_PATH.test(projectRoot) ? projectRoot : expandHome(projectRoot));
  const answers = new Map<string, boolean>();
  return (cwd) => {
    if (cwd === undefined) return false;
    if (!answers.has(cwd))
      answers.set(
        cwd,
        formsOf(cwd).some((form) => roots.some((root) => form.startsWith(root))),
      );
    return answers.get(cwd)!;
  };
}

/** As written and with links resolved, each ending in a slash so that `/p/app2` is not in `/p/app`. */
function formsOf(path: string): string[] {
  // Resolving a network path from a transcript would contact its host.
  const isLocal = isAbsolute(path) && !/^[\\/]{2}/.test(path);
  return (isLocal ? [path, resolveLinks(path)] : [path]).map((form) => {
    const plain = WINDOWS_PATH.test(form)
      ? form
          .replace(/^\\\\\?\\/, '')
          .replaceAll('\\', '/')
          .toLowerCase()
      : form;
    return posix.normalize(`${plain.normalize('NFC')}/`);
  });
}

/** A folder that is gone still lies under its nearest ancestor that is not. */
function resolveLinks(path: string): string {
  let missing = '';
  for (let at = path; dirname(at) !== at && missing.length < 4096; at = dirname(at)) {
    try {
      return join(realpathSync.native(at), missing);
    } catch {
      missing = join(basename(at), missing);
    }
  }
  return path;
}
