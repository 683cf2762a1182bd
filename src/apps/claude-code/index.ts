// Claude Code keeps a folder for each project, with a log for each session. Nothing else in its folder is opened.
import { statSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { expandHome, isFolder, stemOfFile, userHome } from '../../disk/paths.js';
import type { App } from '../app.js';
import type { Catalog } from '../catalog.js';
import { namesIn, walkLogs } from '../log-folders.js';

const PROJECTS = 'projects';
const SUBAGENT = /^agent-(.+)\.jsonl$/;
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
  folders() {
    const named = process.env.CLAUDE_CONFIG_DIR?.trim();
    return named ? [expandHome(named)] : [join(userHome(), '.claude'), join(userHome(), '.config', 'claude')];
  },
  recognizes: (path) =>
    basename(path) === '.claude' ||
    holdsProjects(join(path, PROJECTS)) ||
    (basename(path) === PROJECTS && holdsProjects(path)) ||
    path.split(sep).some((name, at, names) => names[at - 1] === PROJECTS && PROJECT_NAME.test(name)),
  list(root, catalog: Catalog) {
    if (!statSync(root).isDirectory()) {
      catalog.watch(dirname(root));
      return addLog(root, catalog);
    }
    const isHome = basename(root) === '.claude' || isFolder(join(root, PROJECTS));
    if (isHome) catalog.readFolder(root);
    for (const path of walkLogs(isHome ? join(root, PROJECTS) : root, catalog, isLog, holdsNoLogs))
      addLog(path, catalog);
  },
  watches: (name) => isLog(name) || !name.includes('.'),
};

/** Whether this log is in the folder that Claude Code keeps for one of these working folders. */
export function projectFilter(cwds: Iterable<string>): (path: string) => boolean {
  const names = new Set([...cwds].map((cwd) => cwd.replace(/[^A-Za-z\d]/g, '-').slice(0, MAX_PROJECT_NAME)));
  return (path) => path.split(sep).some((name) => names.has(name.slice(0, MAX_PROJECT_NAME)));
}

function holdsProjects(path: string): boolean {
  return namesIn(path).some((name) => PROJECT_NAME.test(name));
}

/** The others are lists of prompts and of a workflow's steps. */
function isLog(name: string): boolean {
  return name === MODEL_CALLS || (/^[^.].*\.jsonl$/.test(name) && name !== 'history.jsonl' && name !== 'journal.jsonl');
}

function holdsNoLogs(folderName: string): boolean {
  return folderName === 'tool-results' || folderName === 'memory';
}

function addLog(path: string, catalog: Catalog): void {
  const name = basename(path);
  const agentId = SUBAGENT.exec(name)?.[1];
  if (name === MODEL_CALLS) catalog.addFile(path, { id: path.split(sep).at(-4) ?? name, continues: true });
  else if (agentId !== undefined) catalog.addFile(path, { id: agentId, info: { kind: 'subagent' } });
  else catalog.addFile(path, { id: stemOfFile(name) });
  // Resuming a session leaves an empty log behind in older releases.
  if (catalog.transcripts.at(-1)?.size === 0) catalog.transcripts.pop();
}
