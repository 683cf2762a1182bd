// Joins the turns of a session with the calls that the store credits to it. Each call goes to exactly one turn, so the
// turns add up to their session, whatever forks and copies there are.
import type { TurnEvent } from '../../../transforms/events.js';
import { isoTime } from '../../../transforms/rules/time.js';
import { emptyTotals, hasFigures } from '../../../transforms/rules/usage.js';
import type { Call } from '../../scan/call-rows.js';
import { turnsExtract, type SessionTurns, type TurnRow } from '../../scan/extracts/turns.js';
import type { Problem } from '../../sources/problems.js';
import { extractSessions } from '../../store/extract-sessions.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';
import type { Snapshot } from '../../store/store.js';
import { callsOf } from '../../store/usage/session-usage.js';
import { addRow, roundFigures } from '../usage/call-figures.js';
import type { Estimator } from '../usage/prices.js';
import type { UsageFigures } from '../usage/usage.js';

type EventFields = 'type' | 'id' | 'parentId' | 'cwd' | 'version' | 'side' | 'parentToolUseId' | 'line' | 'usage';

/** The fields of a `turn` event, and its place in the store. */
export interface Turn extends Omit<TurnEvent, EventFields> {
  sessionId: string;
  app?: string | undefined;
  agent?: string | undefined;
  /** Counts from 1. */
  conversation: number;
  usage: UsageFigures;
  /** A shell command that shows it. */
  command?: string | undefined;
}

/** A turn, with what reports sort and filter it by. */
export interface PlacedTurn {
  stored: StoredSession;
  time: number | undefined;
  turn: Turn;
}

const NO_TURN: TurnRow = [null, 1, null, null, null, 'done', 0, null, 0, [], 0, [], {}];

/** Each session's turns, oldest session first. They are made as they are taken, and can be taken once. */
export async function readTurns(
  snapshot: Snapshot,
  sessions: StoredSession[],
  estimator: Estimator | undefined,
): Promise<{ turns: Iterable<PlacedTurn>; problems: Problem[] }> {
  const extracted = await extractSessions(snapshot, sessions, turnsExtract);
  function* turns(): Generator<PlacedTurn> {
    for (const { stored, own = { rows: [] }, copies } of extracted.sessions) {
      const copiedRows = copies.flatMap(({ rows }) => rows);
      yield* turnsOf(stored, own, copiedRows, estimator);
    }
  }
  return { turns: turns(), problems: extracted.problems };
}

export function turnsOf(
  stored: StoredSession,
  own: SessionTurns,
  copies: TurnRow[],
  estimator: Estimator | undefined,
): PlacedTurn[] {
  const listed = own.rows.map((row, at) => place(stored, row, at + 1));
  const trimmed = trimmedRows(own.rows, copies).map((row) => place(stored, row, 0));
  const unplaced = place(stored, NO_TURN, 0);
  const turnOf = turnFinder([...trimmed, ...listed], listed, own.calls);
  for (const run of stored.usage.runs()) {
    for (const call of callsOf(run)) {
      const owner = turnOf(call) ?? unplaced;
      if (owner === unplaced) unplaced.time ??= call.time;
      addRow(owner.turn.usage, call, run, estimator);
    }
  }
  unplaced.turn.timestamp = isoTime(unplaced.time);

  /** A fork begins with its parent's turns, whose calls are credited to the parent. */
  const isOwn = ({ time, turn }: PlacedTurn, at: number): boolean => {
    const [, , , , , , , , storedCalls] = own.rows[at]!;
    const isInherited = stored.session.parentId !== undefined && (time ?? Infinity) < (stored.created ?? 0);
    return hasFigures(turn.usage) || !(isInherited || (storedCalls > 0 && stored.session.usage.calls < allCalls));
  };
  const allCalls = own.rows.reduce((sum, [, , , , , , , , calls]) => sum + calls, 0);
  const turns = [...[unplaced, ...trimmed].filter(({ turn }) => hasFigures(turn.usage)), ...listed.filter(isOwn)];
  for (const { turn } of turns) roundFigures(turn.usage);
  return turns;
}

/** The turns from before the transcript's first, which a trim left only in a copy. */
function trimmedRows(own: TurnRow[], copies: TurnRow[]): TurnRow[] {
  const start = own[0]?.[0] ?? Infinity;
  return [...new Map(copies.filter(([time]) => time !== null && time < start).map((row) => [row[0], row])).values()];
}

/** By the list of calls where there is one, else the last turn that began at or before the call. */
function turnFinder(
  all: PlacedTurn[],
  listed: PlacedTurn[],
  calls: SessionTurns['calls'],
): (call: Call) => PlacedTurn | undefined {
  const dated = all.filter(({ time }) => time !== undefined).sort((a, b) => a.time! - b.time!);
  const byCall = new Map<string, PlacedTurn[]>();
  for (const [time, tokens, turn] of calls?.toReversed() ?? []) {
    const key = `${time} ${tokens}`;
    if (!byCall.get(key)?.push(listed[turn]!)) byCall.set(key, [listed[turn]!]);
  }
  let at = -1;
  return ({ time = 0, totalTokens }) => {
    const known = calls && byCall.get(`${time} ${totalTokens}`)?.pop();
    if (known) return known;
    while (at >= 0 && dated[at]!.time! > time) at--;
    while (at + 1 < dated.length && dated[at + 1]!.time! <= time) at++;
    return dated[at];
  };
}

function place(stored: StoredSession, row: TurnRow, number: number): PlacedTurn {
  // oxfmt-ignore
  const [time, conversation, promptId, prompt, origin, outcome, durationMs, model, , tools, toolErrors, context, unusual] = row;
  const turn: Turn = {
    sessionId: stored.session.id,
    conversation: number > 0 ? conversation : 1,
    number,
    timestamp: isoTime(time ?? undefined),
    promptId: promptId ?? undefined,
    prompt: prompt ?? undefined,
    origin: origin ?? undefined,
    sender: unusual.sender,
    outcome,
    error: unusual.error,
    durationMs,
    model: model ?? undefined,
    toolCalls: tools.reduce((sum, [, calls]) => sum + calls, 0),
    toolErrors,
    tools: tools.map(([name, calls]) => ({ name, calls })),
    repeated: unusual.repeated,
    usage: emptyTotals(),
    contextStart: context[0],
    contextEnd: context[1],
    contextPeak: context[2],
    compactions: unusual.compactions ?? 0,
    cacheMisses: unusual.cacheMisses ?? 0,
    missedTokens: unusual.missedTokens ?? 0,
    keepsMissing: unusual.keepsMissing,
  };
  return { stored, time: time ?? undefined, turn };
}
