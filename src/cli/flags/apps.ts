// Which apps a command reads when the user names none.
import { listOf, type Location } from '../../apps/roots.js';
import { Store, type StoreOptions } from '../../store/store.js';

export function namesApps({ app, dirs, profile }: Location): boolean {
  return [app, dirs, profile].some((values) => listOf(values).length > 0);
}

/** What `read` gives for the default app, or for every app if that one has no transcripts and the user named none. */
export async function readDefaultApps<Options extends Location, Found extends { transcripts: unknown[] }>(
  options: Options,
  read: (options: Options) => Promise<Found>,
): Promise<Found> {
  const found = await read(options);
  return found.transcripts.length > 0 || namesApps(options) ? found : read({ ...options, app: 'all' });
}

/** The same choice, for a command that keeps a store of its own. */
export async function withDefaultApps<Options extends StoreOptions>(given: Options): Promise<Options> {
  if (namesApps(given)) return given;
  const list = async (options: Options) => ({ options, transcripts: (await new Store(options).list()).transcripts });
  return (await readDefaultApps(given, list)).options;
}
