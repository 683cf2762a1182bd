// The sum by model that Claude Code stores on leaving a session.
import { build } from '../../fields/project.js';
import { asObject, defined } from '../../json-fields.js';
import { isoTime, readTime } from '../../rules/time.js';
import { asAmount, weighTokens } from '../../rules/usage.js';
import { familyOf } from '../../rules/model-ids.js';
import { COST_STATE, MODEL_USAGE } from './fields.js';

export interface RunningTotal {
  totalTokens: number;
  cost?: number | undefined;
  since?: string | undefined;
  /** By model: the dollars for a million input tokens at which its tokens come to Claude Code's own figure. */
  rates?: Record<string, number> | undefined;
}

export function readRunningTotal(line: unknown): RunningTotal {
  const { startTime, totalCostUSD: cost, modelUsage, hasUnknownModelCost } = build(COST_STATE, line);
  const priced = new Map<string, { dollars: number; weight: number }>();
  let totalTokens = 0;
  for (const [name, stored] of Object.entries(asObject(modelUsage) ?? {})) {
    const figures = build(MODEL_USAGE, stored);
    const { inputTokens: input = 0, outputTokens: output = 0, costBasis } = figures;
    const { cacheReadInputTokens: cacheRead = 0, cacheCreationInputTokens: cacheWrite = 0 } = figures;
    totalTokens += input + output + cacheRead + cacheWrite;
    const weight = weighTokens({ input, output, cacheRead, cacheWrite, totalTokens });
    const dollars = asAmount(figures.costUSD);
    // For a model that it does not know, Claude Code takes another's price.
    const isGuess = costBasis ? costBasis === 'unknown' : hasUnknownModelCost;
    if (isGuess || !dollars || weight <= 0) continue;
    // This is the model that was asked for, and a reply names the one that answered.
    const model = familyOf(name);
    const earlier = priced.get(model);
    priced.set(model, { dollars: dollars + (earlier?.dollars ?? 0), weight: weight + (earlier?.weight ?? 0) });
  }
  const rates = [...priced].map(([model, { dollars, weight }]) => [model, (dollars * 1e6) / weight] as const);
  const since = isoTime(readTime(startTime));
  return { totalTokens, ...defined({ cost, since, rates: rates.length > 0 ? Object.fromEntries(rates) : undefined }) };
}
