import { addedFactories } from '../../adapter/factories.js';
import { appsNamed } from '../../apps/registry.js';
import { listOf } from '../../apps/roots.js';
import { AdapterCollection } from './adapter-collection.js';
import type { Collection } from './collection.js';
import { StoreCollection, type BrowseQuery } from './store-collection.js';

/** What `createAdapters` covers, or with `app` the part that it names. */
export function collectionsOf(query: BrowseQuery): Collection[] {
  const named = listOf(query.app).length > 0 ? listOf(query.app) : ['all'];
  const factories = addedFactories();
  const app = appsNamed(named.filter((name) => !factories.has(name)))
    .map(({ id }) => id)
    .filter((id) => !factories.has(id));
  const added = [...factories].filter(([id]) => named.includes(id) || named.includes('all'));
  return [
    ...(app.length > 0 ? [new StoreCollection({ ...query, app })] : []),
    ...added.map(([, factory]) => new AdapterCollection(factory(query), query)),
  ];
}
