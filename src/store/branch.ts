import type { TranscriptEvent } from '../../transforms/events.js';

const NONE = -1;

/** Works out which entries of a session are the conversation as it stands. Entries are numbered as they are added. */
export class Tree {
  readonly #parents: number[] = [];
  readonly #byId = new Map<string, number>();
  /** For each reset, the first entry that it keeps. */
  readonly #resets = new Map<number, number>();
  #tip = NONE;
  /** The parent of an entry that names none. */
  #previous = NONE;

  add(entry: TranscriptEvent): void {
    const number = this.#parents.length;
    // Where a parent was trimmed away or damaged, the entry before is the best guess, and hides nothing.
    let parent = this.#find(entry.parentId) ?? this.#previous;
    if (entry.type === 'leaf') parent = this.#find(entry.targetId) ?? this.#tip;
    if (entry.type === 'reset') this.#resets.set(number, this.#find(entry.firstKeptEntryId) ?? number);
    this.#parents.push(parent);
    if (entry.id !== undefined) this.#byId.set(entry.id, number);
    if (entry.side && entry.type !== 'leaf') return;
    // An entry of no known kind, with no place in the tree, is not where the conversation stands.
    if (entry.type === 'unknown' && entry.id === undefined) return;
    this.#tip = number;
    this.#previous = entry.type === 'leaf' ? (this.#find(entry.appendParentId) ?? number) : number;
  }

  /** The path from the tip to its root; with `sinceReset`, only what the last reset on it kept. */
  activeBranch(sinceReset: boolean): Set<number> {
    const branch = new Set<number>();
    let firstKept: number | undefined;
    for (let at = this.#tip; at >= (firstKept ?? 0); at = this.#parents[at]!) {
      branch.add(at);
      if (sinceReset) firstKept ??= this.#resets.get(at);
    }
    return branch;
  }

  #find(id: string | null | undefined): number | undefined {
    return id === null ? NONE : id === undefined ? undefined : this.#byId.get(id);
  }
}

/** Whether the event stands for a stored entry that has a place in the tree. */
export function isInTree({ type }: TranscriptEvent): boolean {
  return type !== 'session' && type !== 'summary' && type !== 'diagnostic';
}
