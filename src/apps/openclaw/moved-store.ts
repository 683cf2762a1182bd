// From the `session.store` setting to the folders, and the names in them, that hold sessions.
import { existsSync } from 'node:fs';
import { basename, dirname, extname, join, sep } from 'node:path';
import { expandHome, isFolder } from '../../disk/paths.js';
import { namesIn } from '../log-folders.js';
import { SESSIONS_JSON } from './sessions-json.js';
import { hasStateFolderName, isNamedAsState, openClawHome } from './state-folders.js';

/** A folder that holds sessions, and how to tell their index and databases in it. */
export interface Place {
  path: string;
  agent?: string | undefined;
  /** Any agent may write here, so a session's key says whose it is, before `agent` does. */
  isShared?: boolean | undefined;
  /** Names that the configuration gives, besides the usual ones. */
  index?: RegExp | undefined;
  database?: RegExp | undefined;
}

const AGENT = '{agentId}';
const AGENT_ID = String.raw`[\w-]+`;
/** Where agents share a folder, all but the first get `.<agent>`, and `.<n>` after that on a clash. */
export const DATABASE_ENDING = String.raw`(?:\.${AGENT_ID}(?:\.\d+)?)?\.sqlite$`;

/** `agents` are those that the state folder knows. Throws if the store is not there. */
export function placesOfStore(store: string, stateFolder: string, agents: string[]): Place[] {
  // A relative path starts from the gateway's working folder, which is recorded nowhere.
  const bases = [stateFolder, openClawHome(), '.'];
  const paths = [...new Set(bases.map((base) => expandHome(store, openClawHome(), base)))];
  // In a copy of a home folder, `~` is that copy.
  const inCopy = store.startsWith('~') && isNamedAsState(stateFolder) ? [expandHome(store, dirname(stateFolder))] : [];
  const candidates = [...new Set([...inCopy, ...paths])].map((path) => placesAt(path, agents));
  const found = candidates.find((places) => places.some(holdsStore)) ?? candidates.find(({ length }) => length > 0);
  if (found && (!store.endsWith('.sqlite') || found.some(holdsStore))) return found;
  if (isDefaultElsewhere(paths[0]!)) return [];
  throw new Error(`session.store is "${store}", and nothing is at ${paths.join(' or ')}`);
}

/** The agent whose `sessions/` or `agent/` this is. */
export function agentOfFolder(folder: string): string | undefined {
  const [agents, agent, name] = folder.split(sep).slice(-3);
  return agents === 'agents' && (name === 'sessions' || name === 'agent') ? agent : undefined;
}

function placesAt(store: string, known: string[]): Place[] {
  const folder = dirname(store);
  const names = namesOf(basename(store));
  const exists = ({ path }: Place) => isFolder(agentOfFolder(path) === undefined ? path : dirname(path));
  if (!folder.includes(AGENT)) {
    const agent = agentOfFolder(folder) ?? (known.length > 1 ? undefined : known[0]);
    return [{ path: folder, agent, isShared: true, ...names }].filter(exists);
  }
  return (
    [...new Set([...known, ...agentsOnDisk(folder)])]
      .map((agent) => ({ path: folder.replaceAll(AGENT, agent), agent, ...names }))
      .filter(exists)
      // A template such as `~/{agentId}/` also matches folders that are no agent's.
      .filter((place) => known.includes(place.agent) || agentOfFolder(place.path) !== undefined || holdsStore(place))
  );
}

function namesOf(name: string): Pick<Place, 'index' | 'database'> {
  if (name.endsWith('.sqlite')) return { database: new RegExp(`^${patternOf(name)}$`) };
  const stem = name === SESSIONS_JSON ? 'openclaw-agent' : basename(name, extname(name));
  return { index: new RegExp(`^${patternOf(name)}$`), database: new RegExp(`^${patternOf(stem)}${DATABASE_ENDING}`) };
}

/** An agent that was removed from the configuration keeps its sessions, so the template is matched against the disk. */
function agentsOnDisk(template: string): string[] {
  const segments = template.split(sep);
  const at = segments.findIndex((segment) => segment.includes(AGENT));
  const pattern = new RegExp(`^${patternOf(segments[at]!)}$`);
  return namesIn(segments.slice(0, at).join(sep) + sep).flatMap((name) => pattern.exec(name)?.[1] ?? []);
}

function holdsStore({ path, index, database }: Place): boolean {
  return namesIn(path).some((name) => index?.test(name) || database?.test(name));
}

/** A configuration may spell out the default, as a container or another machine saw this state folder. */
function isDefaultElsewhere(store: string): boolean {
  const [root = '', rest] = store.split(join(sep, 'agents', AGENT, 'sessions', SESSIONS_JSON));
  return rest === '' && hasStateFolderName(root) && !existsSync(join(root, 'agents'));
}

function patternOf(template: string): string {
  const literals = template.split(AGENT).map((text) => text.replace(/[^\w-]/g, String.raw`\$&`));
  return literals.join(`(${AGENT_ID})`);
}
