import { decodeUnknown } from '../../../transforms/formats/openclaw/decode.js';
import { kindOf, readEntry } from '../../../transforms/formats/openclaw/entry-fields.js';
import { asText, type JsonObject } from '../../../transforms/json-fields.js';
import { Tree } from '../../../transforms/rules/tree.js';

/** A transcript's entries, and which of them are the conversation as it stands. */
export class EntryTree {
  readonly #tree = new Tree();
  readonly #entries: JsonObject[] = [];

  /** The parent of the next entry. Undefined in a version 1 file, whose entries have no ids. */
  get tipId(): string | null | undefined {
    for (const number of this.#tree.fromTip()) {
      if (this.#entries[number]!.type !== 'leaf') return asText(this.#entries[number]!.id);
    }
    return null;
  }

  has(id: string): boolean {
    return this.#tree.has(id);
  }

  add(entry: JsonObject): void {
    const { id, parentId, side } = decodeUnknown(entry);
    this.#tree.add({
      id,
      parentId,
      side,
      type: kindOf(readEntry(entry)),
      targetId: entry.targetId,
      appendParentId: entry.appendParentId,
    });
    this.#entries.push(entry);
  }

  /** From the root to the tip. */
  activeBranch(): JsonObject[] {
    return [...this.#tree.fromTip()].reverse().map((number) => this.#entries[number]!);
  }
}
