/** An item is in the group of each of its keys. Groups and their items keep their order. */
export function groupBy<Item, Key>(items: Item[], keysOf: (item: Item) => Key[]): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) for (const key of keysOf(item)) addTo(groups, key, item);
  return groups;
}

export function addTo<Key, Item>(groups: Map<Key, Item[]>, key: Key, item: Item): void {
  if (groups.get(key)?.push(item) === undefined) groups.set(key, [item]);
}
