import { defined } from '../../../transforms/json-fields.js';
import { emptyTotals } from '../../../transforms/rules/usage.js';
import type { Problem } from '../../sources/problems.js';
import { hasScope, partFilter, sessionsPassing, type Filters } from '../../store/filters.js';
import { oldestFirst } from '../../store/ownership/order.js';
import { SessionTurns, type TurnRow } from '../../store/ownership/turns.js';
import { conversationTitle } from '../../store/sessions/conversations.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';
import type { Snapshot } from '../../store/store.js';
import { commandsFor, turnFlag, type CommandFor, type CommandLocation } from '../commands.js';
import { coverageOfSome, type Coverage } from '../query.js';
import { addFigures, addRows, estimatorFor, roundFigures, type EstimateOptions } from '../usage/call-figures.js';
import type { Estimator } from '../../prices/estimator.js';
import type { UsageFigures } from '../usage/usage.js';
import { TurnRanking, type TurnOrder } from './ranking.js';
import { detailsOf, type PlacedTurn, type Turn } from './turn-details.js';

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
  const sessions = sessionsPassing(snapshot.sessions, options);
  const estimator = await estimatorFor(sessions, options, snapshot);
  const isAsked = turnFilter(options);
  const ranking = new TurnRanking(options.sort ?? 'time', options.limit);
  const unmetered = new Map<StoredSession, number>(sessions.map((stored) => [stored, 0]));
  const totals = emptyTotals();
  let matched = 0;

  for (const stored of oldestFirst(sessions)) {
    const before = totals.unmeteredCalls;
    for (const row of turnsOf(stored, estimator)) {
      if (!isAsked(row)) continue;
      matched++;
      ranking.add(row);
      addFigures(totals, row.usage);
    }
    unmetered.set(stored, totals.unmeteredCalls - before);
  }

  const { turns, problems } = await describeTurns(ranking.best(), commandsFor(snapshot, options));
  return {
    turns,
    matched,
    totals: roundFigures(totals),
    ...coverageOfSome({ ...snapshot, problems: [...snapshot.problems, ...problems] }, unmetered, options, estimator),
  };
}

/** The session's own turns, in order, with what they cost. */
export function turnsOf(stored: StoredSession, estimator: Estimator | undefined): TurnRow[] {
  const rows = new SessionTurns(stored).credit(({ usage }, range, from, end) =>
    addRows(usage, range, from, end, estimator),
  );
  for (const { usage } of rows) roundFigures(usage);
  // A native log's tools can go on after the last entry of a turn that was stopped.
  if (stored.copies.some(({ ref }) => ref.isNative))
    for (const row of rows) row.durationMs = detailsOf(row).turn.durationMs;
  return rows;
}

/** For the turns of sessions that are in scope. A turn passes `since` and `until` if any of its time lies between. */
export function turnFilter(filters: Filters): (row: TurnRow) => boolean {
  const isInScope = hasScope(filters) ? partFilter(filters) : undefined;
  const { since, until } = filters;
  return (row) =>
    (!since || (row.time ?? Number.NaN) + row.durationMs >= since.getTime()) &&
    (!until || (row.time ?? Number.NaN) < until.getTime()) &&
    (!isInScope || isInScope(row.turns.stored.label, row));
}

/** Reads their words from the transcripts. */
export async function withTexts(turns: PlacedTurn[]): Promise<Problem[]> {
  // It brings the decoders, which are slow to load.
  return turns.length === 0 ? [] : (await import('./turn-texts.js')).readTurnTexts(turns);
}

export async function describeTurns(
  rows: TurnRow[],
  commandFor: CommandFor,
): Promise<{ turns: Turn[]; problems: Problem[] }> {
  const placed = rows.map(detailsOf);
  const problems = await withTexts(placed);
  const turns = placed.map(({ stored, turn }) => {
    const place = defined({
      app: stored.session.app,
      agent: stored.session.agent,
      title: conversationTitle(stored, turn.conversation),
      command: commandFor('show', turn.sessionId, turnFlag(turn.number)),
    });
    return Object.assign(defined(turn), place);
  });
  return { turns, problems };
}
