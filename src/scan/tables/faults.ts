// What would keep a session from loading: damage, and entries that refer to others which are not there.
import type { DiagnosticCode } from '../../../transforms/diagnostics.js';
import { keyOf, stringOf } from '../../../transforms/fields/span.js';
import type { LazyEvent } from '../../../transforms/lazy-events.js';
import { Rows } from './rows.js';

export type FaultCode =
  | DiagnosticCode
  | 'missing-header'
  | 'missing-parent'
  | 'orphan-result'
  | 'unanswered-call'
  | 'oversized-line';

export type Fault = [code: FaultCode, line: number, message: string];
export type NoteFault = (...fault: Fault) => void;

/** Plain JSON. */
export interface StructureState {
  /** The rows of this session's ids. */
  firstId: number;
  count: number;
  firstLine: number | undefined;
  headerLine: number | undefined;
  /** Entries whose parent was not among those just before them. It may be further back, or yet come. */
  unresolved: [parentId: string, line: number][];
}

/** A parent is nearly always this near. */
const NEARBY_IDS = 32;

/** How the entries of a session refer to each other. */
export class Structure {
  /** Their hashes. */
  readonly ids: Rows;
  readonly #noteFault: NoteFault;
  #state: StructureState;

  constructor(noteFault: NoteFault, earlier?: Float64Array, state?: StructureState) {
    this.ids = new Rows(1, earlier, state?.count);
    this.#noteFault = noteFault;
    this.#state = state ?? this.#freshState();
  }

  add(id: LazyEvent['id'], parentId: LazyEvent['parentId'], line: number): void {
    this.#state.firstLine ??= line;
    this.link(id, parentId, line);
  }

  /** For a record that is no entry. It can be a link in the chain, but a header after it is not late. */
  link(id: LazyEvent['id'], parentId: LazyEvent['parentId'], line: number): void {
    const { ids } = this;
    if (parentId && !this.#isNearby(keyOf(parentId))) this.#state.unresolved.push([stringOf(parentId), line]);
    if (id === undefined) return;
    const at = ids.add();
    ids.numbers[at] = keyOf(id);
  }

  noteHeader(line: number): void {
    this.#state.headerLine = line;
  }

  endSession(): void {
    const { firstLine, headerLine, unresolved } = this.state();
    if (headerLine !== firstLine) {
      const message = headerLine ? `The header comes late, on line ${headerLine}.` : 'The session has no header.';
      this.#noteFault('missing-header', firstLine ?? 1, message);
    }
    for (const [id, line] of unresolved)
      this.#noteFault('missing-parent', line, `The parent ${id} is not in the session.`);
    this.#state = this.#freshState();
  }

  state(): StructureState {
    const state = this.#state;
    if (state.unresolved.length > 0) {
      const missing = new Set(state.unresolved.map(([id]) => keyOf(id)));
      for (let at = state.firstId; at < this.ids.count; at++) missing.delete(this.ids.numbers[at]!);
      state.unresolved = state.unresolved.filter(([id]) => missing.has(keyOf(id)));
    }
    return { ...state, count: this.ids.count };
  }

  #isNearby(key: number): boolean {
    const { numbers, count } = this.ids;
    const first = Math.max(this.#state.firstId, count - NEARBY_IDS);
    for (let at = count - 1; at >= first; at--) if (numbers[at] === key) return true;
    return false;
  }

  #freshState(): StructureState {
    return { firstId: this.ids.count, count: 0, firstLine: undefined, headerLine: undefined, unresolved: [] };
  }
}
