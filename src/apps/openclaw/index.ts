import type { App } from '../app.js';
import type { Catalog } from '../catalog.js';
import { DATABASE_READERS } from './database/readers.js';
import { discover, isOpenClaws } from './discovery.js';
import { readFileName } from './file-names.js';
import { linker } from './native/linker.js';
import { SESSIONS_JSON } from './sessions-json.js';
import { profileOf, stateFolders } from './state-folders.js';
import { listWithSuccessors } from './successors.js';
import { addTranscripts } from './transcripts.js';

export const openClawApp: App = {
  id: 'openclaw',
  name: 'OpenClaw',
  icon: '🐾',
  remedies: {
    loop: 'Set tools.loopDetection.enabled, so that OpenClaw stops such a run.',
    heartbeat: 'Lengthen heartbeat.every, or set heartbeat.isolatedSession.',
    cron: 'Run it less often or on a cheaper model, with openclaw cron edit.',
    cache: 'Keep changing text out of the workspace files and prompt hooks.',
    context: 'Run /compact after a large output, and /new between tasks.',
  },
  folders: ({ profiles }) => stateFolders(profiles),
  // Whatever no app knows is read as OpenClaw's too.
  recognizes: isOpenClaws,
  // It opens a key, and so only the session that the key points at now.
  resume({ path, info }) {
    if (!info?.key || !info.isCurrent || info.isKeyMadeUp) return undefined;
    const profile = profileOf(path);
    return { args: ['openclaw', ...(profile ? ['--profile', profile] : []), 'tui', '--session', info.key] };
  },
  variable: 'OPENCLAW_STATE_DIR',
  datesRepliesByRequest: true,
  sources: DATABASE_READERS,
  linker,
  listWithSuccessors,
  list: async (root, catalog: Catalog) => addTranscripts(await discover(root, catalog), catalog),
  // A `parentSession` is a file's path, or `sqlite:<agent>:<session id>:<database>`.
  idOf: (name) => (name.startsWith('sqlite:') ? name.split(':')[2] : readFileName(name.split(/[\\/]/).at(-1)!)?.id),
  watches: (name) => readFileName(name) !== undefined || name.endsWith('.sqlite') || name === SESSIONS_JSON,
};
