// Copilot CLI keeps a folder for each session, and a database that indexes them all. Only the logs, each session's
// `workspace.yaml` and the database's table of usage are opened.
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import type { App, SourceReader } from '../../index.js';
import {
  HOME,
  isHome,
  isSessionFolder,
  isSessionsFolder,
  LEGACY_SESSION,
  LOG,
  LOG_WITH_ROWS,
  WORKSPACE,
} from './layout.js';
import type { Cursor } from './log-source.js';

const logWithRows: SourceReader<Cursor> = {
  kind: LOG_WITH_ROWS,
  async *read(...all) {
    yield* (await import('./log-source.js')).readLog(...all);
  },
};

export const copilotApp: App = {
  id: 'copilot',
  name: 'Copilot CLI',
  icon: '🛫',
  remedies: { context: 'Run /compact after a large output, and /clear between tasks.' },
  hasUniqueIds: true,
  folders() {
    const moved = process.env.COPILOT_HOME?.trim();
    if (moved) return [resolve(moved.replace(/^~(?=$|[\\/])/, () => homedir()))];
    // Early releases kept their sessions here.
    const { XDG_STATE_HOME: state } = process.env;
    return [homedir(), ...(state ? [resolve(state)] : [])].map((folder) => join(folder, HOME));
  },
  recognizes: (path) =>
    isHome(path) ||
    [path, dirname(path), dirname(dirname(path))].some(isSessionsFolder) ||
    isSessionFolder(basename(path) === LOG ? dirname(path) : path),
  list: async (root, listing) => (await import('./listing.js')).list(root, listing),
  resume: ({ id, cwd }) => ({ args: ['copilot', `--resume=${id}`], cwd }),
  variable: 'COPILOT_HOME',
  sources: [logWithRows],
  watches: (name) => name.endsWith('.jsonl') || name === WORKSPACE || LEGACY_SESSION.test(name) || !name.includes('.'),
};
