// The one thing that best explains a session's cost.
import { clip } from '../../../transforms/rules/clip.js';
import type { Explanation } from './explain.js';

/** A cause of less than this share is no answer. */
const TELLING_SHARE = 0.25;
const QUOTE_LENGTH = 60;

const KIND_CAUSES = {
  input: 'input that no cache held',
  cacheWrite: 'writing new context to the cache',
  cacheRead: 'reading the context again on each call',
  output: "the model's own output",
  other: 'spend that was recorded with no tokens',
};

type Parts = Pick<Explanation, 'usage' | 'byKind' | 'turns' | 'turnCount' | 'outputs' | 'cacheMisses'>;

/** An output or the misses where they are telling, else a turn that stands out, else the largest kind of token. */
export function verdictOf({ usage, byKind, turns: [turn], turnCount, outputs: [output], cacheMisses }: Parts): string {
  const { totalCost, calls, unmeteredCalls } = usage;
  if (calls === 0 && totalCost === 0)
    return unmeteredCalls > 0 ? 'Its replies recorded no tokens.' : 'It made no model calls.';
  const amountOf = ({ cost, tokens }: Parts['byKind'][number]): number => (totalCost > 0 ? cost : tokens);
  const kind = byKind.reduce((most, one) => (amountOf(one) > amountOf(most) ? one : most));
  if (totalCost === 0)
    return `${percent(kind.tokens / usage.totalTokens)} of its tokens went on ${KIND_CAUSES[kind.kind]}.`;

  const say = (dollars: number, cause: string): string => `${percent(dollars / totalCost)} went on ${cause}.`;
  const [carried, missed] = [output?.cost ?? 0, cacheMisses.reduce((sum, { extraCost }) => sum + extraCost, 0)];
  if (Math.max(carried, missed) >= totalCost * TELLING_SHARE) {
    return carried > missed
      ? `About ${say(carried, `carrying the output of ${clip(`${output!.tool} ${output!.input}`, QUOTE_LENGTH)}`)}`
      : `About ${say(missed, cacheMisses.length === 1 ? 'a cache miss' : `${cacheMisses.length} cache misses`)}`;
  }
  if (turn && turn.usage.totalCost >= totalCost * Math.max(TELLING_SHARE, 2 / turnCount))
    return say(
      turn.usage.totalCost,
      `turn ${turn.number} of ${turnCount}${turn.prompt ? `: ${clip(turn.prompt, QUOTE_LENGTH)}` : ''}`,
    );
  return (kind.inferredCost > 0 ? 'About ' : '') + say(kind.cost, KIND_CAUSES[kind.kind]);
}

function percent(share: number): string {
  return `${Math.round(Math.min(1, share) * 100)}%`;
}
