import { defined } from '../../../transforms/json-fields.js';
import { partFilter, sessionFilter, type Filters } from '../../store/filters.js';
import { conversationTitle } from '../../store/sessions/conversations.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';
import type { Snapshot } from '../../store/store.js';
import { commandsFor, turnFlag, type CommandFor, type CommandLocation } from '../commands.js';
import { coverageOfSome, type Coverage } from '../query.js';
import { estimatorFor, sumFigures, type EstimateOptions } from '../usage/call-figures.js';
import { spendOf, type UsageFigures } from '../usage/usage.js';
import { readTurns, type PlacedTurn, type Turn } from './session-turns.js';

const SORT_KEYS = {
  time: ({ time }) => time ?? 0,
  cost: ({ turn }) => spendOf(turn.usage),
  tokens: ({ turn }) => turn.usage.totalTokens,
  duration: ({ turn }) => turn.durationMs,
  calls: ({ turn }) => turn.usage.calls,
  tools: ({ turn }) => turn.toolCalls,
  context: ({ turn }) => turn.contextPeak ?? 0,
} satisfies Record<string, (placed: PlacedTurn) => number>;

export type TurnOrder = keyof typeof SORT_KEYS;

export const TURN_ORDERS = Object.keys(SORT_KEYS) as TurnOrder[];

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
  const matched = sortTurns(turns.filter(turnFilter(options)), options.sort ?? 'time');
  const unmetered = new Map<StoredSession, number>(sessions.map((stored) => [stored, 0]));
  for (const { stored, turn } of matched) unmetered.set(stored, unmetered.get(stored)! + turn.usage.unmeteredCalls);
  const commandFor = commandsFor(snapshot, options);
  return {
    turns: matched.slice(0, options.limit).map((placed) => describeTurn(placed, commandFor)),
    matched: matched.length,
    totals: sumFigures(matched.map(({ turn }) => turn.usage)),
    ...coverageOfSome({ ...snapshot, problems: [...snapshot.problems, ...problems] }, unmetered),
  };
}

/** Greatest first. Turns that cost the same, as unpriced ones do, go by their tokens. */
export function sortTurns(turns: PlacedTurn[], order: TurnOrder): PlacedTurn[] {
  if (!Object.hasOwn(SORT_KEYS, order))
    throw new RangeError(`Cannot sort by "${order}". Use: ${TURN_ORDERS.join(', ')}.`);
  const [key, tie] = [SORT_KEYS[order], order === 'cost' ? SORT_KEYS.tokens : SORT_KEYS.time];
  return turns.toReversed().sort((a, b) => key(b) - key(a) || tie(b) - tie(a));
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
  return defined({
    ...turn,
    app: stored.session.app,
    agent: stored.session.agent,
    title: conversationTitle(stored, turn.conversation),
    command: commandFor('show', turn.sessionId, turnFlag(turn.number)),
  });
}
