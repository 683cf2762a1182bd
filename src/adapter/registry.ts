import type { App } from '../apps/app.js';
import { allApps } from '../apps/registry.js';
import { Store, type StoreOptions } from '../store/store.js';
import type { Adapter } from './adapter.js';
import { AppAdapter } from './app-adapter.js';
import { OpenClawAdapter } from './openclaw-adapter.js';

export type AdapterFactory = (options: StoreOptions) => Adapter;

const factories = new Map<string, AdapterFactory>([['openclaw', (options) => new OpenClawAdapter(options)]]);

/** Adds a kind of adapter, or replaces the one with that id. An app from `registerApp` has one already. */
export function registerAdapter(id: string, factory: AdapterFactory): void {
  factories.set(id, factory);
}

/** One adapter of each app, and of each registered kind. */
export function createAdapters(options: StoreOptions = {}): Adapter[] {
  const ofApps = allApps().map((app): [string, AdapterFactory] => [app.id, () => adapterOf(app, options)]);
  return [...new Map([...ofApps, ...factories]).values()].map((factory) => factory(options));
}

/** Of the `dirs`, which all adapters are given, it reads only those that are its app's. */
function adapterOf(app: App, options: StoreOptions): Adapter {
  return new AppAdapter(app, new Store({ ...options, app: options.dirs?.length ? 'all' : app.id }, app));
}

/** The adapters that have sessions in the project. One that fails does not hide the others. */
export async function detectAdapters(projectRoot: string, options: StoreOptions = {}): Promise<Adapter[]> {
  const adapters = createAdapters(options);
  const answers = await Promise.allSettled(adapters.map(async (adapter) => adapter.detect(projectRoot)));
  return adapters.filter((_, at) => answers[at]?.status === 'fulfilled' && answers[at].value);
}
