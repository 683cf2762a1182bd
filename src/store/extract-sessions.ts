import type { Extract } from '../scan/extracts/extract.js';
import { cannotRead, type Problem } from '../sources/problems.js';
import { sourceName } from '../sources/source.js';
import { extractAll } from './extract.js';
import { hasSeveralParts } from './sessions/copies.js';
import type { StoredSession } from './sessions/stored-session.js';
import type { Snapshot } from './store.js';

export interface SessionExtract<Value> {
  stored: StoredSession;
  /** Of the entries that `show` gives. Absent if they could not be read. */
  own: Value | undefined;
  /** Of its other copies, which mostly repeat that. */
  copies: Value[];
}

/**
 * For an extract that follows turns, oldest session first. A turn's prompt and its tool calls can lie in different
 * sources, so such a session is read as one, which the index cannot hold.
 */
export async function extractSessions<Value>(
  snapshot: Snapshot,
  sessions: StoredSession[],
  extract: Extract<Value>,
): Promise<{ sessions: SessionExtract<Value>[]; problems: Problem[] }> {
  const joined = new Set(sessions.filter(({ copies }) => hasSeveralParts(copies)));
  const single = await extractAll(
    snapshot,
    sessions.filter((stored) => !joined.has(stored)),
    extract,
  );
  const problems = [...single.problems];
  const all = single.sessions.map(({ stored, values }): SessionExtract<Value> => {
    const own = values.find(({ part }) => part === stored.copies[0]);
    return { stored, own: own?.value, copies: values.filter((other) => other !== own).map(({ value }) => value) };
  });
  for (const stored of joined) {
    // It brings the decoder, which is slow to load.
    const { readJoined } = await import('./sessions/join-parts.js');
    const reducer = extract.create();
    try {
      for await (const batch of readJoined(stored.copies, {})) for (const event of batch) reducer.write(event);
      all.push({ stored, own: reducer.finish(), copies: [] });
    } catch (error) {
      problems.push(cannotRead(sourceName(stored.session.source), error));
      all.push({ stored, own: undefined, copies: [] });
    }
  }
  const startOf = ({ stored }: SessionExtract<Value>): number => stored.created ?? Number.MAX_VALUE;
  return { sessions: all.sort((a, b) => startOf(a) - startOf(b)), problems };
}
