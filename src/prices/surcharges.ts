// What providers bill besides their standard rates, where no list says so.
import type { Usage } from '../../transforms/events.js';
import type { ListedModel } from './price-list.js';

const CLAUDE = /claude/;
const OPENAI = /(?:^|[./])(?:gpt-(?!oss)|o\d|codex)/;
const SIXFOLD_FAST_MODE = /opus-4[.-][67](?!\d)/;

/** Anthropic and OpenAI both charge $10 for a thousand. */
export function webSearchFee(model: string): number | undefined {
  return CLAUDE.test(model) || OPENAI.test(model) ? 0.01 : undefined;
}

/** OpenCode and Copilot name fast mode as a model of its own, which few lists have. */
export function impliedTier(model: string, listed: ListedModel): string | undefined {
  const isFast = /(?:claude-|gpt-\d).*-fast(?![a-z])/.test(model) && !listed.id.includes('fast');
  return isFast ? 'fast' : undefined;
}

/** Of all the rates for tokens. */
export function multiplierOf(
  { id, multipliers }: ListedModel,
  { serviceTier: tier, inferenceGeo }: Pick<Usage, 'serviceTier' | 'inferenceGeo'>,
): number {
  const region = inferenceGeo === 'us' && CLAUDE.test(id) ? 1.1 : 1;
  return region * (tier === undefined ? 1 : (multipliers?.[tier] ?? usualMultiplier(id, tier)));
}

function usualMultiplier(model: string, tier: string): number {
  if (tier === 'flex' || tier === 'batch') return 0.5;
  // Claude's priority tier is capacity that is bought in advance, and not a rate.
  if (CLAUDE.test(model)) return tier !== 'fast' ? 1 : SIXFOLD_FAST_MODE.test(model) ? 6 : 2;
  if (OPENAI.test(model) && (tier === 'fast' || tier === 'priority')) return /gpt-5[.-]5(?!\d)/.test(model) ? 2.5 : 2;
  return 1;
}
