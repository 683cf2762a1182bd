import { isEntryType, kindOf } from '../../../transforms/rules/entry.js';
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
    const node = { entry, parent: this.#find(entry.parentId, this.#previous) };
    if (asText(entry.id) !== undefined) this.#byId.set(entry.id, node);
    if (entry.type === 'leaf') {
      this.#tip = this.#find(entry.targetId, this.#tip);
      this.#previous = this.#find(entry.appendParentId, this.#tip);
    } else if (entry.appendMode !== 'side' && (entry.id !== undefined || isEntryType(kindOf(entry)))) {
      this.#tip = this.#previous = node;
    }
  }

  /** From the root to the tip. */
  activeBranch(): JsonObject[] {
    const branch: JsonObject[] = [];
    for (let node = this.#tip; node; node = node.parent) branch.push(node.entry);
    return branch.reverse();
  }

  /** Null names the place before the root. */
  #find(id: unknown, fallback: Node | undefined): Node | undefined {
    return id === null ? undefined : (this.#byId.get(id) ?? fallback);
  }
}
