// What an attempt spent. As in the built-in loop, each reply carries its cost at the prices in OpenClaw's settings.
import type { Usage } from '../../transforms/events.js';
import { familyOf } from '../../transforms/rules/model-ids.js';
import type { Spend } from '../../transforms/formats/openclaw/entry-fields.js';
import { readUsage } from '../../transforms/formats/stored-usage.js';
import { asObject, asText, defined, type JsonObject } from '../../transforms/json-fields.js';
import type { AttemptParams } from './attempt-params.js';

const PARTS = ['input', 'output', 'cacheRead', 'cacheWrite'] as const;

type Parts = Record<(typeof PARTS)[number] | 'total', number>;

export class AttemptSpend {
  readonly tokens: Parts = split(() => 0);
  readonly #params: AttemptParams;

  constructor(params: AttemptParams) {
    this.#params = params;
  }

  /** Returns the reply to store. */
  addReply(reply: JsonObject): JsonObject {
    const usage = readUsage(reply.usage);
    if (!usage) return reply;
    this.#count(usage);
    this.#params.hostCapabilities.reportOutputTokens?.(usage.output);
    const { output, totalTokens } = usage;
    // OpenClaw reads from this how full the model's window is.
    const contextUsage =
      totalTokens > 0 ? { state: 'available', promptTokens: totalTokens - output, totalTokens } : undefined;
    const cost = this.#costOf(asText(reply.model), usage);
    return { ...reply, usage: { ...asObject(reply.usage), ...defined({ cost, contextUsage }) } };
  }

  /**
   * The SDK ends a turn with its own price for it, and the tokens that no reply showed, such as a compaction's. Returns
   * what is left to store. Its price stands only for a model that OpenClaw has none for.
   */
  addRemainder(spend: Spend): Spend | undefined {
    this.#count(spend.usage);
    const cost = this.#costOf(spend.model, spend.usage);
    if (!cost) return spend;
    if (spend.usage.totalTokens === 0) return undefined;
    return { ...spend, usage: { ...spend.usage, cost: cost.total }, pricedCalls: 0 };
  }

  #count(usage: Usage): void {
    Object.assign(
      this.tokens,
      split((part) => this.tokens[part] + usage[part]),
    );
  }

  #costOf(model: string | undefined, usage: Usage): Parts | undefined {
    const {
      modelId,
      model: { cost: prices },
    } = this.#params;
    if (!prices || !PARTS.some((part) => prices[part] > 0)) return undefined;
    return familyOf(model ?? modelId) === familyOf(modelId)
      ? split((part) => (prices[part] / 1e6) * usage[part])
      : undefined;
  }
}

function split(amountOf: (part: (typeof PARTS)[number]) => number): Parts {
  const [input = 0, output = 0, cacheRead = 0, cacheWrite = 0] = PARTS.map(amountOf);
  return { input, output, cacheRead, cacheWrite, total: input + output + cacheRead + cacheWrite };
}
