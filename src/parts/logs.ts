// A session's copies with their span and parent, and the means to change their calls before they are credited.
import { callMath } from '../scan/call-math.js';
import { Call, CALL_WIDTH, COLUMNS } from '../scan/tables/call-rows.js';
import { namedParentOf, type Copies, type Part } from './copies.js';

export interface Log {
  id: string;
  copies: Copies;
  /** The session that started or forked it. */
  parentId: string | undefined;
  isSubagent: boolean;
  first: number;
  last: number;
}

export function logOf(copies: Copies): Log {
  const [{ id, session, transcript }] = copies;
  return {
    id,
    copies,
    parentId: namedParentOf(copies),
    isSubagent: transcript.info?.kind === 'subagent' || session.facts.openedBy === 'subagent',
    first: Math.min(...copies.map((part) => part.session.first ?? Infinity)),
    last: Math.max(...copies.map((part) => part.session.last ?? 0)),
  };
}

/** Each row of a part, in a single object that is reused. */
export function* rowsOf({ tables, session, endCall }: Part): Generator<[call: Call, row: number]> {
  const call = new Call();
  for (let row = session.firstCall; row < endCall; row++) yield [call.read(tables.calls, row), row];
}

/** Leaves a row with no tokens, cost or call. The rows must be a copy, since the index keeps the originals. */
export function clearRow(calls: Float64Array, row: number): void {
  for (const name of ['input', 'output', 'cacheRead', 'cacheWrite', 'cacheWrite1h', 'cost', 'kind'] as const) {
    calls[row * CALL_WIDTH + COLUMNS[name]] = 0;
  }
}

/** The part with these rows in place of the indexed ones, and all that is worked out from them. */
export function withCalls(part: Part, calls: Float64Array): Part {
  const sums = callMath().sums({ rows: calls, from: part.session.firstCall, end: part.endCall });
  const tables = part.tables.withCalls(calls, callMath().hashRows(calls).subarray(0, part.tables.head.calls));
  return { ...part, session: { ...part.session, sums }, tables };
}
