// A mirrored reply is what OpenClaw stores of a turn that another program ran: the turn's last call, or its sum.
import { backendOf } from '../../../transforms/formats/openclaw/native-runs.js';
import { Call, CALL_WIDTH, COLUMNS, KINDS } from '../../scan/call-rows.js';
import type { Copies, Part } from '../sessions/copies.js';
import { clearRow, rowsOf, withCalls, type NativeLog } from './logs.js';

export interface Mirror {
  /** The id of the app that ran the turn. */
  app: string;
  time: number;
  /** Its prompt's counts. The output that is stored of a last call is a placeholder. */
  counts: Counts;
  /** The same for each of its copies, in any session. */
  identity: string;
  /** It has the turn's tokens, or should have had. The others are the turn's tool calls. */
  endsTurn: boolean;
}

type Counts = [input: number, cacheRead: number, cacheWrite: number];

/** OpenClaw stores a reply about half a second after the other program does. */
const USUAL_DELAY_MS = 5000;
/** With the same counts, it is the same turn even so long after. */
const LONGEST_DELAY_MS = 600_000;

/** Most sessions have none, and every read asks for each one's. */
function mayHaveMirrors({ digest, session }: Part): boolean {
  return session.threads !== undefined || digest.models.some(backendOf);
}

export function mirrorsOf(copies: Copies): Mirror[] {
  if (!copies.some(mayHaveMirrors)) return [];
  const mirrors = new Map<string, Mirror>();
  for (const part of copies) for (const [mirror] of mirrorRows(part)) mirrors.set(mirror.identity, mirror);
  return [...mirrors.values()];
}

function* mirrorRows(part: Part): Generator<[Mirror, row: number]> {
  const { digest, session } = part;
  if (!mayHaveMirrors(part)) return;
  for (const [call, row] of rowsOf(part)) {
    const backend = backendOf(digest.models[call.model]!);
    const isSum = call.promptTokens !== undefined;
    const isCodexRow = session.threads !== undefined && (isSum || call.kind === KINDS.unmetered);
    if (call.time === undefined || call.kind >= 0 || !(backend || isCodexRow)) continue;
    const counts = countsOf(call);
    const identity = `${call.callTime} ${call.response} ${counts.join()}`;
    yield [{ app: backend ?? 'codex', time: call.time, counts, identity, endsTurn: isSum || !isCodexRow }, row];
  }
}

/** Whether the reply was stored while the log was being written. */
export function isDuring({ time }: Mirror, { first, last }: NativeLog): boolean {
  return time >= first && time <= last + USUAL_DELAY_MS;
}

/** Whether the log's last call before the reply, or its last few together, have the reply's counts. */
export function hasCountsOf({ time, counts }: Mirror, log: NativeLog): boolean {
  if (time < log.first || time > log.last + LONGEST_DELAY_MS || counts.every((count) => count === 0)) return false;
  const { digest, session, endCall } = log.copies[0];
  const [{ calls }, call] = [digest, new Call()];
  let left: number[] = counts;
  for (let row = endCall - 1; row >= session.firstCall; row--) {
    if ((calls[row * CALL_WIDTH + COLUMNS.time] || Infinity) > time) continue;
    const taken = countsOf(call.read(calls, row));
    left = left.map((count, at) => count - taken[at]!);
    if (left.some((count) => count < 0)) return false;
    if (left.every((count) => count === 0)) return true;
  }
  return false;
}

/** The part, with no tokens, cost or call on these mirrored replies. */
export function withoutMirrors(part: Part, identities: Set<string>): Part {
  let calls: Float64Array | undefined;
  const replaced = new Set<number>();
  for (const [{ identity, time }, row] of mirrorRows(part)) {
    if (!identities.has(identity)) continue;
    replaced.add(time);
    clearRow((calls ??= part.digest.calls.slice()), row);
  }
  return calls ? { ...withCalls(part, calls), replaced } : part;
}

function countsOf({ input, cacheRead, cacheWrite }: Call): Counts {
  return [input, cacheRead, cacheWrite];
}
