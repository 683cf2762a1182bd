// What a tail follows: one source, or the sessions of a store.
import { readdirSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import type { TranscriptEvent } from '../../../transforms/events.js';
import { readTime } from '../../../transforms/rules/time.js';
import { catalogOf, type Transcript } from '../../apps/listing.js';
import { folderOfFile, type Folder } from '../../apps/openclaw/discovery.js';
import { readFileName } from '../../apps/openclaw/file-names.js';
import { kindOfSession } from '../../apps/openclaw/session-key.js';
import type { Problem } from '../../sources/problems.js';
import { sourceName, type Source } from '../../sources/source.js';
import { scopeFilter, timeFilter, type Filters } from '../../store/filters.js';
import { Store, type StoreOptions } from '../../store/store.js';
import type { Feed } from './feed.js';

export interface Target {
  list(): Promise<{ transcripts: Transcript[]; folders: Folder[]; problems: Problem[] }>;
  /** Whether to read a transcript of a session that is not yet followed. */
  selects(transcript: Transcript): boolean;
  /** Whether a transcript that is there at the start is part of the history that `from: 'start'` replays. */
  isHistory(transcript: Transcript): boolean;
  passes(event: TranscriptEvent, transcript: Transcript, feed: Feed): boolean;
}

export interface StoreSelection extends StoreOptions, Filters {
  /** Only the session with this whole id. */
  sessionId?: string | undefined;
  /** Only the sessions under this key, those after a reset included. */
  sessionKey?: string | undefined;
}

export function storeTarget(selection: StoreSelection): Target {
  const { sessionId, sessionKey, agent } = selection;
  // Nothing that a tail reads is kept in the index, so it is not loaded.
  const store = new Store({ ...selection, cacheDir: false });
  const isInScope = scopeFilter(selection);
  const isInTime = timeFilter(selection);
  return {
    list: () => store.list(),
    selects: (transcript) =>
      (agent === undefined || transcript.agent === agent) &&
      (sessionId === undefined || transcript.id === sessionId) &&
      (sessionKey === undefined || transcript.entry?.key === sessionKey),
    isHistory: () => true,
    passes: (event, transcript, { openedBy }) =>
      isInScope({ cwd: event.cwd, agent: transcript.agent, kind: kindOfSession(transcript.entry?.key, openedBy) }) &&
      (event.timestamp === undefined || isInTime(readTime(event.timestamp))),
  };
}

/** A source, and whatever a reset, a delete or cold storage turns it into. */
export function sourceTarget(named: Source): Target {
  const source = { ...named, path: resolve(named.path) };
  return {
    async list() {
      const folder = folderOfFile(source.path, source.kind !== 'file');
      if (source.kind === 'file') folder.transcripts = folder.transcripts.concat(archivesOf(source.path));
      const catalog = await catalogOf({ folders: [folder], problems: [] }, async (_key, _stamp, compute) => compute());
      const isArchived = source.kind === 'file' && catalog.hasMoved && catalog.transcripts.length > 0;
      return { ...catalog, problems: isArchived ? [] : catalog.problems, folders: [folder] };
    },
    selects: ({ id }) => source.kind === 'file' || id === source.sessionId,
    isHistory: (transcript) => sourceName(transcript.source) === sourceName(source),
    passes: () => true,
  };
}

function archivesOf(path: string): Folder['transcripts'] {
  try {
    return readdirSync(dirname(path)).flatMap((name) => {
      const archive = name.startsWith(`${basename(path)}.`) ? readFileName(name) : undefined;
      return archive && archive.role !== 'live' ? { name, ...archive } : [];
    });
  } catch {
    // The file itself is then reported as unreadable.
    return [];
  }
}
