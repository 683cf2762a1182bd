// Why one session or conversation cost what it did.
import { defined } from '../../../transforms/json-fields.js';
import { isoTime } from '../../../transforms/rules/time.js';
import { roundDollars } from '../../../transforms/rules/usage.js';

import { conversationId, conversationsOf } from '../../store/sessions/conversations.js';
import type { Selected } from '../../store/sessions/lookup.js';
import { readSession } from '../../store/sessions/read-session.js';
import type { Session } from '../../store/sessions/session.js';
import type { Snapshot } from '../../store/store.js';
import { commandsFor, type CommandLocation } from '../commands.js';
import { coverageOfSome, type Coverage } from '../query.js';
import { findWaste, type Waste } from '../review/waste.js';
import { TurnRanking } from '../turns/ranking.js';
import type { Turn } from '../turns/turn-details.js';
import { describeTurns, turnsOf } from '../turns/turns.js';
import { figuresOfRuns, type EstimateOptions } from '../usage/call-figures.js';
import type { UsageFigures } from '../usage/usage.js';
import { cacheMisses, costlyOutputs, type CacheMiss, type CostlyOutput } from './causes.js';
import { splitCosts, TOKEN_KINDS, type SplitCall, type TokenKind } from './cost-split.js';
import { Trace } from './trace.js';
import { verdictOf } from './verdict.js';

const DEFAULT_LIMIT = 5;

export interface ExplainOptions extends EstimateOptions, CommandLocation {
  /** How many turns and outputs to give; by default 5. */
  limit?: number | undefined;
}

export interface KindCost {
  /** `other` is cost that was recorded with no tokens. */
  kind: TokenKind | 'other';
  tokens: number;
  /** Recorded and estimated together. */
  cost: number;
  /** The part of `cost` that no stored split gives. */
  inferredCost: number;
}

export interface ContextPoint {
  timestamp?: string | undefined;
  turn: number;
  tokens: number;
  isMiss?: true | undefined;
  /** What came between the call before and this one. */
  after?: 'compaction' | 'reset' | undefined;
}

export interface Explanation extends Coverage {
  /** One sentence on what best explains the cost. */
  verdict: string;
  /** As `review` finds it, within this session or conversation. */
  waste: Waste[];
  session: Session;
  usage: UsageFigures;
  byKind: KindCost[];
  /** One for each model call, in order. */
  context: ContextPoint[];
  /** The most expensive, of `turnCount`. */
  turns: Turn[];
  turnCount: number;
  /** Inferred. */
  outputs: CostlyOutput[];
  /** Inferred. All of them, in order. */
  cacheMisses: CacheMiss[];
}

export async function reportExplain(
  snapshot: Snapshot,
  { stored, conversation }: Selected,
  options: ExplainOptions = {},
): Promise<Explanation> {
  const { limit = DEFAULT_LIMIT, estimate = true, prices } = options;
  const trace = new Trace();
  for await (const batch of readSession(stored, 'all')) for (const event of batch) trace.write(event);
  const isAsked = (number: number): boolean => conversation === undefined || number === conversation;
  const runs = stored.usage.runs().filter((run) => isAsked(run.conversation + 1));
  const needsPrices = stored.session.usage.unpricedCalls > 0 || trace.calls.some(({ usage }) => !usage.costs);
  const estimator =
    needsPrices && (estimate || prices)
      ? (await import('../../prices/estimator.js')).createEstimator(prices)
      : undefined;

  const usage = figuresOfRuns(runs, estimator);
  const split = splitCosts(runs, trace.calls, estimator);
  const dollarsOf = new Map(split.map(({ traced, dollars }) => [traced, dollars]));
  const calls = trace.calls.flatMap((call) => (dollarsOf.has(call) ? { ...call, dollars: dollarsOf.get(call)! } : []));
  const turns = turnsOf(stored, estimator).filter((row) => isAsked(row.conversation));
  const costliest = new TurnRanking('cost', limit);
  for (const row of turns) costliest.add(row);
  const commandFor = commandsFor(snapshot, options);
  const described = await describeTurns(costliest.best(), commandFor);
  const session = conversation === undefined ? stored.label.id : conversationId(stored.label.id, conversation);
  const found = await findWaste([stored], { session, limit, opensTurns: true }, estimator, commandFor);
  const parts = {
    session: conversation === undefined ? stored.session : conversationsOf(stored)[conversation - 1]!,
    usage,
    byKind: costByKind(split, usage),
    context: calls.map(({ time, turn, context, missedTokens, after }) =>
      defined({
        timestamp: isoTime(time),
        turn,
        tokens: context,
        isMiss: missedTokens > 0 || undefined,
        after: after === 'thinking' ? undefined : after,
      }),
    ),
    turns: described.turns,
    turnCount: turns.length,
    outputs: costlyOutputs(calls).slice(0, limit),
    cacheMisses: cacheMisses(calls),
  };
  const problems = [...snapshot.problems, ...described.problems, ...found.problems];
  return {
    verdict: verdictOf(parts),
    ...parts,
    waste: found.waste,
    ...coverageOfSome({ ...snapshot, problems }, [[stored, usage.unmeteredCalls]], { session }, estimator),
  };
}

function costByKind(calls: SplitCall[], usage: UsageFigures): KindCost[] {
  const inferred = calls.filter(({ isInferred }) => isInferred);
  const kinds = TOKEN_KINDS.map((kind): KindCost => {
    const sum = (some: SplitCall[]): number => roundDollars(some.reduce((all, { dollars }) => all + dollars[kind], 0));
    return { kind, tokens: usage[kind], cost: sum(calls), inferredCost: sum(inferred) };
  });
  const rest = roundDollars(kinds.reduce((left, { cost }) => left - cost, usage.totalCost));
  return rest > 1e-8 ? [...kinds, { kind: 'other', tokens: 0, cost: rest, inferredCost: 0 }] : kinds;
}
