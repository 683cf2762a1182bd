// Replies tell only part of what a turn spent: they have no cost, their output count may be a placeholder, and a
// compaction has no reply at all. The turn's result tells the whole, per model. This works out the difference.
import type { Usage } from '../../events.js';
import { asObject, type JsonObject } from '../../json-fields.js';
import { asAmount, isCall, NO_TOKENS, weighTokens } from '../../rules/usage.js';
import type { Spend } from '../openclaw/entry-fields.js';
import { readUsage } from '../stored-usage.js';
import { familyOf } from '../../rules/model-ids.js';
import { SDK_PROVIDER } from './pi-entries.js';
import type { TurnSpend } from './state.js';

type Counted = TurnSpend['counted'][number];
type ByModel = [model: string, usage: Usage][];

export function countReply(ledger: TurnSpend, model: string | undefined, usage: Usage): void {
  if (model === undefined || !isCall(usage)) return;
  let counted = ledger.counted.find((other) => other.model === model);
  if (!counted) ledger.counted.push((counted = { model, calls: 0, usage: NO_TOKENS }));
  counted.calls++;
  counted.usage = combine(counted.usage, usage, (a, b) => a + b);
}

/** What the result reports beyond the replies counted so far. */
export function settleTurn(ledger: TurnSpend, result: JsonObject): Spend[] {
  const turn = turnUsage(ledger, result);
  const spends = turn.flatMap(([key, reported]): Spend[] => {
    const counted = findCounted(ledger.counted, key, turn);
    const usage = beyond(reported, counted?.usage ?? NO_TOKENS);
    const pricedCalls = reported.cost ? (counted?.calls ?? 0) : 0;
    // A background sub-agent's reply can come a turn before the result that reports it.
    if (counted) Object.assign(counted, { calls: 0, usage: beyond(counted.usage, reported) });
    if (usage.totalTokens === 0 && !reported.cost) return [];
    const priced = reported.cost ? { ...usage, cost: reported.cost } : usage;
    return [{ provider: SDK_PROVIDER, model: counted?.model ?? key, usage: priced, pricedCalls }];
  });
  ledger.counted = ledger.counted.filter(({ usage }) => usage.totalTokens > 0);
  // A result of a turn that never began reports nothing, which is no reason to forget the running totals.
  if (readModels(result.modelUsage).length > 0) ledger.reported = asObject(result.modelUsage);
  ledger.hasHiddenCalls = false;
  return spends;
}

/** `modelUsage` runs on across turns, resumes and forks. Recent releases also give the difference, undeclared. */
function turnUsage(ledger: TurnSpend, result: JsonObject): ByModel {
  if (asObject(result.model_usage_since_last_result)) return readModels(result.model_usage_since_last_result);
  const totals = readModels(result.modelUsage);
  if (ledger.reported) return since(totals, new Map(readModels(ledger.reported)));

  const own = readUsage(result.usage);
  const [only, ...others] = ledger.counted;
  if (!own || !only || others.length > 0) return totals;
  if (totals.length === 0) return [[only.model, { ...own, cost: asAmount(result.total_cost_usd) }]];
  if (ledger.hasHiddenCalls) return totals;
  // The first result of a resumed session includes earlier processes, so the turn gets its share of the cost.
  return totals.map(([key, total]) => {
    const isResumed = findCounted([only], key, totals) && weighTokens(total) > weighTokens(own);
    return [key, isResumed ? { ...own, cost: ((total.cost ?? 0) * weighTokens(own)) / weighTokens(total) } : total];
  });
}

function since(totals: ByModel, earlier: Map<string, Usage>): ByModel {
  return totals.map(([key, total]) => {
    const before = earlier.get(key);
    // Totals that fell have started again.
    if (!before || total.totalTokens < before.totalTokens) return [key, total];
    return [key, { ...beyond(total, before), cost: Math.max(0, (total.cost ?? 0) - (before.cost ?? 0)) }];
  });
}

/** A result names the model that was asked for, and a reply the one that answered: an alias, or a gateway's name. */
function findCounted(counted: Counted[], key: string, turn: ByModel): Counted | undefined {
  const unmatched = counted.filter(({ model }) => !turn.some(([other]) => other === model));
  const renamed = unmatched.filter(({ model }) => !turn.some(([other]) => familyOf(other) === familyOf(model)));
  const reported = turn.find(([other]) => other === key)![1];
  return (
    counted.find(({ model }) => model === key) ??
    unmatched.find(({ model }) => familyOf(model) === familyOf(key)) ??
    renamed.find(({ calls, usage }) => calls > 0 && beyond(usage, reported).totalTokens === 0)
  );
}

function readModels(byModel: unknown): ByModel {
  return Object.entries(asObject(byModel) ?? {}).map(([model, figures]) => {
    const { inputTokens, outputTokens, cacheReadInputTokens, cacheCreationInputTokens, costUSD } =
      asObject(figures) ?? {};
    const counts = { inputTokens, outputTokens, cacheRead: cacheReadInputTokens, cacheWrite: cacheCreationInputTokens };
    return [model, readUsage({ ...counts, cost: costUSD })!];
  });
}

function beyond(usage: Usage, other: Usage): Usage {
  return combine(usage, other, (a, b) => Math.max(0, a - b));
}

function combine(a: Usage, b: Usage, join: (a: number, b: number) => number): Usage {
  const keys = ['input', 'output', 'cacheRead', 'cacheWrite'] as const;
  return readUsage(Object.fromEntries(keys.map((key) => [key, join(a[key], b[key])])))!;
}
