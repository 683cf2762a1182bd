// The listing of one source that a program names, for its tail.
import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { cannotRead } from '../sources/problems.js';
import { readerOf } from '../sources/registry.js';
import { plainFileOf, type Source } from '../sources/source.js';
import { databaseStamp } from '../sources/stamp.js';
import { Catalog } from './catalog.js';
import { allApps, defaultApp, fallbackId } from './registry.js';

export async function listSource(source: Source): Promise<Catalog> {
  const owner = allApps().find(({ sources }) => sources?.includes(readerOf(source)));
  const app = owner ?? defaultApp();
  const catalog = new Catalog(app);
  if (app.listWithSuccessors && (owner || plainFileOf(source))) {
    await app.listWithSuccessors(source, catalog);
    return catalog;
  }
  catalog.watch(dirname(source.path));
  try {
    const { size, mtimeMs: time } = statSync(source.path);
    // An app's reader may look beyond a file that holds just the one session, so that has no stamp.
    const stamp = !owner || source.sessionId !== undefined ? databaseStamp(source.path) : undefined;
    catalog.addSource(source, { id: fallbackId(source), stamp, size, time });
  } catch (error) {
    catalog.problems.push(cannotRead(source.path, error));
  }
  return catalog;
}
