// Waste in necessary calls that paid too much for their context: avoidable cache misses and oversized contexts.
import { groupBy } from '../../../transforms/group-by.js';
import { CONTEXT_GROWTH, symptomsOf } from '../../../transforms/rules/alerts.js';
import { keepsMissing, noteMiss } from '../../../transforms/rules/cache-misses.js';
import { cacheMisses, oldRate } from '../explain/causes.js';
import type { PlacedTurn } from '../turns/turn-details.js';
import type { ReviewedCall, ReviewedCalls } from './calls.js';
import { subjectOf, type Charge, type WasteRule } from './charge.js';

/** More than the usual context windows hold, so no ordinary session gets here. */
const CONTEXT_CEILING = 300_000;
/** Ordinary work fills a context in smaller steps. */
const LARGE_STEP = 20_000;

/** The `cache` alert's rule, on the misses that no compaction, pause or change of model explains. */
export const avoidableMisses: WasteRule = (turns, calls) =>
  conversationsWith(turns, calls, ({ turn }) => turn.keepsMissing === true).flatMap((own) => {
    const misses = cacheMisses(own);
    const charges: Charge[] = [];
    let [history, isRepeated, next] = ['', false, 0];
    for (const call of own) {
      const miss = call.missedTokens > 0 ? misses[next++] : undefined;
      const tokens = miss?.cause === 'unknown' ? miss.tokens : 0;
      history = noteMiss(history, tokens);
      isRepeated ||= keepsMissing(history);
      if (tokens > 0)
        charges.push({ kind: 'cache', subject: subjectOf(call.placed), call, dollars: miss!.extraCost, tokens });
    }
    return isRepeated ? charges : [];
  });

/** What later calls paid to carry the large steps of a turn with a `context` alert, or all that is over the ceiling. */
export const oversizedContexts: WasteRule = (turns, calls) =>
  conversationsWith(turns, calls, (placed) => hasJumped(placed) || isOverCeiling(placed)).flatMap((own) => {
    const charges: Charge[] = [];
    let jumps = 0;
    own.forEach((call, at) => {
      const last = own[at - 1]?.context ?? call.context;
      const step = call.context - last;
      // What a compaction or pruning took out is taken to be the large outputs.
      jumps = call.after === 'compaction' ? 0 : Math.max(0, jumps + Math.min(0, step));
      const tokens = Math.max(jumps >= CONTEXT_GROWTH ? jumps : 0, Math.min(last, call.context) - CONTEXT_CEILING);
      if (tokens > 0)
        charges.push({
          kind: 'context',
          subject: subjectOf(call.placed),
          call,
          dollars: tokens * oldRate(call),
          tokens,
        });
      if (step >= LARGE_STEP && hasJumped(call.placed)) jumps += step;
    });
    return charges;
  });

function hasJumped({ turn }: PlacedTurn): boolean {
  return symptomsOf(turn).some(({ code }) => code === 'context');
}

function isOverCeiling({ turn: { contextPeak = 0 } }: PlacedTurn): boolean {
  return contextPeak > CONTEXT_CEILING;
}

/** The calls of each conversation, in the sessions that have such a turn. */
function conversationsWith(
  turns: PlacedTurn[],
  calls: ReviewedCalls,
  isSuspect: (placed: PlacedTurn) => boolean,
): ReviewedCall[][] {
  return [...groupBy(turns.filter(isSuspect), ({ stored }) => [stored]).values()].flatMap(([first]) => [
    ...groupBy(calls.onContextOf(first!), ({ conversation }) => [conversation]).values(),
  ]);
}
