// The adapters that users register. Kept out of the registry, which also loads the reader and the search.
import type { StoreOptions } from '../store/store.js';
import type { Adapter } from './adapter.js';

export type AdapterFactory = (options: StoreOptions) => Adapter;

const factories = new Map<string, AdapterFactory>();

/** Adds a kind of adapter, or replaces the one with that id. An app from `registerApp` has one already. */
export function registerAdapter(id: string, factory: AdapterFactory): void {
  factories.set(id, factory);
}

export function addedFactories(): ReadonlyMap<string, AdapterFactory> {
  return factories;
}
