// The alerts of a store: the rules of `detectAlerts`, applied to the index's turns and their deduplicated costs.
import type { AlertEvent } from '../../../transforms/events.js';
import { defined } from '../../../transforms/json-fields.js';
import {
  cacheSymptom,
  FAILING_TURNS,
  failingSymptom,
  showsHealth,
  symptomsOf,
  type Symptom,
} from '../../../transforms/rules/alerts.js';
import { isoTime } from '../../../transforms/rules/time.js';
import type { AlertCode } from '../../../transforms/rules/turn-codes.js';
import { anyOf, sessionsPassing, type Filters } from '../../store/filters.js';
import { groupBy } from '../../../transforms/group-by.js';
import { oldestFirst } from '../../store/ownership/order.js';
import { conversationId, conversationTitle } from '../../store/sessions/conversations.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';
import type { Snapshot } from '../../store/store.js';
import { commandsFor, turnFlag, type CommandFor, type CommandLocation } from '../commands.js';
import { lastDayUnlessGiven } from '../last-day.js';
import type { Limit } from '../limits.js';
import { coverageOfSome, type Coverage } from '../query.js';
import { detailsOf, type PlacedTurn } from '../turns/turn-details.js';
import { turnFilter, turnsOf, withTexts } from '../turns/turns.js';
import { estimatorFor, sumFigures, type EstimateOptions } from '../usage/call-figures.js';
import type { UsageFigures } from '../usage/usage.js';
import { budgetAlert, type Budget } from './budget.js';
import { limitAlerts } from './limit.js';
import { threadOf } from './thread.js';

export interface AlertsOptions extends Filters, EstimateOptions, CommandLocation {
  only?: AlertCode[] | undefined;
  budgets?: Budget[] | undefined;
  /** For the periods of budgets. An IANA name; by default, the machine's zone. */
  timezone?: string | undefined;
}

export interface Alert extends Pick<
  AlertEvent,
  'code' | 'message' | 'sessionId' | 'title' | 'timestamp' | 'turn' | 'command'
> {
  /** Opaque names for its turns, its budget and period, or its window. Two alerts that share one are about the same trouble. */
  causes: string[];
  agent?: string | undefined;
  /** What it has cost so far. Zero for a limit. */
  usage: UsageFigures;
  budget?: (Budget & { spent: number; projected: number; isPassed: boolean }) | undefined;
  limit?: Limit | undefined;
}

export interface AlertsReport extends Coverage {
  since: string;
  until?: string | undefined;
  /** Oldest first. */
  alerts: Alert[];
}

/** A symptom, and the turns that show it. */
interface Finding extends Symptom {
  turns: PlacedTurn[];
}

export async function reportAlerts(snapshot: Snapshot, given: AlertsOptions): Promise<AlertsReport> {
  const options = lastDayUnlessGiven({ ...given, estimate: given.estimate ?? true });
  const isWanted = anyOf(options.only);
  const inScope = new Set(sessionsPassing(snapshot.sessions, options));
  const needsTurns =
    options.only?.every((code) => code === 'budget' || code === 'limit') !== true || options.only.length === 0;
  const sessions = needsTurns ? withPredecessors(inScope, snapshot.sessions) : [];
  const estimator = await estimatorFor(sessions, options, snapshot);
  const threads = new Map(sessions.map((stored) => [stored, threadOf(stored)]));
  const turns = oldestFirst(sessions).flatMap((stored) => turnsOf(stored, estimator).map(detailsOf));

  const isInWindow = turnFilter(options);
  const isAsked = (placed: PlacedTurn): boolean => inScope.has(placed.stored) && isInWindow(placed.row);
  const symptomatic = turns.filter((placed) => isAsked(placed) && symptomsOf(placed.turn).length > 0);
  const problems = await withTexts(symptomatic.filter(({ repeatedCall }) => repeatedCall));
  const before = turns.filter(({ time = 0 }) => !options.until || time < options.until.getTime());
  const findings = [
    ...symptomatic.flatMap((placed) => symptomsOf(placed.turn).map((one) => ({ ...one, turns: [placed] }))),
    ...groups(before, ({ stored }) => threads.get(stored)!).flatMap(failingIn),
    ...groups(before, conversationOf).flatMap((own) => missingIn(own, isAsked)),
  ].filter(({ code, turns: shown }) => isWanted(code) && isAsked(shown.at(-1)!));

  const commandFor = commandsFor(snapshot, options);
  const alerts = findings
    .map((finding) => alertOf(finding, commandFor))
    .sort((a, b) => Date.parse(a.timestamp!) - Date.parse(b.timestamp!));
  for (const budget of isWanted('budget') ? (options.budgets ?? []) : []) {
    const alert = await budgetAlert(snapshot, budget, options);
    if (alert) alerts.push(alert);
  }
  if (isWanted('limit')) alerts.push(...limitAlerts(snapshot, options));
  const unmetered = [...inScope].map((stored): [StoredSession, number] => [
    stored,
    stored.session.usage.unmeteredCalls,
  ]);
  return {
    since: options.since.toISOString(),
    until: options.until?.toISOString(),
    alerts,
    ...coverageOfSome({ ...snapshot, problems: [...snapshot.problems, ...problems] }, unmetered, options, estimator),
  };
}

