// The reports that need every entry read source by source, so that one which holds many sessions is read once.
import type { Source } from '../../sources/source.js';
import type { Session } from './session.js';
import type { StoredSession } from './stored-session.js';

/** Each source of these sessions, oldest first, with its sessions by their place in it. Others leave gaps. */
export function sourcesOf(sessions: StoredSession[]): Map<Source, (Session | undefined)[]> {
  const sources = new Map<Source, (Session | undefined)[]>();
  const startOf = ({ created }: StoredSession): number => created ?? Number.MAX_VALUE;
  const oldestFirst = sessions.toSorted((a, b) => startOf(a) - startOf(b) || (a.session.id < b.session.id ? -1 : 1));
  for (const { session, copies } of oldestFirst) {
    for (const { transcript, ordinal } of copies) {
      const held = sources.get(transcript.source) ?? [];
      held[ordinal] = session;
      sources.set(transcript.source, held);
    }
  }
  return sources;
}
