// Claude Code keeps a folder for each project, with a log for each session. Nothing else in its folder is opened.
import { statSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { isFolder, stemOfFile, userHome } from '../../disk/paths.js';
import type { App } from '../app.js';
import type { Catalog } from '../catalog.js';
import { plainName } from '../compressed.js';
import { foldersNamedBy, namesIn, walkLogs } from '../log-folders.js';
import { mergeCopiedReplies } from './copied-replies.js';
import { COWORK, coworkFolders, holdsTasks, taskHomes } from './cowork.js';
import { statusLine } from './status-line.js';

const PROJECTS = 'projects';
const SUBAGENT = /^agent-(.+)\.jsonl$/;
/** How Claude Code renames a log that it sets aside. */
const SET_ASIDE = /\.orphaned-[^.]*(?=\.jsonl)|(?<=\.jsonl)\.(?:superseded|orphaned)-.*$/;
/** In `SESSION/subagents/model-calls/`. It has the usage of the session's compactions. */
const MODEL_CALLS = 'calls.jsonl.record';
/** A project's folder is named after its path, which begins at a root or a drive. */
const PROJECT_NAME = /^(?:-[^-]|-$|[A-Za-z]--)/;
/** Longer names are cut, and end in a hash. */
const MAX_PROJECT_NAME = 200;

export const claudeCodeApp: App = {
  id: 'claude-code',
  name: 'Claude Code',
  icon: '✴️',
  remedies: {
    loop: 'Press Esc and say what to try instead; give scripts --max-turns.',
    cache: 'Keep MCP servers and settings the same during a session.',
    context: 'Run /compact after a large output, and /clear between tasks.',
  },
  folders() {
    const config = process.env.XDG_CONFIG_HOME?.trim() || join(userHome(), '.config');
    const own = foldersNamedBy('CLAUDE_CONFIG_DIR') ?? [
      join(userHome(), '.claude'),
      join(config, 'claude'),
      join(userHome(), '.config', 'claude'),
    ];
    return [...own, ...coworkFolders()];
  },
  recognizes: (path) =>
    basename(path) === '.claude' ||
    holdsTasks(path) ||
    holdsProjects(join(path, PROJECTS)) ||
    (basename(path) === PROJECTS && holdsProjects(path)) ||
    path.split(sep).some((name, at, names) => names[at - 1] === PROJECTS && PROJECT_NAME.test(name)),
  list(root, catalog: Catalog) {
    if (!statSync(root).isDirectory()) {
      catalog.watch(dirname(root));
      return addLog(root, catalog);
    }
    for (const folder of holdsTasks(root) ? taskHomes(root, catalog) : [root]) listFolder(folder, catalog);
  },
  // It looks for a session among those of the folder that it runs in. Cowork's have a home of their own.
  resume: ({ id, path, cwd }) =>
    path.endsWith('.jsonl') && !path.split(sep).includes(COWORK)
      ? { args: ['claude', '--resume', id], cwd }
      : undefined,
  variable: 'CLAUDE_CONFIG_DIR',
  hasUniqueIds: true,
  mergeCopies: mergeCopiedReplies,
  statusLine,
  watches: (name) => isLog(name) || !name.includes('.'),
};

/** Whether this log is in the folder that Claude Code keeps for one of these working folders. */
export function projectFilter(cwds: Iterable<string>): (path: string) => boolean {
  const names = new Set([...cwds].map((cwd) => cwd.replace(/[^A-Za-z\d]/g, '-').slice(0, MAX_PROJECT_NAME)));
  return (path) => path.split(sep).some((name) => names.has(name.slice(0, MAX_PROJECT_NAME)));
}

function listFolder(root: string, catalog: Catalog): void {
  const isHome = basename(root) === '.claude' || isFolder(join(root, PROJECTS));
  if (isHome) catalog.readFolder(root);
  for (const path of walkLogs(isHome ? join(root, PROJECTS) : root, catalog, isLog, holdsNoLogs)) addLog(path, catalog);
}

function holdsProjects(path: string): boolean {
  return namesIn(path).some((name) => PROJECT_NAME.test(name));
}

/** The others are lists of prompts and of a workflow's steps. */
function isLog(name: string): boolean {
  const live = liveName(name);
  return live === MODEL_CALLS || (/^[^.].*\.jsonl$/.test(live) && live !== 'history.jsonl' && live !== 'journal.jsonl');
}

function liveName(name: string): string {
  return name.replace(SET_ASIDE, '');
}

function holdsNoLogs(folderName: string): boolean {
  return folderName === 'tool-results' || folderName === 'memory';
}

function addLog(path: string, catalog: Catalog): void {
  const stored = plainName(basename(path));
  const name = liveName(stored);
  const role = name === stored ? 'live' : 'copy';
  const agentId = SUBAGENT.exec(name)?.[1];
  const { transcripts } = catalog;
  const first = transcripts.length;
  if (name === MODEL_CALLS) catalog.addFile(path, { id: path.split(sep).at(-4) ?? name, continues: true });
  else if (agentId !== undefined) catalog.addFile(path, { id: agentId, role, info: { kind: 'subagent' } });
  else catalog.addFile(path, { id: stemOfFile(name), role });
  // Resuming a session leaves an empty log behind in older releases.
  if (transcripts[first]?.size === 0) transcripts.splice(first, 1);
}
