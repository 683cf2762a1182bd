// Credits each tool call to one session: the oldest that holds it.
import { callMath } from '../../scan/call-math.js';
import { TOOL_COLUMNS, TOOL_OUTCOMES, TOOL_WIDTH } from '../../scan/tables/columns.js';
import { nextSessionOf, textCopiesOf, type Part } from '../../parts/copies.js';
import type { StoredSession } from '../sessions/stored-session.js';
import { oldestFirst } from './order.js';

/** The tool calls of one part of a session. Those that count elsewhere have the outcome `REPEAT`. */
export interface PartTools {
  stored: StoredSession;
  part: Part;
  readonly numbers: Float64Array;
  /** By where their rows begin, the calls whose result only a later copy holds. */
  answeredIn?: Map<number, ToolRow>;
}

/** One row, by where it begins. */
export interface ToolRow {
  tools: PartTools;
  at: number;
}

export const REPEAT = -1;

/** All the rows that the part has, whichever session they count for. */
export function toolRowsOf(part: Part): Float64Array {
  const { tables, session } = part;
  const next = nextSessionOf(part);
  return tables.tools.subarray(session.firstTool * TOOL_WIDTH, next && next.firstTool * TOOL_WIDTH);
}

/** Without `keepsRows`, the rows of a part that has no repeats are read anew each time, to save memory. */
export function creditTools(sessions: StoredSession[], { keepsRows = true } = {}): PartTools[] {
  const parts = oldestFirst(sessions).flatMap((stored) =>
    textCopiesOf(stored.copies).map((part) => new CreditedTools(stored, part, keepsRows)),
  );
  const suspects = callMath().findSuspects(parts, ({ numbers }) => identitiesOf(numbers));
  const originals = new Map<number, { tools: CreditedTools; at: number; isAnswered: boolean }>();

  parts.forEach((tools, index) => {
    if (suspects[index]!.length === 0) return;
    const { numbers } = tools;
    for (const row of suspects[index]!) {
      const at = row * TOOL_WIDTH;
      const identity = numbers[at + TOOL_COLUMNS.identity]!;
      const isAnswered = numbers[at + TOOL_COLUMNS.outcome] !== TOOL_OUTCOMES.unanswered;
      const original = originals.get(identity);
      if (!original) {
        if (identity > 0) originals.set(identity, { tools, at, isAnswered });
        continue;
      }
      if (!original.isAnswered) {
        const result = numbers.subarray(at + TOOL_COLUMNS.outcome, at + TOOL_WIDTH);
        original.tools.editable().set(result, original.at + TOOL_COLUMNS.outcome);
        (original.tools.answeredIn ??= new Map()).set(original.at, { tools, at });
        original.isAnswered = isAnswered;
      }
      tools.editable()[at + TOOL_COLUMNS.outcome] = REPEAT;
    }
  });
  return parts;
}

class CreditedTools implements PartTools {
  readonly stored: StoredSession;
  readonly part: Part;
  answeredIn?: Map<number, ToolRow>;
  readonly #kept: Float64Array | undefined;
  #edited: Float64Array | undefined;

  constructor(stored: StoredSession, part: Part, keepsRows: boolean) {
    this.stored = stored;
    this.part = part;
    this.#kept = keepsRows ? toolRowsOf(part) : undefined;
  }

  get numbers(): Float64Array {
    return this.#edited ?? this.#kept ?? toolRowsOf(this.part);
  }

  /** A copy, since the index may keep the source's own. */
  editable(): Float64Array {
    return (this.#edited ??= this.numbers.slice());
  }
}

function identitiesOf(numbers: Float64Array): Uint32Array {
  const hashes = new Uint32Array(numbers.length / TOOL_WIDTH);
  for (let row = 0; row < hashes.length; row++) hashes[row] = numbers[row * TOOL_WIDTH + TOOL_COLUMNS.identity]!;
  return hashes;
}
