import type { App } from '../apps/app.js';
import { allApps } from '../apps/registry.js';
import { Store, type StoreOptions } from '../store/store.js';
import type { Adapter } from './adapter.js';
import { AppAdapter } from './app-adapter.js';
import { addedFactories, type AdapterFactory } from './factories.js';
import { OpenClawAdapter } from './openclaw-adapter.js';

export { registerAdapter, type AdapterFactory } from './factories.js';

const OWN_FACTORIES: [string, AdapterFactory][] = [['openclaw', (options) => new OpenClawAdapter(options)]];

/** One adapter of each app, and of each registered kind. */
export function createAdapters(options: StoreOptions = {}): Adapter[] {
  const ofApps = allApps().map((app): [string, AdapterFactory] => [app.id, () => adapterOf(app, options)]);
  return [...new Map([...ofApps, ...OWN_FACTORIES, ...addedFactories()]).values()].map((factory) => factory(options));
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
