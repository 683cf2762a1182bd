// Gemini CLI keeps a folder for each project under `tmp`, with its sessions in `chats`. Its home also holds credentials, so
// nothing is opened but those and the lists of projects.
import { homedir } from 'node:os';
import { basename, join } from 'node:path';
import type { App } from '../../index.js';
import { HOME, isProject, namesIn, PROJECT_FILES, projectAbove, SESSION_FILE, tmpIn } from './layout.js';

export const geminiApp: App = {
  id: 'gemini',
  name: 'Gemini CLI',
  icon: '♊',
  remedies: { context: 'Run /compress after a large output, and /clear between tasks.' },
  folders() {
    const home = process.env.GEMINI_CLI_HOME?.trim() || homedir();
    // The second is where it writes from inside the macOS sandbox.
    return [join(home, HOME), join(home, '.cache', HOME)];
  },
  recognizes: (path) =>
    basename(path) === HOME ||
    SESSION_FILE.test(basename(path)) ||
    isProject(projectAbove(path) ?? path) ||
    namesIn(tmpIn(path)).some((name) => isProject(join(tmpIn(path), name))),
  list: async (root, listing) => (await import('./listing.js')).list(root, listing),
  resume: ({ id, cwd }) => ({ args: ['gemini', '--resume', id], cwd }),
  variable: 'GEMINI_CLI_HOME',
  watches: (name) =>
    name.includes('.jsonl') || SESSION_FILE.test(name) || PROJECT_FILES.includes(name) || !name.includes('.'),
};
