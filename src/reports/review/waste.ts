// What could have been saved. Each rule charges calls, and a call goes to the first rule that charges it.
import { groupBy } from '../../../transforms/group-by.js';
import { defined } from '../../../transforms/json-fields.js';
import { isoTime } from '../../../transforms/rules/time.js';
import { roundDollars } from '../../../transforms/rules/usage.js';
import type { WasteKind } from '../../apps/app.js';
import type { Estimator } from '../../prices/estimator.js';
import type { Problem } from '../../sources/problems.js';
import type { Filters } from '../../store/filters.js';
import { oldestFirst } from '../../store/ownership/order.js';
import { conversationId, conversationTitle, countConversations } from '../../store/sessions/conversations.js';
import type { StoredSession } from '../../store/sessions/stored-session.js';
import { turnFlag, type CommandFor } from '../commands.js';
import { detailsOf, type PlacedTurn } from '../turns/turn-details.js';
import { turnsOf, withTexts } from '../turns/turns.js';
import { costOf, lacksPrice, ReviewedCalls, type ReviewedCall } from './calls.js';
import type { Charge, WasteRule } from './charge.js';
import { avoidableMisses, oversizedContexts } from './context.js';
import { loops } from './loops.js';
import { failures, idleRuns } from './runs.js';
import { describeWaste, remedyFor } from './wording.js';

const RULES: WasteRule[] = [loops, failures, idleRuns, avoidableMisses, oversizedContexts];

export interface Savings {
  /** US dollars that could have been saved. Null where none of the calls has a price. */
  cost: number | null;
  /** What the calls cost in all, recorded and estimated. */
  spent: number | null;
  calls: number;
  /** The calls with neither a cost nor an estimate, which `cost` leaves out. */
  callsWithoutPrice: number;
  /** Those that could have been saved, or read from the cache. */
  tokens: number;
}

export interface Waste extends Savings {
  kind: WasteKind;
  /** These name its most expensive turn. */
  sessionId: string;
  app?: string | undefined;
  agent?: string | undefined;
  title?: string | undefined;
  turn: number;
  timestamp?: string | undefined;
  /** How many turns, or runs of a job, it spans. */
  turns: number;
  message: string;
  remedy: string;
  /** A shell command that opens it. */
  command: string;
}

export interface FoundWaste {
  /** Most expensive first. */
  waste: Waste[];
  /** Of all the items, before the limit. */
  wasteTotals: Savings & { items: number };
  problems: Problem[];
}

interface WasteOptions extends Filters {
  limit?: number | undefined;
  /** Every command is a `show`, for a reader who is in `explain` already. */
  opensTurns?: boolean;
}

interface Item {
  charges: Charge[];
  savings: Savings;
  worst: PlacedTurn;
  turns: number;
}

export async function findWaste(
  sessions: StoredSession[],
  options: WasteOptions,
  estimator: Estimator | undefined,
  commandFor: CommandFor,
): Promise<FoundWaste> {
  // Only the calls that a rule charges need an estimate.
  const turns = oldestFirst(sessions).flatMap((stored) => turnsOf(stored, undefined).map(detailsOf));
  const calls = new ReviewedCalls(options, estimator);
  const charged = new Set<ReviewedCall>();
  const charges = RULES.flatMap((rule) => rule(turns, calls)).filter(
    ({ call, dollars }) => call.isAsked && (dollars > 0 || lacksPrice(call)) && charged.size < charged.add(call).size,
  );
  const items = [...groupBy(charges, ({ kind, subject }) => [`${kind} ${subject}`]).values()].map(itemOf);
  const shown = items.sort((a, b) => bySavings(a.savings, b.savings)).slice(0, options.limit);
  const problems = await withTexts(
    shown.filter(({ charges: [first] }) => first!.kind === 'loop').map(({ worst }) => worst),
  );
  return {
    waste: shown.map((item) => wasteOf(item, commandFor, options)),
    wasteTotals: { items: items.length, ...savingsOf(charges) },
    problems,
  };
}

function itemOf(charges: Charge[]): Item {
  const byTurn = [...groupBy(charges, ({ call }) => [call.placed])].map(([placed, own]) => ({
    placed,
    ...savingsOf(own),
  }));
  // In a tie, the latest.
  const worst = byTurn.reduce((most, one) => (bySavings(one, most) <= 0 ? one : most)).placed;
  return { charges, savings: savingsOf(charges), worst, turns: byTurn.length };
}

function savingsOf(charges: Charge[]): Savings {
  const sum = (amountOf: (charge: Charge) => number): number => charges.reduce((all, one) => all + amountOf(one), 0);
  const callsWithoutPrice = sum(({ call }) => Number(lacksPrice(call)));
  const isUnknown = callsWithoutPrice > 0 && callsWithoutPrice === charges.length;
  return {
    cost: isUnknown ? null : roundDollars(sum(({ call, dollars }) => Math.min(dollars, costOf(call)))),
    spent: isUnknown ? null : roundDollars(sum(({ call }) => costOf(call))),
    calls: charges.length,
    callsWithoutPrice,
    tokens: sum(({ tokens }) => tokens),
  };
}

function bySavings(a: Savings, b: Savings): number {
  return (b.cost ?? 0) - (a.cost ?? 0) || b.tokens - a.tokens;
}

function wasteOf(
  { charges, savings, worst, turns }: Item,
  commandFor: CommandFor,
  { opensTurns }: WasteOptions,
): Waste {
  const { kind } = charges[0]!;
  const { stored, time, turn } = worst;
  const { id, app, agent, cron } = stored.label;
  const conversation = countConversations(stored) > 1 ? conversationId(id, turn.conversation) : id;
  const needsExplain = !opensTurns && (kind === 'cache' || kind === 'context');
  return defined({
    kind,
    sessionId: id,
    ...savings,
    app,
    agent,
    title: kind === 'heartbeat' ? undefined : (cron ?? conversationTitle(stored, turn.conversation)),
    turn: turn.number,
    timestamp: isoTime(time),
    turns,
    message: describeWaste(charges, worst, turns),
    remedy: remedyFor(kind, stored),
    command: needsExplain ? commandFor('explain', conversation) : commandFor('show', id, turnFlag(turn.number)),
  });
}
