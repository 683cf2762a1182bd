// Token counts as Copilot CLI stores them, and sums of them by model.
import type { Usage } from '../../index.js';
import type { Tokens } from './fields.js';
import type { Spend } from './state.js';

/** An AI credit is a cent. The `cost` beside it counts premium requests, which are not money. */
const NANO_CREDITS_PER_DOLLAR = 1e11;

export const FIGURES = ['requests', 'input', 'output', 'cacheRead', 'cacheWrite', 'nanoCredits'] as const;

export function asCount(stored: number | undefined): number {
  return stored !== undefined && stored > 0 && stored <= Number.MAX_SAFE_INTEGER ? Math.floor(stored) : 0;
}

export function noSpend(model?: string): Spend {
  return { model, requests: 0, input: 0, output: 0, cacheRead: 0, cacheWrite: 0, nanoCredits: 0 };
}

/** The stored input includes the cache's tokens, and the stored output includes reasoning. */
export function spendOf(tokens: Tokens): Spend {
  const cacheRead = asCount(tokens.cacheReadTokens ?? tokens.cachedInput);
  const cacheWrite = asCount(tokens.cacheWriteTokens);
  return {
    model: tokens.model || undefined,
    requests: 1,
    input: Math.max(0, asCount(tokens.inputTokens ?? tokens.input) - cacheRead - cacheWrite),
    output: asCount(tokens.outputTokens ?? tokens.output),
    cacheRead,
    cacheWrite,
    nanoCredits: asCount(tokens.copilotUsage?.totalNanoAiu),
  };
}

export function tokensIn({ input, output, cacheRead, cacheWrite }: Spend): number {
  return input + output + cacheRead + cacheWrite;
}

export function usageOf(spend: Spend): Usage {
  const { input, output, cacheRead, cacheWrite, nanoCredits } = spend;
  const usage: Usage = { input, output, cacheRead, cacheWrite, totalTokens: tokensIn(spend) };
  if (nanoCredits > 0) usage.cost = nanoCredits / NANO_CREDITS_PER_DOLLAR;
  return usage;
}

export function spendOn(model: string | undefined, sums: Spend[]): Spend {
  return sums.find((sum) => sum.model === model) ?? noSpend(model);
}

export function addTo(sums: Spend[], spend: Spend): void {
  const sum = sums.find(({ model }) => model === spend.model);
  if (!sum) sums.push({ ...spend });
  else for (const figure of FIGURES) sum[figure] += spend[figure];
}

/** No figure goes below zero. */
export function minus(spend: Spend, ...parts: Spend[]): Spend {
  const rest = { ...spend };
  for (const part of parts) for (const figure of FIGURES) rest[figure] = Math.max(0, rest[figure] - part[figure]);
  return rest;
}
