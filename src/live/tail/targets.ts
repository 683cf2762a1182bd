// What a tail follows: one source, or the sessions of a store.
import { resolve } from 'node:path';
import type { TranscriptEvent } from '../../../transforms/events.js';
import { readTime } from '../../../transforms/rules/time.js';
import { kindOfSession } from '../../apps/app.js';
import type { Transcript, WatchedFolder } from '../../apps/catalog.js';
import { listSource } from '../../apps/list-source.js';
import { ownerOf } from '../../apps/homes.js';
import { isSameSession, type SessionRef } from '../../parts/session-ref.js';
import type { Problem } from '../../sources/problems.js';
import { sourceName, type Source } from '../../sources/source.js';
import { anyOf, scopeFilter, timeFilter, type Filters } from '../../store/filters.js';
import { Store, type StoreOptions } from '../../store/store.js';
import type { Feed } from './feed.js';

export interface Target {
  list(): Promise<{ transcripts: Transcript[]; folders: WatchedFolder[]; problems: Problem[] }>;
  /** Whether to read a transcript of a session that is not yet followed. */
  selects(transcript: Transcript): boolean;
  /** Whether a transcript that is there at the start is part of the history that `from: 'start'` replays. */
  isHistory(transcript: Transcript): boolean;
  passes(event: TranscriptEvent, transcript: Transcript, feed: Feed): boolean;
  /** The id of the app whose transcript it is. */
  appOf(transcript: Transcript): string;
}

export interface StoreSelection extends StoreOptions, Filters {
  /** Only the session with this whole id. */
  sessionId?: string | undefined;
  /** Only the sessions under this key, those after a reset included. */
  sessionKey?: string | undefined;
}

/** With `only`, just that session, also where its source holds others or its id is shared. */
export function storeTarget(selection: StoreSelection, only?: { ref: SessionRef; transcript: Transcript }): Target {
  const { sessionId = only?.transcript.id, sessionKey } = selection;
  const isAgent = anyOf(selection.agent);
  // Nothing that a tail reads is kept in the index, so it is not loaded.
  const store = new Store({ ...selection, cacheDir: false });
  const isInScope = scopeFilter(selection);
  const isInTime = timeFilter(selection);
  return {
    list: () => store.list(),
    selects: (transcript) =>
      isAgent(transcript.agent ?? transcript.info?.agent) &&
      (sessionId === undefined || transcript.id === sessionId) &&
      (sessionKey === undefined || transcript.info?.key === sessionKey),
    isHistory: () => true,
    appOf: ({ app }) => app.id,
    passes: (event, transcript, { openedBy, session }) =>
      (!only || isSameSession({ ...session, started: only.ref.started && session.started }, only.ref)) &&
      isInScope({
        id: event.sessionId,
        cwd: event.cwd,
        channel: transcript.info?.channel,
        agent: transcript.agent ?? transcript.info?.agent,
        kind: kindOfSession(transcript.info, openedBy),
      }) &&
      (event.timestamp === undefined || isInTime(readTime(event.timestamp))),
  };
}

/** A source, and whatever a reset, a delete or cold storage turns it into. */
export function sourceTarget(named: Source): Target {
  const source = { ...named, path: resolve(named.path) };
  return {
    list: () => listSource(source),
    selects: ({ id }) => id === (source.sessionId ?? id),
    isHistory: (transcript) => sourceName(transcript.source) === sourceName(source),
    passes: () => true,
    appOf: ({ app }) => (ownerOf(source.path) ?? app).id,
  };
}
