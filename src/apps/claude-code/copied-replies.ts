// Claude Code copies replies into forks and side agents, and a copy can have the final output count where the first has
// a placeholder. The store merges only calls whose counts agree, so these are merged here, by their response ids.
import { callMath } from '../../scan/call-math.js';
import { CALL_WIDTH, COLUMNS } from '../../scan/tables/call-rows.js';
import { startOf, type Part } from '../../parts/copies.js';
import { clearRow, withCalls, type Log } from '../../parts/logs.js';

const PROMPT_COLUMNS = [COLUMNS.input, COLUMNS.cacheRead, COLUMNS.cacheWrite];

/** Leaves each reply in the log that began first, with the most output that any copy has. Mutates the logs' copies. */
export function mergeCopiedReplies(logs: Log[]): void {
  if (logs.length < 2 && (logs[0]?.copies.length ?? 0) < 2) return;
  const firstSeen = new Map<number, { part: Part; at: number }>();
  const edited = new Map<Part, Float64Array>();
  const editable = (part: Part): Float64Array =>
    edited.get(part) ?? edited.set(part, part.tables.calls.slice()).get(part)!;

  const oldestFirst = logs
    .map((log) => ({ log, start: startOf(log.copies) ?? 0 }))
    .sort((a, b) => Number(a.log.isSubagent) - Number(b.log.isSubagent) || a.start - b.start);
  const parts = oldestFirst.flatMap(({ log }) => log.copies);
  const suspects = callMath().findSuspects(parts, ({ tables, session, endCall }) =>
    tables.responses.subarray(session.firstCall, endCall),
  );

  const reused = new Set(parts.flatMap((part, index) => reusedIn(part, suspects[index]!)));

  for (const [index, part] of parts.entries()) {
    for (const place of suspects[index]!) {
      const { calls } = part.tables;
      const row = part.session.firstCall + place;
      const at = row * CALL_WIDTH;
      const response = calls[at + COLUMNS.response]!;
      if (reused.has(response)) continue;
      const first = firstSeen.get(response);
      if (!first && response !== 0) firstSeen.set(response, { part, at });
      if (!first || PROMPT_COLUMNS.some((column) => calls[at + column] !== first.part.tables.calls[first.at + column]))
        continue;
      const output = calls[at + COLUMNS.output]!;
      const kept = edited.get(first.part) ?? first.part.tables.calls;
      if (output > kept[first.at + COLUMNS.output]!) editable(first.part)[first.at + COLUMNS.output] = output;
      clearRow(editable(part), row);
    }
  }
  for (const { copies } of logs) {
    for (const [at, part] of copies.entries()) if (edited.has(part)) copies[at] = withCalls(part, edited.get(part)!);
  }
}

/** The ids that a log has for several calls, as where a relay gives every reply the same. They show no copy. */
function reusedIn({ tables, session }: Part, places: number[]): number[] {
  const prompts = new Map<number, number>();
  return places.flatMap((place) => {
    const at = (session.firstCall + place) * CALL_WIDTH;
    const response = tables.calls[at + COLUMNS.response]!;
    const prompt = PROMPT_COLUMNS.reduce((sum: number, column) => sum + tables.calls[at + column]!, 0);
    if (!prompts.has(response)) prompts.set(response, prompt);
    return prompts.get(response) === prompt ? [] : [response];
  });
}
