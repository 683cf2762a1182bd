// The interface by which an app that runs its turns through other apps makes their logs parts of its sessions.
import type { Copies, Scanned } from '../parts/copies.js';
import type { Gap, Problem } from '../sources/problems.js';
import type { App } from './app.js';
import type { Transcript, WatchedFolder } from './catalog.js';
import type { Location, Root } from './roots.js';

export interface Linker {
  /** Adds to the listing's problems, gaps and folders. */
  link(sessions: Copies[], listing: Listed, context: LinkContext): Promise<Links>;
  /** For a watch of these folders: the further roots to list, and the folders that would become roots if they appeared. */
  rootsBeside(listed: WatchedFolder[], context: ListContext): { roots: Root[]; awaited: string[] };
}

export interface Links {
  /** Each log that it took or read, with the session that it counts under. One that was not asked for has none. */
  countsUnder: Map<Copies, string | undefined>;
  /** The sessions, with those logs in their places. */
  join(sessions: Copies[]): Copies[];
  /** Whether a change to these sessions could change any of that. */
  dependsOn(family: Copies[]): boolean;
}

export interface Listed {
  transcripts: Transcript[];
  folders: WatchedFolder[];
  problems: Problem[];
  gaps: Gap[];
}

/** The store's own listing, with its index. */
export interface ListContext {
  /** The app that the linker belongs to. */
  app: App;
  location: Location;
  rootsOf(location: Location): { roots: Root[]; searched: string[] };
  list(roots: Root[]): Promise<Listed>;
  /** Whether any archive is read. */
  hasArchives: boolean;
  /**
   * What the archives have of an app besides these transcripts: of the folders that were asked for, of the logs that it
   * keeps for its linker, or of any folder.
   */
  archived(app: App, live: Transcript[], which: 'in-scope' | 'linked' | 'any'): Promise<Transcript[]>;
}

export interface LinkContext extends ListContext {
  /** For transcripts that `list` or `archived` gave. Adds what goes wrong to `problems`. */
  scan(listing: Pick<Listed, 'transcripts' | 'problems'>): Promise<Scanned[]>;
}
