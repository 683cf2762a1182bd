// Finds the files under a state folder, an agent's folder or any folder of transcripts.
import { statSync } from 'node:fs';
import { basename, dirname, join, sep } from 'node:path';
import { isFolder } from '../../disk/paths.js';
import { hasDatabaseName } from '../../sources/sqlite/database-file.js';
import { Catalog } from '../catalog.js';
import { idFromFileName, readFileName, type TranscriptName } from './file-names.js';
import { SESSIONS_JSON } from './sessions-json.js';
import { movedStore } from './state-folders.js';

export interface Folder {
  path: string;
  agent: string | undefined;
  transcripts: (TranscriptName & { name: string })[];
  databases: string[];
  /** OpenClaw's session index, if the folder has one. */
  index?: string | undefined;
}

const AGENT_DATABASE = 'openclaw-agent.sqlite';
const MAX_DEPTH = 8;

/** Copies of what is read elsewhere, and folders that hold no transcripts. */
const SKIPPED_FOLDERS = /^(?:session-sqlite-import-archive|cold|skills-prompts|node_modules|\.git)$/;

export async function discover(root: string, catalog: Catalog): Promise<Folder[]> {
  if (!statSync(root).isDirectory()) {
    catalog.watch(dirname(root));
    return [folderOfFile(root)];
  }
  const walk = new Walk(catalog);
  await walk.any(root, 0);
  return walk.folders;
}

/** A file that the user names is read, whatever it is called. */
export function folderOfFile(path: string, isDatabase = hasDatabaseName(path)): Folder {
  const name = basename(path);
  const transcript = { name, role: 'live' as const, liveName: name, id: idFromFileName(name), ...readFileName(name) };
  return {
    path: dirname(path),
    agent: agentOf(dirname(path)),
    transcripts: isDatabase ? [] : [transcript],
    databases: isDatabase ? [path] : [],
  };
}

class Walk {
  readonly folders: Folder[] = [];
  readonly #catalog: Catalog;

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
  }

  async any(path: string, depth: number): Promise<void> {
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
      if (depth < MAX_DEPTH) for (const name of subfolders) await this.any(join(path, name), depth + 1);
    }
  }

  /** The rest of a state folder, such as its workspace and logs, holds JSONL that is no session. */
  async #state(path: string): Promise<void> {
    const agents = this.#catalog
      .readFolder(join(path, 'agents'))
      .flatMap((entry) => (entry.isFile() ? [] : entry.name));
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
    for (const entry of this.#catalog.readFolder(path)) {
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
}

function agentOf(folder: string): string | undefined {
  const [agents, agent, name] = folder.split(sep).slice(-3);
  return agents === 'agents' && (name === 'sessions' || name === 'agent') ? agent : undefined;
}
