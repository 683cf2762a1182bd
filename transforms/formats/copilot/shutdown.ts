// Where a run's tokens are only in the totals of its shutdown: what those add, and how it is shared among the replies.
import type { Rare } from './fields.js';
import { FIGURES, minus, noSpend, spendOn, tokensIn } from './spend.js';
import type { RunState, Spend, UnmeteredReply } from './state.js';

/** A damaged count of requests must not make events without end. */
const MAX_CALLS_WITHOUT_REPLY = 10_000;

export interface Share {
  spend: Spend;
  reply: UnmeteredReply | undefined;
}

/** Up to 1.0.64 or so, totals start from zero at each resume. Later they carry on from the log's last shutdown. */
export type Era = 'early' | 'between' | 'late';

/** A resume names no version, but a shutdown gained a field some releases before that change, and another after it. */
export function eraOf({ eventsFileSizeBytes, agentMetrics }: Rare): Era {
  return agentMetrics ? 'late' : eventsFileSizeBytes === undefined ? 'early' : 'between';
}

/** By model, what the totals have that nothing has counted. */
export function uncountedIn(totals: Spend[], run: RunState, era: Era): Spend[] {
  if (run.hasMetered && run.unmetered.length === 0) return [];
  const carriesOn = carriesOnFromLast(totals, run, era);
  return totals
    .map((total) => {
      const { model } = total;
      // The totals have the cost of compactions, though not their tokens.
      const own = minus(total, spendOn(model, run.compactions), spendOn(model, run.metered));
      return carriesOn ? minus(own, minus(spendOn(model, run.lastTotals), spendOn(model, run.lastCompactions))) : own;
    })
    .filter((spend) => tokensIn(spend) > 0);
}

/** They do if they have more than the run's own replies explain, by as much as the last ones had. */
function carriesOnFromLast(totals: Spend[], { lastTotals, metered, unmetered }: RunState, era: Era): boolean {
  const hasFallen = (last: Spend): boolean =>
    FIGURES.some((figure) => figure !== 'nanoCredits' && spendOn(last.model, totals)[figure] < last[figure]);
  if (lastTotals.some(hasFallen)) return false;
  const figure = unmetered.every(({ output }) => output !== undefined) ? 'output' : 'requests';
  const sumOf = (sums: Spend[]): number => sums.reduce((sum, spend) => sum + spend[figure], 0);
  const ofReplies = unmetered.reduce((sum, { output }) => sum + (figure === 'output' ? output! : 1), 0);
  const [unexplained, last] = [sumOf(totals) - sumOf(metered) - ofReplies, sumOf(lastTotals)];
  // Some requests leave no reply. An early release carries on only where one process shuts down twice.
  return era === 'late' || (era === 'between' ? unexplained >= last : unexplained === last);
}

/** One share for each request, in the order of the replies. Takes the replies that get one out of `replies`. */
export function shareOut(sums: Spend[], replies: UnmeteredReply[]): Share[] {
  const counts = sums.map(({ requests }) => Math.min(Math.max(1, requests), replies.length + MAX_CALLS_WITHOUT_REPLY));
  const named = sums.map(({ model }, at) => take(replies, counts[at]!, (reply) => reply.model === model));
  // The first releases name no model on a reply.
  const shares = sums.flatMap((sum, at) => {
    const own = [...named[at]!, ...take(replies, counts[at]! - named[at]!.length, () => true)];
    return split(sum, counts[at]!, own);
  });
  const placeOf = ({ reply }: Share): number => reply?.number ?? Number.MAX_SAFE_INTEGER;
  return shares.sort((a, b) => placeOf(a) - placeOf(b));
}

function take(replies: UnmeteredReply[], count: number, test: (reply: UnmeteredReply) => boolean): UnmeteredReply[] {
  const taken: UnmeteredReply[] = [];
  for (const reply of replies.splice(0)) (taken.length < count && test(reply) ? taken : replies).push(reply);
  return taken;
}

/** Evenly and in whole tokens, except that a reply keeps the output that it recorded. */
function split(sum: Spend, count: number, replies: UnmeteredReply[]): Share[] {
  const recorded = replies.reduce((total, { output = 0 }) => total + output, 0);
  const keepsOutput = recorded <= sum.output;
  const even = keepsOutput ? { ...sum, output: sum.output - recorded } : sum;
  return Array.from({ length: count }, (_, at) => {
    const reply = replies[at];
    const spend = noSpend(sum.model);
    for (const figure of FIGURES) spend[figure] = Math.floor(even[figure] / count) + Number(at < even[figure] % count);
    if (keepsOutput) spend.output += reply?.output ?? 0;
    return { spend, reply };
  });
}
