import { setTimeout } from 'node:timers/promises';
import type { SearchHit } from '../../search/options.js';
import { keyOf, type Collection } from './collection.js';

/** A search waits for the typing to pause. */
const TYPING_MS = 200;
const MAX_HITS = 1000;

/** Hits with the keys of their sessions, as they are found. Returns whether there may be more. */
export async function findHits(
  collections: Collection[],
  query: string,
  signal: AbortSignal,
  onHit: (key: string, hit: SearchHit) => void,
): Promise<boolean> {
  await setTimeout(TYPING_MS, undefined, { signal });
  const searches = collections.map(async (collection) => {
    let count = 0;
    for await (const hit of collection.search(query, signal)) {
      signal.throwIfAborted();
      onHit(keyOf(collection, hit.sessionId), hit);
      if (++count === MAX_HITS) return true;
    }
    return false;
  });
  return (await Promise.all(searches)).includes(true);
}
