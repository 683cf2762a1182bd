import { readBatches } from '../read/read-events.js';
import { sessionFinder } from '../read/session-ref.js';
import type { Extract } from '../scan/extracts/extract.js';
import { cannotRead, type Problem } from '../sources/problems.js';
import { sourceName } from '../sources/source.js';
import type { Part } from './sessions/copies.js';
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
  extract: Extract<Value>,
): Promise<{ sessions: Extracted<Value>[]; problems: Problem[] }> {
  void snapshot;
  const startOf = ({ created }: StoredSession): number => created ?? Number.MAX_VALUE;
  const oldestFirst = sessions.toSorted(
    (a, b) => startOf(a) - startOf(b) || (a.copies[0].id < b.copies[0].id ? -1 : 1),
  );
  const problems: Problem[] = [];
  const extracted: Extracted<Value>[] = [];
  for (const stored of oldestFirst) {
    const values: Extracted<Value>['values'] = [];
    for (const part of stored.copies) {
      const [find, reducer] = [sessionFinder([part]), extract.create()];
      try {
        for await (const batch of readBatches(part.ref.source, { lineNumbers: true, stages: extract.stages })) {
          for (const event of batch) if (find(event)) reducer.write(event);
        }
        values.push({ part, value: reducer.finish() });
      } catch (error) {
        problems.push(cannotRead(sourceName(part.ref.source), error));
      }
    }
    extracted.push({ stored, values });
  }
  return { sessions: extracted, problems };
}
