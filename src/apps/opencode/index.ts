// OpenCode keeps its sessions in a SQLite database, one for each release channel. Before that it kept a JSON file for
// each record, and those stay when they are moved into a database.
import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import type { App, Listing } from '../../index.js';
import { namesIn, writtenAt } from './disk.js';
import { listFiles, storagesOf } from './files/listing.js';
import { READERS, type Found } from './readers.js';
import { idleMsOf, phaseOf } from './waiting.js';

const DATABASE = /^opencode(?:-[\w.-]+)?\.db$/;

export const openCodeApp: App = {
  id: 'opencode',
  name: 'OpenCode',
  icon: '🔳',
  remedies: { context: 'Run /compact after a large output, and /new between tasks.' },
  folders: () => [dataFolder(), ...namedDatabase().map(dirname)],
  recognizes: (path) =>
    isDatabase(path) || namesIn(path).some((name) => DATABASE.test(name)) || storagesOf(path).length > 0,
  resume: ({ id, cwd }) => ({ args: ['opencode', '--session', id], cwd }),
  variable: 'OPENCODE_DB',
  sources: READERS,
  async list(root, listing) {
    let found: Found[] = [];
    for (const path of databasesAt(root, listing)) found = found.concat(await listDatabase(path, listing));
    for (const storage of storagesOf(root)) found = found.concat(await listFiles(storage, root, listing));

    // Of the places that hold a session, the one where it went on for longest is its own.
    const listed = new Set<string>();
    for (const { source, facts } of found.sort((a, b) => b.facts.time - a.facts.time)) {
      listing.addSource(source, listed.has(facts.id) ? { ...facts, role: 'copy' } : facts);
      listed.add(facts.id);
    }
  },
  hasUniqueIds: true,
  watches: (name) => !name.endsWith('-shm'),
};

function dataFolder(): string {
  return resolve(process.env.XDG_DATA_HOME || join(homedir(), '.local', 'share'), 'opencode');
}

function namedDatabase(): string[] {
  const name = process.env.OPENCODE_DB;
  return name && name !== ':memory:' ? [resolve(dataFolder(), name)] : [];
}

function isDatabase(path: string): boolean {
  return DATABASE.test(basename(path)) || namedDatabase().includes(path);
}

function databasesAt(root: string, listing: Listing): string[] {
  if (statSync(root).isDirectory())
    return listing
      .readFolder(root)
      .map(({ name }) => join(root, name))
      .filter(isDatabase);
  if (root.endsWith('.json')) return [];
  // Reading its folder has it watched.
  listing.readFolder(dirname(root));
  return [root];
}

async function listDatabase(path: string, listing: Listing): Promise<Found[]> {
  const listed = await listing.readDatabase(path, async (database) =>
    (await import('./database/listing.js')).listSessions(database),
  );
  if (!listed) return [];
  const { sessions, newest, unread } = listed;
  if (unread > 0) {
    const whose = unread === 1 ? 'one of its sessions' : `${unread} of its sessions`;
    listing.addProblem(path, `the messages of ${whose} are in a layout unknown to this clawparse. Upgrade clawparse`);
  }
  const written = writtenAt(path);
  return sessions.map(({ id, revision, lastWrite, time, size, parentId, origin, isArchived }) => ({
    source: { kind: 'opencode-rows', path, sessionId: id, origin },
    facts: {
      id,
      stamp: `${revision} ${origin} ${phaseOf(idleMsOf(lastWrite, newest, written))}`,
      time,
      size,
      info: { kind: parentId ? 'subagent' : 'chat', parentId: parentId ?? origin, isArchived },
    },
  }));
}
