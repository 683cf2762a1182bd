// The reports that need every entry read source by source, so that one which holds many sessions is read once.
import type { SessionRef } from '../../read/session-ref.js';
import type { Source } from '../../sources/source.js';
import { textCopiesOf } from './copies.js';
import type { Session } from './session.js';
import type { StoredSession } from './stored-session.js';

export interface HeldSession {
  ref: SessionRef;
  session: Session;
}

/** Each source of these sessions, oldest first, with those of them that it holds. */
export function sourcesOf(sessions: StoredSession[]): Map<Source, HeldSession[]> {
  const sources = new Map<Source, HeldSession[]>();
  const startOf = ({ created }: StoredSession): number => created ?? Number.MAX_VALUE;
  const oldestFirst = sessions.toSorted((a, b) => startOf(a) - startOf(b) || (a.session.id < b.session.id ? -1 : 1));
  for (const { session, copies } of oldestFirst) {
    for (const { ref } of textCopiesOf(copies)) {
      if (sources.get(ref.source)?.push({ ref, session }) === undefined) sources.set(ref.source, [{ ref, session }]);
    }
  }
  return sources;
}
