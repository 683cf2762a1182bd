import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Listing } from '../../index.js';
import {
  isHome,
  isSessionsFolder,
  LEGACY_SESSION,
  LEGACY_SESSIONS,
  LOG,
  LOG_WITH_ROWS,
  SESSIONS,
  WORKSPACE,
} from './layout.js';
import { DATABASE, indexRows, type RowIndex } from './usage-rows.js';
import { readWorkspace } from './workspace.js';

export async function list(root: string, listing: Listing): Promise<void> {
  if (isHome(root)) return listHome(root, listing);
  if (!statSync(root).isDirectory() && !basename(root).startsWith(LOG)) return listFile(root, listing);
  const folder = basename(root).startsWith(LOG) ? dirname(root) : root;
  if (existsSync(join(folder, LOG)) || isSessionsFolder(dirname(folder)))
    await listSession(folder, listing, await rowsBeside(dirname(folder), listing));
  else await listSessions(folder, listing, await rowsBeside(folder, listing), new Set());
}

async function listHome(home: string, listing: Listing): Promise<void> {
  if (listing.readFolder(home).length === 0) return;
  const rows = await rowsBeside(join(home, SESSIONS), listing);
  const listed = new Set<string>();
  for (const name of [SESSIONS, LEGACY_SESSIONS]) await listSessions(join(home, name), listing, rows, listed);
  for (const sessionId of Object.keys(rows?.stamps ?? {}).filter((id) => !listed.has(id))) {
    listing.addGap({
      code: 'missing-transcript',
      message: `${DATABASE} has its requests, but its log is gone.`,
      sessionId,
    });
  }
}

async function rowsBeside(sessionsFolder: string, listing: Listing): Promise<RowIndex | undefined> {
  const path = join(dirname(sessionsFolder), DATABASE);
  return existsSync(path) ? ((await listing.readDatabase(path, indexRows)) ?? undefined) : undefined;
}

/** A session that was resumed moved to the newest layout, and its old file may still be there. */
async function listSessions(folder: string, listing: Listing, rows: RowIndex | undefined, listed: Set<string>) {
  const entries = listing.readFolder(folder);
  for (const entry of entries) {
    if (!entry.isFile() && (await listSession(join(folder, entry.name), listing, rows))) listed.add(entry.name);
  }
  for (const entry of entries) {
    const id = entry.isDirectory() ? undefined : idOfFile(entry.name);
    if (id !== undefined && listed.size < listed.add(id).size) listFile(join(folder, entry.name), listing);
  }
}

/** Returns whether the folder has a log. */
async function listSession(folder: string, listing: Listing, rows: RowIndex | undefined): Promise<boolean> {
  const names = listing.readFolder(folder).map(({ name }) => name);
  if (!names.includes(LOG)) return false;
  const id = basename(folder);
  const read = async (path: string) => readWorkspace(await listing.readText(path));
  const info = names.includes(WORKSPACE) ? await listing.readIndex(join(folder, WORKSPACE), read) : undefined;
  // One with no rows of its own may be a fork, which has its origin's.
  const readBy = rows && { kind: LOG_WITH_ROWS, stamp: `${rows.deleted} ${rows.stamps[id]}` };
  listing.addFile(join(folder, LOG), { id, info, readBy });
  return true;
}

function listFile(path: string, listing: Listing): void {
  const name = basename(path);
  listing[name.endsWith('.json') ? 'addDocument' : 'addFile'](path, { id: idOfFile(name) ?? name });
}

function idOfFile(name: string): string | undefined {
  return name.endsWith('.jsonl') ? name.slice(0, -'.jsonl'.length) : LEGACY_SESSION.exec(name)?.[1];
}
