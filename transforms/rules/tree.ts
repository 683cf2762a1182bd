/** What decides an entry's place. A reference of null names the place before the root. */
export interface TreeEntry {
  type: string;
  id?: string | undefined;
  parentId?: unknown;
  side?: boolean | undefined;
  /** Of a `leaf`. */
  targetId?: unknown;
  appendParentId?: unknown;
  /** Of a `reset`. */
  firstKeptEntryId?: unknown;
}

const NONE = -1;

/** Works out which entries of a session are the conversation as it stands. Entries are numbered as they are added. */
export class Tree {
  readonly #parents: number[] = [];
  readonly #byId = new Map<unknown, number>();
  /** For each reset, the first entry that it keeps. */
  readonly #resets = new Map<number, number>();
  #tip = NONE;
  /** The parent of an entry that names none. */
  #previous = NONE;

  get size(): number {
    return this.#parents.length;
  }

  has(id: string): boolean {
    return this.#byId.has(id);
  }

  add(entry: TreeEntry): void {
    const number = this.size;
    const isLeaf = entry.type === 'leaf';
    // Where a parent was trimmed away or damaged, the entry before is the best guess, and hides nothing.
    const parent = isLeaf ? (this.#find(entry.targetId) ?? this.#tip) : (this.#find(entry.parentId) ?? this.#previous);
    if (entry.type === 'reset') this.#resets.set(number, this.#find(entry.firstKeptEntryId) ?? number);
    this.#parents.push(parent);
    if (entry.id !== undefined) this.#byId.set(entry.id, number);
    // A limit, or an entry of no known kind, that has no id is not where the conversation stands.
    const isAside = entry.id === undefined && (entry.type === 'unknown' || entry.type === 'limit');
    if ((entry.side && !isLeaf) || isAside) return;
    this.#tip = number;
    this.#previous = (isLeaf ? this.#find(entry.appendParentId) : undefined) ?? number;
  }

  /** The active branch, from its tip to its root; with `sinceReset`, only what the last reset on it kept. */
  *fromTip(sinceReset = false): Generator<number> {
    let firstKept: number | undefined;
    for (let at = this.#tip; at >= (firstKept ?? 0); at = this.#parents[at]!) {
      yield at;
      if (sinceReset) firstKept ??= this.#resets.get(at);
    }
  }

  #find(id: unknown): number | undefined {
    return id === null ? NONE : this.#byId.get(id);
  }
}
