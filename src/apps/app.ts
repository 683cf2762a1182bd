import type { Dirent } from 'node:fs';
import type { PromptOrigin } from '../../transforms/rules/prompt.js';
import type { Log } from '../parts/logs.js';
import type { Gap } from '../sources/problems.js';
import type { Source, SourceReader } from '../sources/source.js';
import type { Database } from '../sources/sqlite/database.js';
import type { Linker } from './linker.js';
import type { StatusLine } from './status-line.js';

/** A program whose sessions can be read: where it keeps them, and what its own index says of them. */
export interface App {
  /** What `--app` takes. */
  id: string;
  name: string;
  /** Its badge in lists. */
  icon: string;
  /** Where it may keep its sessions when the user names no folder. Those that exist are read. */
  folders(options: { profiles: string[] }): string[];
  /** Whether a folder or file that the user names is this app's. One that no app knows is the default app's. */
  recognizes(path: string): boolean;
  /** Adds every transcript under a folder, or the one that is this file, to the listing. It reads none of them. */
  list(root: string, listing: Listing): void | Promise<void>;
  /** The readers of the sources that it lists with `addSource`. */
  sources?: readonly SourceReader[] | undefined;
  /** No two sessions share an id, so a backup with a session's id is a copy of it, wherever it begins. */
  hasUniqueIds?: boolean;
  /** The id of the session that a file's name, or a header's `parentSession`, stands for. */
  idOf?(name: string): string | undefined;
  /** Whether a change to a file of this name can change a listing. By default, any can. */
  watches?(name: string): boolean;
  /** The environment variable that moves its folder, for the advice when nothing is found. */
  variable?: string | undefined;
  /** What `review` advises, where the app has a command or setting for it. Each is one short sentence. */
  remedies?: Partial<Record<WasteKind, string>> | undefined;
  /**
   * The command that carries a session on in the app, unquoted, and the folder to run it in if that matters. It is asked
   * only about live sessions that are no sub-agent's. `path` is the transcript's file or database.
   */
  resume?(session: {
    id: string;
    path: string;
    cwd: string | undefined;
    info: SessionInfo | undefined;
  }): { args: string[]; cwd?: string | undefined } | undefined;
  /** @internal The id of an app whose transcripts are the same, and which reads its folders for whoever asks. */
  isAlsoReadBy?: string | undefined;
  /** @internal For a tail of one source: it, and whatever the app may turn it into. */
  listWithSuccessors?(source: Source, listing: Listing): Promise<void>;
  /** @internal Merges the copies of calls that the store cannot tell to be copies. Mutates the logs. */
  mergeCopies?(logs: Log[]): void;
  /** @internal A reply's own time is when it was requested, and its entry's is when it ended. */
  datesRepliesByRequest?: true;
  /** @internal */
  linker?: Linker | undefined;
  /** @internal */
  statusLine?: StatusLine | undefined;
}

export type WasteKind = 'loop' | 'failing' | 'heartbeat' | 'cron' | 'cache' | 'context';

/** What an app lists its transcripts with. Nothing here throws for a file or folder that cannot be read. */
export interface Listing {
  /**
   * The entries of a folder, by name, which is then watched. None for one that is absent or was already read. A file
   * that was compressed in place also has an entry under its plain name, which `addFile` and `readIndex` accept.
   */
  readFolder(path: string): Dirent[];
  addFile(path: string, facts: FileFacts): void;
  /** A JSON document that its program rewrites. Its format names the list of entries, as `entriesKey`. */
  addDocument(path: string, facts: TranscriptFacts): void;
  /** A transcript that is no plain file, and that one of the app's `sources` reads. */
  addSource(source: Source, facts: SourceFacts): void;
  /** Spend that the app knows to be missing from its transcripts. */
  addGap(gap: Gap): void;
  /** Says why some of what is at a path cannot be read, which makes the totals incomplete. */
  addProblem(path: string, reason: string): void;
  /**
   * What `read` gives for the file, such as the app's own index. It is cached, and must be plain JSON. `name` tells it
   * from anything else that is read of the same file.
   */
  readIndex<Value>(
    path: string,
    read: (path: string, size: number) => Value | Promise<Value>,
    name?: string,
  ): Promise<Value | undefined>;
  /**
   * For `read`: a file's text, decoded as transcripts are. With `length`, no more than about so many characters of it.
   * It throws for a file that cannot be read.
   */
  readText(path: string, length?: number): Promise<string>;
  /**
   * As `readIndex`, for a SQLite database, which is only read. What `read` throws, such as for a layout that it does not know,
   * is reported as the reason why the database cannot be read. `stamp` is that of the whole database.
   */
  readDatabase<Value>(
    path: string,
    read: (database: Database, stamp: string | undefined) => Value | Promise<Value>,
  ): Promise<Value | undefined>;
}

/**
 * `trim` is the copy kept when a transcript was shortened: it overlaps the live file. `copy` is any other backup, which
 * adds only the calls that nothing else holds.
 */
export type Role = 'live' | 'reset' | 'deleted' | 'trim' | 'copy';

export interface TranscriptFacts {
  /** The session's id, unless its header gives one. */
  id: string;
  /** By default `live`. */
  role?: Role | undefined;
  /** It has more of the session with this id, which begins in another file. */
  continues?: boolean | undefined;
  agent?: string | undefined;
  info?: SessionInfo | undefined;
}

export interface FileFacts extends TranscriptFacts {
  /** One of the app's `sources` reads it, and adds what is kept elsewhere. `stamp` differs whenever that does. */
  readBy?: { kind: string; stamp: string } | undefined;
}

export interface SourceFacts extends TranscriptFacts {
  /** Differs whenever the content does. Where it is undefined, the source is read every time. */
  stamp: string | undefined;
  /** Bytes, or a guess at them. */
  size: number;
  /** When it was last written, in epoch milliseconds, as far as is known without reading it. */
  time: number;
}

export const SESSION_KINDS = ['chat', 'cron', 'subagent', 'hook', 'acp'] as const;

export type SessionKind = (typeof SESSION_KINDS)[number];

/** What an app knows of a session, apart from its transcript. */
export interface SessionInfo {
  /** A name that outlasts a reset, and so is shared by one session after another. */
  key?: string | undefined;
  /** The key points at this session now. */
  isCurrent?: boolean | undefined;
  /** The key is a placeholder, which does not identify the session. */
  isKeyMadeUp?: boolean | undefined;
  /** Another id that the app knows it by. */
  alias?: string | undefined;
  /** Takes precedence over any title in the transcript. */
  title?: string | undefined;
  /** For a session in which no one typed anything. */
  fallbackTitle?: string | undefined;
  agent?: string | undefined;
  /** The working directory, for a transcript that names none. */
  cwd?: string | undefined;
  kind?: SessionKind | undefined;
  channel?: string | undefined;
  cronName?: string | undefined;
  cronId?: string | undefined;
  parentId?: string | undefined;
  parentKey?: string | undefined;
  /** The parent's transcript, where only its header tells its id. */
  parentFile?: string | undefined;
  isArchived?: boolean | undefined;
  /** The sessions of other apps that its turns run in now, where those are known. */
  runsIn?: { id: string; app?: string | undefined }[] | undefined;
}

/** By the app's index where that says, else by the prompt that opened the session. */
export function kindOfSession(info: SessionInfo | undefined, openedBy: PromptOrigin | undefined): SessionKind {
  return info?.kind ?? (openedBy === 'cron' || openedBy === 'subagent' ? openedBy : 'chat');
}
