// Pi writes the transcripts that OpenClaw's are built on, in a folder for each project.
import { existsSync } from 'node:fs';
import { basename, join, resolve, sep } from 'node:path';
import { expandHome, isFolder, isWithin, userHome } from '../../disk/paths.js';
import type { App } from '../app.js';
import type { Catalog } from '../catalog.js';
import { foldersNamedBy, namesIn } from '../log-folders.js';
import { openClawApp } from '../openclaw/index.js';
import { movedSessions, SETTINGS } from './settings.js';

const SESSIONS = 'sessions';

export const piApp: App = {
  id: 'pi',
  name: 'Pi',
  icon: '🥧',
  remedies: { context: 'Run /compact after a large output, and /new between tasks.' },
  folders() {
    const named = foldersNamedBy('PI_CODING_AGENT_SESSION_DIR');
    if (named) return named;
    // The project that the user is in can have settings of its own.
    const configured = [agentFolder(), resolve('.pi')].filter((folder) => existsSync(join(folder, SETTINGS)));
    return [join(agentFolder(), SESSIONS), ...configured];
  },
  resume: ({ path, cwd }) => (path.endsWith('.jsonl') ? { args: ['pi', '--session', path], cwd } : undefined),
  variable: 'PI_CODING_AGENT_DIR',
  datesRepliesByRequest: true,
  isAlsoReadBy: openClawApp.id,
  recognizes: (path) =>
    path.split(sep).includes('.pi') ||
    (basename(path) === 'pi' && isAgentFolder(join(path, 'agent'))) ||
    isInNamedFolder(path),
  async list(root, catalog: Catalog) {
    const isTop = /^\.?pi$/.test(basename(root)) && isFolder(join(root, 'agent'));
    const folder = isTop ? join(root, 'agent') : root;
    const sessions = join(folder, SESSIONS);
    const isOwnFolder = ['.pi', 'agent'].includes(basename(folder)) || folder === agentFolder() || isFolder(sessions);
    if (!isOwnFolder) return openClawApp.list(root, catalog);
    // The rest of Pi's folder holds its credentials and extensions.
    for (const path of new Set([root, folder])) catalog.readFolder(path);
    for (const path of [sessions, ...(await movedSessions(folder, catalog))].filter(isFolder))
      await openClawApp.list(path, catalog);
  },
  idOf: (name) => openClawApp.idOf!(name),
  watches: (name) => name.endsWith('.jsonl') || name === SETTINGS || !name.includes('.') || name.startsWith('--'),
};

function agentFolder(): string {
  return expandHome(process.env.PI_CODING_AGENT_DIR?.trim() || join(userHome(), '.pi', 'agent'));
}

function isAgentFolder(path: string): boolean {
  return namesIn(path).some((name) => name === SESSIONS || name === SETTINGS);
}

function isInNamedFolder(path: string): boolean {
  const { PI_CODING_AGENT_DIR: agent } = process.env;
  const folders = foldersNamedBy('PI_CODING_AGENT_SESSION_DIR') ?? (agent?.trim() ? [agentFolder()] : []);
  return folders.some((folder) => isWithin(folder, path));
}
