// Finds the files under a state folder, an agent's folder or any folder of transcripts.
import { statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { causeOf } from '../../disk/errors.js';
import { isFolder } from '../../disk/paths.js';
import { hasDatabaseName } from '../../sources/sqlite/database-file.js';
import type { SessionInfo } from '../app.js';
import type { Catalog } from '../catalog.js';
import { isBulkFolder, namesIn } from '../log-folders.js';
import { readStoreSetting } from './config.js';
import { idFromFileName, idFromFolderName, readFileName, type TranscriptName } from './file-names.js';
import { agentOfFolder, DATABASE_ENDING, placesOfStore, type Place } from './moved-store.js';
import { SESSIONS_JSON } from './sessions-json.js';
import { configFileOf, hasStateFolderName, isNamedAsState, fallbackStateFolder } from './state-folders.js';

export interface Folder extends Place {
  transcripts: (TranscriptName & { name: string })[];
  databases: string[];
  /** OpenClaw's session index. Agents that share a folder may have one each. */
  indexes: string[];
  /** What lying in this folder says of a session. */
  info?: SessionInfo | undefined;
}

const AGENT_DATABASE = /^openclaw-agent\.sqlite$/;
/** In any other folder. Beside an agent's own database, such a name is a backup of it. */
const STORE_DATABASE = new RegExp(`^(?:openclaw-agent|sessions)${DATABASE_ENDING}`);
const IMPORT_ARCHIVE = 'session-sqlite-import-archive';
const MAX_DEPTH = 8;

/** Cold storage is read through its database, and `subagent-artifacts` holds debug copies of Pi's sub-agents. */
const SKIPPED_FOLDERS = /^(?:cold|subagent-artifacts|skills-prompts)$/;

export async function discover(root: string, catalog: Catalog): Promise<Folder[]> {
  if (!statSync(root).isDirectory()) {
    catalog.watch(dirname(root));
    return [folderOfFile(root)];
  }
  const walk = new Walk(catalog);
  await (root === fallbackStateFolder() ? walk.state(root) : walk.any(root, 0));
  return walk.folders;
}

/** Whether it is a state folder of any name, or an agent's in one. A name alone is no proof: `.openclaw-backups`. */
export function isOpenClaws(path: string): boolean {
  return (
    namesIn(join(path, 'agents')).some((name) => isAgentFolder(join(path, 'agents', name))) ||
    isAgentFolder(path) ||
    agentOfFolder(path) !== undefined ||
    (isNamedAsState(path) && (isFolder(join(path, 'sessions')) || configFileOf(path) !== undefined))
  );
}

function isAgentFolder(path: string): boolean {
  return basename(dirname(path)) === 'agents' && ['sessions', 'agent'].some((name) => isFolder(join(path, name)));
}

/** A file that the user names is read, whatever it is called. */
export function folderOfFile(path: string, isDatabase = hasDatabaseName(path)): Folder {
  const name = basename(path);
  const transcript = { name, role: 'live' as const, liveName: name, id: idFromFileName(name), ...readFileName(name) };
  return {
    path: dirname(path),
    agent: agentOfFolder(dirname(path)),
    transcripts: isDatabase ? [] : [transcript],
    databases: isDatabase ? [path] : [],
    indexes: [],
  };
}

class Walk {
  readonly folders: Folder[] = [];
  readonly #catalog: Catalog;

  constructor(catalog: Catalog) {
    this.#catalog = catalog;
  }

  async any(path: string, depth: number, info?: SessionInfo): Promise<void> {
    if (info === undefined && (isFolder(join(path, 'agents')) || hasStateFolderName(path))) {
      await this.state(path);
    } else if (isAgentFolder(path)) {
      this.#agent(path);
    } else if (agentOfFolder(path) !== undefined) {
      // People know `sessions/`, but later releases keep most of an agent's sessions beside it.
      this.#agent(dirname(path));
    } else {
      // A state folder of any name has no `agents/` if its store was moved from the start.
      if (depth === 0) await this.#movedStore(path, []);
      const { folder, subfolders } = this.#list({ path }, info);
      if (depth === MAX_DEPTH || subfolders.length === 0) return;
      const files = new Map(folder.transcripts.toReversed().map(({ liveName, name }) => [liveName, name]));
      for (const name of subfolders.filter(
        (subfolder) => !SKIPPED_FOLDERS.test(subfolder) && !isBulkFolder(subfolder),
      )) {
        await this.any(join(path, name), depth + 1, childrenIn(path, name, files) ?? info);
      }
    }
  }

  /** The rest of a state folder, such as its workspace and logs, holds JSONL that is no session. */
  async state(path: string): Promise<void> {
    const agents = this.#catalog
      .readFolder(join(path, 'agents'))
      .flatMap((entry) => (entry.isFile() ? [] : entry.name));
    // First, since a folder is read once and the store may be one of those below.
    await this.#movedStore(path, agents);
    for (const agent of agents) this.#agent(join(path, 'agents', agent));
    this.#store({ path: join(path, 'sessions'), agent: 'main' });
  }

  async #movedStore(stateFolder: string, agents: string[]): Promise<void> {
    const config = configFileOf(stateFolder);
    if (config === undefined) return;
    try {
      const store = await readStoreSetting(config, stateFolder);
      if (store === undefined) return;
      for (const place of placesOfStore(store, stateFolder, agents.length > 0 ? agents : ['main'])) this.#store(place);
    } catch (error) {
      const message = `Cannot tell where it keeps the sessions: ${causeOf(error)}. Give their folder with --dir.`;
      this.#catalog.problems.push({ code: 'unreadable', source: config, message });
    }
  }

  #agent(path: string): void {
    this.#store({ path: join(path, 'sessions'), agent: basename(path) });
  }

  /** A store's folder, and those that OpenClaw keeps beside it. */
  #store(place: Place): void {
    const parent = dirname(place.path);
    const isAgents = agentOfFolder(place.path) !== undefined;
    for (const path of isAgents ? [join(parent, 'sessions'), join(parent, 'agent')] : [place.path]) {
      this.#list({ ...place, path });
    }
    this.#list({ path: join(parent, IMPORT_ARCHIVE), agent: place.agent, isShared: place.isShared || !isAgents });
  }

  /** Adds the folder's own files. */
  #list(place: Place, info?: SessionInfo): { folder: Folder; subfolders: string[] } {
    const { path } = place;
    const usualDatabase = agentOfFolder(path) === undefined ? STORE_DATABASE : AGENT_DATABASE;
    const asCopy = basename(path) === IMPORT_ARCHIVE ? { role: 'copy' as const } : undefined;
    const folder: Folder = { ...place, info, transcripts: [], databases: [], indexes: [] };
    const subfolders: string[] = [];
    for (const entry of this.#catalog.readFolder(path)) {
      const { name } = entry;
      const transcript = entry.isDirectory() ? undefined : readFileName(name);
      if (transcript) folder.transcripts.push({ name, ...transcript, ...asCopy });
      else if (name === SESSIONS_JSON || place.index?.test(name)) folder.indexes.push(join(path, name));
      else if (usualDatabase.test(name) || place.database?.test(name)) folder.databases.push(join(path, name));
      else if (entry.isDirectory() || (entry.isSymbolicLink() && isFolder(join(path, name)))) subfolders.push(name);
    }
    this.folders.push(folder);
    return { folder, subfolders };
  }
}

/** Pi's sub-agents lie, at any depth, in a folder that is named as their parent's file is. */
function childrenIn(path: string, subfolder: string, files: Map<string, string>): SessionInfo | undefined {
  const file = files.get(`${subfolder}.jsonl`);
  if (file !== undefined) return { kind: 'subagent', parentFile: join(path, file) };
  const parentId = idFromFolderName(subfolder);
  return parentId === undefined ? undefined : { kind: 'subagent', parentId };
}
