// Finds a model in the bundled table and in the stored list.
import { groupBy } from '../../transforms/group-by.js';
import { asText, isObject, type JsonObject } from '../../transforms/json-fields.js';
import { BUNDLED, findBundled } from './bundled-list.js';
import { readEntry } from './litellm.js';
import { isRegional, listOf, makerOf, placesOf, spellingsOf } from './names.js';
import type { ListedModel } from './price-list.js';
import type { StoredList } from './stored-list.js';

export class Lookup {
  readonly #stored: StoredList | undefined;
  /** Its keys, by their last segment. */
  readonly #keys: Map<string, string[]>;

  constructor(stored: StoredList | undefined) {
    this.#stored = stored;
    this.#keys = groupBy(Object.keys(stored?.models ?? {}), (key) => [lastSegment(key)]);
  }

  find(provider: string, model: string): ListedModel | undefined {
    for (const [list, spelling] of placesOf(provider, model)) {
      const bundled = findBundled(list, spelling);
      const stored = this.#findStored(list, spelling) ?? (bundled && this.#findStored(list, bundled.id));
      const listed = bundled && stored ? this.#newerOf(bundled, stored) : (bundled ?? stored);
      if (listed) return listed;
    }
    // A list of the user's own making may name a model by itself, whoever serves it.
    for (const spelling of this.#stored ? spellingsOf(model) : []) {
      const listed = this.#readStored(spelling, (key, list) => key === spelling && !isRegional(list));
      if (listed) return listed;
    }
    return undefined;
  }

  #findStored(list: string, model: string): ListedModel | undefined {
    const isNamed = (key: string): boolean => key === model || key.slice(key.indexOf('/') + 1) === model;
    return this.#readStored(model, (key, its) => its === list && isNamed(key));
  }

  #readStored(model: string, matches: (key: string, list: string) => boolean): ListedModel | undefined {
    for (const key of this.#keys.get(lastSegment(model)) ?? []) {
      const { models, from } = this.#stored!;
      const [id, entry] = [key.toLowerCase(), models[key]];
      const listed = isObject(entry) && matches(id, listOfEntry(id, entry)) && readEntry(id, entry, from);
      if (listed) return listed;
    }
    return undefined;
  }

  /** LiteLLM's format has no dates or hours, so a stored price replaces only the latest of the table's. */
  #newerOf(bundled: ListedModel, stored: ListedModel): ListedModel {
    if (Date.parse(this.#stored!.updatedAt) < Date.parse(BUNDLED.builtAt)) return bundled;
    const latest = stored.periods[0]!;
    const { input, output } = latest.price;
    const { periods } = bundled;
    const isKnown = periods.some(({ price }) => price.input === input && price.output === output);
    if (periods.length > 1 && isKnown) return bundled;
    const last = periods.findLastIndex(({ from = 0, minutes }) => !minutes && from <= Date.now());
    return {
      ...stored,
      periods: [...periods.slice(0, Math.max(0, last)), { ...latest, from: periods[last]?.from }],
      multipliers: { ...bundled.multipliers, ...stored.multipliers },
    };
  }
}

function lastSegment(name: string): string {
  return name.slice(name.lastIndexOf('/') + 1).toLowerCase();
}

function listOfEntry(key: string, entry: JsonObject): string {
  const provider = asText(entry.litellm_provider) ?? /^([^/]+)\//.exec(key)?.[1];
  return provider === undefined ? (makerOf(key) ?? '') : listOf(provider);
}
