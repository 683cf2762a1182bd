import { AppAdapter } from '../../adapter/app-adapter.js';
import { createAdapters } from '../../adapter/registry.js';
import { appsNamed } from '../../apps/registry.js';
import { listOf } from '../../apps/roots.js';
import { AdapterCollection } from './adapter-collection.js';
import type { Collection } from './collection.js';
import { StoreCollection, type BrowseQuery } from './store-collection.js';

/** What every registered adapter holds, or with `app` those that it names. */
export function collectionsOf(query: BrowseQuery): Collection[] {
  const named = listOf(query.app);
  const all = createAdapters(query);
  // For its message, which lists the apps.
  appsNamed(named.filter((name) => !all.some(({ id }) => id === name)));
  const isEvery = named.length === 0 || named.includes('all');
  const adapters = all.filter(({ id }) => isEvery || named.includes(id));
  const app = adapters.filter((adapter) => adapter instanceof AppAdapter).map(({ id }) => id);
  const added = adapters.filter((adapter) => !(adapter instanceof AppAdapter));
  return [
    ...(app.length > 0 ? [new StoreCollection({ ...query, app })] : []),
    ...added.map((adapter) => new AdapterCollection(adapter, query)),
  ];
}
