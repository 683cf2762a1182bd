import { asText, type JsonObject } from '../../../transforms/values.js';

interface Node {
  entry: JsonObject;
  parent: Node | undefined;
}

/** A transcript's entries as the tree that `parentId` makes of them. */
export class EntryTree {
  readonly #byId = new Map<unknown, Node>();
  #previous: Node | undefined;
  #tip: Node | undefined;

  /** The parent of the next entry. Undefined in a version 1 file, whose entries have no ids. */
  get tipId(): string | null | undefined {
    return this.#tip ? asText(this.#tip.entry.id) : null;
  }

  has(id: string): boolean {
    return this.#byId.has(id);
  }

  add(entry: JsonObject): void {
    // A parent that was lost to damage was most likely the entry before.
    const parent = entry.parentId === null ? undefined : (this.#byId.get(entry.parentId) ?? this.#previous);
    const node = { entry, parent };
    if (entry.type === 'leaf')
      this.#tip = entry.targetId === null ? undefined : (this.#byId.get(entry.targetId) ?? parent);
    else if (entry.appendMode !== 'side') this.#tip = node;
    if (asText(entry.id) !== undefined) this.#byId.set(entry.id, node);
    this.#previous = node;
  }

  /** From the root to the tip. */
  activeBranch(): JsonObject[] {
    const branch: JsonObject[] = [];
    for (let node = this.#tip; node; node = node.parent) branch.push(node.entry);
    return branch.reverse();
  }
}
