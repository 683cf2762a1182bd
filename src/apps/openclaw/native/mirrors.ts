// A mirrored reply is what OpenClaw stores of a turn that another program ran: the turn's last call, its sum, or zeros.
import { ACP, backendOf } from '../../../../transforms/formats/openclaw/native-runs.js';
import { Call, CALL_WIDTH, COLUMNS, KINDS } from '../../../scan/tables/call-rows.js';
import { TURN_COLUMNS, TURN_WIDTH } from '../../../scan/tables/columns.js';
import type { Copies, Part } from '../../../parts/copies.js';
import { clearRow, rowsOf, withCalls, type Log } from '../../../parts/logs.js';
import { mayHaveMirrors } from './signs.js';

export interface Mirror {
  /** The id of the app that ran the turn, or `ACP`. */
  app: string;
  time: number;
  /** Its prompt's counts. The output that is stored of a last call is a placeholder. */
  counts: Counts;
  /** The same for each of its copies, in any session. */
  identity: string;
  /** It has the turn's tokens, or should have had. The others are the turn's tool calls. */
  endsTurn: boolean;
  part: Part;
  /** Its row in the part's table of turns. */
  turn: number;
}

type Counts = [input: number, cacheRead: number, cacheWrite: number];

/** OpenClaw stores a reply about half a second after the other program does. */
export const USUAL_DELAY_MS = 5000;
/** With the same counts, it is the same turn even so long after. */
export const LONGEST_DELAY_MS = 600_000;
/** No model answers this fast, so the prompt was stored only with its reply. */
const SHORTEST_TURN_MS = 250;

export function mirrorsOf(copies: Copies): Mirror[] {
  if (!copies.some(mayHaveMirrors)) return [];
  const mirrors = new Map<string, Mirror>();
  for (const part of copies) for (const [mirror] of mirrorRows(part)) mirrors.set(mirror.identity, mirror);
  return [...mirrors.values()];
}

function* mirrorRows(part: Part): Generator<[Mirror, row: number]> {
  const { tables, session } = part;
  if (!mayHaveMirrors(part)) return;
  for (const [call, row] of rowsOf(part)) {
    const backend = backendOf(tables.models[call.model]!);
    const isSum = call.promptTokens !== undefined;
    const isCodexRow = session.threads !== undefined && (isSum || call.kind === KINDS.unmetered);
    if (call.time === undefined || call.kind >= 0 || !(backend || isCodexRow)) continue;
    const counts = countsOf(call);
    const identity = `${call.callTime} ${call.response} ${counts.join()}`;
    const turn = tables.calls[row * CALL_WIDTH + COLUMNS.turn]!;
    const endsTurn = isSum || !isCodexRow;
    yield [{ app: backend ?? 'codex', time: call.time, counts, identity, endsTurn, part, turn }, row];
  }
}

/** Whether the reply was stored while the log was being written. */
export function isDuring({ time }: Mirror, { first, last }: Log): boolean {
  return time >= first && time <= last + USUAL_DELAY_MS;
}

export function isFirstTurn({ part, turn }: Mirror): boolean {
  return turn === part.session.firstTurn;
}

/** The time of the log's last call before the reply, if that call can have written the reply. */
export function lastCallOf(mirror: Mirror, log: Log): number | undefined {
  if (mirror.time < log.first || mirror.time > log.last + LONGEST_DELAY_MS) return undefined;
  for (const part of log.copies) {
    const time = lastCallIn(part, mirror);
    // An earlier run of a cron job has the same counts, but was over before this turn began.
    if (time !== undefined && (mirror.time - time <= USUAL_DELAY_MS || time >= earliestCallOf(mirror))) return time;
  }
  return undefined;
}

/** That call, or the last few together, must have the reply's counts. One from ACP has none to compare. */
function lastCallIn({ tables: { calls }, session, endCall }: Part, { app, time, counts }: Mirror): number | undefined {
  const call = new Call();
  let left: number[] = counts;
  let last: number | undefined;
  for (let row = endCall - 1; row >= session.firstCall; row--) {
    const callTime = calls[row * CALL_WIDTH + COLUMNS.time] || Infinity;
    if (callTime > time) continue;
    last ??= callTime;
    if (app === ACP) return last;
    const taken = countsOf(call.read(calls, row));
    left = left.map((count, at) => count - taken[at]!);
    if (left.some((count) => count < 0)) return undefined;
    if (left.every((count) => count === 0)) return counts.some((count) => count > 0) ? last : undefined;
  }
  return undefined;
}

/** The time of its prompt. Where that was stored late, the end of the turn before, or the session's start. */
function earliestCallOf(mirror: Mirror): number {
  const { part, turn, time } = mirror;
  const cell = (row: number, column: number): number => part.tables.turns[row * TURN_WIDTH + column] ?? 0;
  const before = isFirstTurn(mirror)
    ? (part.session.first ?? 0)
    : cell(turn - 1, TURN_COLUMNS.time) + cell(turn - 1, TURN_COLUMNS.durationMs);
  return [cell(turn, TURN_COLUMNS.time), before].find((start) => time - start >= SHORTEST_TURN_MS) ?? 0;
}

/** The part, with no tokens, cost or call on these mirrored replies. */
export function withoutMirrors(part: Part, identities: Set<string>): Part {
  let calls: Float64Array | undefined;
  const replaced = new Set<number>();
  for (const [{ identity, time }, row] of mirrorRows(part)) {
    if (!identities.has(identity)) continue;
    replaced.add(time);
    clearRow((calls ??= part.tables.calls.slice()), row);
  }
  return calls ? { ...withCalls(part, calls), replaced } : part;
}

function countsOf({ input, cacheRead, cacheWrite }: Call): Counts {
  return [input, cacheRead, cacheWrite];
}
