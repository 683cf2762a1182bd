import { sourceName } from '../sources/source.js';
import type { Snapshot, Store } from '../store/store.js';
import { Changes } from './changes.js';

/** The store as it stands, and again whenever a transcript has changed, until the signal aborts. */
export async function* storeChanges(store: Store, signal: AbortSignal): AsyncGenerator<Snapshot> {
  const changes = new Changes();
  const stop = (): void => void changes.close();
  signal.addEventListener('abort', stop);
  try {
    for (let known: string | undefined; !signal.aborted; await changes.next()) {
      const began = performance.now();
      const { folders, transcripts } = await store.list();
      const paths = transcripts.map(({ source }) => source.path);
      changes.listed(folders, paths, performance.now() - began);
      const stamps = transcripts.map(({ source, stamp }) => stamp && `${sourceName(source)} ${JSON.stringify(stamp)}`);
      // A file that has only just been written has no stamp yet.
      const state = stamps.includes(undefined) ? undefined : stamps.join('\n');
      if (state === undefined || state !== known) yield await store.read({ save: known === undefined });
      known = state ?? '?';
    }
  } finally {
    signal.removeEventListener('abort', stop);
    await changes.close();
  }
}
