// Pi writes the transcripts that OpenClaw's are built on, in a folder for each project.
import { basename, join, sep } from 'node:path';
import { expandHome, isFolder, userHome } from '../../disk/paths.js';
import type { App } from '../app.js';
import { openClawApp } from '../openclaw/index.js';

export const piApp: App = {
  id: 'pi',
  name: 'Pi',
  icon: '🥧',
  folders: () => [sessionsFolder()],
  recognizes: (path) => path.split(sep).includes('.pi') || (path + sep).startsWith(sessionsFolder() + sep),
  list(root, listing) {
    // The rest of Pi's folder holds its settings, credentials and extensions.
    const sessions = join(root, basename(root) === '.pi' ? 'agent' : '', 'sessions');
    if (!isFolder(sessions) && basename(root) !== '.pi') return openClawApp.list(root, listing);
    listing.readFolder(root);
    return isFolder(sessions) ? openClawApp.list(sessions, listing) : undefined;
  },
  idOf: (name) => openClawApp.idOf!(name),
  watches: (name) => name.endsWith('.jsonl') || !name.includes('.') || name.startsWith('--'),
};

function sessionsFolder(): string {
  const { PI_CODING_AGENT_SESSION_DIR: sessions, PI_CODING_AGENT_DIR: agent } = process.env;
  return expandHome(sessions?.trim() || join(agent?.trim() || join(userHome(), '.pi', 'agent'), 'sessions'));
}
