// Most stores have no turn that another program ran, so the search for its logs is loaded only on a sign of one.
import { isFolder } from '../../../disk/paths.js';
import type { Copies, Part } from '../../../parts/copies.js';
import type { LinkContext, Linker, Links } from '../../linker.js';
import { codexHomesIn } from '../codex-homes.js';
import { homesOf, NATIVE_APPS, rootsBeside } from './log-roots.js';
import { waitingAmong } from './running-turns.js';
import { mayRunElsewhere } from './signs.js';

const NO_LINKS: Links = { countsUnder: new Map(), join: (sessions) => sessions, dependsOn: hasSigns };

export const linker: Linker = {
  async link(sessions, listing, context) {
    const folders = listing.folders.filter(({ app }) => app === context.app).map(({ path }) => path);
    const isRead =
      folders.length > 0 || (context.hasArchives && listing.transcripts.some(({ app }) => app === context.app));
    const isNeeded = hasSigns(sessions) || (isRead && (await mayHaveLogs(sessions, folders, context)));
    if (!isNeeded) return NO_LINKS;
    return (await import('./links.js')).findLinks(sessions, listing, isRead ? folders : undefined, context);
  },
  rootsBeside,
};

function hasSigns(sessions: Copies[]): boolean {
  return sessions.some((copies) => copies.some(hasSign));
}

function hasSign(part: Part): boolean {
  return part.session.hosts !== undefined || mayRunElsewhere(part);
}

/** Neither an agent's own Codex home nor a turn that is still running leaves a sign in the transcript. */
async function mayHaveLogs(sessions: Copies[], folders: string[], context: LinkContext): Promise<boolean> {
  if (codexHomesIn(folders).length > 0 || (await context.archived(context.app, [], 'linked')).length > 0) return true;
  const hasHome = NATIVE_APPS.some((app) => homesOf(app, context).some(({ path }) => isFolder(path)));
  if (!hasHome && !context.hasArchives) return false;
  const own = sessions.filter((copies) => copies[0].transcript.app === context.app);
  return waitingAmong(own.map((copies) => ({ copies, mirrors: [] }))).length > 0;
}