function conversationOf({ turn }: PlacedTurn): string {
  return conversationId(turn.sessionId, turn.conversation);
}

/** A run of failures can have begun in the session before. */
function withPredecessors(inScope: Set<StoredSession>, newestFirst: StoredSession[]): StoredSession[] {
  const sessions = [...inScope];
  const open = new Set<string>();
  for (const stored of newestFirst) {
    if (inScope.has(stored)) open.add(threadOf(stored));
    else if (open.size > 0 && open.delete(threadOf(stored))) sessions.push(stored);
  }
  return sessions;
}

function failingIn(thread: PlacedTurn[]): Finding[] {
  const latest = thread.slice(thread.findLastIndex(({ turn }) => showsHealth(turn)) + 1);
  const turns = latest.filter(({ turn }) => turn.outcome === 'error');
  return turns.length < FAILING_TURNS ? [] : [{ ...failingSymptom(turns.length, turns.at(-1)!.turn.error), turns }];
}

/** One finding for a conversation, with its misses since the cache last served a whole turn. */
function missingIn(conversation: PlacedTurn[], isAsked: (placed: PlacedTurn) => boolean): Finding[] {
  const end = conversation.findLastIndex((placed) => placed.turn.keepsMissing && isAsked(placed)) + 1;
  const earlier = conversation.slice(0, end);
  const start = earlier.findLastIndex(({ turn }) => turn.cacheMisses === 0 && turn.usage.calls > 0) + 1;
  const turns = earlier.slice(start).filter(({ turn }) => turn.cacheMisses > 0);
  const sum = (field: 'cacheMisses' | 'missedTokens'): number => turns.reduce((all, { turn }) => all + turn[field], 0);
  return turns.length === 0 ? [] : [{ ...cacheSymptom(sum('cacheMisses'), sum('missedTokens')), turns }];
}

function alertOf({ code, message, turns }: Finding, commandFor: CommandFor): Alert {
  const { stored, time, turn } = turns.at(-1)!;
  const { sessionId, number, conversation, durationMs } = turn;
  return defined({
    code,
    sessionId,
    agent: stored.session.agent,
    title: conversationTitle(stored, conversation),
    turn: number,
    timestamp: isoTime(time! + durationMs),
    message,
    usage: sumFigures(turns.map((placed) => placed.turn.usage)),
    command: commandFor('show', sessionId, turnFlag(number)),
    causes: turns.map((one) => `${code}:${one.turn.sessionId}:${one.time}:${one.turn.promptId ?? ''}`),
  });
}

function groups(turns: PlacedTurn[], keyOf: (placed: PlacedTurn) => string): PlacedTurn[][] {
  return [...groupBy(turns, (placed) => [keyOf(placed)]).values()];
}
