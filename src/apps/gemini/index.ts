// Gemini CLI keeps a folder for each project under `tmp`, with its sessions in `chats`. Its home also holds credentials, so
// nothing is opened but those and the lists of projects.
import { readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import type { App } from '../../index.js';
import { addChats, CHATS, findChats, readChat, SESSION_FILE, type Chat } from './chats.js';
import { PROJECT_FILES, Projects } from './projects.js';

const HOME = '.gemini';
const TMP = 'tmp';
const OTHER_HOME = /[\\/]\.(?!gemini)[^\\/]+[\\/]tmp[\\/][^\\/]+$/;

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
  async list(root, listing) {
    const isFile = !statSync(root).isDirectory();
    const project = projectAbove(root) ?? (isFile ? dirname(root) : isProject(root) ? root : undefined);
    const projects = await Projects.read(dirname(project ? dirname(project) : tmpIn(root)), listing);
    const chats: Chat[] = [];
    if (project) {
      await projects.add(project);
      if (isFile) chats.push(await readChat(root, project, listing));
      else chats.push(...(await findChats(project === root ? join(root, CHATS) : root, project, listing)));
    } else {
      if (tmpIn(root) !== root) chats.push(...(await findChats(root, root, listing)));
      for (const entry of listing.readFolder(tmpIn(root))) {
        if (entry.isFile()) continue;
        const folder = join(tmpIn(root), entry.name);
        // Reading it has it watched, for its first session.
        listing.readFolder(folder);
        await projects.add(folder);
        chats.push(...(await findChats(join(folder, CHATS), folder, listing)));
      }
    }
    await addChats(chats, projects, listing);
  },
  watches: (name) =>
    name.includes('.jsonl') || SESSION_FILE.test(name) || PROJECT_FILES.includes(name) || !name.includes('.'),
};

function tmpIn(path: string): string {
  return basename(path) === TMP ? path : join(path, TMP);
}

/** The project's folder, for its `chats` and for a file or folder in that. */
function projectAbove(path: string): string | undefined {
  const chats = [path, dirname(path), dirname(dirname(path))].find((folder) => basename(folder) === CHATS);
  return chats && dirname(chats);
}

/** Programs that were forked from Gemini CLI have the same layout, under dotted names of their own. */
function isProject(folder: string): boolean {
  if (OTHER_HOME.test(folder)) return false;
  return namesIn(join(folder, CHATS)).some((name) => SESSION_FILE.test(name));
}

function namesIn(folder: string): string[] {
  try {
    return statSync(folder, { throwIfNoEntry: false }) ? readdirSync(folder) : [];
  } catch {
    // The listing reports what cannot be read.
    return [];
  }
}
