import { defined } from '../../../transforms/json-fields.js';
import { emptyTotals } from '../../../transforms/rules/usage.js';
import { partFilter, sessionFilter, type Filters } from '../../store/filters.js';
import { conversationTitle } from '../../store/sessions/conversations.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';
import type { Snapshot } from '../../store/store.js';
import { commandsFor, turnFlag, type CommandFor, type CommandLocation } from '../commands.js';
import { coverageOfSome, type Coverage } from '../query.js';
import { addFigures, estimatorFor, roundFigures, type EstimateOptions } from '../usage/call-figures.js';
import type { UsageFigures } from '../usage/usage.js';
import { TurnRanking, type TurnOrder } from './ranking.js';
import { readTurns, type PlacedTurn, type Turn } from './session-turns.js';

export interface TurnsOptions extends Filters, EstimateOptions, CommandLocation {
  /** Greatest first; by default `time`. */
  sort?: TurnOrder | undefined;
  limit?: number | undefined;
}

export interface TurnsReport extends Coverage {
  turns: Turn[];
  /** How many passed the filters, before the limit, and what all of those cost. */
  matched: number;
  totals: UsageFigures;
}

export async function reportTurns(snapshot: Snapshot, options: TurnsOptions): Promise<TurnsReport> {
  const passes = sessionFilter(options);
  const sessions = snapshot.sessions.filter(({ session }) => passes(session));
  const { turns, problems } = await readTurns(snapshot, sessions, await estimatorFor(sessions, options));
  const isAsked = turnFilter(options);
  const ranking = new TurnRanking(options.sort ?? 'time', options.limit);
  const unmetered = new Map<StoredSession, number>(sessions.map((stored) => [stored, 0]));
  const totals: UsageFigures = emptyTotals();
  let matched = 0;
  for (const placed of turns) {
    if (!isAsked(placed)) continue;
    const { usage } = placed.turn;
    matched++;
    ranking.add(placed);
    addFigures(totals, usage);
    if (usage.unmeteredCalls > 0) unmetered.set(placed.stored, unmetered.get(placed.stored)! + usage.unmeteredCalls);
  }
  const commandFor = commandsFor(snapshot, options);
  return {
    turns: ranking.best().map((placed) => describeTurn(placed, commandFor)),
    matched,
    totals: roundFigures(totals),
    ...coverageOfSome({ ...snapshot, problems: [...snapshot.problems, ...problems] }, unmetered),
  };
}

/** For the turns of sessions that are in scope. A turn passes `since` and `until` if any of its time lies between. */
export function turnFilter(filters: Filters): (placed: PlacedTurn) => boolean {
  const isInScope = partFilter(filters);
  const { since, until } = filters;
  return ({ stored, time = Number.NaN, turn: { origin, conversation, durationMs } }) =>
    (!since || time + durationMs >= since.getTime()) &&
    (!until || time < until.getTime()) &&
    isInScope(stored.session, { isHeartbeat: origin === 'heartbeat', conversation });
}

export function describeTurn({ stored, turn }: PlacedTurn, commandFor: CommandFor): Turn {
  const place = defined({
    app: stored.session.app,
    agent: stored.session.agent,
    title: conversationTitle(stored, turn.conversation),
    command: commandFor('show', turn.sessionId, turnFlag(turn.number)),
  });
  return Object.assign(defined(turn), place);
}
