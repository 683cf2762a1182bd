import { setTimeout } from 'node:timers/promises';
import type { Snapshot, Store } from '../store/store.js';
import type { Change } from './changes.js';

/** Changes gather for this long from the first of them. The wait is never extended, so a busy session cannot starve. */
const GATHER_MS = 25;
/** It rests this many times as long as the last change took, so that a busy store does not keep it busy too. */
const REST_FACTOR = 4;
/** An alert is due within two seconds of its cause. */
const MAX_REST_MS = 1000;

/**
 * The store as it stands, and again whenever a transcript has changed, until the signal aborts. `onWatching` is called
 * once every later change will be seen.
 */
export async function* storeChanges(
  store: Store,
  signal: AbortSignal,
  onWatching?: () => void,
): AsyncGenerator<Snapshot> {
  let snapshot = await store.update();
  yield snapshot;
  // Only now, so that the first snapshot comes sooner.
  const changes = new (await import('./changes.js')).Changes();
  const stop = (): void => void changes.close();
  signal.addEventListener('abort', stop);
  try {
    let change: Change | undefined = { paths: new Set(), needsListing: true };
    for (; change && !signal.aborted; change = await changes.next(GATHER_MS)) {
      const began = performance.now();
      const listing = change.needsListing ? await store.listWatched() : undefined;
      const listedAt = performance.now();
      const next = await store.update(listing ?? change.paths);
      // A poll costs the comparison with the last listing too, but not a full read that it happens to set off.
      const wasFullRead = next !== snapshot && !next.revised;
      if (listing) changes.listed(listing, (wasFullRead ? listedAt : performance.now()) - began);
      onWatching?.();
      if (next === snapshot || signal.aborted) continue;
      yield (snapshot = next);
      const restMs = Math.min(MAX_REST_MS, (performance.now() - began) * REST_FACTOR);
      await setTimeout(restMs, undefined, { signal }).catch(() => {});
    }
  } finally {
    signal.removeEventListener('abort', stop);
    await changes.close();
  }
}
