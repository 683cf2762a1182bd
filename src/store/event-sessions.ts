// Lists files of clawparse's own events as one source for each session, whichever of the files it runs through.
import { addTo } from '../../transforms/group-by.js';
import { defined } from '../../transforms/json-fields.js';
import { SESSION_KINDS, type App, type SessionInfo } from '../apps/app.js';
import { allApps } from '../apps/registry.js';
import type { Stretch } from '../sources/events/events-file.js';
import { EVENTS, type EventsSource } from '../sources/events/layout.js';
import { cannotRead } from '../sources/problems.js';
import { sourceName } from '../sources/source.js';
import type { CachedTranscript } from './refresh.js';
import type { StoreListing } from './lister.js';

interface Found extends Stretch {
  file: CachedTranscript;
  place: number;
}

/** Replaces the files in the listing by their sessions of these apps. Gives what each file's cache must keep. */
export async function listEventSessions(
  listing: StoreListing,
  files: CachedTranscript[],
  apps: App[],
): Promise<[file: CachedTranscript, key: string][]> {
  const keys: [CachedTranscript, string][] = [];
  const byId = new Map<string, Found[]>();
  const replaced = new Set<CachedTranscript>();
  for (const file of files) {
    const { path } = file.source;
    const key = `${path} ${EVENTS}`;
    keys.push([file, key]);
    try {
      const stretches = await file.cache.memoize(key, file.stamp, async () =>
        (await import('../sources/events/events-file.js')).stretchesIn(path),
      );
      stretches.forEach((stretch, place) => addTo(byId, stretch.id, { ...stretch, file, place }));
      if (stretches.length > 0) replaced.add(file);
    } catch (error) {
      listing.problems.push(cannotRead(path, error));
      replaced.add(file);
    }
  }

  listing.transcripts = listing.transcripts.filter((transcript) => !replaced.has(transcript));
  const originals = new Map<string, CachedTranscript[]>();
  for (const transcript of listing.transcripts)
    if (byId.has(transcript.id)) addTo(originals, transcript.id, transcript);
  for (const [id, found] of byId) {
    for (const [at, session] of sessionsAmong(found).entries()) {
      const transcript = transcriptOf(session, at, originals.get(id) ?? []);
      keys.push([session[0]!.file, sourceName(transcript.source)]);
      if (apps.length === 0 || apps.includes(transcript.app)) listing.transcripts.push(transcript);
    }
  }
  return keys;
}

/** Of stretches that share an id. One with no header goes on from the last session to begin before it. */
function sessionsAmong(found: Found[]): Found[][] {
  const sessions: Found[][] = [];
  const inOrder = found.toSorted((a, b) => (a.first ?? 0) - (b.first ?? 0));
  for (const stretch of inOrder.filter(({ header }) => header)) {
    const same = sessions.find(([first]) => hasSameHeader(first!, stretch));
    if (same) same.push(stretch);
    else sessions.push([stretch]);
  }
  for (const stretch of inOrder.filter(({ header }) => !header)) {
    const before = sessions.findLast(([first]) => (first!.first ?? 0) <= (stretch.first ?? Infinity)) ?? sessions[0];
    if (before) before.push(stretch);
    else sessions.push([stretch]);
  }
  return sessions;
}

function hasSameHeader({ header: a }: Stretch, { header: b }: Stretch): boolean {
  return a?.timestamp === b?.timestamp && a?.app === b?.app && a?.agent === b?.agent;
}

/** Beside the log that they came from, events are a copy of it. Only a tail's header names their app. */
function transcriptOf(session: Found[], at: number, sameId: CachedTranscript[]): CachedTranscript {
  const { id, file, header, cwd } = session[0]!;
  const named = allApps().find((app) => app.id === header?.app);
  const original = sameId.find(
    ({ app, agent, info }) => !named || (app === named && (agent ?? info?.agent) === header?.agent),
  );
  const { continues, kind, ...told } = session.findLast((stretch) => stretch.header?.info)?.header?.info ?? {};
  const info: SessionInfo = defined({
    title: header ? undefined : session.findLast(({ title }) => title)?.title,
    ...told,
    kind: SESSION_KINDS.find((known) => known === kind),
    cwd,
  });
  const source: EventsSource = {
    kind: EVENTS,
    path: file.source.path,
    sessionId: id,
    name: at === 0 ? undefined : `${id}~${at}`,
    parts: session.map((stretch) => [stretch.file.source.path, stretch.place]),
  };
  return {
    app: original?.app ?? named ?? file.app,
    agent: original ? original.agent : header?.agent,
    source,
    id,
    role: original ? 'copy' : 'live',
    continues,
    info,
    stamp: session.map(({ hash }) => hash).join(),
    size: session.reduce((sum, { size }) => sum + size, 0),
    time: session.at(-1)!.file.time,
    cache: file.cache,
  };
}
