import { isSameSession, refOf } from '../read/session-ref.js';
import type { Extract } from '../scan/extracts/extract.js';
import { cannotRead, type Problem } from '../sources/problems.js';
import { sourceName } from '../sources/source.js';
import type { Copies, Part } from './sessions/copies.js';
import { StoredSession } from './sessions/stored-session.js';
import type { Snapshot } from './store.js';

export interface Extracted<Value> {
  stored: StoredSession;
  /** One for each of its copies that could be read, in their order. Later ones mostly repeat the first. */
  values: { part: Part; value: Value }[];
}

/** The extract of each of these sessions, oldest first, and the sources that could not be read. */
export async function extractAll<Value>(
  snapshot: Snapshot,
  sessions: StoredSession[],
  { name }: Pick<Extract<Value>, 'name'> & Partial<Extract<Value>>,
  partsOf: (copies: Copies) => Part[] = (copies) => copies,
): Promise<{ sessions: Extracted<Value>[]; problems: Problem[] }> {
  const transcripts = [
    ...new Set(sessions.flatMap(({ copies }) => partsOf(copies).map(({ transcript }) => transcript))),
  ];
  const outcomes = transcripts.length > 0 ? await snapshot.runExtract!(transcripts, name) : [];
  const byTranscript = new Map(transcripts.map((transcript, at) => [transcript, outcomes[at]!]));
  const problems = transcripts.flatMap(({ source }, at) => {
    const outcome = outcomes[at]!;
    return 'failure' in outcome ? cannotRead(sourceName(source), outcome.failure) : [];
  });

  function valueOf(part: Part): Extracted<Value>['values'] {
    const outcome = byTranscript.get(part.transcript)!;
    if ('failure' in outcome) return [];
    // The source may have been scanned again since the snapshot, so its place in that is not to be trusted.
    let at = outcome.digest.sessions.indexOf(part.session);
    if (at < 0)
      at = outcome.digest.sessions.findIndex(({ facts }) =>
        isSameSession(refOf(part.transcript, facts, false), part.ref),
      );
    if (at < 0) problems.push(cannotRead(sourceName(part.ref.source), 'it changed while it was being read'));
    return at < 0 ? [] : [{ part, value: outcome.extracted![at] as Value }];
  }

  const startOf = ({ created }: StoredSession): number => created ?? Number.MAX_VALUE;
  const oldestFirst = sessions.toSorted(
    (a, b) => startOf(a) - startOf(b) || (a.copies[0].id < b.copies[0].id ? -1 : 1),
  );
  return {
    sessions: oldestFirst.map((stored) => ({ stored, values: partsOf(stored.copies).flatMap(valueOf) })),
    problems,
  };
}
