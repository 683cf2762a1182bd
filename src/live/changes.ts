import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { watch, type FSWatcher } from 'chokidar';
import type { App } from '../apps/app.js';
import { plainName } from '../apps/compressed.js';
import type { Transcript, WatchedFolder } from '../apps/catalog.js';
import { isFolder } from '../disk/paths.js';

/** What may have changed. */
export interface Change {
  /** Files, and databases by their own path. */
  paths: Set<string>;
  /** The folders must be listed again: a file came or went, or it is time for the poll. */
  needsListing: boolean;
}

const DEFAULT_POLL_MS = 1000;

/** In a large store, listing everything gets at most this share of the time. */
const POLL_SHARE = 0.004;

/** A folder that does not exist cannot be watched, so it is looked for this often. */
const AWAIT_MS = 300;

interface Listed {
  folders: WatchedFolder[];
  transcripts: Transcript[];
}

/** A commit shows only after its write to the log, and nothing announces that, so the log is looked at again. */
const LOG_ECHOES_MS = [25, 100, 400];

/** Tells when transcripts may have changed: one chokidar watcher on their folders, and a poll in case it misses one. */
export class Changes {
  readonly #pollMs: number;
  readonly #watcher: FSWatcher;
  /** The inode of each watched folder. */
  readonly #folders = new Map<string, number>();
  #apps = new Map<string, App>();
  readonly #logs = new Map<string, { stamp: string; echoes: NodeJS.Timeout[] }>();
  #named = new Set<string>();
  #pending: Change = { paths: new Set(), needsListing: false };
  #poll: NodeJS.Timeout | undefined;
  #awaiting: NodeJS.Timeout | undefined;
  #wake: (() => void) | undefined;
  #isClosed = false;

  constructor(pollMs = DEFAULT_POLL_MS) {
    this.#pollMs = pollMs;
    // Only the folders are tracked. Their raw events name the file, come without chokidar's 50 ms throttle, and
    // need no record or handle for each of thousands of files.
    this.#watcher = watch([], { depth: 0, ignoreInitial: true, ignored: (path) => !this.#folders.has(resolve(path)) })
      .on('raw', (event, name, details) => this.#notice(event, name, (details as { watchedPath?: string }).watchedPath))
      // What happened before a watch began went unseen.
      .on('ready', () => this.#add())
      // The poll covers for a watcher that fails.
      .on('error', () => {});
  }

  /** Call after each listing, with how long it took. */
  listed(
    { folders, transcripts, beside }: Listed & { beside?: (Listed & { awaited: string[] }) | undefined },
    tookMs: number,
  ): void {
    if (this.#isClosed) return;
    this.#named = new Set(transcripts.concat(beside?.transcripts ?? []).map(({ source }) => source.path));
    this.#apps = new Map(folders.concat(beside?.folders ?? []).map(({ path, app }) => [path, app]));
    this.#await(beside?.awaited ?? []);
    let hasNewFolder = false;
    for (const folder of new Set([...this.#folders.keys(), ...this.#apps.keys()])) {
      const inode = statOf(folder)?.ino;
      if (inode === this.#folders.get(folder)) continue;
      if (this.#folders.delete(folder)) this.#watcher.unwatch(folder);
      if (inode === undefined) continue;
      this.#folders.set(folder, inode);
      this.#watcher.add(folder);
      hasNewFolder = true;
    }
    clearTimeout(this.#poll);
    // chokidar says `ready` only once, so a folder added later is listed again shortly.
    this.#poll = setTimeout(() => this.#add(), hasNewFolder ? 100 : Math.max(this.#pollMs, tookMs / POLL_SHARE));
  }

  /** All that has changed since the last call, waiting until something has and `gatherMs` more. Undefined once closed. */
  async next(gatherMs = 0): Promise<Change | undefined> {
    while (!this.#isClosed && !this.#pending.needsListing && this.#pending.paths.size === 0) {
      await new Promise<void>((wake) => (this.#wake = wake));
    }
    if (gatherMs > 0 && !this.#isClosed) await sleep(gatherMs);
    const change = this.#pending;
    this.#pending = { paths: new Set(), needsListing: false };
    return this.#isClosed ? undefined : change;
  }

  close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#poll);
    clearInterval(this.#awaiting);
    for (const { echoes } of this.#logs.values()) echoes.forEach(clearTimeout);
    this.#wake?.();
    return this.#watcher.close();
  }

  #await(folders: string[]): void {
    clearInterval(this.#awaiting);
    if (folders.length > 0) this.#awaiting = setInterval(() => folders.some(isFolder) && this.#add(), AWAIT_MS);
  }

  #notice(event: string, name: string | null, folder = ''): void {
    const path = resolve(folder, name ?? '');
    const matters = (file: string): boolean => this.#apps.get(folder)?.watches?.(plainName(basename(file))) ?? true;
    if (path.endsWith('-wal')) {
      // An app can have busy databases that hold no sessions.
      const database = path.slice(0, -'-wal'.length);
      if (this.#named.has(database) || matters(database)) this.#noticeLog(path, database);
    } else if (this.#named.has(path) && (event === 'change' || statOf(path))) this.#add(path);
    else if (!name || matters(path)) this.#add();
  }

  #noticeLog(path: string, database: string): void {
    // Opening a database can touch its log, which must not wake the reader that opened it.
    const stats = statOf(path);
    const stamp = `${stats?.size} ${stats?.mtimeMs}`;
    const known = this.#logs.get(path);
    if (known?.stamp === stamp || this.#isClosed) return;
    known?.echoes.forEach(clearTimeout);
    const look = (): void => this.#add(this.#named.has(database) ? database : undefined);
    this.#logs.set(path, { stamp, echoes: LOG_ECHOES_MS.map((delay) => setTimeout(look, delay)) });
    look();
  }

  /** Without a path, anything may have changed. */
  #add(path?: string): void {
    if (path === undefined) this.#pending.needsListing = true;
    else this.#pending.paths.add(path);
    this.#wake?.();
  }
}

function statOf(path: string): { ino: number; size: number; mtimeMs: number } | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}
