// The table that scripts/generate-prices.js builds: a line of JSON for its head, then one for each provider's list, which is
// parsed only if a call needs it.
import text from '#generated/prices';
import type { ListedModel } from './price-list.js';

type Patterns = [list: string, pattern: string][];

interface Head {
  /** Package names, with their versions. */
  sources: string[];
  /** The date of the newer one's data. */
  builtAt: string;
  /** The list for a provider's name, and for a model's. */
  providers: Patterns;
  makers: Patterns;
  /** The lists whose models a provider sells at their makers' prices. */
  fallbacks: Record<string, string[] | undefined>;
}

interface Entry extends Omit<ListedModel, 'source'> {
  /** By default, its id alone. */
  names?: string[];
  pattern?: string;
  /** An index into the head's sources. */
  source: number;
}

const [first = '', ...rest] = text.split('\n');
const lists = new Map<string, string | Entry[]>(rest.map((line) => line.split('\t') as [string, string]));

export const BUNDLED = JSON.parse(first) as Head;

export function hasBundledList(list: string): boolean {
  return lists.has(list);
}

export function findBundled(list: string, model: string): ListedModel | undefined {
  let entries = lists.get(list);
  if (typeof entries === 'string') lists.set(list, (entries = JSON.parse(entries) as Entry[]));
  const entry = entries?.find(
    ({ id, names, pattern }) =>
      (names ? names.includes(model) : id === model) || (pattern !== undefined && new RegExp(pattern).test(model)),
  );
  return entry?.periods.length ? { ...entry, source: BUNDLED.sources[entry.source]! } : undefined;
}
