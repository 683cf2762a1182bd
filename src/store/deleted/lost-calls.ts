// Which calls are lost. It goes by the calls and never by the path, so any kind of move or copy is no loss.
import { addTo } from '../../../transforms/group-by.js';
import { kindOfSession } from '../../apps/app.js';
import { partsOf, startOf, type Scanned } from '../../parts/copies.js';
import type { Transcript } from '../../apps/catalog.js';
import { callMath } from '../../scan/call-math.js';
import { Call, CALL_WIDTH, COLUMNS } from '../../scan/tables/call-rows.js';
import type { SourceTables } from '../../scan/tables/source-tables.js';
import type { Dropped } from '../index/cache.js';
import { creditCalls } from '../ownership/calls.js';
import type { DeletedSession } from './ledger.js';

const FILTER_MASK = 2 ** 20 - 1;

/** The sessions of a scan that the index has dropped, with the calls that its successor lacks. */
export function sessionsIn({ name, tables, provenance, successor }: Dropped, root: string): DeletedSession[] {
  const { host, replaced, path = name, ...own } = provenance;
  const [isKept, mirrored] = [successor && keptBy(successor, tables), new Set(replaced)];
  const transcript = { app: { id: own.app }, id: own.id, source: { kind: 'file', path } } as Transcript;
  return partsOf({ transcript, tables }).flatMap((part) => {
    const { facts, last } = part.session;
    const { rows, from, end } = creditCalls([[part]])[0]!.ranges[0]!;
    const scope = host ?? {
      ...own,
      id: path === name || part.place > 0 ? part.id : own.id,
      channel: own.channel ?? facts.channel,
      cwd: facts.cwd ?? own.cwd,
    };
    const session: DeletedSession = {
      ...scope,
      kind: kindOfSession(scope, facts.openedBy),
      path,
      root,
      created: startOf([part]),
      updated: last,
      models: tables.models,
      rows: rows.subarray(from * CALL_WIDTH, end * CALL_WIDTH),
    };
    return withCalls(session, (call) => !isKept?.(call) && !mirrored.has(call.time ?? 0));
  });
}

/** A log that is still being written revises calls: their counts grow, and in its last turn their times can change. */
function keptBy(later: SourceTables, earlier: SourceTables): (call: Call) => boolean {
  const [times, responses] = [new Set(columnOf(later, 'callTime')), new Set(columnOf(later, 'response'))];
  const hasGrown = later.sessions[0]?.first === earlier.sessions[0]?.first && tokensOf(later) > tokensOf(earlier);
  const turns = columnOf(earlier, 'turn');
  return ({ callTime = 0, response, row }) =>
    times.has(callTime) || (response !== 0 && responses.has(response)) || (hasGrown && turns[row] === turns.at(-1));
}

function columnOf({ calls }: SourceTables, column: keyof typeof COLUMNS): Float64Array {
  return calls.filter((_, at) => at % CALL_WIDTH === COLUMNS[column]);
}

function tokensOf(tables: SourceTables): number {
  const columns = ['input', 'output', 'cacheRead', 'cacheWrite'] as const;
  return columns.reduce((sum, column) => columnOf(tables, column).reduce((a, b) => a + b, sum), 0);
}

/** In a single object that is reused. */
export function* callsIn({ rows }: DeletedSession): Generator<Call> {
  const call = new Call();
  for (let row = 0; row < rows.length / CALL_WIDTH; row++) yield call.read(rows, row);
}

/** The session with the calls that pass, or nothing if none does. */
export function withCalls(session: DeletedSession, passes: (call: Call) => boolean): DeletedSession[] {
  const kept: number[] = [];
  for (const call of callsIn(session)) if (passes(call)) kept.push(call.row);
  if (kept.length === 0) return [];
  if (kept.length * CALL_WIDTH === session.rows.length) return [session];
  const rows = new Float64Array(kept.length * CALL_WIDTH);
  kept.forEach((row, at) => rows.set(session.rows.subarray(row * CALL_WIDTH, (row + 1) * CALL_WIDTH), at * CALL_WIDTH));
  return [{ ...session, rows }];
}

/** Calls by their time, with a value for each. */
export class CallMap<Value> {
  readonly #byTime = new Map<number, { call: Call; value: Value }[]>();

  add(call: Call, value: Value): void {
    addTo(this.#byTime, call.callTime ?? 0, { call: Object.assign(new Call(), call), value });
  }

  valuesOf(call: Call): Value[] {
    const found = this.#byTime.get(call.callTime ?? 0) ?? [];
    return found.filter((other) => isSameCall(call, other.call)).map(({ value }) => value);
  }
}

function isSameCall(a: Call, b: Call): boolean {
  return (
    a.input === b.input &&
    a.output === b.output &&
    a.cacheRead === b.cacheRead &&
    a.cacheWrite === b.cacheWrite &&
    (a.response === b.response || a.response === 0 || b.response === 0)
  );
}

/** Each call once, in the oldest session that had it. Calls with no time are merged only within a source. */
export function withoutRepeats(sessions: DeletedSession[]): DeletedSession[] {
  const seen = new CallMap<DeletedSession>();
  return sessions
    .toSorted((a, b) => (a.created ?? Number.MAX_VALUE) - (b.created ?? Number.MAX_VALUE))
    .flatMap((session) =>
      withCalls(session, (call) => {
        const isCopy = (other: DeletedSession): boolean =>
          other !== session && (call.callTime !== undefined || other.id === session.id);
        if (seen.valuesOf(call).some(isCopy)) return false;
        seen.add(call, session);
        return true;
      }),
    );
}

/** Finds the transcripts that hold a call of these sessions. Only tables with a matching hash are loaded. */
export function holderFinder(sessions: DeletedSession[], scanned: Scanned[]): (call: Call) => Transcript[] {
  const [hashes, responses] = [new HashSet(), new HashSet()];
  for (const { rows } of sessions) {
    const count = rows.length / CALL_WIDTH;
    callMath()
      .hashRows(rows)
      .forEach((hash, at) => (at < count ? hashes.add(hash) : hash !== 0 && responses.add(hash)));
  }
  const held = new CallMap<Transcript>();
  const byResponse = new Map<number, Transcript[]>();
  for (const { transcript, tables } of scanned) {
    const call = new Call();
    // Such an app's copies of a reply can differ in their times and counts.
    const ids = transcript.app.mergeCopies && tables.responses;
    const own = tables.hashes;
    for (let row = 0; row < own.length; row++) {
      if (hashes.has(own[row]!)) held.add(call.read(tables.calls, row), transcript);
      if (ids && responses.has(ids[row]!)) addTo(byResponse, call.read(tables.calls, row).response, transcript);
    }
  }
  return (call) => held.valuesOf(call).concat(byResponse.get(call.response) ?? []);
}

/** It is asked about every call of the store, and the table answers for nearly all. */
class HashSet {
  readonly #table = new Uint8Array(FILTER_MASK + 1);
  readonly #all = new Set<number>();

  add(hash: number): void {
    this.#table[hash & FILTER_MASK] = 1;
    this.#all.add(hash);
  }

  has(hash: number): boolean {
    return this.#table[hash & FILTER_MASK] === 1 && this.#all.has(hash);
  }
}
