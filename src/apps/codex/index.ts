// Codex keeps a rollout for each thread, in a folder for each day. Only those and its index of names are opened.
import { statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { asObject, asText, tryParse } from '../../../transforms/json-fields.js';
import { isFolder, stemOfFile, userHome } from '../../disk/paths.js';
import type { App } from '../app.js';
import type { Catalog } from '../catalog.js';
import { plainName } from '../compressed.js';
import { foldersNamedBy, namesIn, walkLogs } from '../log-folders.js';
import { readText } from '../side-files.js';

const SESSIONS = 'sessions';
const ARCHIVE = 'archived_sessions';
const NAMES = 'session_index.jsonl';

/** Undoing a turn starts another file for the same thread, with a second id in its name. */
const ROLLOUT = /^rollout-(?:\d{4}-\d\d-\d\d(?:T\d\d-\d\d-\d\d)?-)?(.+?)(_[\da-f-]{36})?\.jsonl$/;
const DATE_PART = /^\d\d(?:\d\d)?$/;

export const codexApp: App = {
  id: 'codex',
  name: 'Codex',
  icon: '🌀',
  remedies: { context: 'Run /compact after a large output, and /new between tasks.' },
  folders: () => foldersNamedBy('CODEX_HOME') ?? [join(userHome(), '.codex')],
  resume: ({ id, cwd, info }) => (info?.isArchived ? undefined : { args: ['codex', 'resume', id], cwd }),
  variable: 'CODEX_HOME',
  recognizes: (path) =>
    basename(path) === '.codex' ||
    ROLLOUT.test(plainName(basename(path))) ||
    [path, join(path, SESSIONS), join(path, ARCHIVE)].some((folder) => holdsRollouts(folder)),
  async list(root, catalog: Catalog) {
    const isFile = !statSync(root).isDirectory();
    const isHome = basename(root) === '.codex' || [SESSIONS, ARCHIVE].some((name) => isFolder(join(root, name)));
    if (isFile) catalog.watch(dirname(root));
    if (isHome) catalog.readFolder(root);
    const folders = isHome ? [join(root, SESSIONS), join(root, ARCHIVE)] : [root];
    const home = isHome ? root : /^(.*)[\\/](?:archived_)?sessions(?:[\\/]|$)/.exec(root)?.[1];
    const titles = new Map(home === undefined ? [] : await catalog.readIndex(join(home, NAMES), readNames));
    function add(path: string): void {
      const [, id = stemOfFile(basename(path)), laterFile] = ROLLOUT.exec(plainName(basename(path))) ?? [];
      const info = { title: titles.get(id), isArchived: basename(dirname(path)) === ARCHIVE };
      catalog.addFile(path, { id, info, continues: laterFile !== undefined });
    }
    if (isFile) return add(root);
    for (const folder of folders) for (const path of walkLogs(folder, catalog, (name) => ROLLOUT.test(name))) add(path);
  },
  hasUniqueIds: true,
  idOf: (name) => ROLLOUT.exec(name)?.[1],
  watches: (name) => ROLLOUT.test(name) || name === NAMES || !name.includes('.'),
};

/** Whether it has rollouts, or folders by date that lead to some. */
function holdsRollouts(folder: string, depth = 0): boolean {
  const names = namesIn(folder);
  if (names.some((name) => ROLLOUT.test(plainName(name)))) return true;
  return depth < 3 && names.some((name) => DATE_PART.test(name) && holdsRollouts(join(folder, name), depth + 1));
}

/** Pairs of thread and name. The last for a thread stands. */
async function readNames(path: string): Promise<[string, string][]> {
  return (await readText(path)).split('\n').flatMap((line) => {
    const { id, thread_name: name } = asObject(tryParse(line.trim())) ?? {};
    return typeof id === 'string' && asText(name) ? [[id, name as string] as [string, string]] : [];
  });
}

/** A thread's id begins with its time, in all but the first releases. */
export function startOfThread(id: string): number {
  return Number.parseInt(id.replace('-', '').slice(0, 12), 16);
}
