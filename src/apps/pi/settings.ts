// Pi's `sessionDir` setting, which moves its sessions. Nothing else is kept of its settings.
import { basename, dirname, isAbsolute, join } from 'node:path';
import { asObject, asText } from '../../../transforms/json-fields.js';
import { causeOf, isGone } from '../../disk/errors.js';
import { expandHome, isFolder, userHome } from '../../disk/paths.js';
import type { Catalog } from '../catalog.js';
import { readText } from '../side-files.js';

export const SETTINGS = 'settings.json';

/** How a home folder begins, on the machine that a copy came from. */
const HOME = /^(?:[A-Za-z]:)?[\\/](?:(?:home|Users)[\\/][^\\/]+|root)(?=[\\/])/;

/** The folders that the settings in this one name. `folder` is Pi's `agent/`, or a project's `.pi/`. */
export async function movedSessions(folder: string, catalog: Catalog): Promise<string[]> {
  const source = join(folder, SETTINGS);
  try {
    const setting = asText(asObject(JSON.parse((await readText(source)).trim() || '{}'))?.sessionDir);
    if (setting === undefined) return [];
    const candidates = [...new Set(pathsOf(setting, folder))];
    const found = candidates.filter(isFolder);
    if (found.length === 0) throw new Error(`sessionDir is "${setting}", and nothing is at ${candidates.join(' or ')}`);
    return isAbsolute(setting) || setting.startsWith('~') ? found.slice(0, 1) : found;
  } catch (error) {
    const message = `Cannot tell where it keeps the sessions: ${causeOf(error)}. Give their folder with --dir.`;
    if (!isGone(error)) catalog.problems.push({ code: 'unreadable', source, message });
    return [];
  }
}

/** The folder that holds `.pi` may be a copy of a home folder, so it is tried before the user's own. */
function pathsOf(setting: string, folder: string): string[] {
  const piFolder = basename(folder) === 'agent' ? dirname(folder) : folder;
  const holder = /^\.?pi$/.test(basename(piFolder)) ? dirname(piFolder) : userHome();
  const isOwn = holder === userHome() || piFolder === folder;
  const inHolder = expandHome(isOwn ? setting : setting.replace(HOME, '~').replaceAll('\\', '/'), holder, holder);
  // A relative path starts from wherever Pi was run.
  return [inHolder, expandHome(setting)];
}
