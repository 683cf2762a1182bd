// Every tool call of a store, once, with what became of it.
import { callMath } from '../../scan/call-math.js';
import { OUTCOMES, TOOL_COLUMNS, TOOL_WIDTH, type ToolCallRows } from '../../scan/extracts/tool-call-rows.js';
import type { Problem } from '../../sources/problems.js';
import type { Source } from '../../sources/source.js';
import { extractAll } from '../../store/extract.js';
import { textCopiesOf } from '../../store/sessions/copies.js';
import { StoredSession } from '../../store/sessions/stored-session.js';
import type { Snapshot } from '../../store/store.js';

/** The calls that one part of a session was the first to have. A repeat's outcome is `REPEAT`. */
export interface PartCalls extends ToolCallRows {
  stored: StoredSession;
  /** For a row whose result only a later copy holds, that copy's source. */
  sourceOf: (row: number) => Source;
}

export const REPEAT = -1;

export async function readToolCalls(
  snapshot: Snapshot,
  sessions: StoredSession[],
): Promise<{ parts: PartCalls[]; problems: Problem[] }> {
  const extracted = await extractAll<ToolCallRows>(snapshot, sessions, { name: 'tool-calls' }, textCopiesOf);
  const found = extracted.sessions.flatMap(({ stored, values }) =>
    values.map(({ part, value }) => ({ stored, part, value })),
  );
  const suspects = callMath().findSuspects(found.map(({ value }) => identitiesOf(value.numbers)));
  const originals = new Map<number, { numbers: Float64Array; row: number; elsewhere: Map<number, Source> }>();

  const parts = found.map(({ stored, part, value }, at): PartCalls => {
    // A copy, since the index keeps the extract's own.
    const numbers = suspects[at]!.length > 0 ? value.numbers.slice() : value.numbers;
    const elsewhere = new Map<number, Source>();
    for (const row of suspects[at]!) {
      const start = row * TOOL_WIDTH;
      const identity = numbers[start + TOOL_COLUMNS.identity]!;
      const original = originals.get(identity);
      if (!original) {
        if (identity !== 0) originals.set(identity, { numbers, row, elsewhere });
        continue;
      }
      const outcome = original.row * TOOL_WIDTH + TOOL_COLUMNS.outcome;
      if (original.numbers[outcome] === OUTCOMES.unanswered) {
        original.numbers.set(numbers.subarray(start + TOOL_COLUMNS.outcome, start + TOOL_WIDTH), outcome);
        original.elsewhere.set(original.row, part.ref.source);
      }
      numbers[start + TOOL_COLUMNS.outcome] = REPEAT;
    }
    return { stored, tools: value.tools, numbers, sourceOf: (row) => elsewhere.get(row) ?? part.ref.source };
  });
  return { parts, problems: extracted.problems };
}

function identitiesOf(numbers: Float64Array): Uint32Array {
  const hashes = new Uint32Array(numbers.length / TOOL_WIDTH);
  for (let row = 0; row < hashes.length; row++) hashes[row] = numbers[row * TOOL_WIDTH + TOOL_COLUMNS.identity]!;
  return hashes;
}
