import type { StoreOptions } from '../store/store.js';
import type { Adapter } from './adapter.js';
import { OpenClawAdapter } from './app-adapter.js';

export type AdapterFactory = (options: StoreOptions) => Adapter;

const factories = new Map<string, AdapterFactory>([['openclaw', (options) => new OpenClawAdapter(options)]]);

/** Adds a kind of adapter, or replaces the one with that id. */
export function registerAdapter(id: string, factory: AdapterFactory): void {
  factories.set(id, factory);
}

/** One adapter of each registered kind. */
export function createAdapters(options: StoreOptions = {}): Adapter[] {
  return [...factories.values()].map((factory) => factory(options));
}

/** The adapters that have sessions in the project. One that fails does not hide the others. */
export async function detectAdapters(projectRoot: string, options: StoreOptions = {}): Promise<Adapter[]> {
  const adapters = createAdapters(options);
  const answers = await Promise.allSettled(adapters.map(async (adapter) => adapter.detect(projectRoot)));
  return adapters.filter((_, at) => answers[at]?.status === 'fulfilled' && answers[at].value);
}
