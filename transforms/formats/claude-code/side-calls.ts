// Requests that were paid for, and have no reply of their own. Most are listed on a reply, outside its own counts.
//
// The rest of a `usage` is skipped. `output_tokens_details` splits a count that is read, and `fallback_credit`
// bears on the price, not on the tokens.
import type { Usage } from '../../events.js';
import { build, project } from '../../fields/project.js';
import { stringOf, valueOf, type Text } from '../../fields/span.js';
import type { JsonObject } from '../../json-fields.js';
import type { LazyBlock, LazyUsage } from '../../lazy-events.js';
import { isCall } from '../../rules/usage.js';
import { readUsage, usageOf } from '../stored-usage.js';
import { FALLBACK, PAUSED_RESPONSES, PROVIDER, type Iteration, type Message } from './fields.js';

/** By the `type` of an iteration. A `message` or a `fallback_message` is in the reply's counts, unless it was declined. */
const KINDS = new Map<unknown, string>([
  ['advisor_message', 'advisor'],
  ['compaction', 'compaction'],
]);

/** An attempt that is declined before any output is free, except for these reasons. */
const BILLED_REFUSALS = new Set<unknown>(['bio', 'frontier_llm', 'reasoning_extraction']);

export function sideCall(
  kind: string | undefined,
  model: string | undefined,
  responseId: Text | undefined,
  usage: Usage | undefined,
): LazyUsage | undefined {
  if (!isCall(usage)) return undefined;
  return {
    type: 'usage',
    provider: PROVIDER,
    model,
    usage,
    pricedCalls: 0,
    call: true,
    kind: kind ?? 'request',
    responseId,
  };
}

export function mayListCalls({ usage, pausedResponses }: Message): boolean {
  return pausedResponses !== undefined || usage?.iterations?.some(({ type }) => type !== 'message') === true;
}

export interface Listed {
  calls: LazyUsage[];
  /** Iterations of a type that is not known, which may or may not be in the reply's counts. */
  unknown: { id: string; kind: string; entry: JsonObject }[];
}

/** `blocks` are the reply's so far. Each call's id is made from `replyId`, so every line and copy gives the same. */
export function listedCalls(message: Message, replyId: Text | undefined, blocks: LazyBlock[]): Listed {
  const listed: Listed = { calls: [], unknown: [] };
  const counts = new Map<string, number>();
  const idOf = (kind: string): string =>
    `${stringOf(replyId)}:${kind}-${counts.set(kind, (counts.get(kind) ?? 0) + 1).get(kind)}`;
  const add = (kind: string, model: string | undefined, usage: Usage | undefined): void => {
    const call = sideCall(kind, model || undefined, idOf(kind), usage);
    if (call) listed.calls.push(call);
  };

  const paused = project(PAUSED_RESPONSES, { list: valueOf(message.pausedResponses) }).list ?? [];
  for (const { model, usage } of paused) add('paused', model ?? message.model, usageOf(usage));
  for (const { usage } of [...paused, message]) {
    const iterations = usage?.iterations ?? [];
    for (const { model, self } of billedDeclines(iterations, blocks)) add('declined', model, readUsage(self));
    for (const { type, model, self } of iterations) {
      const kind = KINDS.get(type);
      if (kind) add(kind, kind === 'advisor' ? model : (model ?? message.model), readUsage(self));
      else if (type && type !== 'message' && type !== 'fallback_message')
        listed.unknown.push({ id: idOf(type), kind: `iteration/${type}`, entry: self as JsonObject });
    }
  }
  return listed;
}

/** Where one model declined and another answered, the reply's counts are the last one's alone. */
function billedDeclines(iterations: Iteration[], blocks: LazyBlock[]): Iteration[] {
  const served = iterations.find(({ type }) => type === 'fallback_message');
  if (!served) return [];
  const declined = iterations.filter(({ type, model }) => type === 'message' && model !== served.model);
  // A `fallback` block follows each model that declined.
  const models = [...new Set(declined.map(({ model }) => model))];
  const reasons = blocks
    .flatMap((block) => (block.type === 'unknown' ? build(FALLBACK, block.block) : []))
    .filter(({ type }) => type === 'fallback');
  const hasOutput = (model: string | undefined): boolean =>
    declined.some((other) => other.model === model && (readUsage(other.self)?.output ?? 0) > 0);
  return declined.filter(
    ({ model }) => hasOutput(model) || BILLED_REFUSALS.has(reasons[models.indexOf(model)]?.trigger?.category),
  );
}
