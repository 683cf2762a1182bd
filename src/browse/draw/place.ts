// A session's agent and project, abbreviated to fit.
import { groupBy } from '../../../transforms/group-by.js';
import { shortenPaths } from '../../render/text/paths.js';
import { safeLine, truncate, widthOf } from '../../render/text/terminal-text.js';
import type { Session } from '../../store/sessions/session.js';
import { listingOf, type State } from '../state/state.js';

const SEPARATOR = ' · ';
/** Beside an agent, a project is left out before it is cut to less than this. */
const MIN_PROJECT_WIDTH = 10;

/** The projects by the name of their folder. A frame is drawn far more often than a listing changes. */
const namesakes = new WeakMap<State['listings'], Map<string, string[]>>();

/** Such as `main · garden`. */
export function placeOf(state: State, { agent, cwd }: Session, width: number): string {
  const name = safeLine(agent ?? '');
  const room = name === '' ? width : width - widthOf(name) - SEPARATOR.length;
  if (!cwd || room < Math.min(MIN_PROJECT_WIDTH, widthOf(folderOf(cwd)))) return truncate(name, width);
  return [name, projectName(state, cwd, room)].filter(Boolean).join(SEPARATOR);
}

/** Its folder's name, or as much of its path as fits where another project's folder has that name too. */
function projectName(state: State, cwd: string, width: number): string {
  if (!namesakes.has(state.listings)) {
    const projects = new Set(listingOf(state).sessions.map(({ session }) => session.cwd ?? ''));
    namesakes.set(
      state.listings,
      groupBy([...projects], (path) => [folderOf(path)]),
    );
  }
  const byFolder = namesakes.get(state.listings)!;
  const alike = byFolder.get(folderOf(cwd)) ?? [];
  const [name, others] = alike.length > 1 ? [cwd, alike] : [folderOf(cwd), byFolder.keys()];
  return shortenPaths([name, ...others].map(safeLine), width).get(safeLine(name))!;
}

function folderOf(path: string): string {
  return path.split(/[\\/]/).findLast(Boolean) ?? path;
}
