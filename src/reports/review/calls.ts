// The calls of a session one by one, each with its turn and its cost. Few sessions need this, so it is made on demand.
import { contextOf, noteCacheUse } from '../../../transforms/rules/cache-misses.js';
import { groupBy } from '../../../transforms/group-by.js';
import type { Estimator } from '../../prices/estimator.js';
import type { PeriodOf } from '../../scan/call-math.js';
import { Call, CALL_WIDTH, COLUMNS, KINDS } from '../../scan/tables/call-rows.js';
import { partFilter, timeFilter, type Filters } from '../../store/filters.js';
import { callsOf, type Run } from '../../store/ownership/session-usage.js';
import type { SessionTurns } from '../../store/ownership/turns.js';
import type { CostedCall } from '../explain/causes.js';
import { splitCosts, sumOf, type Split } from '../explain/cost-split.js';
import { detailsOf, hasOwnContext, type PlacedTurn } from '../turns/turn-details.js';

const NO_DOLLARS: Split = { input: 0, cacheWrite: 0, cacheRead: 0, output: 0 };

export interface ReviewedCall extends CostedCall {
  usage: Call;
  placed: PlacedTurn;
  /** It passes the filters. Any other has no `dollars`, and only shows what the context held. */
  isAsked: boolean;
  isEstimated: boolean;
  isOnContext: boolean;
}

export function costOf({ dollars }: ReviewedCall): number {
  return sumOf(dollars);
}

export function lacksPrice({ usage, isEstimated }: ReviewedCall): boolean {
  return usage.cost === undefined && !isEstimated;
}

export class ReviewedCalls {
  readonly #filters: Filters;
  readonly #estimator: Estimator | undefined;
  readonly #sessions = new Map<SessionTurns, { all: ReviewedCall[]; byTurn: Map<PlacedTurn, ReviewedCall[]> }>();

  constructor(filters: Filters, estimator: Estimator | undefined) {
    this.#filters = filters;
    this.#estimator = estimator;
  }

  /** In order. */
  ofTurn(placed: PlacedTurn): ReviewedCall[] {
    return this.#sessionOf(placed).byTurn.get(placed) ?? [];
  }

  /** Those on the own context of the turn's session, in order. */
  onContextOf(placed: PlacedTurn): ReviewedCall[] {
    return this.#sessionOf(placed).all.filter(({ isOnContext }) => isOnContext);
  }

  #sessionOf({ row: { turns } }: PlacedTurn) {
    let session = this.#sessions.get(turns);
    if (!session) {
      const all = turns.stored.usage.runs(periodsAround(this.#filters)).flatMap((run) => this.#callsIn(run, turns));
      all.sort((a, b) => (a.time ?? 0) - (b.time ?? 0));
      markContext(all.filter(({ isOnContext }) => isOnContext));
      this.#sessions.set(turns, (session = { all, byTurn: groupBy(all, ({ placed }) => [placed]) }));
    }
    return session;
  }

  #callsIn(run: Run, turns: SessionTurns): ReviewedCall[] {
    const { stored } = turns;
    const { range, isHeartbeat, conversation } = run;
    const part = stored.copies[stored.usage.ranges.indexOf(range)]!;
    const isAsked =
      timeFilter(this.#filters)(run.time) &&
      partFilter(this.#filters)(stored.label, { isHeartbeat, conversation: conversation + 1 });
    // A recorded cost is split without prices, so that its waste is the same with and without estimates.
    const recorded = isAsked ? splitCosts([run], [], undefined) : [];
    const estimated = isAsked && run.totals.unpricedCalls > 0 ? splitCosts([run], [], this.#estimator) : [];
    const calls: ReviewedCall[] = [];
    let at = 0;
    for (const { row, isCall, time, cost } of callsOf(run)) {
      const dollars = (cost === undefined ? estimated : recorded)[at++]?.dollars ?? NO_DOLLARS;
      const turn = isCall && turns.turnOf(part, range.rows[row * CALL_WIDTH + COLUMNS.turn]!, time ?? 0);
      if (!turn) continue;
      const usage = new Call().read(range.rows, row);
      const context = contextOf(usage);
      calls.push({
        time,
        turn: turn.number,
        conversation: turn.conversation,
        placed: detailsOf(turn),
        model: run.model.model,
        usage,
        dollars,
        isAsked,
        isEstimated:
          isAsked && usage.cost === undefined && this.#estimator?.(usage, run.model, usage.callTime) !== undefined,
        isOnContext: usage.kind === KINDS.call && context > 0 && !hasOwnContext(part),
        context,
        missedTokens: 0,
        after: undefined,
        outputs: [],
      });
    }
    return calls;
  }
}

/** Before the period, within it and after it, so that no run of calls lies across its ends. */
function periodsAround({ since, until }: Filters): PeriodOf {
  const cuts = [0, 1, since?.getTime() ?? 1, until?.getTime() ?? Infinity, Infinity].sort((a, b) => a - b);
  return (time) => ({ start: cuts.findLast((cut) => cut <= time) ?? -Infinity, end: cuts.find((cut) => cut > time)! });
}

/** Sets `after` and `missedTokens`. The tables give only the turn of a compaction, so it is where the context shrank. */
function markContext(calls: ReviewedCall[]): void {
  const cache = { context: 0, hasCache: false };
  calls.forEach((call, at) => {
    const last = calls[at - 1];
    if (last && last.conversation !== call.conversation) {
      call.after = 'reset';
      cache.context = 0;
    } else if (last && call.context < last.context && call.placed.turn.compactions + last.placed.turn.compactions > 0) {
      call.after = 'compaction';
    }
    call.missedTokens = noteCacheUse(cache, call.usage);
  });
}
