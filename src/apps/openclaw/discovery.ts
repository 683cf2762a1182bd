// Finds the files under a state folder, an agent's folder or any folder of transcripts.
import { readdirSync, realpathSync, statSync, type Dirent } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { errorCode } from '../../disk/errors.js';
import { cannotRead, type Problem } from '../../sources/problems.js';
import { idFromFileName, readFileName, type TranscriptName } from './file-names.js';
import { SESSIONS_JSON } from './sessions-json.js';
import { expandHome, movedStore, stateFolderCandidates } from './state-folders.js';

export interface Location {
  /** State folders, agents' folders or any folders of transcripts. By default, where OpenClaw keeps its state. */
  dirs?: string[] | undefined;
  /** An OpenClaw profile, in place of the default state folder. */
  profile?: string | undefined;
}

export interface Folder {
  path: string;
  agent: string | undefined;
  transcripts: (TranscriptName & { name: string })[];
  databases: string[];
  /** OpenClaw's session index, if the folder has one. */
  index?: string | undefined;
}

export interface Discovery {
  folders: Folder[];
  problems: Problem[];
}

const AGENT_DATABASE = 'openclaw-agent.sqlite';
const MAX_DEPTH = 8;

/** Copies of what is read elsewhere, and folders that hold no transcripts. */
const SKIPPED_FOLDERS = /^(?:session-sqlite-import-archive|cold|skills-prompts|node_modules|\.git)$/;

/** The folders to read, and all that were considered. They need not exist. */
export function rootsOf({ dirs, profile }: Location): { roots: string[]; searched: string[] } {
  if (dirs && dirs.length > 0) {
    const roots = [...new Set(dirs.map((dir) => expandHome(dir)))];
    return { roots, searched: roots };
  }
  const candidates = stateFolderCandidates(profile);
  const found = candidates.find(isFolder);
  return found === undefined ? { roots: [], searched: candidates } : { roots: [found], searched: [found] };
}

/** `visited` holds the real paths already listed, so that overlapping roots and links add nothing twice. */
export async function discover(root: string, visited = new Set<string>()): Promise<Discovery> {
  const walk = new Walk(visited);
  await walk.root(root);
  return walk;
}

/** A file that the user names is read, whatever it is called. */
export function folderOfFile(path: string, isDatabase = path.endsWith('.sqlite')): Folder {
  const name = basename(path);
  const transcript = { name, role: 'live' as const, liveName: name, id: idFromFileName(name), ...readFileName(name) };
  return {
    path: dirname(path),
    agent: agentOf(dirname(path)),
    transcripts: isDatabase ? [] : [transcript],
    databases: isDatabase ? [path] : [],
  };
}

class Walk implements Discovery {
  readonly folders: Folder[] = [];
  readonly problems: Problem[] = [];
  readonly #visited: Set<string>;

  constructor(visited: Set<string>) {
    this.#visited = visited;
  }

  async root(path: string): Promise<void> {
    try {
      if (statSync(path).isDirectory()) await this.#any(path, 0);
      else this.folders.push(folderOfFile(path));
    } catch (error) {
      this.problems.push(cannotRead(path, error));
    }
  }

  async #any(path: string, depth: number): Promise<void> {
    if (isFolder(join(path, 'agents')) || /^\.(?:openclaw|clawdbot|mol[td]bot)(?:-|$)/.test(basename(path))) {
      await this.#state(path);
    } else if (
      basename(dirname(path)) === 'agents' &&
      ['sessions', 'agent'].some((name) => isFolder(join(path, name)))
    ) {
      this.#agent(path);
    } else if (agentOf(path) !== undefined) {
      // People know `sessions/`, but later releases keep most of an agent's sessions beside it.
      this.#agent(dirname(path));
    } else {
      const subfolders = this.#list(path, undefined).filter((name) => !SKIPPED_FOLDERS.test(name));
      if (depth < MAX_DEPTH) for (const name of subfolders) await this.#any(join(path, name), depth + 1);
    }
  }

  /** The rest of a state folder, such as its workspace and logs, holds JSONL that is no session. */
  async #state(path: string): Promise<void> {
    const agents = this.#entries(join(path, 'agents')).flatMap((entry) => (entry.isFile() ? [] : entry.name));
    for (const agent of agents) this.#agent(join(path, 'agents', agent));
    this.#list(join(path, 'sessions'), 'main');
    const store = await movedStore(path);
    if (store === undefined) return;
    for (const agent of new Set(['main', ...agents])) {
      const index = store.replaceAll('{agentId}', agent);
      this.#list(dirname(index), agent, basename(index));
    }
  }

  #agent(path: string): void {
    for (const name of ['sessions', 'agent']) this.#list(join(path, name), basename(path));
  }

  /** Adds the folder's own files, and returns the names of its subfolders. */
  #list(path: string, agent: string | undefined, indexName = SESSIONS_JSON): string[] {
    const databaseNames = [AGENT_DATABASE, indexName.replace(/(?:\.json)?$/, '.sqlite')];
    const folder: Folder = { path, agent, transcripts: [], databases: [] };
    const subfolders: string[] = [];
    for (const entry of this.#entries(path)) {
      const { name } = entry;
      const transcript = entry.isDirectory() ? undefined : readFileName(name);
      if (transcript) folder.transcripts.push({ name, ...transcript });
      else if (name === indexName) folder.index = join(path, name);
      else if (databaseNames.includes(name)) folder.databases.push(join(path, name));
      else if (entry.isDirectory() || (entry.isSymbolicLink() && isFolder(join(path, name)))) subfolders.push(name);
    }
    this.folders.push(folder);
    return subfolders;
  }

  /** None for a folder that is absent or was already listed. */
  #entries(path: string): Dirent[] {
    try {
      const real = realpathSync.native(path);
      if (this.#visited.has(real)) return [];
      this.#visited.add(real);
      return readdirSync(path, { withFileTypes: true }).sort((a, b) => (a.name < b.name ? -1 : 1));
    } catch (error) {
      if (errorCode(error) !== 'ENOENT' && errorCode(error) !== 'ENOTDIR') this.problems.push(cannotRead(path, error));
      return [];
    }
  }
}

function agentOf(folder: string): string | undefined {
  const [agents, agent, name] = folder.split(sep).slice(-3);
  return agents === 'agents' && (name === 'sessions' || name === 'agent') ? agent : undefined;
}

function isFolder(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false })?.isDirectory() === true;
  } catch {
    return false;
  }
}
